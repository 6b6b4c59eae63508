"""The one ranker: a quick pass over every passage picks candidates, and their weighed signals order them."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from keepsay._recall import people
from keepsay._recall.evidence import Query, Ranked
from keepsay._recall.match import Scores, best_rows, match
from keepsay._recall.named import entities_named, phrases_of, spellings
from keepsay._recall.neighbours import LONE_VOICE, side
from keepsay._recall.order import with_landmark
from keepsay._recall.question import Question, read_question
from keepsay._recall.relevance import relevant
from keepsay._recall.signals import Case, Signals, signals
from keepsay._recall.timing import timing
from keepsay._recall.walk import GRAPHS, Walk, walk
from keepsay._recall.weights import WEIGHTS
from keepsay._runtime.index import Rows, Snapshot

SPARE_CANDIDATES = 80
# The best eighth of the quick pass bring along what was said around them.
SEEDS = 1 / 8
CHAIN_STEP = 0.001


class Candidates(NamedTuple):
    case: Case
    rows: Rows
    signals: Signals
    walked: Walk


def rank(snapshot: Snapshot, query: Query, allowed: NDArray[np.bool_], limit: int) -> list[Ranked]:
    """The best of the allowed rows, best first."""
    case, rows, values, walked = candidates(snapshot, query, allowed, limit)
    if not len(rows):
        return []
    parts = {name: WEIGHTS[name] * value.astype(np.float64) for name, value in values.items()}
    chain = np.searchsorted(rows, [row for row in walked.chain if allowed[row]])
    parts["chain of facts"] = _lift(chain, rows == walked.answer, np.sum(list(parts.values()), axis=0))
    scores = np.sum(list(parts.values()), axis=0)
    # Of two that score alike, the newer comes first.
    best = np.lexsort((-rows, -snapshot["at"][rows], -scores.round(4)))[:limit]
    bears = relevant(case, rows[best]) | np.isin(best, chain) | (values["cause"][best] > 0)
    return [
        Ranked(
            key=int(snapshot["key"][rows[place]]),
            score=float(scores[place]),
            relevant=bool(is_relevant),
            signals=_largest_first(parts, place) if query.explain else {},
            path=walked.path(int(rows[place])) if query.explain else (),
        )
        for place, is_relevant in zip(best, bears, strict=True)
    ]


def candidates(snapshot: Snapshot, query: Query, allowed: NDArray[np.bool_], limit: int) -> Candidates:
    """The rows worth a closer look, ascending, and their signals."""
    case = _case(snapshot, query)
    quick, leads = _quick_scores(case), allowed & _has_a_lead(case)
    rows = best_rows(quick, leads, limit + SPARE_CANDIDATES)
    fit = quick.clip(0) * leads
    walked = walk(snapshot, query, case.question, case.entities, fit / max(float(fit.max()), 1e-9), allowed)
    # Which rows in line are a talk's, and not unrelated notes, is for `side` to say.
    linked = np.any([walked.scores[name][walked.rows] for name in GRAPHS if name != "temporal"], axis=0)
    found = [rows, walked.rows[linked], np.array(walked.chain, np.intp)]
    if "temporal" not in query.off:
        seeds = rows[: int(SEEDS * (limit + SPARE_CANDIDATES))]
        sides = side(snapshot, seeds, "previous"), side(snapshot, seeds, "next")
        found += [near.rows[near.wide > LONE_VOICE] for near in sides]
    rows = np.unique(np.concatenate(found))
    rows = rows[allowed[rows]]
    return Candidates(case, rows, signals(case, rows, walked) if len(rows) else {}, walked)


def _case(snapshot: Snapshot, query: Query) -> Case:
    question = read_question(query.text, query.now)
    question = Question(text=query.text, windows=question.windows) if "intent" in query.off else question
    question = question if "temporal" in query.off else with_landmark(snapshot, question)
    named = {} if "entity" in query.off else entities_named(snapshot.tx, phrases_of(query))
    others = spellings(named, query.profile)
    naming = people.naming(snapshot, query.text, others)
    matched = match(snapshot, naming.rest, query.vector, others)
    return Case(snapshot, query, question, named, naming, matched, timing(snapshot, query, question))


def _lift(chain: Rows, is_answer: NDArray[np.bool_], scores: NDArray[np.float64]) -> NDArray[np.float64]:
    """A chain's facts share few words with the question. They go right behind the best hit, and an answer ahead."""
    lift = np.zeros_like(scores)
    lift[chain] = (scores.max() - CHAIN_STEP * np.arange(1, len(chain) + 1) - scores[chain]).clip(0)
    lift[is_answer] = scores.max() + CHAIN_STEP - scores[is_answer]
    return lift


def _has_a_lead(case: Case) -> NDArray[np.bool_]:
    """With no vector and no word, time or name in common, nothing ties a passage to the question."""
    is_named = people.spoken_by(case.snapshot, () if case.naming.names else case.naming.speakers)
    return (case.match.words > 0) | ~np.isnan(case.match.closeness) | (case.timing.near > 0.5) | is_named


def _quick_scores(case: Case) -> Scores:
    snapshot, everything = case.snapshot, slice(None)
    scores = case.match.overall(everything) + 0.4 * case.timing.near
    scores += snapshot["words"].clip(max=25).astype(np.float32) * 0.008
    if case.naming.speakers:
        scores += np.float32(0.25) * people.spoken_by(snapshot, case.naming.speakers)
    if not people.asks_for_the_assistant(case.query.text):
        scores -= np.float32(0.25) * case.by_assistant(everything)
    return np.asarray(scores, np.float32)


def _largest_first(parts: Signals, place: int) -> dict[str, float]:
    named = {name: float(part[place]) for name, part in parts.items() if part[place]}
    return dict(sorted(named.items(), key=lambda item: -abs(item[1])))
