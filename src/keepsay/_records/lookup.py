"""Finds what an id or a short reference names."""

import re
from dataclasses import dataclass, replace

from keepsay._base.entries import ID_LENGTH, Entry
from keepsay._base.errors import InputError, NotFoundError
from keepsay._base.types import Event, Record
from keepsay._records import anchoring, bare_ids
from keepsay._records.store import anchors, edits, record_views, records
from keepsay._records.store.records import Statement
from keepsay._runtime.user_store import UserStore
from keepsay._store import log
from keepsay._store.tables import microseconds
from keepsay._store.users import Tx
from keepsay._vault import items
from keepsay._vault import store as vault_store

SHORTEST_REFERENCE = 4

_REFERENCE = re.compile(rf"\[?(?:vault:)?([a-z]{{{SHORTEST_REFERENCE},{ID_LENGTH}}})\]?")


@dataclass(frozen=True)
class VaultId:
    id: str


Found = Entry | Statement | VaultId


def find(tx: Tx, reference: str) -> Found:
    if not isinstance(reference, str):
        raise InputError(f"An id must be a string, not {type(reference).__name__}.")
    found: list[Found] = []
    if spelled := _REFERENCE.fullmatch(reference.strip().lower()):
        found += [*log.by_prefix(tx, spelled[1], 2), *records.by_prefix(tx, spelled[1], 2)]
        found += map(VaultId, vault_store.ids_by_prefix(tx, spelled[1]))
        if not found:
            former = anchors.by_prefix(tx, spelled[1], 2) or bare_ids.look_up(tx, spelled[1])
            found += (row for each in former if (row := anchoring.successor(tx, each)))
    if not found:
        raise NotFoundError(
            f"Nothing in this user's memory has the id {reference[:60]!r}. If it names a topic, use `topics read`."
        )
    if len(found) > 1:
        raise InputError(f"More than one id starts with {reference!r}. Give more of it.")
    return found[0]


def get(user_store: UserStore, reference: str) -> Event | Record:
    with user_store.read() as tx:
        return shown(user_store, tx, unexpired(user_store, find(tx, reference)))


def unexpired(user_store: UserStore, found: Found) -> Found:
    """What has expired is hidden at once, though upkeep deletes it only later."""
    if (isinstance(found, Entry) and found.has_expired(user_store.now())) or (
        isinstance(found, Statement) and found.has_expired(microseconds(user_store.now()))
    ):
        raise NotFoundError(f"What had the id {found.id!r} has expired.")
    return found


def shown(user_store: UserStore, tx: Tx, found: Found) -> Event | Record:
    """An event is `superseded` once it has a newer version or a correction, or all that it stated is outdated."""
    if isinstance(found, VaultId):
        return items.as_record(tx, found.id)
    if isinstance(found, Statement):
        return record_views.as_records(tx, [found], user_store.zone(tx))[0]
    rows = records.by(tx, "event_key", [found.key])
    is_outdated = bool(edits.corrections(tx, [found.id]) or (rows and all(row.is_outdated() for row in rows)))
    return replace(found.as_event(), superseded=found.superseded or is_outdated)
