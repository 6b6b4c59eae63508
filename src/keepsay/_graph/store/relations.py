"""Typed relations between two names, each with the place in a passage where it was stated."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from sqlalchemy import BigInteger, Boolean, Column, Integer, Table, Text, bindparam, delete, select, type_coerce, update

from keepsay._graph.types import RelationType
from keepsay._store.keyed import KEYS, add_new, mine, rows_for
from keepsay._store.log import events
from keepsay._store.passages import passages
from keepsay._store.tables import chunks, metadata, reference, user_column
from keepsay._store.users import Tx

MAX_READ = 1_000

relations = Table(
    "relations",
    metadata,
    reference("passage_key", "passages", primary_key=True),
    Column("start", Integer, primary_key=True, autoincrement=False),
    reference("holder_key", "names", index=True),
    reference("name_key", "names", index=True),
    Column("type", Text, nullable=False),
    Column("role", Text, nullable=False),
    Column("in_passing", Boolean, nullable=False),
    user_column(),
    sqlite_with_rowid=False,
)


class Stated(NamedTuple):
    """The name at `start` is the holder's sibling, or where the holder works. See `RelationLink`."""

    passage_key: int
    start: int
    holder_key: int
    name_key: int
    type: RelationType
    role: str
    in_passing: bool


class Dated(NamedTuple):
    """A row with its event, and when that was said, in microseconds."""

    said_at: int
    event_key: int
    stated: Stated


_AT = type_coerce(events.c.at, BigInteger)
_DATED = (
    select(_AT, events.c.key, *relations.c[Stated._fields])
    .select_from(relations.join(passages).join(events, events.c.key == passages.c.event_key))
    .where(mine(relations))
    .order_by(_AT.desc(), events.c.key.desc())
    .limit(MAX_READ)
)
_INVOLVING = _DATED.where(relations.c.holder_key.in_(KEYS) | relations.c.name_key.in_(KEYS))
_HELD_BY = _DATED.where(relations.c.holder_key.in_(KEYS), relations.c.type.in_(bindparam("types", expanding=True)))
_KINDS = (
    select(*relations.c["holder_key", "name_key", "type", "role"])
    .where(mine(relations), relations.c.name_key.in_(KEYS))
    .distinct()
)
_OF_EVENTS = mine(relations) & relations.c.passage_key.in_(select(passages.c.key).where(passages.c.event_key.in_(KEYS)))


def add(tx: Tx, new: Iterable[Stated]) -> None:
    add_new(tx, relations, new)


def involving(tx: Tx, name_keys: Collection[int]) -> list[Dated]:
    """The latest that have one of these names at either end, oldest first."""
    return sorted({Dated(row[0], row[1], Stated(*row[2:])) for row in rows_for(tx, _INVOLVING, name_keys)})


def held_by(tx: Tx, name_keys: Collection[int], types: Collection[str]) -> list[Dated]:
    """The latest of these types that these names hold, oldest first."""
    rows = (row for chunk in chunks(name_keys) for row in tx.rows(_HELD_BY, keys=chunk, types=list(types)))
    return sorted(Dated(row[0], row[1], Stated(*row[2:])) for row in rows)


def kinds_of(tx: Tx, name_keys: Collection[int]) -> list[tuple[int, int, str, str]]:
    """What these names are to others: each holder's key with the name's key, the type and the role."""
    return [tuple(row) for row in rows_for(tx, _KINDS, name_keys)]


def move(tx: Tx, source: int, target: int, event_keys: Collection[int]) -> None:
    """Gives one name the relations that these events state of another."""
    for chunk in chunks(event_keys):
        for end in ("holder_key", "name_key"):
            moved = update(relations).where(_OF_EVENTS, relations.c[end] == source).values({end: target})
            tx.connection.execute(moved, {"user": tx.user_id, "keys": chunk})


def remove_of_events(tx: Tx, event_keys: Collection[int]) -> None:
    for chunk in chunks(event_keys):
        tx.connection.execute(delete(relations).where(_OF_EVENTS), {"user": tx.user_id, "keys": chunk})
