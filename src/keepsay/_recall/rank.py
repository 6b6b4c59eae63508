"""The one ranking. A hit's score is the sum of its signals, and hits are in the order of their scores.

Most signals are weighed for all candidates at once. Those of precedence need records, so only the best get them.
"""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from keepsay._recall.candidates import Candidates, follows_another_voice, has
from keepsay._recall.evidence import Evidence, Scored
from keepsay._recall.hits import HitReader, without_repeats
from keepsay._recall.precedence import add_precedence, best_first
from keepsay._recall.signals import Signals, signals
from keepsay._recall.weights import WEIGHTS
from keepsay._runtime.snapshot import Rows
from keepsay._text.traits import Trait

# Scores are rounded, so that passages which differ only by floating-point noise tie.
DECIMALS = 4
CHAIN_STEP = 0.001

# A passage is relevant from this closeness in meaning on or, if it has no vector, from this share of the question's
# words. Both bars are for a store of ten passages, and rise with every tenfold more, since more then match by chance.
CLOSENESS, CLOSENESS_RISE = 0.25, 0.03
WORDS_ALONE, WORDS_ALONE_RISE = 0.3, 0.08
# What is added to a passage's closeness for holding all of the question's words, and for a speaker that it names.
WORDS_LIFT, SPEAKER_LIFT = 0.2, 0.1
# Core memory bears on a request from further away, since a constraint seldom resembles what it constrains.
CORE_LIFT = 0.25
# The bar rises by up to this much for small talk and questions of general knowledge.
NO_MEMORY_RISE = 0.4


def shortlist(found: Candidates, limit: int) -> list[Scored]:
    """The best candidates by their weighed signals, best first."""
    snapshot, rows, explain = found.snapshot, found.rows, found.query.explain
    if not len(rows):
        return []
    values = signals(found)
    weights = np.array([WEIGHTS[name] for name in values])
    weighed = (weights[:, None] * np.array(list(values.values()), np.float64)).round(DECIMALS)
    chain = np.searchsorted(rows, [row for row in found.walked.chain if row in rows])
    scores = weighed.sum(axis=0)
    lift = _chain_signal(chain, rows == found.walked.answer, scores)
    scores = (scores + lift).round(DECIMALS)
    # Of two that score alike, the newer comes first.
    best = np.lexsort((-rows, -snapshot["at"][rows], -scores))[:limit]
    is_core = values.get("core memory, for a request", np.zeros(len(rows)))[best]
    relevant = (
        _relevant(found, rows[best], CORE_LIFT * (1 - found.needs_no_memory) ** 3 * is_core)
        | (best[:, None] == chain).any(axis=1)
        | (values["cause"][best] > 0)
    )
    parts = {**dict(zip(values, weighed, strict=True)), "chain of facts": lift} if explain else {}
    chosen = best.tolist(), snapshot["key"][rows[best]].tolist(), scores[best].tolist(), relevant.tolist()
    return [
        Scored(
            key=key,
            score=score,
            relevant=is_relevant,
            signals=_largest_first(parts, place) if explain else {},
            path=found.walked.path(int(rows[place])) if explain else (),
        )
        for place, key, score, is_relevant in zip(*chosen, strict=True)
    ]


def rank(reader: HitReader, shortlisted: Sequence[Scored]) -> list[Evidence]:
    """The shortlist as hits, with all of their signals, best first."""
    evidence = add_precedence(reader, reader.read(shortlisted))
    for each in evidence:
        if each.hit.explanation:
            each.hit = replace(each.hit, explanation=replace(each.hit.explanation, relevant=each.relevant))
    return without_repeats(best_first(evidence), reader.query.question.terms)


def _chain_signal(chain: Rows, is_answer: NDArray[np.bool_], scores: NDArray[np.float64]) -> NDArray[np.float64]:
    """A chain's facts share few words with the question. They go right behind the best hit, and an answer ahead."""
    lift = np.zeros_like(scores)
    lift[chain] = (scores.max() - CHAIN_STEP * np.arange(1, len(chain) + 1) - scores[chain]).clip(0)
    lift[is_answer] = scores.max() + CHAIN_STEP - scores[is_answer]
    return lift


def _relevant(found: Candidates, rows: Rows, lift: NDArray[np.float64]) -> NDArray[np.bool_]:
    """Whether each row bears on the question at all, or replies to a stored question that does.

    A score cannot say that: something is first even when nothing fits.
    """
    snapshot, before = found.snapshot, found.snapshot["previous"][rows]
    is_reply = follows_another_voice(snapshot, rows) & has(snapshot, Trait.ASKS, before)
    passes, before_passes = _passes_bar(found, np.append(rows, before), np.append(lift, 0 * lift)).reshape(2, -1)
    return np.asarray((passes | (is_reply & before_passes)) & ~found.is_earlier_asking[rows])


def _passes_bar(found: Candidates, rows: Rows, lift: NDArray[np.float64]) -> NDArray[np.bool_]:
    share, closeness, is_named = found.match.share(rows), found.match.closeness[rows], found.by_named_speaker[rows]
    tenfolds = max(0, math.log10(found.snapshot.size / 10))
    bar = CLOSENESS + CLOSENESS_RISE * tenfolds + NO_MEMORY_RISE * found.needs_no_memory**2
    by_meaning = closeness + lift + WORDS_LIFT * share + SPEAKER_LIFT * is_named >= bar
    by_words = np.isnan(closeness) & (share >= WORDS_ALONE + WORDS_ALONE_RISE * tenfolds)
    # "What did I do yesterday?" shares nothing with its answer but the day.
    by_time = (found.time.near[rows] == 1) & (is_named | found.query.question.about_me)
    return np.asarray(by_meaning | by_words | by_time)


def _largest_first(parts: Signals, place: int) -> dict[str, float]:
    named = {name: float(part[place]) for name, part in parts.items() if part[place]}
    return dict(sorted(named.items(), key=lambda item: -abs(item[1])))
