"""Semantic edges. A passage is compared with a bounded pool: the latest passages, and older ones that share a word."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from keepsay._graph.store import edges as edge_store
from keepsay._graph.store.edges import Similar
from keepsay._runtime.snapshot import Rows, Snapshot
from keepsay._store import passages
from keepsay._store.tables import chunks

RECENT = 500
TERMS_PER_PASSAGE = 3
PASSAGES_PER_TERM = 10
PASSAGES_PER_POOL = 64
EDGES_MADE = 3
MAX_EDGES = 8
MIN_COSINE = 0.55
MIN_WORDS = 5


def link_similar(snapshot: Snapshot, passage_keys: Sequence[int]) -> list[Similar]:
    """Edges from these passages to earlier ones. No passage ends up with more than MAX_EDGES."""
    linked = {edge.later for edge in edge_store.similar_around(snapshot.tx, passage_keys)}
    rows = snapshot.rows([key for key in passage_keys if key not in linked])
    rows = rows[~np.isnan(snapshot["length"][rows]) & (snapshot["words"][rows] >= MIN_WORDS)]
    wanted = [edge for chunk in chunks(rows, PASSAGES_PER_POOL) for edge in _nearest(snapshot, np.array(chunk))]
    stored = edge_store.similar_around(snapshot.tx, {key for edge in wanted for key in edge[:2]})
    degrees = Counter(key for edge in stored for key in edge[:2])
    edges = []
    for edge in wanted:
        if max(degrees[edge.later], degrees[edge.earlier]) < MAX_EDGES:
            degrees.update(edge[:2])
            edges.append(edge)
    return edges


def _nearest(snapshot: Snapshot, rows: Rows) -> Iterator[Similar]:
    pool = _pool(snapshot, rows)
    cosines = snapshot.cosines(rows, pool)
    # The passages of one event, and a turn and the one before it, are joined by their order already.
    events, previous = snapshot["event"], snapshot["previous"]
    cosines[(pool >= rows[:, None]) | (events[pool] == events[rows, None]) | (pool == previous[rows, None])] = 0
    cosines[cosines < MIN_COSINE] = 0
    for row, alike in zip(rows, cosines, strict=True):
        near = np.flatnonzero(alike)[::-1]
        for place in near[np.argsort(-alike[near], kind="stable")[:EDGES_MADE]]:
            yield Similar(
                int(snapshot["key"][row]), int(snapshot["key"][pool[place]]), round(100 * float(alike[place]))
            )


def _pool(snapshot: Snapshot, rows: Rows) -> Rows:
    oldest = max(0, int(rows[0]) - RECENT)
    pool = np.union1d(np.arange(oldest, rows[0]), rows)
    if oldest:
        texts = passages.by_keys(snapshot.tx, snapshot["key"][rows].tolist()).values()
        terms = sorted({term for passage in texts for term in _longest_terms(passage.terms)})
        older = edge_store.latest_with_terms(snapshot.tx, terms, int(snapshot["key"][oldest]), PASSAGES_PER_TERM)
        pool = np.union1d(snapshot.rows(sorted(older)), pool)
    return np.asarray(pool[(snapshot["words"][pool] >= MIN_WORDS) & ~snapshot["reworded"][pool]], np.intp)


def _longest_terms(terms: str) -> list[str]:
    """Long words tend to be rare, and their length needs no look-up."""
    return sorted(filter(str.isalnum, dict.fromkeys(terms.split())), key=len, reverse=True)[:TERMS_PER_PASSAGE]
