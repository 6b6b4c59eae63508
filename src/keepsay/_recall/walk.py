"""A bounded beam search over the four graphs, from the passages that match best, with weights by intent."""

import heapq
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from keepsay._graph.store import edges as edge_store
from keepsay._graph.store import entities
from keepsay._graph.store.entities import Name, Sort
from keepsay._recall.chains import Follower, answer_in, rows_on
from keepsay._recall.evidence import Query
from keepsay._recall.match import best_rows
from keepsay._recall.named import Entities, Phrases
from keepsay._recall.question import Intent
from keepsay._runtime.snapshot import Rows, Snapshot

GRAPHS = ("temporal", "semantic", "causal", "entity")
WEIGHTS: Mapping[Intent, tuple[float, float, float, float]] = {
    "why": (0.6, 0.4, 1.0, 0.3),
    "when": (0.9, 0.5, 0.3, 0.5),
    "entity": (0.3, 0.5, 0.3, 1.0),
    "list": (0.4, 1.0, 0.3, 0.9),
    "count": (0.4, 1.0, 0.3, 0.9),
    "current": (0.5, 0.7, 0.3, 0.7),
    "related": (0.6, 0.7, 0.5, 0.6),
}
BEAM = 8
# For the other intents, a second hop finds nothing that the ranker lacks.
DEPTHS: Mapping[Intent, int] = {"why": 3, "when": 2, "entity": 2}
MAX_ROWS = 200
NEAR_MATCHES = 100
# A passage is walked on from only while it scores this much.
LEAST_SCORE = 0.35
# Beyond the first hop, only the graphs that the intent favours are read.
ONWARD_WEIGHT = 0.75
# An entity counts in full up to this many mentions, and less in proportion to the root of any more.
FEW_MENTIONS = 6
MAX_MENTIONS = 60


# A score, and the path that earned it.
Reached = tuple[float, tuple[str, ...]]


class Step(NamedTuple):
    """An edge as walked. `source` is -1 for a step from the question itself."""

    source: int
    target: int
    graph: str
    strength: float
    label: str


@dataclass
class Walk:
    """`scores` has, for each graph, the best score from 0 to 1 of a path that ends with an edge of that graph."""

    scores: dict[str, NDArray[np.float32]]
    best: dict[int, Reached] = field(default_factory=dict)
    chained: dict[int, tuple[str, ...]] = field(default_factory=dict)
    answer: int | None = None

    @property
    def chain(self) -> list[int]:
        """The rows of the current facts on chains that the question spells out, the likeliest first."""
        return list(self.chained)

    @property
    def rows(self) -> Rows:
        reached = heapq.nlargest(MAX_ROWS - len(self.chained), self.best, key=self.best.__getitem__)
        return np.array(list(dict.fromkeys([*self.chained, *reached])), np.intp)

    def path(self, row: int) -> tuple[str, ...]:
        return self.chained.get(row) or self.best.get(row, (0, ()))[1]


def walk(
    snapshot: Snapshot,
    query: Query,
    phrases: Phrases,
    named: Entities,
    fit: NDArray[np.float32],
    allowed: NDArray[np.bool_],
) -> Walk:
    """`fit` says how well each row matches the question by itself, from 0 to 1."""
    intent = query.question.intent
    weights, edges = dict(zip(GRAPHS, WEIGHTS[intent], strict=True)), _Edges(snapshot, intent)
    found = Walk({name: np.zeros(snapshot.size, np.float32) for name in GRAPHS})
    near = best_rows(fit, allowed & (fit >= LEAST_SCORE), NEAR_MATCHES).tolist()
    anchors = near[:BEAM]
    beam: dict[int, Reached] = {row: (float(fit[row]), (f"match {place}",)) for place, row in enumerate(anchors, 1)}
    steps: list[Step] = []
    if "entity" not in query.off:
        chains = Follower(snapshot, query, phrases, fit, allowed, anchors).follow(named)
        found.chained, found.answer = rows_on(chains), answer_in(chains)
        steps += edges.from_question(named)
        if query.question.seeks_place:
            steps += edges.to_places(near)

    visited: set[int] = set()
    for hop in range(DEPTHS.get(intent, 1)):
        visited |= beam.keys()
        graphs = [name for name in _worth_walking(query) if not hop or weights[name] > ONWARD_WEIGHT]
        for source, target, name, strength, label in [*steps, *edges.around(list(beam), graphs)]:
            score, path = beam.get(source, (1.0, ("question",)))
            score *= weights[name] * strength * (1 + float(fit[target])) / 2
            turns_back = hop and target != source and target in visited
            if allowed[target] and not turns_back and score > found.scores[name][target]:
                found.scores[name][target] = score
                found.best[target] = max(found.best.get(target, (0, ())), (score, (*path, label)))
        onward = [row for row, (score, _) in found.best.items() if score >= LEAST_SCORE and row not in visited]
        beam = {row: found.best[row] for row in heapq.nlargest(BEAM, onward, key=found.best.__getitem__)}
        steps = []
        if not beam:
            break
    return found


def _worth_walking(query: Query) -> list[str]:
    """Causes are read only for a "why", and likeness only for a survey. Elsewhere they were measured to add nothing."""
    idle = {"causal": query.question.intent != "why", "semantic": query.question.purpose != "survey"}
    return [name for name in GRAPHS if name not in query.off and not idle.get(name)]


class _Edges:
    """Reads the edges around a beam, with one or two statements for each graph."""

    def __init__(self, snapshot: Snapshot, intent: Intent) -> None:
        self.snapshot, self.intent = snapshot, intent
        self.crossed: set[int] = set()

    def around(self, rows: list[int], graphs: Sequence[str]) -> list[Step]:
        keys = self.snapshot["key"][rows].tolist()
        readers = {"semantic": self._semantic, "causal": self._causal, "entity": self._entity}
        by_key = [step for name in graphs if rows and name in readers for step in readers[name](set(keys))]
        return [*(self._temporal(rows) if "temporal" in graphs else ()), *self._by_row(by_key)]

    def from_question(self, named: Entities) -> list[Step]:
        sources = {name.entity: [-1] for names in named.values() for name in names}
        members = {name for names in named.values() for name in names}
        return self._by_row(list(self._through(sources, members)))

    def to_places(self, rows: list[int]) -> list[Step]:
        """Steps to those of the rows that name a place. "Which cities" shares no word with "Oslo"."""
        found = entities.named_in(self.snapshot.tx, self.snapshot["key"][rows].tolist())
        places = ((key, head.spelling) for key, _, head in found if head.sort == Sort.PLACE)
        return self._by_row([Step(-1, key, "entity", 1.0, f"entity: the place {name}") for key, name in places])

    def _temporal(self, rows: Sequence[int]) -> Iterator[Step]:
        for column, strength, label in (("next", 1.0, "said next"), ("previous", 0.8, "said before")):
            for row, other in zip(rows, self.snapshot[column][rows].tolist(), strict=True):
                if other >= 0:
                    yield Step(row, other, "temporal", strength, f"temporal: {label}")

    def _semantic(self, keys: set[int]) -> Iterator[Step]:
        for later, earlier, percent in edge_store.similar_around(self.snapshot.tx, keys):
            for source, target in ((later, earlier), (earlier, later)):
                if source in keys:
                    yield Step(source, target, "semantic", percent / 100, f"semantic: {percent}% alike")

    def _causal(self, keys: set[int]) -> Iterator[Step]:
        for cause, effect, percent, *_ in edge_store.causes_around(self.snapshot.tx, keys):
            if effect in keys:
                label = "states the cause" if cause == effect else "its cause"
                yield Step(effect, cause, "causal", percent / 100, f"causal: {label}")
            if cause in keys and cause != effect:
                yield Step(cause, effect, "causal", percent / 200, "causal: its effect")

    def _entity(self, keys: set[int]) -> Iterator[Step]:
        sources = defaultdict(list)
        for key, speaks, head in entities.named_in(self.snapshot.tx, keys):
            # A hub, such as the user, ties everything to everything.
            if not speaks and head.mentions <= MAX_MENTIONS and head.key not in self.crossed:
                sources[head.key].append(key)
        return self._through(sources, set(entities.find(self.snapshot.tx, "entity", sources)))

    def _through(self, sources: Mapping[int, Sequence[int]], members: set[Name]) -> Iterator[Step]:
        """Steps from each entity's sources to the passages that mention it."""
        self.crossed |= sources.keys()
        names = {name.key: name for name in members}
        totals: defaultdict[int, int] = defaultdict(int)
        for name in members:
            totals[name.entity] += name.mentions
        is_wanted = self.intent == "entity"
        wanted = [
            name
            for name in members
            if totals[name.entity] <= MAX_MENTIONS or (is_wanted and -1 in sources[name.entity])
        ]
        for mention in entities.newest_mentions(self.snapshot.tx, wanted, MAX_MENTIONS):
            head = names[names[mention.name_key].entity]
            strength = min(1.0, FEW_MENTIONS / totals[head.key]) ** 0.5
            for source in sources[head.key]:
                if source != mention.passage_key:
                    yield Step(source, mention.passage_key, "entity", strength, f"entity: {head.spelling}")

    def _by_row(self, steps: Sequence[Step]) -> list[Step]:
        """The same steps between rows, where they were between keys."""
        if not steps:
            return []
        rows = self.snapshot.rows([key for step in steps for key in step[:2]])
        row_of = dict(zip(self.snapshot["key"][rows].tolist(), rows.tolist(), strict=True)) | {-1: -1}
        return [Step(row_of[step.source], row_of[step.target], *step[2:]) for step in steps if step.target in row_of]
