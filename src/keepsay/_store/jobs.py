"""The slow path's queue: a row for each event and stage still to do. A user's rows of one stage run in order."""

import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal, NamedTuple, get_args

from sqlalchemy import (
    Boolean,
    Column,
    ColumnElement,
    Connection,
    Double,
    Index,
    Integer,
    Row,
    Select,
    Table,
    Text,
    bindparam,
    delete,
    exists,
    func,
    insert,
    literal_column,
    select,
    union_all,
    update,
)

from keepsay._store.tables import chunks, metadata, reference, user_column
from keepsay._store.users import Tx, Version, users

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
    Column("queued_at", Double),
    Index(None, "user_id", "stage", "set_aside", "event_key"),
    Index(None, "stage", "user_id"),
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
# Those jobs of a user that are first in their queues. One statement serves the many turns that find nothing to do.
_HEADS = union_all(
    *(
        select(jobs)
        .where(jobs.c.user_id == bindparam("user"), jobs.c.stage == literal_column(f"'{stage}'"))
        .where(jobs.c.set_aside == aside)
        .order_by(jobs.c.event_key)
        .limit(literal_column("1"))
        .subquery()
        .select()
        for stage in get_args(StageName)
        for aside in (False, True)
    )
)


@dataclass(frozen=True)
class Lease:
    token: str
    stage: StageName
    event_keys: Sequence[int]


class Queue(NamedTuple):
    """All users' jobs of one stage."""

    stage: str
    jobs: int = 0
    failed: int = 0
    set_aside: int = 0
    oldest_seconds: float = 0.0


def add(tx: Tx, event_keys: Sequence[int], stages: Iterable[StageName]) -> None:
    """Queues events that are new to the store."""
    fresh = _FRESH | {"user_id": tx.user_id, "queued_at": time.time()}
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


def heads(tx: Tx) -> dict[tuple[StageName, bool], Row[Any]]:
    """The first job of each queue that has any, by its stage and whether it is set aside."""
    return {(job.stage, job.set_aside): job for job in tx.connection.execute(_HEADS, {"user": tx.user_id})}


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


def schedule(tx: Tx, stage: StageName, event_keys: Sequence[int], at: float) -> None:
    if event_keys:
        chosen = update(jobs).where(jobs.c.event_key.in_(event_keys), jobs.c.stage == stage)
        tx.connection.execute(chosen.values(available_at=at))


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


def queues(connection: Connection) -> dict[str, Queue]:
    counts = func.count(), func.count(jobs.c.error), func.count().filter(jobs.c.set_aside)
    oldest, now = func.min(jobs.c.queued_at).filter(~jobs.c.set_aside), time.time()
    return {
        stage: Queue(stage, waiting, failed, set_aside, max(0.0, now - (since or now)))
        for stage, waiting, failed, set_aside, since in connection.execute(
            select(jobs.c.stage, *counts, oldest).group_by(jobs.c.stage)
        )
    }


def waiting_users(connection: Connection, shard: str, stages: Sequence[StageName]) -> dict[str, Version]:
    """The users who have jobs of these stages."""
    found = connection.execute(_waiting(tuple(stages)), {"shard": shard})
    return {row.name: Version(row.counter, row.epoch) for row in found}


@cache
def _waiting(stages: tuple[StageName, ...]) -> Select[*tuple[Any, ...]]:
    """It leaps through the index from one user to the next, so a long queue costs no more than a short one."""
    starts = (select(literal_column(f"'{stage}'", Text).label("stage")) for stage in stages)
    listed = union_all(*starts).subquery()
    found = select(listed.c.stage, literal_column("0").label("user_id")).cte(recursive=True)
    following = select(func.min(jobs.c.user_id)).where(jobs.c.stage == found.c.stage, jobs.c.user_id > found.c.user_id)
    found = found.union_all(select(found.c.stage, following.scalar_subquery()).where(found.c.user_id.is_not(None)))
    waiting = select(*users.c["name", "counter", "epoch"]).where(users.c.id.in_(select(found.c.user_id)))
    return waiting.where(users.c.shard == bindparam("shard"))


def _covered(lease: Lease) -> tuple[ColumnElement[bool], ...]:
    return jobs.c.event_key.in_(lease.event_keys), jobs.c.stage == lease.stage
