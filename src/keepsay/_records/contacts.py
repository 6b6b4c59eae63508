"""Addresses and the like that were said in clear. They are vault records of low sensitivity, and are not sealed."""

import re
from dataclasses import dataclass
from datetime import UTC

from keepsay._records.store import record_views, records
from keepsay._store import log
from keepsay._store.users import Tx
from keepsay._text.secrets import PLACEHOLDER
from keepsay._vault.items import VaultItem

_MOST = 100_000


@dataclass(frozen=True)
class Contact:
    item: VaultItem
    value: str


def contacts(tx: Tx, *, outdated: bool = False) -> list[Contact]:
    rows = record_views.page(tx, "vault", limit=_MOST, beyond=None, outdated=outdated)
    return [
        Contact(
            VaultItem(
                id=record.id,
                type=str(record.fields.get("type") or "contact"),
                caption=str(record.fields.get("caption") or record.text),
                sensitivity="low",
                at=record.at,
                sources=record.sources,
                encrypted=False,
            ),
            str(record.fields.get("value") or record.text),
        )
        for record in record_views.as_records(tx, rows, UTC)
        if not PLACEHOLDER.search(record.text)
    ]


def places(tx: Tx, contact: Contact) -> dict[int, list[tuple[int, int]]]:
    """By event key, where the events that stated it hold its value."""
    stated = record_views.members(tx, records.by(tx, "id", [contact.item.id]))
    entries = log.by_keys(tx, (each.event_key for each in stated))
    pattern = re.compile(re.escape(contact.value), re.IGNORECASE)
    return {
        each.event_key: [match.span() for match in pattern.finditer(entries[each.event_key].text)]
        or [(each.start, each.stop)]
        for each in stated
    }
