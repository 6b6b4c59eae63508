"""A store's opened vault, and the change of its key."""

import hmac
import logging
import secrets
from dataclasses import dataclass, field, replace

from keepsay._entries import derived_id
from keepsay._errors import InputError
from keepsay._space import Space
from keepsay._store import properties, scrub, users
from keepsay._store import vault as stored
from keepsay._store.vault import SealedValue
from keepsay._vault import keys
from keepsay._vault.keys import Sealer

# The store property that holds the naming secret, sealed. Opening it also proves that a key is the right one.
_NAMING = "vault"


@dataclass(frozen=True)
class Keyring:
    """Items are named by a keyed hash of their value, so a repeat is one item and its id gives nothing away."""

    user: str
    naming: str = field(repr=False)
    sealer: Sealer

    def seal(self, type_: str, value: str, *, caption: str | None = None) -> SealedValue:
        """With a `caption`, the item is another than the one that the value alone names."""
        named = "\0".join([self.user, value] if caption is None else [self.user, "", caption, value]).encode()
        item_id = derived_id(hmac.digest(self.naming.encode(), named, "sha256").hex())
        return SealedValue(id=item_id, type=type_, sealed=self.sealer.seal(item_id, value))


def open_keyring(space: Space, *, also_try: str | None = None) -> Keyring:
    """Opens the vault, or starts one. While it holds no value, any key may start it afresh."""
    with space.runtime.database.read() as connection:
        sealed = properties.get(connection, _NAMING)
        in_use = sealed is not None and stored.holds_any_value(connection)
    known = keys.known_keys(space.runtime.settings)
    if sealed and (opened := keys.unseal([*known, also_try] if also_try else known, _NAMING, sealed)):
        return Keyring(space.user, *opened)
    if in_use:
        raise keys.locked(space.runtime.settings)
    fresh = Sealer(known[0] if known else keys.new_file_key()).seal(_NAMING, secrets.token_hex())
    with space.runtime.database.write() as connection:
        if sealed:
            properties.drop(connection, _NAMING, sealed)
        settled = properties.settle(connection, _NAMING, fresh)
    if opened := keys.unseal(keys.known_keys(space.runtime.settings), _NAMING, settled):
        return Keyring(space.user, *opened)
    raise keys.locked(space.runtime.settings)


def rotate(space: Space, new_key: str | None) -> int:
    """Seals every user's values with a new key. If it is interrupted, the same call finishes it."""
    if new_key is None and keys.named_key(space.runtime.settings):
        raise InputError("The vault's key comes from KEEPSAY_VAULT_KEY or the config file, so give the new key too.")
    keyring = open_keyring(space, also_try=new_key)
    sealer = Sealer(new_key or keys.new_file_key())
    known = [*keys.known_keys(space.runtime.settings), sealer.key]
    with space.runtime.database.read() as connection:
        names = users.names(connection)
    count = sum(_reseal(Space(space.runtime, name), known, sealer) for name in names)
    with space.write() as tx:
        properties.put(tx.connection, _NAMING, sealer.seal(_NAMING, keyring.naming))
        scrub.request(tx)
    return count


def _reseal(space: Space, known: list[str], sealer: Sealer) -> int:
    with space.write() as tx:
        held = [(value, keys.unseal(known, value.id, value.sealed)) for value in stored.values(tx)]
        resealed = [replace(value, sealed=sealer.seal(value.id, opened[0])) for value, opened in held if opened]
        stored.put(tx, resealed)
        if resealed:
            stored.record_access(tx, space.now(), "rotate")
    if foreign := len(held) - len(resealed):
        message = f"{foreign} vault values were sealed elsewhere, with a key that is not here, and stay as they are."
        logging.getLogger("keepsay").warning(message)
    return len(resealed)
