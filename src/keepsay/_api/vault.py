"""`memory.vault`. It shows sealed items and the contacts among the records as one list."""

import builtins

from keepsay._base import checks
from keepsay._base.errors import InputError, NotFoundError
from keepsay._log.expiry import expire
from keepsay._log.forget import forget_spans
from keepsay._records.contacts import Contact, contacts, places
from keepsay._records.store import records
from keepsay._runtime.user_store import UserStore
from keepsay._store import scrub
from keepsay._text.secrets import mask_secrets
from keepsay._vault import editing, items, keyring, known_values
from keepsay._vault import store as stored
from keepsay._vault.items import Sensitivity, VaultAccess, VaultItem


class Vault:
    """Values that must stay exact and private. An `id` may also be its start, a placeholder, or its event's id."""

    def __init__(self, user_store: UserStore) -> None:
        self._user_store = user_store

    def add(self, caption: str, value: str, *, sensitivity: Sensitivity = "high", type: str = "secret") -> VaultItem:
        """Seals a value. Low: a context may show it. Medium: only its caption. High: only the vault finds it.

        Each caption is an item of its own. Adding one again never lowers its sensitivity.
        """
        return editing.add(self._user_store, caption, value, sensitivity, type)

    def list(self) -> builtins.list[VaultItem]:
        """Every item, newest first, without its value."""
        expire(self._user_store, thorough=False)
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
        item, value = (
            (found.item, found.value)
            if isinstance(found, Contact)
            else (found, editing.value_of(self._user_store, found))
        )
        with self._user_store.write() as tx:
            reason = reason and known_values.values(self._user_store, tx).masked(reason)
            stored.record_access(tx, self._user_store.now(), "reveal", item.id, reason)
        return value

    def set_sensitivity(self, id: str, sensitivity: Sensitivity) -> VaultItem:
        """A contact that was said in clear is sealed under a new id, and blanked in the events that stated it."""
        found = self._find(id)
        if isinstance(found, VaultItem):
            return editing.set_sensitivity(self._user_store, found, sensitivity)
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
                editing.forget_item(self._user_store, tx, found.id)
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

    def _find(self, reference: str) -> VaultItem | Contact:
        expire(self._user_store, thorough=False)
        with self._user_store.read() as tx:
            try:
                return items.find(tx, reference, lambda start: (row.text for row in records.by_prefix(tx, start, 2)))
            except NotFoundError:
                start = str(reference)
                fitting = [each for each in contacts(tx) if len(start) >= 4 and each.item.id.startswith(start)]
                if len(fitting) != 1:
                    raise
                return fitting[0]
