"""Which workers are listening."""

from sqlalchemy import Connection, delete, func, insert, select

from featurestore.dialect import epoch
from featurestore.queue.leases import LEASE_SECONDS
from featurestore.queue.tables import workers


def sign_in(db: Connection, name: str) -> None:
    """A worker counts as listening for as long as it repeats this."""
    sign_out(db, name)
    db.execute(insert(workers).values(name=name, until=epoch() + LEASE_SECONDS))


def sign_out(db: Connection, name: str) -> None:
    long_dead = workers.c.until < epoch() - 3600
    db.execute(delete(workers).where((workers.c.name == name) | long_dead))


def count_workers(db: Connection) -> int:
    return db.execute(select(func.count()).where(workers.c.until > epoch())).scalar_one()
