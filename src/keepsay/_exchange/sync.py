"""Two of one user's stores exchange their logs. Entries keep their ids, so any order of syncs ends the same."""

from dataclasses import dataclass

from keepsay._errors import InputError
from keepsay._log.append import Arrival, admit
from keepsay._log.derived import VAULT
from keepsay._log.export import PAGE, with_attachments
from keepsay._space import Space
from keepsay._store import exchange, log, users
from keepsay._store import vault as stored
from keepsay._store.exchange import Cursor


@dataclass(frozen=True, kw_only=True)
class SyncReport:
    """How many entries of the log were new to each side, and how many vault values were copied either way."""

    sent: int
    received: int
    vault_values: int = 0


def sync(here: Space, there: Space, *, vault: bool) -> SyncReport:
    if here.runtime.database.name == there.runtime.database.name and here.runtime.store_id == there.runtime.store_id:
        raise InputError("That is this store itself. Name another store to sync with.")
    received, sent = _pull(here, there), _pull(there, here)
    values = _copy_values(here, there) + _copy_values(there, here) if vault else 0
    return SyncReport(sent=sent, received=received, vault_values=values)


def _pull(into: Space, source: Space) -> int:
    """Each page is stored with the cursor that follows it, so an interruption loses nothing."""
    key, count = _resume(into, source), 0
    while True:
        with source.read() as tx:
            entries = log.after(tx, key, PAGE)
            page = with_attachments(tx, [entry for entry in entries if not entry.from_pack])
        if not entries:
            return count
        key = entries[-1].key
        with into.write() as tx:
            outcomes = admit(into, tx, [_without_values(arrival) for arrival in page])
            exchange.save_cursor(tx, source.runtime.store_id, Cursor(key, entries[-1].id))
        into.runtime.wake(into.user)
        count += sum(outcome.status in ("added", "replaced") for outcome in outcomes)


def _resume(into: Space, source: Space) -> int:
    with into.read() as tx:
        cursor = exchange.cursor(tx, source.runtime.store_id)
    if cursor is None:
        _share_profile(into, source)
        return 0
    with source.read() as tx:
        last = log.by_keys(tx, [cursor.last_key]).get(cursor.last_key)
    # A copied or restored store uses the same keys for other entries. Reading it all again is slower, but safe.
    return cursor.last_key if last and last.id == cursor.last_id else 0


def _share_profile(into: Space, source: Space) -> None:
    """The user's names decide whose facts are theirs, so a new store starts with them."""
    with source.read() as tx:
        profile = users.profile(tx)
    with into.write() as tx:
        users.save_profile(tx, profile | users.profile(tx))


def _without_values(arrival: Arrival) -> Arrival:
    return Arrival(arrival.entry, {area: held for area, held in arrival.attachments.items() if area != VAULT})


def _copy_values(into: Space, source: Space) -> int:
    """They stay sealed, so no key is needed. This also brings those of entries that were synced without them."""
    with source.read() as tx:
        values = stored.values(tx)
    with into.write() as tx:
        return stored.add_missing(tx, values)
