"""Records. Each row is one statement in one event; a row that `repeats` another is a further source of that record."""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, NamedTuple

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Index,
    Integer,
    LargeBinary,
    Select,
    Table,
    Text,
    bindparam,
    delete,
    false,
    func,
    insert,
    select,
    tuple_,
    type_coerce,
    update,
)

from keepsay._base.types import RecordKind
from keepsay._store.keyed import KEYS, mine, rows_for
from keepsay._store.log import Id, events, starts_with
from keepsay._store.tables import chunks, key_column, metadata, reference, user_column
from keepsay._store.users import Tx

FOREVER = 2**63 - 1
# Later than all that was said, whatever its date.
NOW = FOREVER - 1

# When something was said, in microseconds, and its order of arrival, which breaks ties.
Moment = tuple[int, int]

records = Table(
    "records",
    metadata,
    key_column(),
    user_column(),
    Column("id", Id, nullable=False),
    reference("event_key", "events", index=True),
    *(Column(name, Integer, nullable=False) for name in ("start", "stop", "trust")),
    *(Column(name, Text, nullable=False) for name in ("kind", "maker", "subject", "attribute", "value")),
    Column("single_valued", Text, nullable=False),
    *(Column(name, Boolean, nullable=False) for name in ("positive", "sweeps")),
    *(Column(name, BigInteger, nullable=False) for name in ("fact", "said_at", "arrival")),
    *(Column(name, BigInteger) for name in ("slot", "replaces", "habit", "valid_from", "valid_until")),
    # The slot again, if this statement may bear on its other values.
    Column("contests", BigInteger),
    # For core memory, how much it matters.
    Column("prominence", Integer),
    Column("repeats", Id),
    Column("ended_by", Id),
    # The last moment at which news can change this row: when its record ended, or for a repeat when it was said.
    *(Column(name, BigInteger, nullable=False) for name in ("until", "until_arrival")),
    Column("matter", LargeBinary),
    Column("details", Text, nullable=False),
    Column("text", Text, nullable=False),
    Column("listed", Boolean, nullable=False, server_default=false()),
    Index(None, "user_id", "id", unique=True),
    Index(None, "user_id", "fact", "until", "until_arrival"),
)
IS_RECORD = records.c.repeats.is_(None)
IS_CURRENT = IS_RECORD & (records.c.until == FOREVER)

for _names in (
    ["slot", "until", "until_arrival"],
    ["contests", "said_at", "arrival"],
    ["replaces", "said_at", "arrival"],
    ["repeats"],
    ["ended_by"],
    ["habit"],
    ["prominence", "said_at", "arrival"],
):
    _present = records.c[_names[0]].is_not(None)
    Index(None, *records.c["user_id", *_names], sqlite_where=_present)
for _names in (["subject", "until"], ["kind", "said_at", "arrival"]):
    Index(None, *records.c["user_id", *_names], sqlite_where=IS_RECORD)


class Statement(NamedTuple):
    """A row. Times are microseconds. `fact` is a hash of subject and value, and `slot` of subject and attribute.

    `maker` is rule (built in), model, write or habit. One that `sweeps` ends its slot's other values. One that is
    `listed` is a line that a person saved in core or a topic: it ends nothing, and merges only with the very same line.
    `ended_by`, `ended_at` and `ended_arrival` are those of the record that it belongs to.
    """

    key: int
    id: str
    event_key: int
    event_id: str
    start: int
    stop: int
    kind: RecordKind
    text: str
    maker: str
    trust: int
    fact: int
    said_at: int
    arrival: int
    subject: str = ""
    attribute: str = ""
    value: str = ""
    single_valued: Literal["yes", "no", "unsure"] = "no"
    positive: bool = True
    sweeps: bool = False
    listed: bool = False
    slot: int | None = None
    replaces: int | None = None
    habit: int | None = None
    valid_from: int | None = None
    valid_until: int | None = None
    prominence: int | None = None
    details: str = "{}"
    matter: bytes | None = None
    expires_at: int | None = None
    repeats: str | None = None
    ended_by: str | None = None
    ended_at: int = FOREVER
    ended_arrival: int = FOREVER

    @property
    def record_id(self) -> str:
        return self.repeats or self.id

    @property
    def fields(self) -> dict[str, Any]:
        return dict(json.loads(self.details))

    @property
    def moment(self) -> Moment:
        return self.said_at, self.arrival

    @property
    def order(self) -> tuple[int, int, str, int]:
        return self.said_at, self.arrival, self.event_id, self.start

    @property
    def meaning(self) -> tuple[int, int | None, bool, int, str]:
        """Statements that share it say the same, on the same authority."""
        return self.fact, self.slot, self.positive, self.trust, self.text + self.details if self.listed else ""

    @property
    def content(self) -> "Statement":
        """Without what the store and the reconciler add, for comparing with one that has just been made."""
        return self._replace(key=0, expires_at=None, repeats=None, ended_by=None, ended_at=0, ended_arrival=0)

    def is_outdated(self, at: int = NOW) -> bool:
        return self.ended_at <= at

    def has_expired(self, now: int) -> bool:
        return self.expires_at is not None and self.expires_at <= now


_head = records.alias("head")
_JOINED = {
    "event_id": events.c.id,
    "expires_at": type_coerce(events.c.expires_at, BigInteger),
    "ended_by": func.coalesce(_head.c.ended_by, records.c.ended_by),
    "ended_at": func.coalesce(_head.c.until, records.c.until),
    "ended_arrival": func.coalesce(_head.c.until_arrival, records.c.until_arrival),
}
STATEMENTS = (
    select(*(_JOINED[name] if name in _JOINED else records.c[name] for name in Statement._fields))
    .join_from(records, events)
    .outerjoin(_head, (_head.c.user_id == records.c.user_id) & (_head.c.id == records.c.repeats))
)
_USER = records.c.user_id == bindparam("user")
_MINE = mine(records)
_SINCE = tuple_(bindparam("at", type_=BigInteger), bindparam("arrival", type_=BigInteger))
_BY = {
    name: STATEMENTS.where(_MINE if name.endswith("key") else _USER, records.c[name].in_(KEYS))
    for name in ("key", "event_key", "id", "repeats", "ended_by", "habit", "fact", "slot", "contests", "replaces")
}
_OPEN = {name: _BY[name].where(tuple_(*records.c["until", "until_arrival"]) >= _SINCE) for name in ("fact", "slot")}
_SAID = {name: _BY[name].where(tuple_(*records.c["said_at", "arrival"]) >= _SINCE) for name in ("contests", "replaces")}
_ABOUT = (
    STATEMENTS.where(_USER, IS_RECORD, records.c.subject == bindparam("subject"), records.c.until == FOREVER)
    .order_by(records.c.key.desc())
    .limit(bindparam("limit"))
)
_LATEST = (
    STATEMENTS.where(_USER, records.c.contests == bindparam("slot"), records.c.said_at <= bindparam("at"))
    .where(records.c.trust >= bindparam("trust"))
    .order_by(records.c.said_at.desc(), records.c.arrival.desc())
    .limit(1)
)
_AFTER = (
    STATEMENTS.where(_MINE, IS_RECORD, records.c.key > bindparam("after"), records.c.key <= bindparam("through"))
    .order_by(records.c.key)
    .limit(bindparam("limit"))
)
_INSERT = insert(records)
_SETTLE = update(records).where(records.c.key == bindparam("row"))
_REDIRECT = update(records).where(_USER, records.c.repeats == bindparam("old"))


def by(tx: Tx, column: str, values: Iterable[object]) -> list[Statement]:
    """The rows with any of these values as their key, event_key, id, repeats, ended_by or habit."""
    return _matching(tx, _BY[column], values)


def open_at(tx: Tx, column: str, values: Iterable[int], since: Moment) -> list[Statement]:
    """Of these facts or slots, the records that had not ended by then, and all that was said from then on."""
    return _matching(tx, _OPEN[column], values, at=since[0], arrival=since[1])


def challengers(tx: Tx, rows: Sequence[Statement], since: Moment) -> list[Statement]:
    """What was said from then on that may end these statements by giving another value."""
    bounds = {"at": since[0], "arrival": since[1]}
    in_slots = _matching(tx, _SAID["contests"], (row.slot for row in rows if row.slot), **bounds)
    return in_slots + _matching(tx, _SAID["replaces"], (row.fact for row in rows if row.slot), **bounds)


def about(tx: Tx, subject: str, limit: int) -> list[Statement]:
    """The current records of a subject, the last learned first."""
    return _read(tx, _ABOUT, {"subject": subject, "limit": limit})


def latest_in_slot(tx: Tx, row: Statement, at: int) -> Statement | None:
    """The last word by then, of no less authority, among the statements that compete for a row's slot."""
    return next(iter(_read(tx, _LATEST, {"slot": row.slot, "trust": row.trust, "at": at})), None)


def by_prefix(tx: Tx, prefix: str, limit: int) -> list[Statement]:
    found = STATEMENTS.where(_USER, starts_with(records.c.id, prefix)).limit(limit)
    return list(map(Statement._make, tx.connection.execute(found, {"user": tx.user_id})))


def after(tx: Tx, key: int, limit: int) -> list[Statement]:
    """The next records in order of their keys, outdated ones too. A row that becomes a record gets a new key."""
    return _read(tx, _AFTER, {"after": max(key, tx.base_key), "through": tx.end_key, "limit": limit})


def add(tx: Tx, rows: Sequence[Statement]) -> None:
    """Stores rows under new keys."""
    keyed = [row._replace(key=key) for key, row in zip(tx.new_keys(len(rows)), rows, strict=True)]
    tx.run(_INSERT, (_columns(tx, row) for row in keyed))


def settle(tx: Tx, rows: Sequence[Statement]) -> None:
    """Saves what each row repeats and what ended it."""
    if rows:
        tx.connection.execute(_SETTLE, [{"row": row.key, **_standing(row)} for row in rows])


def redirect(tx: Tx, heads: Mapping[str, str]) -> None:
    """Gives the sources of each record to the one that it has been merged into."""
    if heads:
        tx.connection.execute(_REDIRECT, [{"user": tx.user_id, "old": old, "repeats": heads[old]} for old in heads])


def remove(tx: Tx, keys: Iterable[int]) -> None:
    for chunk in chunks(keys):
        tx.connection.execute(delete(records).where(_MINE, records.c.key.in_(chunk)), {"user": tx.user_id})


def clear(tx: Tx) -> None:
    tx.connection.execute(delete(records).where(records.c.key.between(tx.base_key, tx.end_key)))


def _matching(tx: Tx, statement: Select[Any], values: Iterable[object], **bounds: int) -> list[Statement]:
    return list(map(Statement._make, rows_for(tx, statement, set(values), **bounds)))


def _read(tx: Tx, statement: Select[Any], values: Mapping[str, Any]) -> list[Statement]:
    return list(map(Statement._make, tx.rows(statement, **values)))


def _standing(row: Statement) -> dict[str, Any]:
    until, arrival = row.moment if row.repeats else (row.ended_at, row.ended_arrival)
    ended_by = None if row.repeats else row.ended_by
    return {"repeats": row.repeats, "ended_by": ended_by, "until": until, "until_arrival": arrival}


def _columns(tx: Tx, row: Statement) -> dict[str, Any]:
    contests = row.slot if row.sweeps or (row.positive and row.single_valued != "no") else None
    own = {name: value for name, value in zip(row._fields, row, strict=True) if name not in _JOINED}
    return own | _standing(row) | {"user_id": tx.user_id, "contests": contests}
