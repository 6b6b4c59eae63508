"""Two of one user's stores exchange their logs. Entries keep their ids, so any order of syncs ends the same."""

from dataclasses import dataclass

from keepsay._base.errors import InputError
from keepsay._exchange.export import PAGE, with_attachments
from keepsay._exchange.store import entries as entry_store
from keepsay._log.append import Arrival, admit
from keepsay._log.expiry import expire
from keepsay._runtime.user_store import UserStore
from keepsay._store import log, users
from keepsay._store.tables import chunks
from keepsay._vault.intake import VAULT
from keepsay._vault.reseal import exchange_values


@dataclass(frozen=True, kw_only=True)
class SyncReport:
    """How many entries of the log were new to each side, and how many vault values were copied either way."""

    sent: int
    received: int
    vault_values: int = 0


def sync(here: UserStore, there: UserStore, *, vault: bool) -> SyncReport:
    if here.runtime.database.name == there.runtime.database.name and here.runtime.store_id == there.runtime.store_id:
        raise InputError("That is this store itself. Name another store to sync with.")
    for user_store in (here, there):
        expire(user_store, thorough=True)
    if not _have_met(here, there):
        _share_profile(here, there)
        _share_profile(there, here)
    sent = received = 0
    # Entries that arrive can cause new ones, such as the tombstone of a reply that drew on what was forgotten.
    while any(moved := (_pull(here, there), _pull(there, here))):
        received, sent = received + moved[0], sent + moved[1]
    values = exchange_values(here, there) if vault else 0
    return SyncReport(sent=sent, received=received, vault_values=values)


def _pull(into: UserStore, source: UserStore) -> int:
    """Copies the entries that `into` lacks. It compares all ids, so a copied or restored store misses none."""
    with into.read() as tx:
        held = entry_store.keys_by_id(tx)
    with source.read() as tx:
        lacking = sorted(key for id, key in entry_store.keys_by_id(tx).items() if id not in held)
    count = 0
    for keys in chunks(lacking, PAGE):
        with source.read() as tx:
            page = with_attachments(
                source, tx, [entry for entry in log.by_keys(tx, keys).values() if not entry.from_pack]
            )
        with into.write() as tx:
            outcomes = admit(into, tx, [_without_values(arrival) for arrival in page])
        into.runtime.wake(into.user)
        count += sum(outcome.status in ("added", "replaced") for outcome in outcomes)
    return count


def _have_met(here: UserStore, there: UserStore) -> bool:
    """Whether they hold, or have forgotten, a common entry. A profile that was cleared since then must not return."""
    known = []
    for user_store in (here, there):
        with user_store.read() as tx:
            known.append(entry_store.keys_by_id(tx).keys() | entry_store.forgotten_ids(tx))
    return not known[0].isdisjoint(known[1])


def _share_profile(into: UserStore, source: UserStore) -> None:
    """The user's names decide whose facts are theirs, so a new store starts with them."""
    with source.read() as tx:
        profile = users.profile(tx)
    with into.write() as tx:
        users.save_profile(tx, profile | users.profile(tx))


def _without_values(arrival: Arrival) -> Arrival:
    return Arrival(arrival.entry, {name: held for name, held in arrival.attachments.items() if name != VAULT})
