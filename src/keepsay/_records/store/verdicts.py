"""What the trained judge made of pairs of statements, and the statements that a new one may be paired with."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from sqlalchemy import (
    BigInteger,
    Column,
    Double,
    Index,
    Select,
    Table,
    bindparam,
    delete,
    exists,
    func,
    insert,
    select,
)

from keepsay._records.store.edits import Edit
from keepsay._records.store.records import NOW, records
from keepsay._store.jobs import jobs
from keepsay._store.keyed import KEYS, mine, rows_for
from keepsay._store.log import Id
from keepsay._store.tables import metadata, reference, user_column
from keepsay._store.users import Tx

# From these odds on, a later statement outdates an earlier one; ranks above it while both stay current; repeats it.
SURELY_REPLACES = 0.9
MAY_REPLACE = 0.15
SURELY_REPEATS = 0.9

verdicts = Table(
    "verdicts",
    metadata,
    user_column(primary_key=True),
    Column("earlier", Id, primary_key=True),
    Column("later", Id, primary_key=True),
    reference("earlier_event_key", "events", index=True),
    reference("later_event_key", "events", index=True),
    Column("replaces", Double, nullable=False),
    Column("repeats", Double, nullable=False),
    Column("said_at", BigInteger, nullable=False),
    Column("arrival", BigInteger, nullable=False),
    Index(None, "user_id", "said_at"),
    sqlite_with_rowid=False,
)


class Verdict(NamedTuple):
    """`earlier` and `later` are ids of statements, `replaces` and `repeats` are odds, and the time is the later's."""

    earlier: str
    later: str
    earlier_event_key: int
    later_event_key: int
    replaces: float
    repeats: float
    said_at: int
    arrival: int

    @property
    def is_sure(self) -> bool:
        return self.replaces >= SURELY_REPLACES or self.repeats >= SURELY_REPEATS

    @property
    def ending(self) -> Edit:
        return Edit(self.later_event_key, self.earlier, False, self.later, self.said_at, self.arrival)


class Rival(NamedTuple):
    """Enough of a statement to tell whether another should be compared with it. `waits` if it is yet to be compared."""

    id: str
    event_key: int
    said_at: int
    arrival: int
    ended_at: int
    waits: bool
    matter: bytes


_USER = verdicts.c.user_id == bindparam("user")
_MINE = mine(verdicts)
_SELECT = select(*verdicts.c[Verdict._fields])
_BY = {
    "earlier": _SELECT.where(_USER, verdicts.c.earlier.in_(KEYS)),
    **{name: _SELECT.where(_MINE, verdicts.c[name].in_(KEYS)) for name in ("earlier_event_key", "later_event_key")},
}
_SURE_SINCE = _SELECT.where(_USER, verdicts.c.said_at >= bindparam("at"), verdicts.c.replaces >= SURELY_REPLACES)
# Exactly MAY_REPLACE is what two happenings get, of which neither can replace the other.
_UNSURE = (
    _SELECT.where(_USER, verdicts.c.replaces > MAY_REPLACE, verdicts.c.replaces < SURELY_REPLACES)
    .where(verdicts.c.repeats < SURELY_REPEATS)
    .where(
        exists().where(
            records.c.user_id == verdicts.c.user_id,
            records.c.id == verdicts.c.earlier,
            records.c.ended_by.is_(None),
        )
    )
    .order_by(*(column.desc() for column in verdicts.c["said_at", "earlier", "later"]))
    .limit(bindparam("limit"))
    .offset(bindparam("skip"))
)
_head = records.alias("head")
_RIVALS = (
    select(
        *records.c["id", "event_key", "said_at", "arrival"],
        func.coalesce(_head.c.until, records.c.until),
        exists().where(jobs.c.event_key == records.c.event_key, jobs.c.stage == "compare"),
        records.c.matter,
    )
    .select_from(records)
    .outerjoin(_head, (_head.c.user_id == records.c.user_id) & (_head.c.id == records.c.repeats))
    .where(records.c.key.between(bindparam("first"), bindparam("last")), records.c.matter.is_not(None))
    .where(mine(records))
    .order_by(records.c.key.desc())
    .limit(bindparam("limit"))
)


def add(tx: Tx, new: Sequence[Verdict]) -> None:
    if new:
        tx.connection.execute(insert(verdicts), [each._asdict() | {"user_id": tx.user_id} for each in new])


def by(tx: Tx, column: str, values: Iterable[object]) -> list[Verdict]:
    """Those with any of these values as their earlier, earlier_event_key or later_event_key."""
    return _matching(tx, _BY[column], values)


def against(tx: Tx, statement_ids: Iterable[str], at: int = NOW) -> list[Verdict]:
    """The later statements, said by a time, that may have replaced these."""
    return [each for each in by(tx, "earlier", statement_ids) if each.replaces >= MAY_REPLACE and each.said_at <= at]


def unsure(tx: Tx, limit: int, skip: int) -> list[Verdict]:
    """Those with middling odds, newest first, without most of those whose earlier statement has been replaced since."""
    return list(map(Verdict._make, tx.rows(_UNSURE, limit=limit, skip=skip)))


def endings_since(tx: Tx, at: int) -> list[Edit]:
    return [Verdict._make(row).ending for row in tx.rows(_SURE_SINCE, at=at)]


def rivals(tx: Tx, up_to_key: int, limit: int) -> list[Rival]:
    """The statements with a matter that were stored last, up to a key."""
    return list(map(Rival._make, tx.rows(_RIVALS, first=tx.base_key, last=up_to_key, limit=limit)))


def remove(tx: Tx, gone: Sequence[Verdict]) -> None:
    if gone:
        pair = (verdicts.c.earlier == bindparam("old"), verdicts.c.later == bindparam("new"))
        ids = [{"user": tx.user_id, "old": each.earlier, "new": each.later} for each in gone]
        tx.connection.execute(delete(verdicts).where(_USER, *pair), ids)


def clear(tx: Tx) -> None:
    tx.connection.execute(delete(verdicts).where(verdicts.c.user_id == tx.user_id))


def _matching(tx: Tx, statement: Select[Any], values: Iterable[object]) -> list[Verdict]:
    return [Verdict._make(row) for row in rows_for(tx, statement, set(values))]
