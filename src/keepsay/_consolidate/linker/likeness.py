"""Semantic edges. A passage is compared with a bounded pool: the latest passages, and older ones that share a word."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from keepsay._index import Rows, View
from keepsay._store import graph, passages
from keepsay._store.graph import Similar
from keepsay._store.tables import chunks

RECENT = 500
TERMS_PER_PASSAGE = 3
PASSAGES_PER_TERM = 10
PASSAGES_PER_POOL = 64
EDGES_MADE = 3
MAX_EDGES = 8
MIN_COSINE = 0.55
MIN_WORDS = 5


def link_similar(view: View, passage_keys: Sequence[int]) -> list[Similar]:
    """Edges from these passages to earlier ones. No passage ends up with more than MAX_EDGES."""
    rows = view.rows(passage_keys)
    rows = rows[(view["slot"][rows] >= 0) & (view["words"][rows] >= MIN_WORDS)]
    wanted = [edge for chunk in chunks(rows, PASSAGES_PER_POOL) for edge in _nearest(view, np.array(chunk))]
    held = graph.similar_around(view.tx, {key for edge in wanted for key in edge[:2]})
    degrees = Counter(key for edge in held for key in edge[:2])
    edges = []
    for edge in wanted:
        if max(degrees[edge.later], degrees[edge.earlier]) < MAX_EDGES:
            degrees.update(edge[:2])
            edges.append(edge)
    return edges


def _nearest(view: View, rows: Rows) -> Iterator[Similar]:
    pool = _pool(view, rows)
    cosines = view.cosines(rows, pool)
    # The passages of one event, and a turn and the one before it, are joined by their order already.
    events, previous = view["event"], view["previous"]
    cosines[(pool >= rows[:, None]) | (events[pool] == events[rows, None]) | (pool == previous[rows, None])] = 0
    cosines[cosines < MIN_COSINE] = 0
    for row, alike in zip(rows, cosines, strict=True):
        near = np.flatnonzero(alike)[::-1]
        for place in near[np.argsort(-alike[near], kind="stable")[:EDGES_MADE]]:
            yield Similar(int(view["key"][row]), int(view["key"][pool[place]]), round(100 * float(alike[place])))


def _pool(view: View, rows: Rows) -> Rows:
    oldest = max(0, int(rows[0]) - RECENT)
    pool = np.union1d(np.arange(oldest, rows[0]), rows)
    if oldest:
        texts = passages.by_keys(view.tx, view["key"][rows].tolist()).values()
        terms = sorted({term for passage in texts for term in _telling(passage.terms)})
        older = graph.latest_with_terms(view.tx, terms, int(view["key"][oldest]), PASSAGES_PER_TERM)
        pool = np.union1d(view.rows(sorted(older)), pool)
    return np.asarray(pool[(view["words"][pool] >= MIN_WORDS) & ~view["reworded"][pool]], np.intp)


def _telling(terms: str) -> list[str]:
    """Long words are the rare ones, and it costs nothing to know it."""
    return sorted(filter(str.isalnum, dict.fromkeys(terms.split())), key=len, reverse=True)[:TERMS_PER_PASSAGE]
