"""The slow path's queue: a row for each event and stage still to do. A user's rows of one stage run in order."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from sqlalchemy import (
    Boolean,
    Column,
    ColumnElement,
    Connection,
    Double,
    Index,
    Integer,
    Row,
    Table,
    Text,
    bindparam,
    delete,
    exists,
    func,
    insert,
    select,
    update,
)

from keepsay._store.tables import chunks, metadata, reference, user_column
from keepsay._store.users import Tx, users

StageName = Literal["embed", "derive", "compare", "refine", "rederive", "reindex"]

jobs = Table(
    "jobs",
    metadata,
    reference("event_key", "events", primary_key=True),
    Column("stage", Text, primary_key=True),
    user_column(),
    # A job that keeps failing is set aside, so that it holds up no others.
    Column("set_aside", Boolean, nullable=False),
    # When a lease or a backoff ends, in seconds since 1970.
    Column("available_at", Double, nullable=False),
    Column("lease", Text),
    Column("attempts", Integer, nullable=False),
    Column("error", Text),
    Index(None, "user_id", "stage", "set_aside", "event_key"),
    sqlite_with_rowid=False,
)

_FRESH = {"set_aside": False, "available_at": 0.0, "lease": None, "attempts": 0, "error": None}
_INSERT = insert(jobs)
_QUEUE = (
    select(jobs)
    .where(
        jobs.c.user_id == bindparam("user"), jobs.c.stage == bindparam("name"), jobs.c.set_aside == bindparam("aside")
    )
    .order_by(jobs.c.event_key)
    .limit(bindparam("limit"))
)


@dataclass(frozen=True)
class Lease:
    token: str
    stage: StageName
    event_keys: Sequence[int]


def add(tx: Tx, event_keys: Sequence[int], stages: Iterable[StageName]) -> None:
    """Queues events that are new to the store."""
    fresh = _FRESH | {"user_id": tx.user_id}
    tx.run(_INSERT, ({"event_key": key, "stage": stage, **fresh} for stage in stages for key in event_keys))


def add_again(tx: Tx, event_keys: Iterable[int], stages: Sequence[StageName]) -> None:
    """Queues stored events afresh, which voids any lease on them."""
    for chunk in chunks(event_keys):
        tx.connection.execute(delete(jobs).where(jobs.c.event_key.in_(chunk), jobs.c.stage.in_(stages)))
        add(tx, chunk, stages)


def remove(tx: Tx, event_keys: Iterable[int]) -> None:
    for chunk in chunks(event_keys):
        tx.connection.execute(delete(jobs).where(jobs.c.event_key.in_(chunk)))


def clear(tx: Tx) -> None:
    tx.connection.execute(delete(jobs).where(jobs.c.user_id == tx.user_id))


def first(tx: Tx, stage: StageName, limit: int, *, set_aside: bool = False) -> Sequence[Row[Any]]:
    return tx.connection.execute(_QUEUE, {"user": tx.user_id, "name": stage, "aside": set_aside, "limit": limit}).all()


def any_leased(tx: Tx, stages: Sequence[StageName], now: float, latest: float) -> bool:
    """Whether a lease ends after `now`, and by `latest`."""
    ends = jobs.c.available_at
    held = (jobs.c.stage.in_(stages), jobs.c.lease.is_not(None), ends > now, ends <= latest)
    return bool(tx.connection.scalar(select(exists().where(jobs.c.user_id == tx.user_id, *held))))


def take(tx: Tx, lease: Lease, until: float) -> None:
    tx.connection.execute(update(jobs).where(*_covered(lease)).values(lease=lease.token, available_at=until))


def amend(tx: Tx, held: Lease, **values: Any) -> int:
    """Changes the jobs that a lease still holds, and counts them."""
    still_held = update(jobs).where(*_covered(held), jobs.c.lease == held.token)
    return tx.connection.execute(still_held.values(values)).rowcount


def bring_forward(tx: Tx, job: Row[Any], until: float) -> None:
    """Ends a job's lease or backoff at another time, unless the job has changed since it was read."""
    same = (jobs.c.event_key == job.event_key, jobs.c.stage == job.stage, jobs.c.available_at == job.available_at)
    tx.connection.execute(update(jobs).where(*same).values(available_at=until))


def finish(tx: Tx, lease: Lease) -> None:
    tx.connection.execute(delete(jobs).where(*_covered(lease)))


def retry(tx: Tx) -> None:
    """Makes every job that has failed available now."""
    failed = update(jobs).where(jobs.c.user_id == tx.user_id, jobs.c.error.is_not(None), jobs.c.lease.is_(None))
    tx.connection.execute(failed.values(_FRESH))


def summary(tx: Tx) -> Sequence[Row[*tuple[Any, ...]]]:
    """Rows of stage, set_aside, error, events, attempts and available_at."""
    groups = (jobs.c.stage, jobs.c.set_aside, jobs.c.error)
    totals = (
        func.count().label("events"),
        func.max(jobs.c.attempts).label("attempts"),
        func.min(jobs.c.available_at).label("available_at"),
    )
    return tx.connection.execute(select(*groups, *totals).where(jobs.c.user_id == tx.user_id).group_by(*groups)).all()


def waiting_users(connection: Connection) -> list[str]:
    return list(connection.scalars(select(users.c.name).where(exists().where(jobs.c.user_id == users.c.id))))


def _covered(lease: Lease) -> tuple[ColumnElement[bool], ...]:
    return jobs.c.event_key.in_(lease.event_keys), jobs.c.stage == lease.stage
