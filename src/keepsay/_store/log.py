"""The log: verbatim entries, the only source of truth."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, fields
from datetime import datetime, timedelta, timezone
from functools import cache
from typing import Any, NamedTuple

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    ColumnElement,
    Index,
    Integer,
    Table,
    Text,
    bindparam,
    case,
    delete,
    func,
    insert,
    select,
    tuple_,
    type_coerce,
    update,
)

from keepsay._base.entries import SAID, Entry
from keepsay._store.keyed import KEYS, mine, rows_for
from keepsay._store.tables import Json, Moment, chunks, compact_json, key_column, metadata, user_column
from keepsay._store.users import Tx

# Byte order, so that a range of ids is the same on both databases.
Id = Text().with_variant(Text(collation="C"), "postgresql")

events = Table(
    "events",
    metadata,
    key_column(),
    user_column(),
    Column("id", Id, nullable=False),
    Column("type", Text, nullable=False),
    Column("origin", Text, nullable=False),
    Column("sequence", BigInteger, nullable=False),
    Column("at", Moment, nullable=False),
    Column("utc_offset", Integer, nullable=False),
    Column("learned_at", Moment, nullable=False),
    Column("expires_at", Moment),
    Column("speaker", Text),
    Column("role", Text, nullable=False),
    Column("session", Text),
    Column("scope", Text),
    Column("source", Text),
    Column("batch", Text),
    Column("ref", Text),
    Column("ref_hash", BigInteger),
    Column("target", Id),
    Column("superseded", Boolean, nullable=False),
    Column("metadata", Json),
    Column("payload", Json),
    Column("text", Text, nullable=False),
    Index(None, "user_id", "id", unique=True),
    Index(None, "user_id", "at"),
    Index(None, "user_id", "session", "at"),
)
for _sparse, *_rest in (["ref_hash", "superseded"], ["target", "type"], ["expires_at"], ["scope"]):
    _present = events.c[_sparse].is_not(None)
    Index(None, *events.c["user_id", _sparse, *_rest], sqlite_where=_present)

_FIELDS = [each.name for each in fields(Entry)]
_SELECT = select(*(events.c[name] for name in _FIELDS), events.c.utc_offset)
_INSERT = insert(events)
_LAST_MARK = (
    select(events.c.key, events.c.id)
    .where(events.c.key.between(bindparam("first"), bindparam("through")))
    .order_by(events.c.key.desc())
    .limit(1)
)
_MINE = mine(events)
_BY = {
    name: _SELECT.where(
        _MINE if name == "key" else events.c.user_id == bindparam("user"),
        events.c[name].in_(KEYS),
    )
    for name in ("key", "id", "ref_hash", "target")
}
_BY["current_ref"] = _BY["ref_hash"].where(~events.c.superseded)
_BY["tombstoned"] = _BY["target"].where(events.c.type == "tombstone")
_BEFORE = (
    _SELECT.where(events.c.user_id == bindparam("user"), events.c.type == "message", ~events.c.superseded)
    .where(tuple_(*events.c["at", "key"]) < tuple_(bindparam("at", type_=Moment), bindparam("key", type_=BigInteger)))
    .order_by(events.c.at.desc(), events.c.key.desc())
    .limit(bindparam("limit"))
)
_BEFORE_IN_SESSION = _BEFORE.where(events.c.session == bindparam("session"))
_BEFORE_WITHOUT_SESSION = _BEFORE.where(events.c.session.is_(None))


@dataclass(frozen=True, kw_only=True)
class Selection:
    """Which entries are meant. Every given field must match; `until` is exclusive. Tombstones never match.

    A session or scope may be given in several spellings, any of which matches.
    """

    since: datetime | None = None
    until: datetime | None = None
    session: str | tuple[str, ...] | None = None
    scope: str | tuple[str, ...] | None = None
    source: str | None = None
    other_sources_than: tuple[str, ...] = ()
    batch: str | None = None
    types: Sequence[str] | None = None
    expired_by: datetime | None = None


class Place(NamedTuple):
    at: datetime
    key: int


def add(tx: Tx, entries: Sequence[Entry]) -> None:
    tx.run(_INSERT, (_row(tx, entry) for entry in entries))
    _count(tx, entries, 1)


def by_keys(tx: Tx, keys: Iterable[int]) -> dict[int, Entry]:
    return {entry.key: entry for entry in _matching(tx, "key", keys)}


def by_ids(tx: Tx, ids: Iterable[str]) -> dict[str, Entry]:
    return {entry.id: entry for entry in _matching(tx, "id", ids)}


def by_refs(tx: Tx, hashes: Iterable[int], *, superseded: bool = True) -> list[Entry]:
    """The versions under these refs, with or without the `superseded` ones, and their tombstones."""
    return _matching(tx, "ref_hash" if superseded else "current_ref", hashes)


def targeting(tx: Tx, ids: Iterable[str]) -> list[Entry]:
    """The corrections, task operations and tombstones that act on these entries, in the order of the log."""
    return _matching(tx, "target", ids)


def tombstones_for(tx: Tx, ids: Iterable[str]) -> list[Entry]:
    return _matching(tx, "tombstoned", ids)


def by_prefix(tx: Tx, prefix: str, limit: int) -> list[Entry]:
    found = _SELECT.where(events.c.user_id == tx.user_id, starts_with(events.c.id, prefix))
    return [_entry(row) for row in tx.connection.execute(found.where(events.c.type != "tombstone").limit(limit))]


def starts_with(ids: ColumnElement[str], prefix: str) -> ColumnElement[bool]:
    return (ids >= prefix) & (ids < prefix + "~")


def after(tx: Tx, key: int, limit: int) -> list[Entry]:
    """The next entries of every type, in the order in which this store learned them. Start from key 0."""
    rest = _SELECT.where(_MINE, events.c.key > max(key, tx.base_key), events.c.key <= tx.end_key)
    return [
        _entry(row) for row in tx.connection.execute(rest.order_by(events.c.key).limit(limit), {"user": tx.user_id})
    ]


def in_time_order(
    tx: Tx, selection: Selection, *, limit: int, beyond: Entry | Place | None = None, newest_first: bool = False
) -> list[Entry]:
    """A page of current entries. `beyond` is the last one of the page before."""
    page = _SELECT.where(*_conditions(tx, selection), ~events.c.superseded)
    order = [events.c.at, events.c.key]
    if beyond:
        place = (beyond.at, beyond.key)
        page = page.where(tuple_(*order) < place if newest_first else tuple_(*order) > place)
    page = page.order_by(*(column.desc() if newest_first else column for column in order))
    return [_entry(row) for row in tx.connection.execute(page.limit(limit))]


def before(tx: Tx, entry: Entry, limit: int) -> list[Entry]:
    """The messages just before this one in its session, oldest first."""
    statement = _BEFORE_WITHOUT_SESSION if entry.session is None else _BEFORE_IN_SESSION
    rows = tx.rows(statement, session=entry.session, at=entry.at, key=entry.key, limit=limit)
    return [_entry(row) for row in rows][::-1]


def keys(tx: Tx, selection: Selection) -> list[int]:
    return sorted(tx.connection.scalars(select(events.c.key).where(*_conditions(tx, selection))))


def oldest(tx: Tx, selection: Selection) -> datetime | None:
    return _earliest(tx, events.c.at, selection)


def next_expiry(tx: Tx) -> datetime | None:
    return _earliest(tx, events.c.expires_at, Selection())


def _earliest(tx: Tx, times: ColumnElement[datetime], selection: Selection) -> datetime | None:
    earliest = select(func.min(times)).where(*_conditions(tx, selection), times.is_not(None))
    return tx.connection.execute(earliest).scalar()


def unsearched_text(tx: Tx, latest: int | None) -> Iterator[tuple[int, str]]:
    """By key, what the word index does not hold of entries: metadata and payload as JSON, and any unsearched text."""
    is_unsearched = events.c.superseded | events.c.type.not_in(SAID)
    details = (type_coerce(events.c[name], Text) for name in ("metadata", "payload"))
    found = select(events.c.key, case((is_unsearched, events.c.text)), *details)
    found = found.where(_MINE, events.c.key.between(tx.base_key, tx.end_key), events.c.type != "tombstone")
    for key, *texts in tx.connection.execute(found.order_by(events.c.key.desc()).limit(latest), {"user": tx.user_id}):
        yield key, "\n".join(filter(None, texts))


def last_mark(tx: Tx, through: int) -> tuple[Any, ...]:
    """The key and id of the last entry up to a key. Ids are random, so this tells one history from another."""
    return tuple(*tx.rows(_LAST_MARK, first=tx.base_key, through=through))


def count(tx: Tx) -> int:
    current = select(func.count()).where(*_conditions(tx, Selection(types=SAID)), ~events.c.superseded)
    return tx.connection.execute(current).scalar_one()


def change(tx: Tx, key: int, **values: Any) -> None:
    resized = [key] if values.keys() & {"text", "metadata", "payload"} else []
    before = _size(by_keys(tx, resized).values())
    tx.connection.execute(update(events).where(events.c.user_id == tx.user_id, events.c.key == key).values(values))
    tx.note_growth(0, _size(by_keys(tx, resized).values()) - before)


def remove(tx: Tx, doomed: Iterable[int]) -> None:
    for chunk in chunks(doomed):
        _count(tx, by_keys(tx, chunk).values(), -1)
        tx.connection.execute(delete(events).where(_MINE, events.c.key.in_(chunk)), {"user": tx.user_id})
        tx.note_removal()


def _count(tx: Tx, entries: Iterable[Entry], sign: int) -> None:
    held = [entry for entry in entries if entry.type != "tombstone"]
    tx.note_growth(sign * len(held), sign * _size(held))


def _size(entries: Iterable[Entry]) -> int:
    """The bytes of their text, metadata and payload, as stored."""
    return sum(
        len(entry.text.encode()) + sum(len(compact_json(each)) for each in (entry.metadata, entry.payload) if each)
        for entry in entries
    )


def _conditions(tx: Tx, selection: Selection) -> list[ColumnElement[bool]]:
    conditions = [events.c.user_id == tx.user_id, events.c.type != "tombstone"]
    for name in ("session", "scope", "source", "batch"):
        if (value := getattr(selection, name)) is not None:
            conditions.append(events.c[name].in_(value if isinstance(value, tuple) else [value]))
    if selection.other_sources_than:
        conditions.append(events.c.source.is_(None) | events.c.source.not_in(selection.other_sources_than))
    if selection.since:
        conditions.append(events.c.at >= selection.since)
    if selection.until:
        conditions.append(events.c.at < selection.until)
    if selection.types is not None:
        conditions.append(events.c.type.in_(selection.types))
    if selection.expired_by:
        conditions.append(events.c.expires_at <= selection.expired_by)
    return conditions


def _matching(tx: Tx, column: str, values: Iterable[object]) -> list[Entry]:
    found = [_entry(row) for row in rows_for(tx, _BY[column], set(values))]
    return sorted(found, key=lambda entry: entry.key)


def _row(tx: Tx, entry: Entry) -> dict[str, Any]:
    offset = entry.at.utcoffset() or timedelta()
    return vars(entry) | {
        "user_id": tx.user_id,
        "utc_offset": int(offset.total_seconds()),
        "metadata": entry.metadata or None,
        "payload": entry.payload or None,
    }


def _entry(row: Sequence[Any]) -> Entry:
    values = dict(zip(_FIELDS, row, strict=False))
    values["at"] = values["at"].astimezone(_zone(row[-1]))
    values["metadata"] = values["metadata"] or {}
    values["payload"] = values["payload"] or {}
    return Entry(**values)


@cache
def _zone(seconds: int) -> timezone:
    return timezone(timedelta(seconds=seconds))
