"""Adds, opens, relabels and forgets sealed items. A caption and its sensitivity are an entry of the log."""

import logging
import re
from dataclasses import replace
from typing import cast, get_args

from keepsay._base import checks
from keepsay._base.entries import Draft
from keepsay._base.errors import InputError, VaultError
from keepsay._log.append import Arrival, admit, prepare
from keepsay._log.forget import forget_entries, forget_spans
from keepsay._runtime.user_store import UserStore
from keepsay._store import log
from keepsay._store.users import Tx
from keepsay._text.secrets import mask_secrets, placeholder, without_vault
from keepsay._vault import items, keyring, keys, known_values
from keepsay._vault import store as stored
from keepsay._vault.intake import VAULT, VAULT_SOURCE
from keepsay._vault.items import Sensitivity, VaultItem
from keepsay._vault.store import SealedValue

MAX_VALUE_CHARACTERS = 100_000


def add(
    user_store: UserStore, caption: str, value: str, sensitivity: Sensitivity = "high", type: str = "secret"
) -> VaultItem:
    if not isinstance(value, str) or not value.strip() or len(value) > MAX_VALUE_CHARACTERS:
        raise InputError(f"A vault value must be text of 1 to {MAX_VALUE_CHARACTERS:,} characters.")
    caption, type = checks.label("caption", caption), checks.label("type", type)
    if re.search(rf"(?<!\w){re.escape(value)}(?!\w)", caption):
        raise InputError("The caption holds the value, and captions are not encrypted. Add it under other words.")
    if re.search("[\ud800-\udfff]", value):
        raise InputError("The value is not valid Unicode, so it could not be kept exactly. Encode it as base64.")
    checks.choice("sensitivity", sensitivity, Sensitivity)
    sealed, caption, held = _item_for(user_store, caption, value, mask_secrets(type), sensitivity)
    if held and get_args(Sensitivity).index(held) > get_args(Sensitivity).index(sensitivity):
        logging.getLogger("keepsay").warning("That vault item stays at %s. Lower it with set_sensitivity.", held)
        sensitivity = held
    label = _label_entry(user_store, sealed.id, caption, sealed.type, sensitivity)
    return _relabel(user_store, sealed.id, replace(label, attachments={VAULT: [vars(sealed)]}))


def set_sensitivity(user_store: UserStore, item: VaultItem, sensitivity: Sensitivity) -> VaultItem:
    return _relabel(user_store, item.id, _label_entry(user_store, item.id, item.caption, item.type, sensitivity))


def forget_item(user_store: UserStore, tx: Tx, item_id: str) -> int:
    """Takes an item out of every entry that mentions it, and counts those."""
    mentions, pattern = stored.mentions(tx, [item_id]), re.compile(re.escape(placeholder(item_id)))
    forget_entries(user_store, tx, log.by_keys(tx, (each.event_key for each in mentions if each.sensitivity)).values())
    others = log.by_keys(tx, (each.event_key for each in mentions))
    spans = {key: [match.span() for match in pattern.finditer(entry.text)] for key, entry in others.items()}
    forget_spans(user_store, tx, spans, secret=item_id)
    stored.record_access(tx, user_store.now(), "forget", item_id)
    return len(mentions)


def value_of(user_store: UserStore, item: VaultItem) -> str:
    with user_store.read() as tx:
        held = stored.values(tx, [item.id])
    if not held:
        raise VaultError(
            "That value stayed on the device where it was added. Sync from there with --vault,"
            " or import its export with --vault-key."
        )
    settings = user_store.runtime.settings
    if not (opened := keys.unseal(keys.known_keys(settings), item.id, held[0].sealed)):
        raise keys.locked(settings)
    return opened[0]


def _label_entry(user_store: UserStore, item_id: str, caption: str, type_: str, sensitivity: Sensitivity) -> Arrival:
    checks.choice("sensitivity", sensitivity, Sensitivity)
    caption = without_vault(caption)
    fields = {"type": type_, "caption": caption, "sensitivity": sensitivity}
    draft = Draft(
        type="secret" if sensitivity == "high" else "write",
        text=f"{caption}: {placeholder(item_id)}",
        source=VAULT_SOURCE,
        payload={"kind": "vault", "fields": fields},
    )
    return prepare(user_store, [draft])[0]


def _relabel(user_store: UserStore, item_id: str, label: Arrival) -> VaultItem:
    with user_store.write() as tx:
        earlier = [mention.event_key for mention in stored.mentions(tx, [item_id]) if mention.sensitivity]
        admit(user_store, tx, [label])
        forget_entries(user_store, tx, log.by_keys(tx, earlier).values())
        (item,) = items.items(tx, [item_id])
        stored.record_access(tx, user_store.now(), "sensitivity", item_id, item.sensitivity)
    user_store.runtime.wake(user_store.user)
    return item


def _item_for(
    user_store: UserStore, caption: str, value: str, type_: str, sensitivity: Sensitivity
) -> tuple[SealedValue, str, Sensitivity | None]:
    """The sealed value, its caption as it may be stored, and the sensitivity that the item has so far."""
    ring = keyring.open_keyring(user_store)
    in_messages = ring.seal(type_, value)
    with user_store.read() as tx:
        values = known_values.values(user_store, tx)
        same = {each.id: each for each in values.items.get(value, ())}
        captioned = [mention for mention in stored.mentions(tx, same) if mention.sensitivity]
    caption = without_vault(values.masked(caption))
    if again := next((each for each in reversed(captioned) if each.caption == caption), None):
        return replace(same[again.id], type=type_), caption, cast(Sensitivity, again.sensitivity)
    # Messages that state the value use the item `in_messages`. Reuse it only if it keeps its sensitivity and caption.
    is_shared = sensitivity == "high" and all(each.id != in_messages.id for each in captioned)
    return in_messages if is_shared else ring.seal(type_, value, caption=caption), caption, None
