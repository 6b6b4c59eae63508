"""Forgets what an id names, or shows what that would take with it."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from keepsay._base.entries import Entry
from keepsay._log.forget import forget_entries, forget_spans
from keepsay._records.derive import derive_now
from keepsay._records.lookup import Found, VaultId, find
from keepsay._records.repeats import repeating
from keepsay._records.store import edits, record_views, records
from keepsay._records.types import Forgetting
from keepsay._runtime.user_store import UserStore
from keepsay._store import log
from keepsay._store.users import Tx
from keepsay._vault.editing import forget_item


class _OnlyATrialError(Exception):
    """Rolls a transaction back."""


def forget(user_store: UserStore, reference: str, *, repeats: bool = False) -> int:
    with user_store.write() as tx:
        found = find(tx, reference)
        alike = repeating(tx, _words(tx, found)) if repeats else []
        count = _forget(user_store, tx, found)
        count += forget_entries(user_store, tx, _untouched(user_store, tx, alike))
    user_store.runtime.wake(user_store.user)
    return count


def preview(user_store: UserStore, reference: str) -> Forgetting:
    """Forgets in a transaction that is never committed, so the preview cannot differ from the deed."""
    with suppress(_OnlyATrialError), user_store.write() as after:
        last_key = after.base_key + after.version().counter
        found = find(after, reference)
        alike = repeating(after, _words(after, found))
        _forget(user_store, after, found)
        tombstones = log.after(after, last_key, after.end_key - last_key)
        with user_store.read() as before:
            effect = _difference(user_store, before, after, {each.target for each in tombstones if each.target})
        effect = replace(effect, repeats=[entry.as_event() for entry in _untouched(user_store, after, alike)])
        raise _OnlyATrialError
    return effect


def _words(tx: Tx, found: Found) -> list[str]:
    """The text that forgetting this removes."""
    if isinstance(found, VaultId):
        return []
    if isinstance(found, Entry):
        return [found.text]
    rows = record_views.members(tx, record_views.heads(tx, [found]))
    entries = log.by_keys(tx, (row.event_key for row in rows))
    return [entries[row.event_key].text[row.start : row.stop] for row in rows]


def _untouched(user_store: UserStore, tx: Tx, entries: Sequence[Entry]) -> list[Entry]:
    """Those that are still there as they were."""
    held = log.by_keys(tx, (entry.key for entry in entries if not entry.has_expired(user_store.now())))
    return [entry for entry in entries if entry.key in held and held[entry.key].text == entry.text]


def _forget(user_store: UserStore, tx: Tx, found: Found) -> int:
    if isinstance(found, Entry):
        return forget_entries(user_store, tx, [found])
    if isinstance(found, VaultId):
        return forget_item(user_store, tx, found.id)
    spans = defaultdict(list)
    for row in record_views.members(tx, record_views.heads(tx, [found])):
        spans[row.event_key].append((row.start, row.stop))
    count = forget_spans(user_store, tx, spans)
    derive_now(user_store, tx, list(log.by_keys(tx, spans).values()))
    return count


def _difference(user_store: UserStore, before: Tx, after: Tx, event_ids: set[str]) -> Forgetting:
    were, remain, zone = log.by_ids(before, event_ids), log.by_ids(after, event_ids), user_store.zone(before)
    keys = [entry.key for entry in were.values()]
    rows = records.by(before, "event_key", keys)
    members = record_views.members(before, record_views.heads(before, rows))
    surviving = {row.id for row in records.by(after, "id", (row.id for row in members))}
    kept = {row.record_id for row in members if row.id in surviving}
    ended = records.by(before, "ended_by", (row.id for row in rows))
    ended += (row for _, row in edits.anchored(before, edits.of_events(before, keys)) if row.is_outdated())
    revived = (row for row in records.by(after, "id", (row.id for row in ended)) if not row.is_outdated())
    return Forgetting(
        events=[entry.as_event() for entry in were.values() if entry.id not in remain],
        blanked=[entry.as_event() for entry in remain.values()],
        records=record_views.as_records(before, (row for row in members if row.record_id not in kept), zone),
        restored=record_views.as_records(after, revived, zone),
    )
