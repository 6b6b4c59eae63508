"""The semantic and causal graphs, as edges between passages. Temporal edges are implied by order."""

import json
from collections.abc import Collection, Iterable, Mapping
from typing import Any, NamedTuple

from sqlalchemy import (
    BigInteger,
    Column,
    Integer,
    Select,
    SmallInteger,
    Table,
    bindparam,
    delete,
    exists,
    insert,
    select,
    text,
    tuple_,
    type_coerce,
)

from keepsay._store.database import is_sqlite
from keepsay._store.keyed import KEYS, add_new, mine, rows_for
from keepsay._store.log import events
from keepsay._store.passages import passages
from keepsay._store.tables import Json, chunks, metadata, reference, user_column
from keepsay._store.users import Tx

similar = Table(
    "similar_passages",
    metadata,
    reference("later", "passages", primary_key=True),
    reference("earlier", "passages", primary_key=True, index=True),
    user_column(),
    Column("percent", SmallInteger, nullable=False),
    sqlite_with_rowid=False,
)
causes = Table(
    "causes",
    metadata,
    reference("cause", "passages", primary_key=True),
    reference("effect", "passages", primary_key=True, index=True),
    Column("cause_start", Integer, primary_key=True, autoincrement=False),
    Column("effect_start", Integer, primary_key=True, autoincrement=False),
    Column("cause_stop", Integer, nullable=False),
    Column("effect_stop", Integer, nullable=False),
    user_column(),
    Column("percent", SmallInteger, nullable=False),
    sqlite_with_rowid=False,
)

# What a language model said of an event. Unlike the edges, it outlives a rebuild.
proposed_links = Table(
    "proposed_links",
    metadata,
    reference("event_key", "events", primary_key=True),
    user_column(),
    Column("links", Json, nullable=False),
)


class Similar(NamedTuple):
    """Two passages by their keys, and their cosine."""

    later: int
    earlier: int
    percent: int


class Cause(NamedTuple):
    """Two passages, or the same one twice, with the confidence. The evidence is a span of each one's event."""

    cause: int
    effect: int
    percent: int
    cause_start: int
    cause_stop: int
    effect_start: int
    effect_stop: int


class Extent(NamedTuple):
    """A passage, without its words."""

    key: int
    event_key: int
    start: int


_SIMILAR = select(*similar.c[Similar._fields]).where(
    mine(similar), similar.c.later.in_(KEYS) | similar.c.earlier.in_(KEYS)
)
_CAUSES = select(*causes.c[Cause._fields]).where(mine(causes), causes.c.cause.in_(KEYS) | causes.c.effect.in_(KEYS))
_REMOVE_CAUSES = delete(causes).where(
    mine(causes), causes.c.cause == bindparam("source"), causes.c.effect == bindparam("target")
)
_EXTENTS = {
    column: select(*passages.c[Extent._fields]).where(
        mine(passages), passages.c[column].in_(KEYS), passages.c.record_key.is_(None)
    )
    for column in ("key", "event_key")
}
_OF_EVENTS = mine(proposed_links) & proposed_links.c.event_key.in_(KEYS)
_PROPOSED = select(proposed_links.c.event_key, proposed_links.c.links).where(_OF_EVENTS)
_SQLITE_LATEST = text(
    "SELECT (SELECT group_concat(rowid) FROM (SELECT rowid FROM words WHERE words MATCH term.value"
    " AND rowid > :after AND rowid < :before ORDER BY rowid DESC LIMIT :limit)) FROM json_each(:terms) AS term"
)
# The "+ 0" keeps it on the word index. Walking back along the keys would read every row for a rare term.
_POSTGRES_LATEST = text(
    "SELECT (SELECT string_agg(key::text, ',') FROM (SELECT key FROM passages WHERE lexemes @@ CAST(term AS tsquery)"
    " AND key + 0 < :before ORDER BY key + 0 DESC LIMIT :limit) AS latest)"
    " FROM unnest(CAST(:terms AS text[])) AS term"
)


def add_edges(tx: Tx, alike: Iterable[Similar], caused: Iterable[Cause]) -> None:
    add_new(tx, similar, alike)
    add_new(tx, causes, caused)


def remove_causes_found_in(tx: Tx, event_keys: Collection[int]) -> None:
    """A causal edge between two events was found when the one that arrived later was linked."""
    around = causes_around(tx, (each.key for each in extents(tx, "event_key", event_keys)))
    event_of = {each.key: each.event_key for each in extents(tx, "key", {key for edge in around for key in edge[:2]})}
    found = {edge[:2] for edge in around if max(event_of[edge.cause], event_of[edge.effect]) in event_keys}
    tx.run(_REMOVE_CAUSES, ({"user": tx.user_id, "source": cause, "target": effect} for cause, effect in found))


def similar_around(tx: Tx, passage_keys: Iterable[int]) -> list[Similar]:
    return sorted({Similar(*row) for row in rows_for(tx, _SIMILAR, passage_keys)})


def causes_around(tx: Tx, passage_keys: Iterable[int]) -> list[Cause]:
    return sorted({Cause(*row) for row in rows_for(tx, _CAUSES, passage_keys)})


def extents(tx: Tx, column: str, keys: Iterable[int]) -> list[Extent]:
    """The passages that quote events, by their `key` or `event_key`, in order."""
    return sorted(Extent(*row) for row in rows_for(tx, _EXTENTS[column], keys))


def latest_with_terms(tx: Tx, terms: Collection[str], before: int, limit: int) -> set[int]:
    """The keys of the last few passages before a key that hold each term. The terms must be alphanumeric."""
    bounds: dict[str, Any] = {"after": tx.base_key, "before": before, "limit": limit}
    if is_sqlite(tx.connection):
        found = tx.connection.scalars(_SQLITE_LATEST, bounds | {"terms": json.dumps([f'"{term}"' for term in terms])})
    else:
        found = tx.connection.scalars(
            _POSTGRES_LATEST, bounds | {"terms": [f"'{tx.user_id}:{term}'" for term in terms]}
        )
    return {int(key) for joined in found if joined for key in joined.split(",")}


def proposed(tx: Tx, event_keys: Iterable[int]) -> dict[int, Any]:
    return dict(rows_for(tx, _PROPOSED, event_keys))


def keep_proposed(tx: Tx, by_event: Mapping[int, Any]) -> None:
    for chunk in chunks(by_event):
        tx.connection.execute(delete(proposed_links).where(_OF_EVENTS), {"user": tx.user_id, "keys": chunk})
        rows = [{"event_key": key, "user_id": tx.user_id, "links": by_event[key]} for key in chunk]
        tx.connection.execute(insert(proposed_links), rows)


def events_in_order(
    tx: Tx, after: tuple[int, int], before: tuple[int, int], limit: int, *, newest_first: bool
) -> list[tuple[int, int]]:
    """The temporal graph: the time and key of the events that can be searched, between two such pairs."""
    at = type_coerce(events.c.at, BigInteger)
    found = select(at, events.c.key).where(
        events.c.user_id == tx.user_id, exists().where(passages.c.event_key == events.c.key)
    )
    return in_order(tx, found, after, before, limit, newest_first=newest_first)


def in_order(
    tx: Tx, places: Select[Any, Any], after: tuple[int, int], before: tuple[int, int], limit: int, *, newest_first: bool
) -> list[tuple[int, int]]:
    """Pages a query for times and keys."""
    at, key = places.selected_columns
    places = places.where(at.between(after[0], before[0]), tuple_(at, key) > after, tuple_(at, key) < before)
    places = places.order_by(*((at.desc(), key.desc()) if newest_first else (at, key))).limit(limit)
    return [(row[0], row[1]) for row in tx.connection.execute(places, {"user": tx.user_id})]
