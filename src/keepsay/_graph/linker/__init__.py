"""The linker: joins events to the semantic, causal and entity graphs."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from keepsay._base.entries import Entry
from keepsay._extract.claims import Batch
from keepsay._graph.store import edges as edge_store
from keepsay._records.store import readings
from keepsay._runtime.pacing import giving_way
from keepsay._runtime.user_store import UserStore
from keepsay._store import log
from keepsay._store.users import Tx

TURNS_BEFORE = 4


def prepare(user_store: UserStore, entries: Sequence[Entry]) -> Callable[[Tx], None]:
    """The new links replace any that the entries had. It calls no model, but uses what models have said of them."""
    # They are slow to import, and a process that only searches does not need them.
    from keepsay._graph.linker.causes import find_causes
    from keepsay._graph.linker.names import capitalised, link_names
    from keepsay._graph.linker.proposals import proposed_links
    from keepsay._graph.linker.saving import save
    from keepsay._graph.linker.similar import link_similar

    with user_store.read() as tx:
        batch = Batch(entries=[entry for entry in entries if entry.role != "system"], profile=user_store.profile(tx))
        keys, before = [entry.key for entry in batch.entries], _turns_before(tx, batch.entries)
        extents = edge_store.extents(tx, "event_key", keys)
        similar = link_similar(user_store.snapshot(tx), [extent.key for extent in extents])
    candidates, causes = {}, []
    for entry in giving_way(batch.entries):
        candidates[entry.key] = capitalised(entry)
        causes += list(find_causes(entry, next(reversed(before[entry.key]), None)))

    def apply(tx: Tx) -> None:
        # Records are made first in this same transaction, so the readings are stored by now.
        read = replace(batch, readings=readings.of_events(tx, keys))
        links = proposed_links(tx, read)
        links.causes += causes
        for entry in read.entries:
            links.extend(link_names(read, entry, candidates[entry.key], before[entry.key]))
        save(tx, read, links, similar)

    return apply


def _turns_before(tx: Tx, entries: Sequence[Entry]) -> dict[int, list[Entry]]:
    """By each entry's key, the last few turns of its session, oldest first."""
    return {entry.key: log.before(tx, entry, TURNS_BEFORE) if entry.type == "message" else [] for entry in entries}
