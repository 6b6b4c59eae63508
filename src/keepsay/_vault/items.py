"""What the vault holds, as far as it can be told without the key."""

import logging
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal, cast

from keepsay._base import checks
from keepsay._base.errors import InputError, NotFoundError
from keepsay._base.types import Hit, Record
from keepsay._runtime.user_store import UserStore
from keepsay._store import log
from keepsay._store.users import Tx
from keepsay._text.secrets import PLACEHOLDER, placeholder
from keepsay._text.words import terms
from keepsay._vault import keys
from keepsay._vault import store as stored
from keepsay._vault.store import DatedMention

Sensitivity = Literal["low", "medium", "high"]

_REFERENCE = re.compile(r"\[?(?:vault:)?([a-z]{4,20})\]?")


@dataclass(frozen=True, kw_only=True)
class VaultItem:
    """A value in the vault, without the value.

    It is not `available` if it stayed on another device, and not `encrypted` if it is a contact said in a message.
    """

    id: str
    type: str
    caption: str
    sensitivity: Sensitivity
    at: datetime
    sources: tuple[str, ...]
    available: bool = True
    encrypted: bool = True


@dataclass(frozen=True, kw_only=True)
class VaultAccess:
    """One line of the audit trail. `detail` is a reveal's reason, or the sensitivity that was set."""

    at: datetime
    action: Literal["reveal", "sensitivity", "forget", "rotate"]
    item: str | None = None
    detail: str | None = None


def items(tx: Tx, ids: Sequence[str] | None = None) -> list[VaultItem]:
    """Newest first."""
    mentioned: dict[str, list[DatedMention]] = {}
    for mention in stored.mentions(tx, ids):
        mentioned.setdefault(mention.id, []).append(mention)
    values = {value.id: value for value in stored.values(tx, ids)}
    found = []
    for item_id, mentions in mentioned.items():
        value = values.get(item_id)
        label = next((mention for mention in reversed(mentions) if mention.sensitivity), mentions[0])
        found.append(
            VaultItem(
                id=item_id,
                type=value.type if value else "secret",
                caption=label.caption,
                sensitivity=cast(Sensitivity, label.sensitivity or "high"),
                at=mentions[-1].at,
                sources=tuple(mention.event_id for mention in mentions),
                available=value is not None,
            )
        )
    return sorted(found, key=lambda item: (item.at, item.id), reverse=True)


def find(tx: Tx, reference: str, record_texts: Callable[[str], Iterable[str]] = lambda start: ()) -> VaultItem:
    """The item that an id, its start or a placeholder names, or the only one in the event or record that it names."""
    spelled = _REFERENCE.fullmatch(checks.label("id", reference).strip())
    ids = stored.ids_by_prefix(tx, spelled[1]) if spelled else []
    if spelled and not ids:
        texts = [entry.text for entry in log.by_prefix(tx, spelled[1], 2)]
        texts += record_texts(spelled[1])
        held = {match["id"] for text in texts for match in PLACEHOLDER.finditer(text) if match["id"]}
        ids = [item.id for item in items(tx, list(held))]
    if not ids:
        raise NotFoundError("This user's vault has no item with that id. See `keepsay vault list`.")
    if len(ids) > 1:
        raise InputError(f"That id fits {len(ids)} vault items. Name one of them: {', '.join(sorted(ids)[:10])}.")
    return items(tx, ids)[0]


def as_record(tx: Tx, item_id: str) -> Record:
    item = find(tx, item_id)
    fields = {"type": item.type, "caption": item.caption, "sensitivity": item.sensitivity}
    return Record(
        id=item.id, kind="vault", text=_text(item), at=item.at, learned_at=item.at, sources=item.sources, fields=fields
    )


def _text(item: VaultItem) -> str:
    return f"{item.caption}: {placeholder(item.id)}"


def matching(candidates: Iterable[VaultItem], query: str) -> list[VaultItem]:
    """Those whose caption or type shares words with the query, best first. Captions reach no embedder."""
    wanted = set(terms(query))
    scored = [(len(wanted.intersection(terms(f"{item.type} {item.caption}"))), item) for item in candidates]
    return [item for score, item in sorted(scored, key=lambda pair: -pair[0]) if score]


def search_hits(user_store: UserStore, query: str, limit: int) -> list[Hit]:
    """The items of high sensitivity, which ordinary search cannot find."""
    if user_store.is_shared:
        return []
    with user_store.read() as tx:
        hidden = [item for item in items(tx) if item.sensitivity == "high"]
    return [
        Hit(id=item.id, kind="vault", text=_text(item), at=item.at, sources=item.sources, user=user_store.user)
        for item in matching(hidden, query)[:limit]
    ]


def disclose(user_store: UserStore, text: str) -> str:
    """`text` with the values of low sensitivity in place of their placeholders, unless the memory is another's."""
    ids = [match["id"] for match in PLACEHOLDER.finditer(text) if match["id"]]
    if not ids or user_store.is_shared:
        return text
    with user_store.read() as tx:
        low = stored.values(tx, [item.id for item in items(tx, ids) if item.sensitivity == "low"])
    for value in low:
        if opened := keys.unseal(keys.readable_keys(user_store.runtime.settings), value.id, value.sealed):
            text = text.replace(placeholder(value.id), opened[0])
        else:
            logging.getLogger("keepsay").warning("%s", keys.locked(user_store.runtime.settings))
    return text
