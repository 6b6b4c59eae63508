"""Records with a slot, as steps of a chain: from a subject, by an attribute, to a value."""

from collections.abc import Collection
from typing import NamedTuple

from sqlalchemy import bindparam, select

from keepsay._records.store.records import IS_RECORD, records
from keepsay._store.keyed import KEYS, mine
from keepsay._store.passages import passages
from keepsay._store.users import Tx

MAX_FACTS = 300


class Fact(NamedTuple):
    """`passage` is the key of the passage that states it."""

    trust: int
    said_at: int
    arrival: int
    passage: int
    subject: str
    attribute: str
    value: str
    single_valued: str
    text: str


_STATED_IN = (
    (passages.c.event_key == records.c.event_key)
    & (passages.c.stop > records.c.start)
    & (passages.c.start <= records.c.start)
    & passages.c.record_key.is_(None)
)
_HOLDING = (
    select(*(passages.c.key if name == "passage" else records.c[name] for name in Fact._fields))
    .join_from(records, passages, _STATED_IN)
    .where(IS_RECORD, records.c.positive, records.c.attribute != "", records.c.value != "")
    .where(records.c.until > bindparam("at"), records.c.said_at + 0 <= bindparam("at"))
    .limit(MAX_FACTS)
)
_BY = {
    "subject": _HOLDING.where(records.c.user_id == bindparam("user"), records.c.subject.in_(KEYS)),
    "slot": _HOLDING.where(records.c.user_id == bindparam("user"), records.c.slot.in_(KEYS)),
    "event_key": _HOLDING.where(mine(records), records.c.event_key.in_(KEYS)),
}


def holding(tx: Tx, column: str, values: Collection[object], at: int) -> list[Fact]:
    """Facts by their subject, slot or event_key that had been said, and not replaced, at a time in microseconds."""
    return [Fact(*row) for row in tx.rows(_BY[column], keys=list(values), at=at)] if values else []
