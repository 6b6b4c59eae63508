"""How the vault follows the log. Sealed values travel with each entry that mentions them."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from keepsay._base.entries import Entry
from keepsay._log.append import Arrival
from keepsay._log.derived import Derived, Retraction
from keepsay._runtime.user_store import UserStore
from keepsay._store.users import Tx
from keepsay._vault import intake, known_values
from keepsay._vault import store as stored
from keepsay._vault.intake import VAULT
from keepsay._vault.repeats import RepeatSealer


class VaultGuard:
    """The log's `SecretGuard`."""

    def seal(self, user_store: UserStore, entry: Entry) -> Arrival:
        if entry.origin and entry.is_blanked:  # Sealing would move the spans that its tombstones blank.
            return Arrival(entry)
        entry, sealed = intake.seal_secrets(user_store, entry)
        return Arrival(entry, {VAULT: sealed} if sealed else {})

    def seal_repeats(
        self, user_store: UserStore, tx: Tx, arrivals: Sequence[Arrival]
    ) -> tuple[list[Arrival], Callable[[], list[Entry]]]:
        sealer = RepeatSealer(user_store, tx, arrivals)
        return [sealer.seal(arrival) for arrival in arrivals], sealer.finish

    def spellings(self, user_store: UserStore, name: str, given: object) -> tuple[str, ...] | None:
        return known_values.spellings(user_store, name, given)


class VaultHooks(Derived):
    name = VAULT

    def attach(self, tx: Tx, entry: Entry, attachment: Any) -> None:
        if mentions := list(intake.mentions_in(entry)):
            stored.add_mentions(tx, mentions)
            stored.add_missing(tx, intake.sealed_values(attachment or ()))

    def attachments(self, tx: Tx, event_keys: Sequence[int]) -> Mapping[int, Any]:
        found = defaultdict(list)
        for key, value in stored.values_by_event(tx, event_keys):
            found[key].append(vars(value))
        return found

    def retract(self, user_store: UserStore, tx: Tx, retraction: Retraction) -> None:
        """A value goes with its last mention. An old version of an entry still mentions its values."""
        if keys := [*retraction.deleted, *(entry.key for entry in retraction.redone)]:
            stored.retract(tx, keys, keep=[each for entry in retraction.redone for each in intake.mentions_in(entry)])

    def purge(self, tx: Tx) -> None:
        stored.clear_accesses(tx)
