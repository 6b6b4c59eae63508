"""The linker: joins new events to the semantic, causal and entity graphs."""

from collections.abc import Callable, Sequence

from keepsay._base.entries import Entry
from keepsay._extract.claims import Batch
from keepsay._graph.linker.kept import kept_links
from keepsay._graph.linker.likeness import link_similar
from keepsay._graph.linker.saving import save
from keepsay._graph.store import edges as edge_store
from keepsay._runtime.pacing import giving_way
from keepsay._runtime.user_store import UserStore
from keepsay._store import log
from keepsay._store.users import Tx

LEAD_IN_TURNS = 4


def prepare(user_store: UserStore, entries: Sequence[Entry]) -> Callable[[Tx], None]:
    """Reads the entries by rules, and adds what a model has already said of them. It calls no model."""
    from keepsay._graph.linker.causing import read_causes
    from keepsay._graph.linker.naming import read_names

    with user_store.read() as tx:
        batch = Batch(entries=[entry for entry in entries if entry.role != "system"], profile=user_store.profile(tx))
        lead_ins = _lead_ins(tx, batch.entries)
        extents = edge_store.extents(tx, "event_key", [entry.key for entry in batch.entries])
        similar = link_similar(user_store.snapshot(tx), [extent.key for extent in extents])
        links = kept_links(tx, batch)
    for entry, before in giving_way(zip(batch.entries, lead_ins, strict=True)):
        links.extend(read_names(batch, entry, before))
        links.causings += read_causes(entry, before)
    return lambda tx: save(tx, batch, links, similar)


def _lead_ins(tx: Tx, entries: Sequence[Entry]) -> list[list[Entry]]:
    """The turns before each message. The log is asked only where the batch does not run on in order."""
    latest: dict[str | None, list[Entry]] = {}
    found = []
    for entry in entries:
        before = latest.get(entry.session)
        if entry.type != "message":
            before = []
        elif not before or before[-1].at > entry.at:
            before = log.before(tx, entry, LEAD_IN_TURNS)
        found.append(before)
        if entry.type == "message":
            latest[entry.session] = [*before, entry][-LEAD_IN_TURNS:]
    return found
