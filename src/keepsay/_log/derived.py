"""Where the log meets what is derived from it. All but `seal` run inside the log's own transaction."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from keepsay._base.entries import Entry
from keepsay._extract.claims import Batch
from keepsay._graph import linker
from keepsay._graph.store import edges as edge_store
from keepsay._log.indexing import index_entries
from keepsay._records import derive, reader_calls
from keepsay._records import proposals as accepted
from keepsay._records.explicit import WRITTEN, is_wordless
from keepsay._records.store import proposals
from keepsay._runtime.user_store import UserStore
from keepsay._store import jobs, passages
from keepsay._store.users import Tx
from keepsay._tasks import store as task_store
from keepsay._topics.librarian.retract import retract as retract_topics
from keepsay._vault import intake as vault_intake
from keepsay._vault import store as vault_store

UNSEARCHED = ("task", "entity", "secret", "pack", "tombstone")
VAULT, PROPOSALS, LINKS = "vault", "proposals", "links"


def seal(user_store: UserStore, entry: Entry) -> tuple[Entry, Mapping[str, Any]]:
    """The entry with placeholders for its secrets, and those secrets encrypted."""
    if entry.origin and accepted.BLANK in entry.text:  # Its tombstones name places in the text as it stands.
        return entry, {}
    entry, sealed = vault_intake.protect(user_store, entry)
    return entry, {VAULT: sealed} if sealed else {}


def begin(user_store: UserStore, tx: Tx, entries: Sequence[Entry]) -> None:
    """Starts on entries that are new to derived memory."""
    task_store.project(tx, entries)
    linker.project(tx, entries)
    make_findable(user_store, tx, entries)


def make_findable(user_store: UserStore, tx: Tx, entries: Sequence[Entry]) -> None:
    """Indexes entries by their words, and queues the rest of the work on them. `retract` undoes it."""
    current = [entry for entry in entries if entry.type not in UNSEARCHED and not entry.superseded]
    searched = [entry for entry in current if not is_wordless(entry)]
    index_entries(tx, searched)
    jobs.add(tx, [entry.key for entry in searched], ("embed", "derive"))
    if blanked := [entry for entry in entries if accepted.BLANK in entry.text]:
        accepted.drop_blanked(tx, Batch(entries=blanked, profile=user_store.profile(tx)))
        reader_calls.drop_blanked(tx, blanked)
    derive.derive_now(user_store, tx, [entry for entry in current if entry.type in WRITTEN])


def retract(user_store: UserStore, tx: Tx, event_keys: Sequence[int]) -> None:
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
        make_findable(user_store, tx, borrowers)
        tx.note_removal()


def link_again(tx: Tx, event_keys: Sequence[int]) -> None:
    """Queues the events that share a causal edge with these, which stay but are about to lose their passages."""
    edges = edge_store.causes_around(tx, (each.key for each in edge_store.extents(tx, "event_key", event_keys)))
    ends = edge_store.extents(tx, "key", {key for edge in edges for key in (edge.cause, edge.effect)})
    jobs.add_again(tx, sorted({each.event_key for each in ends}), ("derive",))


def clear(tx: Tx) -> None:
    """Removes the user's derived memory. Topics keep their arrangement, in which rebuilt records find their places."""
    derive.clear(tx)
    linker.clear(tx)
    passages.clear(tx)
    jobs.clear(tx)
    task_store.clear(tx)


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
    for key, value in vault_store.values_by_event(tx, event_keys):
        found[key].setdefault(VAULT, []).append(vars(value))
    for key, kept in proposals.of_events(tx, event_keys).items():
        found[key][PROPOSALS] = kept
    for key, links in linker.attachments(tx, event_keys).items():
        found[key][LINKS] = links
    return found
