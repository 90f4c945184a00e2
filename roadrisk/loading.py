"""Loading a file or DataFrame into a dataset."""

import os
from dataclasses import asdict, dataclass
from typing import Any

from featurestore.datasets import find_dataset
from featurestore.intake import Readable, Rejection, open_intake
from featurestore.loading import LoadCounts, load_reports
from featurestore.names import check_name
from featurestore.roles import Roles
from featurestore.store import Db, connect
from roadrisk.progress import progress_bar


@dataclass(frozen=True)
class Loaded(LoadCounts):
    dataset: str
    rejected: int
    """Rows that could not be read, and were left out."""

    rejections: tuple[Rejection, ...]
    """The first of those."""

    unit: str
    """What a rejection's `line` counts: the file's lines, or a sheet's or DataFrame's rows."""

    def summary(self) -> str:
        lines = [
            f"{self.dataset}: {self.new:,} new, {self.revised:,} revised, "
            f"{self.unchanged:,} unchanged, {self.rejected:,} rejected."
        ]
        if self.erased:
            lines.append(f"{self.erased:,} left out, because their incidents were erased.")
        if self.withheld:
            lines.append(
                f"{self.withheld:,} with a narrative in a language that masking does not cover, "
                "which no model will read. --any-language allows it, outcomes and all."
            )
        lines += [f"  {self.unit} {row.line:,} {row.cause}" for row in self.rejections]
        if unlisted := self.rejected - len(self.rejections):
            lines.append(f"  and {unlisted:,} more")
        if self.rejected:
            lines.append("Mend the rejected rows and load again. The others will not be doubled.")
        return "\n".join(lines)


def load(
    source: Readable,
    dataset: str,
    *,
    db: Db = None,
    roles_file: str | os.PathLike[str] | None = None,
    changes: str | None = None,
    **roles: Any,
) -> Loaded:
    """Add a table's rows to a dataset, which is created if it is new.

    `roles` are the options of `roadrisk load`, such as `text="narrative"`. They come before those
    in `roles_file`, which come before those that the dataset remembers. `changes` says whether a
    row that differs from its stored form is an "update" or a "correction".
    """
    check_name("dataset", dataset)
    given = Roles.given(roles, roles_file)
    store = connect(db)
    earlier = find_dataset(store, dataset)
    remembered, known = (earlier.roles, earlier.fields) if earlier else (None, ())
    intake = open_intake(source, given, remembered, known)
    with progress_bar() as progress:
        counts = load_reports(store, dataset, intake, changes, progress)
    return Loaded(
        **asdict(counts),
        dataset=dataset,
        rejected=intake.rejected.count,
        rejections=intake.rejected.first,
        unit=intake.unit,
    )
