"""Forgetting, which is done by appending tombstones. They hold no text, and keep what is gone from coming back."""

from collections.abc import Callable, Iterable, Mapping, Sequence

from keepsay._base.entries import Entry
from keepsay._base.errors import InputError
from keepsay._log import erase, indexing
from keepsay._log.append import admit_tombstones
from keepsay._runtime.user_store import UserStore
from keepsay._store import log, users
from keepsay._store.log import Selection
from keepsay._store.tables import chunks
from keepsay._store.users import Tx


def forget_where(user_store: UserStore, selection: Selection, *, everything: bool) -> int:
    if (selection == Selection()) != everything:
        raise InputError(
            "Say what to forget: an id, or a session, scope, source or time range, or everything; one of these."
        )
    count = forget_selection(user_store, selection)
    if everything:
        with user_store.write() as tx:
            users.save_profile(tx, {})
            indexing.clear(user_store, tx)
            for kind in user_store.runtime.derived:
                kind.purge(tx)
    return count


def forget_selection(user_store: UserStore, selection: Selection, *, for_good: bool = True) -> int:
    """Forgets every matching event, and counts them. Without `for_good`, the same refs can be added again."""
    return forget_found(user_store, lambda tx: log.keys(tx, selection), for_good=for_good)


def forget_found(user_store: UserStore, find: Callable[[Tx], Sequence[int]], *, for_good: bool = True) -> int:
    """`find` gives the events' keys, ascending, in the transaction that forgets them."""
    with user_store.write() as tx:
        count = sum(
            forget_entries(user_store, tx, log.by_keys(tx, chunk).values(), for_good=for_good)
            for chunk in chunks(reversed(find(tx)))
        )
    user_store.runtime.wake(user_store.user)
    return count


def forget_entries(user_store: UserStore, tx: Tx, entries: Iterable[Entry], *, for_good: bool = True) -> int:
    to_delete = {entry.key: entry for entry in erase.with_companions(user_store, tx, entries)}
    if for_good:
        to_delete |= {entry.key: entry for entry in _versions(tx, to_delete.values())}
    tombstones = [erase.tombstone_of(entry, user_store.now(), for_good=for_good) for entry in to_delete.values()]
    return len(to_delete) + admit_tombstones(user_store, tx, tombstones)


def forget_spans(
    user_store: UserStore, tx: Tx, spans: Mapping[int, Sequence[tuple[int, int]]], *, secret: str | None = None
) -> int:
    """Blanks parts of events, given by key. An event with no words left is forgotten whole.

    `secret` is the id of a vault item, which is also taken out of their metadata and payloads.
    """
    emptied, partial, now = [], [], user_store.now()
    for entry in log.by_keys(tx, spans).values():
        if entry.superseded:
            partial.append(erase.tombstone_of(entry, now, for_good=False))
        elif entry.type == "task" or any(map(str.isalnum, erase.blanked(entry.text, spans[entry.key]))):
            payload = ({"secret": secret} if secret else {}) | {"spans": [list(span) for span in spans[entry.key]]}
            partial.append(erase.tombstone_of(entry, now, payload=payload))
            # Earlier versions may hold the same words at other offsets, so they are forgotten whole.
            older = [version for version in _versions(tx, [entry]) if version.key != entry.key]
            partial += (erase.tombstone_of(version, now, for_good=False) for version in older)
        else:
            emptied.append(entry)
    return (
        len(spans) - len(emptied) + forget_entries(user_store, tx, emptied) + admit_tombstones(user_store, tx, partial)
    )


def _versions(tx: Tx, entries: Iterable[Entry]) -> list[Entry]:
    hashes = [entry.ref_hash for entry in entries if entry.ref_hash is not None]
    return [entry for entry in log.by_refs(tx, hashes) if entry.type != "tombstone"]
