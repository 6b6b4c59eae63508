"""The one ranker: a quick pass over every passage picks candidates, and their weighed signals order them."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from keepsay._index import Rows, View
from keepsay._recall import people
from keepsay._recall.evidence import Query, Ranked
from keepsay._recall.match import Scores, match
from keepsay._recall.neighbours import side
from keepsay._recall.question import read_question
from keepsay._recall.relevance import relevant
from keepsay._recall.signals import Case, Signals, signals
from keepsay._recall.timing import timing
from keepsay._recall.weights import WEIGHTS

SHORTLIST = 200
# The best of the quick pass bring along what was said around them.
SEEDS = 24
NEIGHBOUR_WEIGHT = 0.2


def rank(view: View, query: Query, allowed: NDArray[np.bool_], limit: int) -> list[Ranked]:
    """The best of the allowed rows, best first."""
    case, rows, values = candidates(view, query, allowed, limit)
    if not len(rows):
        return []
    parts = np.array([WEIGHTS[name] * value for name, value in values.items()], np.float64)
    scores = parts.sum(axis=0)
    # Of two that score alike, the newer comes first.
    best = np.lexsort((-rows, -view["at"][rows], -scores.round(4)))[:limit]
    bears = relevant(case, rows[best])
    return [
        Ranked(
            key=int(view["key"][rows[place]]),
            score=float(scores[place]),
            relevant=bool(is_relevant),
            signals=_named(values, parts[:, place]) if query.explain else {},
        )
        for place, is_relevant in zip(best, bears, strict=True)
    ]


def candidates(view: View, query: Query, allowed: NDArray[np.bool_], limit: int) -> tuple[Case, Rows, Signals]:
    """The rows worth a closer look, and their signals."""
    question = read_question(query.text, query.now)
    if "intent" in query.off:
        question = replace(question, intent="related", past=False)
    naming = people.naming(view, query.text)
    case = Case(view, query, question, naming, match(view, naming.rest, query.vector), timing(view, query, question))
    quick = _quick_scores(case)
    rows = _best(quick, allowed & _has_a_lead(case), max(SHORTLIST, limit))
    if "temporal" not in query.off:
        for direction in ("previous", "next"):
            near = side(view, rows[:SEEDS], direction)
            rows = np.concatenate([rows, near.rows[near.wide > NEIGHBOUR_WEIGHT]])
    rows = np.unique(rows[allowed[rows]])
    return case, rows, signals(case, rows) if len(rows) else {}


def _has_a_lead(case: Case) -> NDArray[np.bool_]:
    """With no vector and no word, time or name in common, nothing ties a passage to the question."""
    is_named = np.isin(case.view["speaker"], case.naming.speakers) & (not case.naming.names)
    return (case.match.words > 0) | ~np.isnan(case.match.closeness) | (case.timing.near > 0.5) | is_named


def _quick_scores(case: Case) -> Scores:
    view, everything = case.view, slice(None)
    scores = case.match.overall(everything) + 0.4 * case.timing.near
    scores += view["words"].clip(max=25).astype(np.float32) * 0.008
    if case.naming.speakers:
        scores += np.float32(0.25) * np.isin(view["speaker"], case.naming.speakers)
    if not people.asks_for_the_assistant(case.query.text):
        scores -= np.float32(0.25) * case.by_assistant(everything)
    return np.asarray(scores, np.float32)


def _best(scores: Scores, among: NDArray[np.bool_], count: int) -> Rows:
    rows = np.flatnonzero(among)
    if len(rows) > count:
        least = np.partition(scores[rows], -count)[-count]
        rows = rows[scores[rows] >= least]
    return rows[np.lexsort((-rows, -scores[rows]))[:count]]


def _named(values: Signals, parts: NDArray[np.float64]) -> dict[str, float]:
    """Each signal's part of a score, the largest first."""
    named = {name: float(part) for name, part in zip(values, parts, strict=True) if part}
    return dict(sorted(named.items(), key=lambda item: -abs(item[1])))
