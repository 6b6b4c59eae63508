"""Passages, which are what search ranks, and the word index over them."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import (
    BigInteger,
    Column,
    Index,
    Integer,
    Table,
    Text,
    bindparam,
    delete,
    func,
    insert,
    literal_column,
    select,
    text,
    type_coerce,
    update,
)

from keepsay._store import index_files
from keepsay._store.database import is_sqlite
from keepsay._store.keyed import KEYS, rows_for
from keepsay._store.log import events
from keepsay._store.tables import Key, chunks, key_column, metadata, reference, user_column
from keepsay._store.users import Tx

ROWS_PER_BATCH = 5_000
SHORT_RANGE = 2_000

passages = Table(
    "passages",
    metadata,
    key_column(),
    user_column(),
    reference("event_key", "events", index=True),
    Column("record_key", Key),
    Column("start", Integer, nullable=False),
    Column("stop", Integer, nullable=False),
    Column("words", Integer, nullable=False),
    Column("traits", Integer, nullable=False),
    Column("first_day", Integer, nullable=False),
    Column("last_day", Integer, nullable=False),
    Column("terms", Text, nullable=False),
    Column("wording", Text),
)
_of_record = passages.c.record_key.is_not(None)
Index(None, passages.c.record_key, sqlite_where=_of_record)


class Passage(NamedTuple):
    """A span of an event. One that stands for a record in other words has `record_key` and that `wording`.

    One with a `record_key` alone has no words or terms. It is there for the vector of a fact that was said in passing.
    """

    key: int
    event_key: int
    start: int
    stop: int
    words: int
    traits: int
    first_day: int
    last_day: int
    terms: str
    record_key: int | None = None
    wording: str | None = None


_INSERT = insert(passages)
_SELECT = select(*(passages.c[name] for name in Passage._fields))
_MINE = passages.c.user_id == bindparam("user")
_BY_KEYS = _SELECT.where(_MINE, passages.c.key.in_(KEYS))
_OF_EVENTS = _SELECT.where(_MINE, passages.c.event_key.in_(KEYS))
# By event, since that index is far smaller than the table.
_OF_USER = passages.c.event_key.between(bindparam("first"), bindparam("last"))
_COUNT = select(func.count()).where(_OF_USER, passages.c.key + 0 <= bindparam("through"))
_ALL_KEYS = {
    "sqlite": select(func.group_concat(passages.c.key)).where(_OF_USER),
    "postgresql": select(func.string_agg(passages.c.key.cast(Text), literal_column("','"))).where(_OF_USER),
}
_INDEX_WORDS = text(
    "INSERT INTO words (rowid, terms) SELECT key, terms FROM passages WHERE key BETWEEN :first AND :last"
)
_UNINDEX_WORDS = text(
    "INSERT INTO words (words, rowid, terms)"
    " SELECT 'delete', key, terms FROM passages WHERE key BETWEEN :first AND :last"
)
_READ_FROM_TEXT = ("words", "traits", "first_day", "last_day", "terms")
_REPLACE_READING = (
    update(passages)
    .where(passages.c.key == bindparam("new_key"))
    .values({name: bindparam(f"new_{name}") for name in _READ_FROM_TEXT})
)
_SQLITE_POSTINGS = text(
    "SELECT group_concat(rowid) FROM words WHERE words MATCH :term AND rowid > :after AND rowid <= :through"
)
# A prepared plan takes any range for a short one, and walks it. The "+ 0" keeps a long one on the word index.
_POSTGRES_POSTINGS = {
    is_short: text(
        "SELECT string_agg(key::text, ',') FROM passages"
        f" WHERE lexemes @@ CAST(:term AS tsquery) AND {key} > :after AND {key} <= :through"
    )
    for is_short, key in ((True, "key"), (False, "key + 0"))
}
_OUTLINES = (
    select(
        passages.c.key,
        passages.c.event_key,
        passages.c.start,
        passages.c.words,
        passages.c.traits,
        passages.c.first_day,
        passages.c.last_day,
        type_coerce(passages.c.record_key.is_not(None), Integer).label("reworded"),
        type_coerce(events.c.at, BigInteger),
        *(events.c[name] for name in ("session", "speaker", "role", "type", "scope", "source")),
    )
    .join_from(passages, events)
    .where(_MINE, passages.c.key > bindparam("after"), passages.c.key <= bindparam("through"))
    .order_by(passages.c.key)
    .limit(ROWS_PER_BATCH)
)


def add(tx: Tx, new: Sequence[Passage]) -> None:
    """Stores and indexes passages whose keys were taken together."""
    if new:
        tx.run(_INSERT, (passage._asdict() | {"user_id": tx.user_id} for passage in new))
        if is_sqlite(tx.connection):
            tx.run(_INDEX_WORDS, [{"first": new[0].key, "last": new[-1].key}])


def replace_readings(tx: Tx, changed: Sequence[Passage]) -> None:
    """Replaces what was read from these passages' text."""
    indexed = [{"first": each.key, "last": each.key} for each in changed] if is_sqlite(tx.connection) else []
    # SQLite's word index can drop a passage only by the terms that it was given, so those go first.
    tx.run(_UNINDEX_WORDS, indexed)
    names = ("key", *_READ_FROM_TEXT)
    tx.run(_REPLACE_READING, ({f"new_{name}": getattr(each, name) for name in names} for each in changed))
    tx.run(_INDEX_WORDS, indexed)
    index_files.disown(tx)


def of_events(tx: Tx, event_keys: Iterable[int]) -> list[Passage]:
    return [Passage(*row) for row in rows_for(tx, _OF_EVENTS, event_keys)]


def by_keys(tx: Tx, keys: Iterable[int]) -> dict[int, Passage]:
    return {row[0]: Passage(*row) for row in rows_for(tx, _BY_KEYS, keys)}


def outlines(tx: Tx, after: int, through: int) -> Iterator[Sequence[Sequence[Any]]]:
    """What the ranker knows of each passage without reading it, in batches."""
    while batch := tx.rows(_OUTLINES, after=after, through=through):
        yield batch
        if len(batch) < ROWS_PER_BATCH:
            return
        after = batch[-1][0]


def count(tx: Tx, through: int) -> int:
    """Those with keys up to `through`."""
    return int(tx.rows(_COUNT, first=tx.base_key, last=tx.end_key, through=through)[0][0])


def all_keys(tx: Tx) -> NDArray[np.int64]:
    return _keys_in(tx.rows(_ALL_KEYS[tx.connection.dialect.name], first=tx.base_key, last=tx.end_key))


def postings(tx: Tx, term: str, after: int, through: int) -> NDArray[np.int64]:
    """The keys of the passages that hold a term, ascending."""
    if is_sqlite(tx.connection):
        statement, quoted = _SQLITE_POSTINGS, '"' + term.replace('"', '""') + '"'
    else:
        escaped = term.replace("\\", "\\\\").replace("'", "''")
        statement, quoted = _POSTGRES_POSTINGS[through - after <= SHORT_RANGE], f"'{tx.user_id}:{escaped}'"
    return _keys_in(tx.rows(statement, term=quoted, after=max(after, tx.base_key), through=min(through, tx.end_key)))


def remove_of_events(tx: Tx, event_keys: Iterable[int]) -> None:
    for chunk in chunks(event_keys):
        chosen = delete(passages).where(_MINE, passages.c.event_key.in_(chunk))
        if tx.connection.execute(chosen, {"user": tx.user_id}).rowcount:
            tx.note_removal()


def clear(tx: Tx) -> None:
    tx.connection.execute(delete(passages).where(passages.c.key.between(tx.base_key, tx.end_key)))
    tx.note_removal()


def _keys_in(rows: Sequence[Sequence[Any]]) -> NDArray[np.int64]:
    """The database joins them by commas, which is far quicker than a row for each."""
    keys = np.fromstring(rows[0][0] or "", np.int64, sep=",")
    keys.sort(kind="stable")
    return keys
