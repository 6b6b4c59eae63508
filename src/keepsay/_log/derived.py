"""Where the log meets what is derived from it. All but `seal` run inside the log's own transaction."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from keepsay._consolidate import accepted, derive, linker
from keepsay._consolidate.claims import Batch
from keepsay._consolidate.librarian.retract import retract as retract_topics
from keepsay._consolidate.written import WRITTEN, is_wordless
from keepsay._entries import Entry
from keepsay._indexing import index_entries
from keepsay._space import Space
from keepsay._store import graph, jobs, passages, proposals, tasks, vault
from keepsay._store.users import Tx
from keepsay._vault import intake as vault_intake

UNSEARCHED = ("task", "entity", "secret", "pack", "tombstone")
VAULT, PROPOSALS, LINKS = "vault", "proposals", "links"


def seal(space: Space, entry: Entry) -> tuple[Entry, Mapping[str, Any]]:
    """The entry with placeholders for its secrets, and those secrets encrypted."""
    if entry.origin and accepted.BLANK in entry.text:  # Its tombstones name places in the text as it stands.
        return entry, {}
    entry, sealed = vault_intake.protect(space, entry)
    return entry, {VAULT: sealed} if sealed else {}


def begin(space: Space, tx: Tx, entries: Sequence[Entry]) -> None:
    """Starts on entries that are new to derived memory."""
    tasks.project(tx, entries)
    linker.project(tx, entries)
    make_findable(space, tx, entries)


def make_findable(space: Space, tx: Tx, entries: Sequence[Entry]) -> None:
    """Indexes entries by their words, and queues the rest of the work on them. `retract` undoes it."""
    current = [entry for entry in entries if entry.type not in UNSEARCHED and not entry.superseded]
    searched = [entry for entry in current if not is_wordless(entry)]
    index_entries(tx, searched)
    jobs.add(tx, [entry.key for entry in searched], ("embed", "derive"))
    if blanked := [entry for entry in entries if accepted.BLANK in entry.text]:
        accepted.drop_blanked(tx, Batch(entries=blanked, profile=space.profile(tx)))
    derive.derive_now(space, tx, [entry for entry in current if entry.type in WRITTEN])


def retract(space: Space, tx: Tx, event_keys: Sequence[int]) -> None:
    """Takes back all that was derived from these events, which are about to be deleted, retired or changed."""
    if event_keys:
        borrowers = accepted.release(tx, event_keys)
        link_again(tx, [entry.key for entry in borrowers])
        keys = [*event_keys, *(entry.key for entry in borrowers)]
        retract_topics(tx, keys)
        derive.retract(tx, keys)
        linker.retract(tx, keys)
        passages.remove_of_events(tx, keys)
        jobs.remove(tx, keys)
        make_findable(space, tx, borrowers)
        tx.note_removal()


def link_again(tx: Tx, event_keys: Sequence[int]) -> None:
    """Queues the events that share a causal edge with these, which stay but are about to lose their passages."""
    edges = graph.causes_around(tx, (each.key for each in graph.extents(tx, "event_key", event_keys)))
    ends = graph.extents(tx, "key", {key for edge in edges for key in (edge.cause, edge.effect)})
    jobs.add_again(tx, sorted({each.event_key for each in ends}), ("derive",))


def clear(tx: Tx) -> None:
    """Removes the user's derived memory. Topics keep their arrangement, in which rebuilt records find their places."""
    derive.clear(tx)
    linker.clear(tx)
    passages.clear(tx)
    jobs.clear(tx)
    tasks.clear(tx)


def attach(tx: Tx, entry: Entry, attachments: Mapping[str, Any]) -> None:
    """Stores what travels with an entry."""
    vault_intake.project(tx, entry, attachments.get(VAULT, ()))
    if PROPOSALS in attachments:
        accepted.attach(tx, entry, attachments[PROPOSALS])
    if LINKS in attachments:
        linker.attach(tx, entry, attachments[LINKS])


def attachments(tx: Tx, event_keys: Sequence[int]) -> Mapping[int, Mapping[str, Any]]:
    """What travels with these entries, as JSON."""
    found: defaultdict[int, dict[str, Any]] = defaultdict(dict)
    for key, value in vault.values_by_event(tx, event_keys):
        found[key].setdefault(VAULT, []).append(vars(value))
    for key, kept in proposals.of_events(tx, event_keys).items():
        found[key][PROPOSALS] = kept
    for key, links in linker.attachments(tx, event_keys).items():
        found[key][LINKS] = links
    return found
