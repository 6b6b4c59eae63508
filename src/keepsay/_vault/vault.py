"""`memory.vault`. An item's caption and sensitivity are entries of the log, so they survive export and sync."""

import builtins
import logging
import re
from dataclasses import replace
from typing import cast, get_args

from keepsay._base import checks
from keepsay._base.entries import Draft
from keepsay._base.errors import InputError, NotFoundError, VaultError
from keepsay._log.append import Arrival, admit, prepare
from keepsay._log.derived import VAULT
from keepsay._log.forget import forget_entries, forget_spans
from keepsay._runtime.user_store import UserStore
from keepsay._store import log, scrub
from keepsay._store.users import Tx
from keepsay._text.secrets import MASK, PLACEHOLDER, mask_secrets, placeholder
from keepsay._vault import items, keyring, keys, known
from keepsay._vault import store as stored
from keepsay._vault.contacts import Contact, contacts, places
from keepsay._vault.intake import VAULT_SOURCE
from keepsay._vault.items import Sensitivity, VaultAccess, VaultItem
from keepsay._vault.store import SealedValue

MAX_VALUE_CHARACTERS = 100_000


class Vault:
    """Values that must stay exact and private. An `id` may also be its start, a placeholder, or its event's id."""

    def __init__(self, user_store: UserStore) -> None:
        self._user_store = user_store

    def add(self, caption: str, value: str, *, sensitivity: Sensitivity = "high", type: str = "secret") -> VaultItem:
        """Seals a value. Low: a context may show it. Medium: only its caption. High: only the vault finds it.

        Each caption is an item of its own. Adding one again never lowers its sensitivity.
        """
        if not isinstance(value, str) or not value.strip() or len(value) > MAX_VALUE_CHARACTERS:
            raise InputError(f"A vault value must be text of 1 to {MAX_VALUE_CHARACTERS:,} characters.")
        caption, type = checks.label("caption", caption), checks.label("type", type)
        if re.search(rf"(?<!\w){re.escape(value)}(?!\w)", caption):
            raise InputError("The caption holds the value, and captions are not encrypted. Add it under other words.")
        if re.search("[\ud800-\udfff]", value):
            raise InputError("The value is not valid Unicode, so it could not be kept exactly. Encode it as base64.")
        checks.choice("sensitivity", sensitivity, Sensitivity)
        sealed, caption, held = self._item_for(caption, value, mask_secrets(type), sensitivity)
        if held and get_args(Sensitivity).index(held) > get_args(Sensitivity).index(sensitivity):
            logging.getLogger("keepsay").warning("That vault item stays at %s. Lower it with set_sensitivity.", held)
            sensitivity = held
        naming = self._naming(sealed.id, caption, sealed.type, sensitivity)
        return self._rename(sealed.id, replace(naming, attachments={VAULT: [vars(sealed)]}))

    def list(self) -> builtins.list[VaultItem]:
        """Every item, newest first, without its value."""
        with self._user_store.read() as tx:
            found = [*items.items(tx), *(contact.item for contact in contacts(tx))]
        return sorted(found, key=lambda item: item.at, reverse=True)

    def search(self, query: str, limit: int = 10) -> builtins.list[VaultItem]:
        """The items whose captions best match, of any sensitivity."""
        return items.matching(self.list(), checks.query(query))[: checks.count("limit", limit)]

    def reveal(self, id: str, *, reason: str | None = None) -> str:
        """The value. The audit trail has the access before it is returned."""
        reason = None if reason is None else mask_secrets(checks.label("reason", reason))
        found = self._find(id)
        item, value = (found.item, found.value) if isinstance(found, Contact) else (found, self._unsealed(found))
        with self._user_store.write() as tx:
            stored.record_access(tx, self._user_store.now(), "reveal", item.id, reason)
        return value

    def set_sensitivity(self, id: str, sensitivity: Sensitivity) -> VaultItem:
        """A contact that was said in clear is sealed under a new id, and blanked in the events that stated it."""
        found = self._find(id)
        if isinstance(found, VaultItem):
            return self._rename(found.id, self._naming(found.id, found.caption, found.type, sensitivity))
        item = self.add(found.item.caption, found.value, sensitivity=sensitivity, type=found.item.type)
        with self._user_store.write() as tx:
            forget_spans(self._user_store, tx, places(tx, found))
        self._user_store.runtime.wake(self._user_store.user)
        return item

    def forget(self, id: str) -> None:
        """Destroys the value. The events that held it stay, with its place blanked."""
        found = self._find(id)
        with self._user_store.write() as tx:
            if isinstance(found, Contact):
                forget_spans(self._user_store, tx, places(tx, found))
            else:
                forget_item(self._user_store, tx, found.id)
        self._user_store.runtime.wake(self._user_store.user)

    def audit(self, limit: int = 100) -> builtins.list[VaultAccess]:
        """The latest reveals and changes in this store, newest first."""
        with self._user_store.read() as tx:
            return [VaultAccess(**row) for row in stored.accesses(tx, checks.count("limit", limit))]

    def rotate(self, new_key: str | None = None) -> int:
        """Seals the values of all users of the store with a new key, and counts them.

        Without `new_key`, a random one is added to the key file. With it, set KEEPSAY_VAULT_KEY to it afterwards.
        """
        if new_key is not None and not (isinstance(new_key, str) and new_key.strip() and new_key.isprintable()):
            raise InputError("The new key must be printable text that is not empty.")
        count = keyring.rotate(self._user_store, new_key)
        scrub.run_if_due(self._user_store.runtime.database)
        return count

    def _item_for(
        self, caption: str, value: str, type_: str, sensitivity: Sensitivity
    ) -> tuple[SealedValue, str, Sensitivity | None]:
        """The sealed value, its caption as it may be stored, and the sensitivity that the item has so far."""
        ring = keyring.open_keyring(self._user_store)
        as_said = ring.seal(type_, value)
        with self._user_store.read() as tx:
            values = known.values(self._user_store, tx)
            same = {each.id: each for each in values.items.get(value, ())}
            captioned = [mention for mention in stored.mentions(tx, same) if mention.sensitivity]
        caption = PLACEHOLDER.sub(MASK, mask_secrets(values.masked(caption)))
        if again := next((each for each in reversed(captioned) if each.caption == caption), None):
            return replace(same[again.id], type=type_), caption, cast(Sensitivity, again.sensitivity)
        # Messages that state the value point to `as_said`, so it is shared only if that lowers and renames nothing.
        is_shared = sensitivity == "high" and all(each.id != as_said.id for each in captioned)
        return as_said if is_shared else ring.seal(type_, value, caption=caption), caption, None

    def _find(self, reference: str) -> VaultItem | Contact:
        with self._user_store.read() as tx:
            try:
                return items.find(tx, reference)
            except NotFoundError:
                start = str(reference)
                fitting = [each for each in contacts(tx) if len(start) >= 4 and each.item.id.startswith(start)]
                if len(fitting) != 1:
                    raise
                return fitting[0]

    def _unsealed(self, item: VaultItem) -> str:
        with self._user_store.read() as tx:
            held = stored.values(tx, [item.id])
        if not held:
            raise VaultError(
                "That value stayed on the device where it was added. Sync from there with --vault,"
                " or import its export with --vault-key."
            )
        settings = self._user_store.runtime.settings
        if not (opened := keys.unseal(keys.known_keys(settings), item.id, held[0].sealed)):
            raise keys.locked(settings)
        return opened[0]

    def _naming(self, item_id: str, caption: str, type_: str, sensitivity: Sensitivity) -> Arrival:
        checks.choice("sensitivity", sensitivity, Sensitivity)
        caption = PLACEHOLDER.sub(MASK, mask_secrets(caption))
        fields = {"type": type_, "caption": caption, "sensitivity": sensitivity}
        draft = Draft(
            type="secret" if sensitivity == "high" else "write",
            text=f"{caption}: {placeholder(item_id)}",
            source=VAULT_SOURCE,
            payload={"kind": "vault", "fields": fields},
        )
        return prepare(self._user_store, [draft])[0]

    def _rename(self, item_id: str, naming: Arrival) -> VaultItem:
        with self._user_store.write() as tx:
            earlier = [mention.event_key for mention in stored.mentions(tx, [item_id]) if mention.sensitivity]
            admit(self._user_store, tx, [naming])
            forget_entries(self._user_store, tx, log.by_keys(tx, earlier).values())
            (item,) = items.items(tx, [item_id])
            stored.record_access(tx, self._user_store.now(), "sensitivity", item_id, item.sensitivity)
        self._user_store.runtime.wake(self._user_store.user)
        return item


def forget_item(user_store: UserStore, tx: Tx, item_id: str) -> int:
    """Takes an item out of every entry that mentions it, and counts those."""
    mentions, pattern = stored.mentions(tx, [item_id]), re.compile(re.escape(placeholder(item_id)))
    forget_entries(user_store, tx, log.by_keys(tx, (each.event_key for each in mentions if each.sensitivity)).values())
    others = log.by_keys(tx, (each.event_key for each in mentions))
    spans = {key: [match.span() for match in pattern.finditer(entry.text)] for key, entry in others.items()}
    forget_spans(user_store, tx, spans, secret=item_id)
    stored.record_access(tx, user_store.now(), "forget", item_id)
    return len(mentions)
