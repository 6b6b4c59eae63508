"""Events in order of time, a page at a time. A cursor is the time and the key of the last one."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from keepsay._base import checks
from keepsay._base.entries import Entry
from keepsay._base.types import Event, Page
from keepsay._graph.store import edges as edge_store
from keepsay._graph.store import entities
from keepsay._graph.store.entities import Name
from keepsay._store import log
from keepsay._store.tables import microseconds
from keepsay._store.users import Tx

Place = tuple[int, int]

_FAR = 2**62


@dataclass(frozen=True)
class Stretch:
    """What lies strictly between two places."""

    after: Place
    before: Place
    newest_first: bool

    @classmethod
    def of(cls, since: datetime | None, until: datetime | None, cursor: object, *, newest_first: bool) -> "Stretch":
        after, before = (microseconds(since) if since else -_FAR, 0), (microseconds(until) if until else _FAR, 0)
        if cursor is None:
            return cls(after, before, newest_first)
        parts = checks.cursor(cursor, r"(-?\d{1,18}):(\d{1,18})")
        last = int(parts[1]), int(parts[2])
        return cls(after, min(before, last), True) if newest_first else cls(max(after, last), before, False)


def timeline(tx: Tx, of: Name | Sequence[Entry] | None, stretch: Stretch, limit: int, now: datetime) -> Page[Event]:
    bounds = stretch.after, stretch.before, limit + 1
    if of is None:
        places = set(edge_store.events_in_order(tx, *bounds, newest_first=stretch.newest_first))
    elif isinstance(of, Name):
        names = entities.find(tx, "entity", [of.entity])
        places = {
            place
            for name in names
            for place in entities.events_in_order(tx, name.key, *bounds, newest_first=stretch.newest_first)
        }
    else:
        places = {
            place for entry in of if stretch.after < (place := (microseconds(entry.at), entry.key)) < stretch.before
        }
    page = sorted(places, reverse=stretch.newest_first)[:limit]
    entries = log.by_keys(tx, (key for _, key in page))
    listed = (entries[key] for _, key in page)
    return Page(
        items=[entry.as_event() for entry in listed if not entry.has_expired(now)],
        next="{}:{}".format(*page[-1]) if len(places) > limit else None,
    )
