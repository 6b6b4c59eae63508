"""Picks from the log by a caller's filters or ref: to list, to get or to forget."""

from collections.abc import Callable

from keepsay._base import checks
from keepsay._base.entries import Entry, stable_hash
from keepsay._base.errors import InputError, NotFoundError
from keepsay._base.types import Event, Page, Record
from keepsay._log.forget import forget_found
from keepsay._runtime.user_store import UserStore
from keepsay._store import log
from keepsay._store.filters import Filters, keys, keys_in_time_order, passing
from keepsay._store.tables import microseconds, moment

RECORDS_PER_READ = 200


def entries(
    user_store: UserStore, filters: Filters, *, limit: int, beyond: Entry | log.Place | None, newest_first: bool
) -> list[Entry]:
    with user_store.read() as tx:
        page = keys_in_time_order(tx, filters, limit=limit, beyond=beyond, newest_first=newest_first)
        found = log.by_keys(tx, page)
    return [found[key] for key in page if key in found]


def events(
    user_store: UserStore, filters: Filters, *, limit: int, after: str | None, newest_first: bool
) -> Page[Event]:
    """The cursor is a place in time, so paging goes on even if the last event shown is forgotten."""
    limit, beyond = checks.count("limit", limit), None if after is None else _place(after)
    found = entries(user_store, filters, limit=limit + 1, beyond=beyond, newest_first=newest_first)
    more = f"{microseconds(found[limit - 1].at)}_{found[limit - 1].key}" if len(found) > limit else None
    return Page(
        items=[entry.as_event() for entry in found[:limit] if not entry.has_expired(user_store.now())], next=more
    )


def records(
    user_store: UserStore,
    read_page: Callable[..., Page[Record]],
    filters: Filters,
    *,
    limit: int,
    after: str | None,
    wanted: Callable[[Record], bool] | None = None,
) -> Page[Record]:
    """A page of the `wanted` records with a source that passes the filters. `read_page` lists them unfiltered."""
    if not filters and not wanted:
        return read_page(limit=limit, after=after)
    found: list[Record] = []
    size = full_size = max(checks.count("limit", limit), RECORDS_PER_READ)
    while True:
        page, room = read_page(limit=size, after=after), limit - len(found)
        with user_store.read() as tx:
            sources = passing(tx, filters, (id for record in page for id in record.sources))
        places = [place for place, record in enumerate(page) if not sources.isdisjoint(record.sources)]
        places = [place for place in places if not wanted or wanted(page.items[place])]
        if len(places) > room > 0:
            size = places[room]  # Read again up to the first that does not fit, to get the cursor of that place.
        elif len(places) > room:
            return Page(items=found, next=after)
        else:
            found += (page.items[place] for place in places)
            size, after = full_size, page.next
            if after is None:
                return Page(items=found)


def id_of_ref(user_store: UserStore, ref: str, source: str | None) -> str:
    """The id of the current version under a ref."""
    ref, source = checks.label("ref", ref), checks.optional_label("source", source)
    with user_store.read() as tx:
        versions = log.by_refs(tx, [stable_hash(source or "", ref)], superseded=False)
    for entry in reversed(versions):
        if entry.type != "tombstone" and not entry.superseded:
            return entry.id
    advice = "" if source else " If it was imported, give its source too."
    raise NotFoundError(f"Nothing in this user's memory has the ref {ref[:60]!r}.{advice}")


def forget_matching(user_store: UserStore, filters: Filters) -> int:
    """A session, scope, source or time takes all that the log holds of it, tasks and earlier versions included.

    Those would also pass a filter such as "no scope" or NOT, so any other filter takes just what `events` lists.
    """
    has_no_label = any(None in (labels or ()) for labels in (filters.session, filters.scope, filters.source))
    listed_only = bool(has_no_label or filters.speaker or filters.metadata)
    return forget_found(user_store, lambda tx: keys(tx, filters, listed_only=listed_only))


def _place(cursor: object) -> log.Place:
    parts = checks.cursor(cursor, r"(-?\d{1,18})_(\d{1,18})")
    try:
        return log.Place(moment(int(parts[1])), int(parts[2]))
    except OverflowError:
        raise InputError("`after` is off the calendar. Pass the `next` of an earlier page.") from None
