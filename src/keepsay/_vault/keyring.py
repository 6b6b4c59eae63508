"""A store's opened vault, and the change of its key."""

import hmac
import logging
import secrets
from dataclasses import dataclass, field, replace

from keepsay._base.entries import derived_id
from keepsay._base.errors import InputError
from keepsay._runtime.user_store import UserStore
from keepsay._store import properties, scrub, users
from keepsay._store.database import Database
from keepsay._store.users import Tx
from keepsay._vault import keys
from keepsay._vault import store as stored
from keepsay._vault.keys import Sealer
from keepsay._vault.store import SealedValue

# The store property that holds the secret from which item ids are made, sealed.
# Opening it also proves that a key is the right one.
_ID_SECRET = "vault"


@dataclass(frozen=True)
class Keyring:
    """Items are named by a keyed hash of their value, so a repeat is one item and its id gives nothing away."""

    user: str
    id_secret: str = field(repr=False)
    sealer: Sealer

    def seal(self, type_: str, value: str, *, caption: str | None = None) -> SealedValue:
        """With a `caption`, the same value gets another id, and so is a separate item."""
        named = "\0".join([self.user, value] if caption is None else [self.user, "", caption, value]).encode()
        item_id = derived_id(hmac.digest(self.id_secret.encode(), named, "sha256").hex())
        return SealedValue(id=item_id, type=type_, sealed=self.sealer.seal(item_id, value))


def open_keyring(user_store: UserStore, *, also_try: str | None = None) -> Keyring:
    """Opens the vault, or starts one. While it holds no value, any key may start it afresh."""
    with user_store.runtime.database.read() as connection:
        sealed = properties.get(connection, _ID_SECRET)
    known = keys.known_keys(user_store.runtime.settings)
    if sealed and (opened := keys.unseal([*known, also_try] if also_try else known, _ID_SECRET, sealed)):
        return Keyring(user_store.user, *opened)
    if sealed and any(map(_holds_any_value, user_store.runtime.directory.databases())):
        raise keys.locked(user_store.runtime.settings)
    fresh = Sealer(known[0] if known else keys.new_file_key()).seal(_ID_SECRET, secrets.token_hex())
    with user_store.runtime.database.write() as connection:
        if sealed:
            properties.drop(connection, _ID_SECRET, sealed)
        settled = properties.settle(connection, _ID_SECRET, fresh)
    if opened := keys.unseal(keys.known_keys(user_store.runtime.settings), _ID_SECRET, settled):
        return Keyring(user_store.user, *opened)
    raise keys.locked(user_store.runtime.settings)


def _holds_any_value(database: Database) -> bool:
    with database.read() as connection:
        return stored.holds_any_value(connection)


def rotate(user_store: UserStore, new_key: str | None) -> int:
    """Seals every user's values with a new key. If it is interrupted, the same call finishes it."""
    if new_key is None and keys.named_key(user_store.runtime.settings):
        raise InputError("The vault's key comes from KEEPSAY_VAULT_KEY or the config file, so give the new key too.")
    keyring = open_keyring(user_store, also_try=new_key)
    sealer = Sealer(new_key or keys.new_file_key())
    known = [*keys.known_keys(user_store.runtime.settings), sealer.key]
    with user_store.runtime.database.read() as connection:
        names = users.names(connection)
    count = sum(_reseal(UserStore(user_store.runtime, name), known, sealer) for name in names)
    with user_store.runtime.database.write() as connection:
        properties.put(connection, _ID_SECRET, sealer.seal(_ID_SECRET, keyring.id_secret))
        scrub.request(Tx(connection, users.NOBODY))
    return count


def _reseal(user_store: UserStore, known: list[str], sealer: Sealer) -> int:
    with user_store.write() as tx:
        held = [(value, keys.unseal(known, value.id, value.sealed)) for value in stored.values(tx)]
        resealed = [replace(value, sealed=sealer.seal(value.id, opened[0])) for value, opened in held if opened]
        stored.put(tx, resealed)
        if resealed:
            stored.record_access(tx, user_store.now(), "rotate")
    if foreign := len(held) - len(resealed):
        message = f"{foreign} vault values were sealed elsewhere, with a key that is not here, and stay as they are."
        logging.getLogger("keepsay").warning(message)
    return len(resealed)
