"""Gathers a neighbourhood, breadth first and within a limit."""

from collections.abc import Collection, Iterator, Sequence
from datetime import datetime
from typing import NamedTuple

from keepsay._base.entries import Entry
from keepsay._base.types import Profile
from keepsay._graph.lookup import described
from keepsay._graph.store import edges as edge_store
from keepsay._graph.store import entities
from keepsay._graph.store.entities import Name
from keepsay._graph.types import Edge, EdgeType, Neighbourhood, Node
from keepsay._runtime.index import Snapshot
from keepsay._store import log, passages
from keepsay._store.passages import Passage
from keepsay._text.passages import Span

# When there is no room for all, the rarer sorts of edge are kept.
_ORDER: tuple[EdgeType, ...] = ("causal", "entity", "temporal", "semantic")


class _Tie(NamedTuple):
    """An edge between the keys of passages or entities."""

    source: int
    target: int
    type: EdgeType
    percent: int = 100
    spans: tuple[Span, ...] = ()


def neighbourhood(
    snapshot: Snapshot, profile: Profile, now: datetime, centre: Name | Sequence[Entry], depth: int, limit: int
) -> Neighbourhood:
    if isinstance(centre, Name):
        start, entity_keys = [centre.entity], {centre.entity}
    else:
        start, entity_keys = (
            [each.key for each in edge_store.extents(snapshot.tx, "event_key", (e.key for e in centre))],
            set(),
        )
    reached, truncated = dict.fromkeys(start[:limit]), len(start) > limit
    frontier, ties = set(reached), set()
    # The last round adds no nodes: it finds the edges among those of the rim.
    for step in range(depth + 1):
        found = list(_of_passages(snapshot, frontier - entity_keys))
        entity_keys |= {tie.target for tie in found if tie.type == "entity"}
        found += _of_entities(snapshot, frontier & entity_keys, limit) if step < depth else ()
        ties |= set(found)
        ends = (key for tie in sorted(found, key=lambda tie: _ORDER.index(tie.type)) for key in tie[:2])
        new = [key for key in dict.fromkeys(ends) if key not in reached] if step < depth else []
        truncated |= len(reached) + len(new) > limit
        frontier = set(new := new[: limit - len(reached)])
        reached |= dict.fromkeys(new)

    quoted = passages.by_keys(snapshot.tx, reached.keys() - entity_keys)
    entries = log.by_keys(snapshot.tx, {passage.event_key for passage in quoted.values()})
    named = described(snapshot.tx, profile, reached.keys() & entity_keys)
    nodes = {key: Node(id=each.id, type=each.type, text=each.name) for key, each in named.items()}
    said = {key: entries[passage.event_key] for key, passage in quoted.items()}
    nodes |= {key: _node(each, quoted[key]) for key, each in said.items() if not each.has_expired(now)}
    edges = [
        Edge(
            source=nodes[source].id,
            target=nodes[target].id,
            type=kind,
            weight=percent / 100,
            evidence=tuple(span.of(said[key].text) for key, span in zip((source, target), spans, strict=False)),
        )
        for source, target, kind, percent, spans in sorted(ties)
        if source in nodes and target in nodes and (kind == "causal" or nodes[source].id != nodes[target].id)
    ]
    # An event that was reached in several passages is one node.
    unique: dict[str, Node] = {}
    for key in (key for key in reached if key in nodes):
        unique.setdefault(nodes[key].id, nodes[key])
    return Neighbourhood(nodes=list(unique.values()), edges=list(dict.fromkeys(edges)), truncated=truncated)


def _of_passages(snapshot: Snapshot, keys: Collection[int]) -> Iterator[_Tie]:
    for each in edge_store.causes_around(snapshot.tx, keys):
        spans = Span(each.cause_start, each.cause_stop), Span(each.effect_start, each.effect_stop)
        yield _Tie(each.cause, each.effect, "causal", each.percent, spans)
    for key, _, head in entities.named_in(snapshot.tx, keys):
        yield _Tie(key, head.key, "entity")
    for row in snapshot.rows(sorted(keys)):
        for earlier, later in ((snapshot["previous"][row], row), (row, snapshot["next"][row])):
            if min(earlier, later) >= 0:
                yield _Tie(int(snapshot["key"][earlier]), int(snapshot["key"][later]), "temporal")
    for edge in sorted(edge_store.similar_around(snapshot.tx, keys), key=lambda edge: -edge.percent):
        yield _Tie(edge.earlier, edge.later, "semantic", edge.percent)


def _of_entities(snapshot: Snapshot, keys: Collection[int], limit: int) -> Iterator[_Tie]:
    names = {name.key: name for name in entities.find(snapshot.tx, "entity", keys)}
    for mention in sorted(entities.newest_mentions(snapshot.tx, names.values(), limit), key=lambda each: -each.at):
        yield _Tie(mention.passage_key, names[mention.name_key].entity, "entity")


def _node(entry: Entry, passage: Passage) -> Node:
    text = entry.text[passage.start : passage.stop]
    return Node(id=entry.id, type="event", text=text, at=entry.at, speaker=entry.speaker)
