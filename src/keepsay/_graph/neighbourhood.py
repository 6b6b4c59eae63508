"""Gathers a neighbourhood, breadth first and within a limit."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from datetime import datetime
from typing import NamedTuple

from keepsay._base.entries import Entry
from keepsay._base.types import Profile
from keepsay._graph import relations
from keepsay._graph.lookup import described
from keepsay._graph.store import edges as edge_store
from keepsay._graph.store import entities
from keepsay._graph.store.entities import Name
from keepsay._graph.types import Edge, EdgeType, Neighbourhood, Node
from keepsay._records.store import records
from keepsay._runtime.snapshot import Snapshot
from keepsay._store import log, passages
from keepsay._store.passages import Passage
from keepsay._text.passages import Span

# When there is no room for all, the rarer sorts of edge are kept.
_ORDER: tuple[EdgeType, ...] = ("causal", "entity", "temporal", "semantic")
# Of this many times as many mentions as there is room for, those that made a record are shown first.
MENTIONS_READ = 3


class _KeyEdge(NamedTuple):
    """An edge between the keys of passages or entities."""

    source: int
    target: int
    type: EdgeType
    percent: int = 100
    spans: tuple[Span, ...] = ()


def neighbourhood(
    snapshot: Snapshot, profile: Profile, now: datetime, centre: Name | Sequence[Entry], depth: int, limit: int
) -> Neighbourhood:
    tx, search = snapshot.tx, _Search(snapshot, now, centre, limit)
    for _ in range(depth):
        search.widen()
    search.join_the_rim()
    reached, entity_keys = search.reached, search.entity_keys & search.reached.keys()

    quoted = passages.by_keys(tx, reached.keys() - entity_keys)
    entries = log.by_keys(tx, {passage.event_key for passage in quoted.values()})
    said = {key: entries[passage.event_key] for key, passage in quoted.items()}
    named = described(tx, profile, entity_keys)
    nodes = {key: Node(id=each.id, type=each.type, text=each.name) for key, each in named.items()}
    nodes |= {key: _node(each, quoted[key]) for key, each in said.items() if not each.has_expired(now)}
    edges = [
        Edge(
            source=nodes[source].id,
            target=nodes[target].id,
            type=kind,
            weight=percent / 100,
            evidence=tuple(span.of(said[key].text) for key, span in zip((source, target), spans, strict=False)),
        )
        for source, target, kind, percent, spans in sorted(search.edges)
        if source in nodes and target in nodes and (kind == "causal" or nodes[source].id != nodes[target].id)
    ]
    # An event that was reached in several passages is one node.
    unique: dict[str, Node] = {}
    for key in sorted(reached, key=lambda key: (key not in search.start, key not in entity_keys)):
        if key in nodes:
            unique.setdefault(nodes[key].id, nodes[key])
    runs = relations.of_entities(tx, entity_keys, now)
    between = [run for run in runs if {run[0].holder.entity, run[0].name.entity} <= entity_keys]
    return Neighbourhood(
        nodes=list(unique.values()),
        edges=list(dict.fromkeys(edges)),
        truncated=search.truncated,
        relations=list(relations.as_relations(tx, profile, between)),
    )


class _Search:
    """`reached` has the keys of passages and of entities, in the order in which they were reached."""

    def __init__(self, snapshot: Snapshot, now: datetime, centre: Name | Sequence[Entry], limit: int) -> None:
        self.snapshot, self.now, self.limit = snapshot, now, limit
        if isinstance(centre, Name):
            start, self.entity_keys = [centre.entity], {centre.entity}
        else:
            extents = edge_store.extents(snapshot.tx, "event_key", (entry.key for entry in centre))
            start, self.entity_keys = [each.key for each in extents], set()
        self.reached, self.truncated = dict.fromkeys(start[:limit]), len(start) > limit
        self.start, self.frontier = set(self.reached), set(self.reached)
        self.edges: set[_KeyEdge] = set()

    def widen(self) -> None:
        """Goes one edge further. Related entities come first, and may take half of the room that is left."""
        room, around = self.limit - len(self.reached), self.frontier & self.entity_keys
        runs = relations.of_entities(self.snapshot.tx, around, self.now)
        related = self._unreached(name.entity for run in runs for name in (run[0].holder, run[0].name))
        found = [*_of_passages(self.snapshot, self.frontier - around), *_of_entities(self.snapshot, around, self.limit)]
        self.edges.update(found)
        self.entity_keys.update(related, (edge.target for edge in found if edge.type == "entity"))
        ends = (key for edge in sorted(found, key=lambda edge: _ORDER.index(edge.type)) for key in edge[:2])
        new = self._unreached([*related[: (room + 1) // 2], *ends, *related])
        self.truncated |= len(new) > room
        self.frontier = set(new[:room])
        self.reached |= dict.fromkeys(new[:room])

    def join_the_rim(self) -> None:
        """Finds the edges among the nodes that were reached last."""
        self.edges.update(_of_passages(self.snapshot, self.frontier - self.entity_keys))

    def _unreached(self, keys: Iterable[int]) -> list[int]:
        return [key for key in dict.fromkeys(keys) if key not in self.reached]


def _of_passages(snapshot: Snapshot, keys: Collection[int]) -> Iterator[_KeyEdge]:
    for each in edge_store.causes_around(snapshot.tx, keys):
        spans = Span(each.cause_start, each.cause_stop), Span(each.effect_start, each.effect_stop)
        yield _KeyEdge(each.cause, each.effect, "causal", each.percent, spans)
    for key, _, head in entities.named_in(snapshot.tx, keys):
        yield _KeyEdge(key, head.key, "entity")
    for row in snapshot.rows(sorted(keys)):
        for earlier, later in ((snapshot["previous"][row], row), (row, snapshot["next"][row])):
            if min(earlier, later) >= 0:
                yield _KeyEdge(int(snapshot["key"][earlier]), int(snapshot["key"][later]), "temporal")
    for edge in sorted(edge_store.similar_around(snapshot.tx, keys), key=lambda edge: -edge.percent):
        yield _KeyEdge(edge.earlier, edge.later, "semantic", edge.percent)


def _of_entities(snapshot: Snapshot, keys: Collection[int], limit: int) -> Iterator[_KeyEdge]:
    names = {name.key: name for name in entities.find(snapshot.tx, "entity", keys)}
    mentions = entities.newest_mentions(snapshot.tx, names.values(), MENTIONS_READ * limit)
    extents = edge_store.extents(snapshot.tx, "key", {each.passage_key for each in mentions})
    recorded = {row.event_key for row in records.by(snapshot.tx, "event_key", (each.event_key for each in extents))}
    telling = {each.key for each in extents if each.event_key in recorded}
    for mention in sorted(mentions, key=lambda each: (each.passage_key not in telling, -each.at)):
        yield _KeyEdge(mention.passage_key, names[mention.name_key].entity, "entity")


def _node(entry: Entry, passage: Passage) -> Node:
    text = entry.text[passage.start : passage.stop]
    return Node(id=entry.id, type="event", text=text, at=entry.at, speaker=entry.speaker)
