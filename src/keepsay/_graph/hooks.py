"""How the graphs follow the log. A language model's accepted links travel with their entry."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import Any

from keepsay._base.entries import Entry
from keepsay._graph import linker
from keepsay._graph.linker import identity
from keepsay._graph.store import edges, entities
from keepsay._log.derived import Derived, Retraction
from keepsay._runtime.user_store import UserStore
from keepsay._store import jobs
from keepsay._store.users import Tx


class GraphHooks(Derived):
    name = "links"

    def add(self, user_store: UserStore, tx: Tx, entries: Sequence[Entry]) -> None:
        identity.carry_out(tx, entries)

    def add_later(self, user_store: UserStore, entries: Sequence[Entry]) -> Callable[[Tx], None]:
        return linker.prepare(user_store, entries)

    def retract(self, user_store: UserStore, tx: Tx, retraction: Retraction) -> None:
        _queue_causal_neighbours(tx, [entry.key for entry in retraction.redone])
        identity.retract(tx, retraction.keys)

    def clear(self, user_store: UserStore, tx: Tx) -> None:
        entities.clear(tx)

    def companions(self, tx: Tx, entries: Collection[Entry]) -> Iterable[int]:
        return identity.orphaned_renames(tx, {entry.key for entry in entries})

    def attachments(self, tx: Tx, event_keys: Sequence[int]) -> Mapping[int, Any]:
        return edges.proposed(tx, event_keys)

    def attach(self, tx: Tx, entry: Entry, attachment: Any) -> None:
        if attachment is not None:
            from keepsay._graph.linker import proposals

            proposals.attach(tx, entry, attachment)


def _queue_causal_neighbours(tx: Tx, event_keys: Sequence[int]) -> None:
    """A causal edge goes with the passage at either end, so the events at both ends must be linked again."""
    causes = edges.causes_around(tx, (each.key for each in edges.extents(tx, "event_key", event_keys)))
    ends = edges.extents(tx, "key", {key for edge in causes for key in (edge.cause, edge.effect)})
    jobs.add_again(tx, sorted({each.event_key for each in ends}), ("derive",))
