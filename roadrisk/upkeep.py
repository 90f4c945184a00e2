"""Looking after a store: upgrades and erasure."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from featurestore.datasets import get_dataset
from featurestore.errors import RoadriskError
from featurestore.schema import Upgrade, upgrade
from featurestore.store import Db, Store, connect

if TYPE_CHECKING:
    from featurestore.erasing import Erasure


def migrate(*, db: Db = None) -> Upgrade:
    """Create the store, or bring it to this release's format. It is safe to repeat."""
    return upgrade(db if isinstance(db, Store) else Store(db))


def erase(
    dataset: str, ids: str | int | Iterable[str | int] = (), *, all: bool = False, db: Db = None
) -> Erasure:
    """Remove incidents from reports, answers, replies and snapshots, and from future loads."""
    from featurestore.erasing import erase_incidents

    listed = [str(each).strip() for each in ([ids] if isinstance(ids, str | int) else ids)]
    if bool(listed) == all:
        raise RoadriskError("Name the incidents with --id, or erase every one with --all.")
    store = connect(db)
    return erase_incidents(store, get_dataset(store, dataset), None if all else listed)
