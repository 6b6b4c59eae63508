"""Lists records, and tells a fact's history."""

from typing import get_args

from keepsay._base import checks
from keepsay._base.types import DroppedProposal, Event, Page, Record, RecordKind
from keepsay._log.erase import recency
from keepsay._log.expiry import expire
from keepsay._records.lookup import VaultId, find, shown, unexpired
from keepsay._records.store import dropped, edits, record_views, records
from keepsay._records.store.records import Statement
from keepsay._runtime.user_store import UserStore
from keepsay._store import log
from keepsay._store.tables import microseconds
from keepsay._store.users import Tx


def list_records(
    user_store: UserStore,
    kind: RecordKind | None = None,
    *,
    limit: int = 100,
    after: str | None = None,
    outdated: bool = False,
) -> Page[Record]:
    """The cursor is a place in time, so paging goes on even if the last record shown is forgotten."""
    kinds = get_args(RecordKind) if kind is None else [checks.choice("kind", kind, RecordKind)]
    limit, beyond, now = checks.count("limit", limit), None if after is None else _place(after), user_store.now()
    with user_store.read() as tx:
        rows = [row for each in kinds for row in record_views.page(tx, each, limit + 1, beyond, outdated=outdated)]
        rows.sort(key=lambda row: (*row.moment, row.id), reverse=True)
        live = (row for row in rows[:limit] if not row.has_expired(microseconds(now)))
        listed = record_views.as_records(tx, live, user_store.zone(tx))
    last = rows[limit - 1] if len(rows) > limit else None
    return Page(items=listed, next=f"{last.said_at}_{last.arrival}_{last.id}" if last else None)


def dropped_proposals(user_store: UserStore, limit: int) -> list[DroppedProposal]:
    limit = checks.count("limit", limit)
    expire(user_store, True)
    with user_store.read() as tx:
        return dropped.latest(tx, limit)


def history(user_store: UserStore, reference: str) -> list[Event | Record]:
    with user_store.read() as tx:
        found = unexpired(user_store, find(tx, reference))
        if isinstance(found, VaultId):
            return [shown(user_store, tx, found)]
        if isinstance(found, Statement):
            return _revisions(user_store, tx, [found])
        versions = log.by_refs(tx, [] if found.ref_hash is None else [found.ref_hash])
        if len(versions := [each for each in versions if each.type != "tombstone"]) > 1:
            return [shown(user_store, tx, each) for each in sorted(versions, key=recency)]
        rows = records.by(tx, "event_key", [found.key])
        rows += records.by(tx, "id", (edit.successor for edit in edits.targeting(tx, [found.id]) if edit.successor))
        revised = [row for row in rows if row.is_outdated() or row.event_key != found.key or _has_ended_any(tx, row)]
        return _revisions(user_store, tx, revised) or [shown(user_store, tx, found)]


def _has_ended_any(tx: Tx, row: Statement) -> bool:
    ids = [each.id for each in record_views.members(tx, record_views.heads(tx, [row]))]
    return bool(records.by(tx, "ended_by", ids)) or row.maker == "write"


def _revisions(user_store: UserStore, tx: Tx, rows: list[Statement]) -> list[Event | Record]:
    """These records, all that they replaced and all that replaced them. A corrected message appears as itself."""
    linked: dict[str, Statement] = {}
    event_keys: set[int] = set()
    while new := [head for head in record_views.heads(tx, rows) if head.id not in linked]:
        linked |= {head.id: head for head in new}
        members = record_views.members(tx, new)
        event_keys |= {row.event_key for row in members}
        rows = records.by(tx, "ended_by", (row.id for row in members))
        rows += records.by(tx, "id", (head.ended_by for head in new if head.ended_by))
    corrected = log.by_ids(tx, (edit.target for edit in edits.of_events(tx, event_keys) if not edit.restores))
    kept = sorted((head for head in linked.values() if head.event_id not in corrected), key=lambda head: head.order)
    told = [
        *(shown(user_store, tx, each) for each in corrected.values()),
        *record_views.as_records(tx, kept, user_store.zone(tx)),
    ]
    return sorted(told, key=lambda each: each.at)


def _place(cursor: str) -> tuple[int, int, str]:
    parts = checks.cursor(cursor, r"(-?\d{1,18})_(-?\d{1,18})_([a-z]+)")
    return int(parts[1]), int(parts[2]), parts[3]
