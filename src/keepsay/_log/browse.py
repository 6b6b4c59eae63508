"""Lists the log."""

from dataclasses import replace

from keepsay._base import checks
from keepsay._base.entries import SAID
from keepsay._base.errors import InputError
from keepsay._base.types import Event, Page, Time
from keepsay._runtime.user_store import UserStore
from keepsay._store import log
from keepsay._store.log import Selection
from keepsay._store.tables import microseconds, moment


def selection_of(
    user_store: UserStore,
    *,
    session: str | None,
    scope: str | None,
    source: str | None,
    since: Time | None,
    until: Time | None,
) -> Selection:
    return Selection(
        session=user_store.runtime.secrets.spellings(user_store, "session", session),
        scope=user_store.runtime.secrets.spellings(user_store, "scope", scope),
        source=checks.optional_label("source", source),
        since=user_store.time(since),
        until=user_store.time(until),
    )


def events(
    user_store: UserStore, selection: Selection, *, limit: int, after: str | None, newest_first: bool
) -> Page[Event]:
    """The cursor is a place in time, so paging goes on even if the last event shown is forgotten."""
    limit, beyond = checks.count("limit", limit), None if after is None else _place(after)
    with user_store.read() as tx:
        said = replace(selection, types=SAID)
        found = log.in_time_order(tx, said, limit=limit + 1, beyond=beyond, newest_first=newest_first)
    more = f"{microseconds(found[limit - 1].at)}_{found[limit - 1].key}" if len(found) > limit else None
    return Page(
        items=[entry.as_event() for entry in found[:limit] if not entry.has_expired(user_store.now())], next=more
    )


def _place(cursor: object) -> log.Place:
    parts = checks.cursor(cursor, r"(-?\d{1,18})_(\d{1,18})")
    try:
        return log.Place(moment(int(parts[1])), int(parts[2]))
    except OverflowError:
        raise InputError("`after` is off the calendar. Pass the `next` of an earlier page.") from None
