"""Reads the log directly, by time or by pattern, for what ranking would miss."""

import heapq
from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import islice
from typing import NamedTuple

from keepsay._base.entries import Entry
from keepsay._base.types import Hit
from keepsay._log import browse
from keepsay._recall.request import in_each_memory
from keepsay._records.store import records
from keepsay._runtime.user_store import UserStore
from keepsay._store import log
from keepsay._store.filters import Filters
from keepsay._store.log import Selection
from keepsay._store.users import Tx
from keepsay._text.passages import Span
from keepsay._text.patterns import compile_pattern

MAX_PATTERN_CHARACTERS = 500
MAX_SCANNED_EVENTS = 100_000
MAX_SCANNED_CHARACTERS = 50_000_000
AROUND_MATCH = 200
PAGE = 200


class Excerpt(NamedTuple):
    owner: UserStore
    entry: Entry
    span: Span


def entries(
    user_store: UserStore, filters: Filters, *, beyond: Entry | None = None, newest_first: bool = False
) -> Iterator[Excerpt]:
    """Whole entries of the user's own memory and the shared ones, in one order of time."""
    logs = (_entries(each, its, beyond, newest_first) for each, its in in_each_memory(user_store, filters))
    return iter(heapq.merge(*logs, key=lambda each: (each.entry.at, each.entry.key), reverse=newest_first))


def _entries(user_store: UserStore, filters: Filters, beyond: Entry | None, newest_first: bool) -> Iterator[Excerpt]:
    now = user_store.now()
    while True:
        page = browse.entries(user_store, filters, limit=PAGE, beyond=beyond, newest_first=newest_first)
        yield from (whole(user_store, entry) for entry in page if not entry.has_expired(now))
        if len(page) < PAGE:
            return
        beyond = page[-1]


def around(tx: Tx, entry: Entry, count: int, now: datetime) -> tuple[list[Entry], list[Entry]]:
    """The entries just before and just after this one in its session, each in order."""
    thread = Selection(session=entry.session, source=entry.source, types=(entry.type,))
    before, after = (
        [
            each
            for each in log.in_time_order(tx, thread, limit=count, beyond=entry, newest_first=back)
            if not each.has_expired(now)
        ]
        for back in (True, False)
    )
    return before[::-1], after


def grep(
    user_store: UserStore, filters: Filters, pattern: str, before: Entry | None, limit: int
) -> tuple[list[Excerpt], str | None]:
    """Matches, newest first, and the id of the last event scanned if older ones are left."""
    compiled = compile_pattern(pattern)
    found: list[Excerpt] = []
    scanned, last = 0, None
    remaining = entries(user_store, filters, beyond=before, newest_first=True)
    for last in islice(remaining, MAX_SCANNED_EVENTS):
        if match := compiled.search(last.entry.text):
            start = max(0, match.start() - AROUND_MATCH)
            found.append(last._replace(span=Span(start, match.start() + 2 * AROUND_MATCH)))
        scanned += len(last.entry.text)
        if len(found) == limit or scanned > MAX_SCANNED_CHARACTERS:
            break
    return found, last.entry.id if last and next(remaining, None) else None


def whole(owner: UserStore, entry: Entry) -> Excerpt:
    return Excerpt(owner, entry, Span(0, len(entry.text)))


def holding(owner: UserStore, entry: Entry, passage: str) -> Excerpt:
    start = max(0, entry.text.find(passage))
    return Excerpt(owner, entry, Span(start, start + len(passage)))


def as_hits(excerpts: Sequence[Excerpt]) -> list[Hit]:
    """An excerpt is outdated if every record that it states is."""
    stated, hits = {}, []
    for owner in {each.owner for each in excerpts}:
        with owner.read() as tx:
            stated[owner] = records.by(tx, "event_key", (each.entry.key for each in excerpts if each.owner is owner))
    for owner, entry, span in excerpts:
        rows = (row for row in stated[owner] if row.event_key == entry.key)
        own = [row for row in rows if row.start < span.end and row.stop > span.start]
        outdated = entry.superseded or (bool(own) and all(row.is_outdated() for row in own))
        hits.append(entry.as_hit(*span, superseded=outdated, user=owner.user))
    return hits
