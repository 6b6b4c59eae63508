"""A caller's filters, checked, and the events that pass them."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from sqlalchemy import ColumnElement, Row, Select, Text, func, or_, select, tuple_, type_coerce

from keepsay._base.conditions import Condition
from keepsay._base.entries import PACK_SOURCE, SAID, Entry
from keepsay._store.log import Place, events
from keepsay._store.tables import chunks, compact_json
from keepsay._store.users import Tx

ROWS_PER_READ = 2_000

# Any of these values, where None stands for an event without the label.
Labels = tuple[str | None, ...]

_IS_UNNAMED_USER = (
    events.c.speaker.is_(None)
    & (events.c.role == "user")
    & events.c.type.not_in(("document", "frame"))
    & (func.substr(func.coalesce(events.c.source, ""), 1, len(PACK_SOURCE)) != PACK_SOURCE)
).label("is_unnamed_user")


@dataclass(frozen=True, kw_only=True)
class Filters:
    """Every given field must match. `until` is exclusive, and a speaker matches in any letter case."""

    since: datetime | None = None
    until: datetime | None = None
    session: Labels | None = None
    scope: Labels | None = None
    source: Labels | None = None
    speaker: Labels | None = None
    # All of the user's names, if `speaker` has one of them. The user's own words then pass, with or without a speaker.
    own_names: tuple[str, ...] = ()
    metadata: Condition | None = None
    # Strings that `metadata` requires under these names. They let the database skip most other rows.
    metadata_strings: Mapping[str, str] = field(default_factory=dict)
    # The condition as the caller gave it, from which that for a shared memory is made.
    metadata_given: Mapping[str, Any] = field(default_factory=dict)
    # Only what the log held before the entry with this key.
    before_key: int | None = None

    def __bool__(self) -> bool:
        return self != Filters()

    @property
    def scopes(self) -> Labels | None:
        """The scopes whose core memory applies. What was said in no scope holds in all of them."""
        return (*self.scope, None) if self.scope else None

    def has_speaker(self, speaker: str | None) -> bool:
        return self.speaker is None or _folded(speaker) in map(_folded, (*self.speaker, *self.own_names))


def keys(tx: Tx, filters: Filters, *, listed_only: bool = False) -> list[int]:
    """With `listed_only`, just the current events that say something, without the log's own bookkeeping."""
    rows = tx.connection.execute(_candidates(tx, filters, listed_only=listed_only))
    return sorted(row.key for row in rows if _passes(row, filters))


def keys_in_time_order(
    tx: Tx, filters: Filters, *, limit: int, beyond: Entry | Place | None, newest_first: bool
) -> list[int]:
    """A page of the current events that say something. `beyond` is the last one of the page before."""
    order = events.c["at", "key"]
    ordered = _candidates(tx, filters, listed_only=True).order_by(*(c.desc() if newest_first else c for c in order))
    size = max(limit, ROWS_PER_READ) if filters.metadata or filters.speaker else limit
    place = (beyond.at, beyond.key) if beyond else None
    found: list[int] = []
    while len(found) < limit:
        rest = ordered.where(tuple_(*order) < place if newest_first else tuple_(*order) > place) if place else ordered
        rows = tx.connection.execute(rest.limit(size)).all()
        found += (row.key for row in rows if _passes(row, filters))
        if len(rows) < size:
            break
        place = (rows[-1].at, rows[-1].key)
    return found[:limit]


def passing(tx: Tx, filters: Filters, ids: Iterable[str]) -> set[str]:
    """Those of these event ids that pass."""
    if not filters:
        return set(ids)
    candidates = _candidates(tx, filters).add_columns(events.c.id)
    batches = (tx.connection.execute(candidates.where(events.c.id.in_(chunk))) for chunk in chunks(set(ids)))
    return {row.id for rows in batches for row in rows if _passes(row, filters)}


def stored_scopes(tx: Tx) -> list[str]:
    scopes = select(events.c.scope).where(events.c.user_id == tx.user_id, events.c.scope.is_not(None))
    return sorted(tx.connection.scalars(scopes.distinct()))


def stored_values(tx: Tx, name: str, json_start: str) -> Iterator[Any]:
    """The values that events hold under a name in their metadata, of those whose JSON starts with `json_start`."""
    holding = select(events.c.metadata).where(events.c.user_id == tx.user_id, _mentions(name, json_start))
    for metadata in tx.connection.scalars(holding).all():
        if name in metadata and compact_json(metadata[name]).startswith(json_start):
            yield metadata[name]


def _candidates(tx: Tx, filters: Filters, *, listed_only: bool = False) -> Select[*tuple[Any, ...]]:
    """All that SQL can decide alike on both databases. `_passes` decides the rest."""
    conditions = [events.c.user_id == tx.user_id, events.c.type != "tombstone"]
    for name in ("session", "scope", "source"):
        if labels := getattr(filters, name):
            named = events.c[name].in_([each for each in labels if each is not None])
            conditions.append(or_(named, events.c[name].is_(None)) if None in labels else named)
    if filters.since:
        conditions.append(events.c.at >= filters.since)
    if filters.until:
        conditions.append(events.c.at < filters.until)
    if filters.before_key is not None:
        conditions.append(events.c.key < filters.before_key)
    if filters.metadata and not filters.metadata({}):
        conditions.append(events.c.metadata.is_not(None))
    conditions += (_mentions(name, compact_json(value)) for name, value in filters.metadata_strings.items())
    if listed_only:
        conditions += (events.c.type.in_(SAID), ~events.c.superseded)
    found = select(events.c.key, events.c.at, events.c.speaker, events.c.metadata).where(*conditions)
    return found.add_columns(_IS_UNNAMED_USER) if filters.own_names else found


def _mentions(name: str, json_start: str) -> ColumnElement[bool]:
    return type_coerce(events.c.metadata, Text).contains(f"{compact_json(name)}:{json_start}", autoescape=True)


def _passes(row: Row[*tuple[Any, ...]], filters: Filters) -> bool:
    is_by_speaker = filters.has_speaker(row.speaker) or bool(filters.own_names and row.is_unnamed_user)
    return is_by_speaker and (not filters.metadata or filters.metadata(row.metadata or {}))


def _folded(name: str | None) -> str | None:
    return name and name.casefold()
