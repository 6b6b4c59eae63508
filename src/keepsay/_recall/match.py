"""How well each passage matches a question by itself: in words, in meaning and in time."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import reduce
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from keepsay._recall import people
from keepsay._recall.evidence import Query
from keepsay._recall.question import Landmark, Window
from keepsay._runtime.index import Rows, Snapshot
from keepsay._store.tables import microseconds
from keepsay._text.traits import Trait
from keepsay._text.words import terms

Scores = NDArray[np.float32]

MAX_TERMS = 64
MAX_STATEMENTS = 100
# A small store says little about how similarities spread, so it is padded with this many usual passages.
USUAL_PASSAGES, USUAL_SPREAD = 20, 0.1
SAMPLE = 2_000
FEWEST_FOR_A_FLOOR = 8
WORDS_FOR_MEANING = 0.7

DAY = 86_400_000_000
# People tell of things for some days after they happen, and less long before.
DAYS_TOLD_AFTER, DAYS_TOLD_BEFORE = 7, 3
MAX_WINDOWS = 4
# A passage tells of a landmark if it holds this share of the landmark's words, weighed by their rarity.
LANDMARK_WORDS = 0.7
# If more passages than this tell of it equally well, the landmark has no one date.
MAX_LANDMARK_PASSAGES = 12


@dataclass(frozen=True)
class Match:
    """Each array has a value for every row of the snapshot, about 0 for no match and 1 for a good one."""

    # Whether each row holds each of the question's terms, and each term's share of the question by its rarity.
    holds: NDArray[np.bool_]
    shares: Scores
    # The share of the question that is in terms which this store has ever seen.
    known: float
    words: Scores
    meaning: Scores
    # The cosine, on a scale from what unrelated passages get to 1. NaN where there is no vector.
    closeness: Scores

    def share(self, rows: Rows) -> Scores:
        """How much of the whole question each row holds."""
        return self.known * (self.shares @ self.holds[:, rows])

    def overall(self, rows: Rows | slice) -> Scores:
        return (self.words[rows] + self.meaning[rows]) / 2


class TimeMatch(NamedTuple):
    """Each array has a value for every row of the snapshot."""

    # 1 for what was said in a window of the question or mentions a date in it, fading with the days outside.
    near: Scores
    mentions_window: NDArray[np.bool_]
    # It was said on the side that "before ..." or "since ..." asks for.
    on_asked_side: NDArray[np.bool_]


def match(
    snapshot: Snapshot, text: str, vector: NDArray[np.float32] | None, spellings: Mapping[str, Sequence[str]]
) -> Match:
    """`spellings` gives other ways to write the names in the text, which match as the names do."""
    asked = list(dict.fromkeys(terms(text)))
    # A long prompt tends to set its scene first and to ask last.
    asked = asked if len(asked) <= MAX_TERMS else asked[: MAX_TERMS // 2] + asked[-MAX_TERMS // 2 :]
    postings = {term: snapshot.postings(term) for term in asked}
    for name, others in spellings.items():
        for term in postings.keys() & terms(name):
            postings[term] = reduce(np.union1d, (_holding(snapshot, other) for other in others), postings[term])
    found = [rows for rows in postings.values() if len(rows)]
    rarity = np.array([_rarity(len(rows), snapshot.size) for rows in found], np.float32)
    shares = rarity / max(rarity.sum(), 1e-9)
    holds = np.zeros((len(found), snapshot.size), np.bool_)
    words = np.zeros(snapshot.size, np.float32)
    for place, rows in enumerate(found):
        holds[place, rows] = True
        words[rows] += shares[place]
    # BM25's allowance for length, for an index that does not count repeats.
    allowance = snapshot["words"].astype(np.float32)
    allowance *= 0.6 / max(float(allowance.mean()), 1)
    allowance += 1.6
    words /= allowance
    words /= max(float(words.max()), 1e-9)
    known = float(rarity.sum() / max(rarity.sum() + (len(asked) - len(found)) * _rarity(1, snapshot.size), 1e-9))
    cosines = np.full(snapshot.size, np.nan, np.float32) if vector is None else _cosines(snapshot, vector)
    return Match(holds, shares, known, words, *_meaning(cosines, words))


def match_time(snapshot: Snapshot, query: Query) -> TimeMatch:
    question, said = query.question, snapshot["at"]
    near, mentions, on_side = np.zeros(snapshot.size, np.float32), *np.zeros((2, snapshot.size), np.bool_)
    landmark = None if "temporal" in query.off else question.landmark
    if landmark and (moment := _date_of(snapshot, query, landmark)) is not None:
        on_side |= said < moment if landmark.side == "before" else said >= moment
    for window in question.windows[:MAX_WINDOWS]:
        since, until = microseconds(window.since), microseconds(window.until)
        if window.open_ended:
            on_side |= (said >= since) & (said < until)
            continue
        mentions |= _mentions(snapshot, window)
        # "What shall I cook today?" is not a question about what was said today.
        if window.until <= query.now or question.has_past_tense:
            early = (since - said).astype(np.float32) / (DAYS_TOLD_BEFORE * DAY)
            late = (said - until).astype(np.float32) / (DAYS_TOLD_AFTER * DAY)
            near = np.maximum(near, np.exp(-np.maximum(early, late).clip(0, 20)))
            near[mentions] = 1
    return TimeMatch(near, mentions, on_side)


def best_rows(scores: Scores, among: NDArray[np.bool_], count: int) -> Rows:
    """Best first. Of rows that score alike, the later ones."""
    # At least `count` rows score as well as a sample's best `count`, so the rest need no sorting.
    step = max(1, math.isqrt(len(scores) // count))
    sample = scores[::step][among[::step]]
    bar = np.partition(sample, -count)[-count] if len(sample) >= count else -np.inf
    rows = np.flatnonzero(among & (scores >= bar))
    if len(rows) > count:
        rows = rows[scores[rows] >= np.partition(scores[rows], -count)[-count]]
    return rows[np.lexsort((-rows, -scores[rows]))[:count]]


def is_statement(snapshot: Snapshot) -> NDArray[np.bool_]:
    """The rows that only hold the vector of a fact that was said in passing. Its passage is the hit."""
    return np.asarray(snapshot["reworded"] & (snapshot["words"] == 0))


def _cosines(snapshot: Snapshot, vector: NDArray[np.float32]) -> Scores:
    """A passage is as close as its closest statement, if that is closer than the whole."""
    cosines, statements = snapshot.similarities(vector), is_statement(snapshot)
    best = best_rows(cosines, statements & ~np.isnan(cosines), MAX_STATEMENTS)
    if len(best):
        holders = snapshot.rows_holding(snapshot["event"][best], snapshot["start"][best])
        np.fmax.at(cosines, holders[holders >= 0], cosines[best[holders >= 0]])
    return cosines


def _holding(snapshot: Snapshot, phrase: str) -> Rows:
    each = [snapshot.postings(term) for term in terms(phrase)]
    return reduce(np.intersect1d, each) if each else np.empty(0, np.intp)


def _rarity(count: int, size: int) -> float:
    return math.log(1 + (size + USUAL_PASSAGES - count + 0.5) / (count + 0.5))


def _meaning(cosines: Scores, words: Scores) -> tuple[Scores, Scores]:
    """Standard scores, so that the weights suit any embedder. Words stand in for a vector that is not there."""
    sample = cosines[:: max(1, len(cosines) // SAMPLE)]
    sample = np.sort(sample[~np.isnan(sample)])
    if not len(sample):
        return WORDS_FOR_MEANING * words, cosines
    spread = math.sqrt((sample.var() * len(sample) + USUAL_SPREAD**2 * USUAL_PASSAGES) / (len(sample) + USUAL_PASSAGES))
    unrelated = float(sample[len(sample) // 8])
    floor = float(sample[len(sample) // 4].clip(0, 0.9)) if len(sample) >= FEWEST_FOR_A_FLOOR else 0.0
    # In place, since each new array of a large store costs more than the arithmetic.
    meaning = cosines - unrelated
    meaning /= 5 * spread
    meaning.clip(0, out=meaning)
    lacking = np.flatnonzero(np.isnan(cosines))
    meaning[lacking] = WORDS_FOR_MEANING * words[lacking]
    cosines -= floor
    cosines /= 1 - floor
    return meaning, cosines


def _mentions(snapshot: Snapshot, window: Window) -> NDArray[np.bool_]:
    """The rows that mention a time in the window, and not a far longer one that merely holds it."""
    first, last = snapshot["first_day"], snapshot["last_day"]
    since, until = window.since.toordinal(), window.until.toordinal()
    return np.asarray((first < until) & (last >= since) & (last - first <= 4 * (until - since)))


def _date_of(snapshot: Snapshot, query: Query, landmark: Landmark) -> int | None:
    """When it happened, in microseconds, by the passage that best tells of it; of equals, the earliest."""
    named = people.named_in(snapshot, landmark.words, query.profile, {})
    held, total = np.zeros(snapshot.size, np.float32), 0.0
    for term in set(terms(named.rest)):
        rows = snapshot.postings(term)
        rarity = float(np.log1p(snapshot.size / max(len(rows), 1)))
        held[rows] += rarity
        total += rarity
    rows = np.flatnonzero((held > 0) & (held >= max(LANDMARK_WORDS * total, held.max(initial=0) - 1e-4)))
    # It is best told by the person it happened to: whoever is named, or else the user.
    own = people.spoken_by(snapshot, named.speakers or [people.NO_SPEAKER])[rows]
    rows = rows[own] if own.any() else rows
    if not 0 < len(rows) <= MAX_LANDMARK_PASSAGES:
        return None
    traits = snapshot["traits"][rows]
    ranks = (snapshot["at"][rows], traits & int(Trait.PAST) == 0, traits & int(Trait.ONLY_ASKS) != 0)
    row = rows[np.lexsort(ranks)[0]]
    said, day = int(snapshot["at"][row]), int(snapshot["first_day"][row])
    return min(said, microseconds(datetime.fromordinal(day).replace(tzinfo=UTC))) if day else said
