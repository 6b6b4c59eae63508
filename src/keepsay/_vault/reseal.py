"""Values that an export or a sync carries to another store, where they are sealed again with that store's own key."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property

from keepsay._base.errors import VaultError
from keepsay._runtime.user_store import UserStore
from keepsay._vault import keys
from keepsay._vault import store as stored
from keepsay._vault.keyring import open_keyring
from keepsay._vault.store import SealedValue


def key_needed(user_store: UserStore) -> str | None:
    """What to tell whoever exports this user's memory, if it has vault values."""
    with user_store.read() as tx:
        if not stored.values(tx):
            return None
    named = keys.named_key(user_store.runtime.settings)
    place = "KEEPSAY_VAULT_KEY, or vault_key in the config file" if named else f"the file {keys.key_file()}"
    return f"The export's vault values are encrypted. To import them elsewhere you need the vault's key, in {place}."


def exchange_values(one: UserStore, other: UserStore) -> int:
    """Gives each store the other's values, and counts them. If any cannot be sealed again, none is copied."""
    offers = []
    for target, source in ((one, other), (other, one)):
        with source.read() as tx:
            held = stored.values(tx)
        resealer = Resealer(target, None)
        offers.append((target, resealer.resealed(held)))
        if resealer.left_out:
            raise VaultError(
                "The entries were exchanged, but no vault values: the keys here do not open both stores' vaults."
                f" Give the stores one key with `keepsay vault rotate`, or add the other's key to {keys.key_file()}"
                " and leave KEEPSAY_VAULT_KEY unset. Then sync again."
            )
    count = 0
    for target, values in offers:
        with target.write() as tx:
            count += stored.add_missing(tx, values)
    return count


class Resealer:
    """Seals values from elsewhere with this store's key. Those that no key opens are left out.

    `given` is a key to try beside the usual ones, or the lines of a key file.
    """

    def __init__(self, user_store: UserStore, given: str | None) -> None:
        self._user_store, self._given = user_store, given
        self.left_out: set[str] = set()
        self._locked: VaultError | None = None

    def resealed(self, values: Iterable[SealedValue]) -> list[SealedValue]:
        """Those of the values that this store lacks, under its key."""
        if not (offered := {value.id: value for value in values}):
            return []
        with self._user_store.read() as tx:
            held = {value.id for value in stored.values(tx, offered)}
        return [again for id, value in offered.items() if id not in held and (again := self._resealed(value))]

    def warning(self) -> str | None:
        """Why values that the store now lacks were left out, if any were."""
        with self._user_store.read() as tx:
            lacking = {mention.id for mention in stored.mentions(tx, self.left_out)}
        if not lacking:
            return None
        lead = f"vault values left out: {len(lacking):,}."
        if self._locked:
            return f"{lead} {self._locked} Then import the file again."
        return (
            f"{lead} {'The key given does not open them' if self._given else 'They need the key that sealed them'}."
            " Import the file again with the vault key of the store that wrote it (--vault-key): its"
            " KEEPSAY_VAULT_KEY, or the content of vault.key in its config folder."
        )

    @cached_property
    def _keys(self) -> list[str]:
        given = [self._given, *self._given.split()[::-1]] if self._given else []
        return list(dict.fromkeys([*given, *keys.known_keys(self._user_store.runtime.settings)]))

    @cached_property
    def _sealer(self) -> keys.Sealer:
        return open_keyring(self._user_store).sealer

    def _resealed(self, value: SealedValue) -> SealedValue | None:
        try:
            if opened := keys.unseal(self._keys, value.id, value.sealed):
                return replace(value, sealed=self._sealer.seal(value.id, opened[0]))
        except VaultError as error:
            self._locked = error
        self.left_out.add(value.id)
        return None
