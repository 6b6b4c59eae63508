"""How well each passage matches a question by itself: in words, in meaning and in time."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import reduce
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from keepsay._recall import people
from keepsay._recall.estimates import Estimates
from keepsay._recall.evidence import Query
from keepsay._recall.question import Landmark, Window
from keepsay._runtime.snapshot import EVERY_ROW, SAMPLE, Rows, Snapshot
from keepsay._store.tables import microseconds
from keepsay._text.traits import Trait
from keepsay._text.words import terms

Scores = NDArray[np.float32]

MAX_TERMS = 64
MAX_STATEMENTS = 100
# A small store says little about how similarities spread, so it is padded with this many usual passages.
USUAL_PASSAGES, USUAL_SPREAD = 20, 0.1
FEWEST_FOR_A_FLOOR = 8
WORDS_FOR_MEANING = 0.7
# A meaning of 1 lies this many standard deviations above what is unrelated.
GOOD_MEANING = 5
# In an index of signs, a scan of all rows leaves this many of each group for a closer look, and a few for each wanted.
POOL, POOL_PER_WANTED = 1_500, 4

DAY = 86_400_000_000
# People tell of things for some days after they happen, and less long before.
DAYS_TOLD_AFTER, DAYS_TOLD_BEFORE = 7, 3
# What was said more than this many times as far away is not near at all.
FADED = 12
MAX_WINDOWS = 4
# A passage tells of a landmark if it holds this share of the landmark's words, weighed by their rarity.
LANDMARK_WORDS = 0.7
# If more passages than this tell of it equally well, the landmark has no one date.
MAX_LANDMARK_PASSAGES = 12


@dataclass(frozen=True)
class OnDemand:
    """Stands for an array of scores, and works out only those that are asked for."""

    of: Callable[[Any], Scores]

    def __getitem__(self, rows: Any) -> Scores:
        return self.of(rows)


@dataclass(frozen=True)
class Match:
    """Each array has a value for every row of the snapshot, about 0 for no match and 1 for a good one."""

    # Whether each row holds each of the question's terms, and each term's share of the question by its rarity.
    holds: NDArray[np.bool_]
    shares: Scores
    # The share of the question that is in terms which this store has ever seen.
    known: float
    words: Scores
    meaning: Scores | OnDemand
    # The cosine, on a scale from what unrelated passages get to 1. NaN where there is no vector.
    closeness: Scores | OnDemand
    # Only for an index of signs: the cosines behind those two, and a rough score of words and meaning for every row.
    estimates: Estimates | None = None
    rough: Scores | None = None

    def share(self, rows: Rows) -> Scores:
        """How much of the whole question each row holds."""
        return self.known * (self.shares @ self.holds[:, rows])

    def overall(self, rows: Rows | slice) -> Scores:
        return (self.words[rows] + self.meaning[rows]) / 2

    def pool(self, groups: Callable[[], list[NDArray[np.bool_]]], wanted: int) -> Rows | slice:
        """The rows worth a look: all of them or, in an index of signs, the likeliest of each group of rows."""
        if self.estimates is None or self.rough is None:
            return EVERY_ROW
        likeliest = (_leading(self.rough, among, POOL + POOL_PER_WANTED * wanted) for among in groups())
        return _union([self.estimates.lifted, *likeliest])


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
            postings[term] = _union([postings[term], *(_holding(snapshot, other) for other in others)])
    found = [rows for rows in postings.values() if len(rows)]
    rarity = np.array([_rarity(len(rows), snapshot.size) for rows in found], np.float32)
    shares = rarity / max(rarity.sum(), 1e-9)
    holds = np.zeros((len(found), snapshot.size), np.bool_)
    words = np.zeros(snapshot.size, np.float32)
    for place, rows in enumerate(found):
        holds[place, rows] = True
        words[rows] += shares[place]
    words /= snapshot.once(_allowance)
    words /= max(float(words.max()), 1e-9)
    known = float(rarity.sum() / max(rarity.sum() + (len(asked) - len(found)) * _rarity(1, snapshot.size), 1e-9))
    if vector is not None and snapshot.centre is None:
        cosines = _cosines(snapshot, vector)
    elif vector is not None and len(snapshot.sample()[0]):
        return Match(holds, shares, known, words, *_estimated(snapshot, Estimates(snapshot, vector), words))
    else:
        cosines = np.full(snapshot.size, np.nan, np.float32)
    usual = _Usual.of(cosines[:: max(1, len(cosines) // SAMPLE)])
    return Match(holds, shares, known, words, usual.meaning(cosines, words), usual.closeness(cosines))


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
        mentions[_mentioning(snapshot, window)] = True
        # "What shall I cook today?" is not a question about what was said today.
        if window.until <= query.now or question.has_past_tense:
            before, after = DAYS_TOLD_BEFORE * DAY, DAYS_TOLD_AFTER * DAY
            rows = np.flatnonzero((said > since - FADED * before) & (said < until + FADED * after))
            outside = np.maximum((since - said[rows]) / before, (said[rows] - until) / after)
            near[rows] = np.maximum(near[rows], np.exp(-outside.clip(0)))
            near[mentions] = 1
    return TimeMatch(near, mentions, on_side)


def best_rows(scores: Scores, among: NDArray[np.bool_], count: int) -> Rows:
    """Best first. Of rows that score alike, the later ones."""
    rows = _leading(scores, among, count)[::-1]
    return rows[np.argsort(-scores[rows], kind="stable")]


def is_statement(snapshot: Snapshot) -> NDArray[np.bool_]:
    """The rows that only hold the vector of a fact that was said in passing. Its passage is the hit."""
    return np.asarray(snapshot["reworded"] & (snapshot["words"] == 0))


def _leading(scores: Scores, among: NDArray[np.bool_], count: int) -> Rows:
    """The best rows, ascending."""
    # A sample gives a bar that about twice as many rows pass, so that the others need no sorting.
    step = math.isqrt(len(scores) // 64) | 1
    sample, rank = scores[::step][among[::step]], 2 * count // step + 8
    rows = np.flatnonzero(among & (scores >= np.partition(sample, -rank)[-rank])) if len(sample) >= rank else None
    if rows is None or len(rows) < count:
        rows = np.flatnonzero(among)
    if len(rows) > count:
        held = scores[rows]
        bar = np.partition(held, -count)[-count]
        passes, ties = held > bar, np.flatnonzero(held == bar)
        passes[ties[np.count_nonzero(passes) - count :]] = True
        rows = rows[passes]
    return rows


def _union(parts: Sequence[Rows]) -> Rows:
    """Several times as quick as numpy's own, since the parts are sorted."""
    rows = np.sort(np.concatenate(parts), kind="stable")
    return rows[np.diff(rows, prepend=-1) > 0]


def _allowance(snapshot: Snapshot) -> Scores:
    """BM25's allowance for length, for an index that does not count repeats."""
    allowance = snapshot["words"].astype(np.float32)
    allowance *= 0.6 / max(float(allowance.mean()), 1)
    allowance += 1.6
    return allowance


def _cosines(snapshot: Snapshot, vector: NDArray[np.float32]) -> Scores:
    """A passage is as close as its closest statement, if that is closer than the whole."""
    cosines = snapshot.similarities(vector)
    best = _leading(cosines, snapshot.once(is_statement) & ~np.isnan(cosines), MAX_STATEMENTS)
    np.fmax.at(cosines, *_holders(snapshot, best, cosines[best]))
    return cosines


def _estimated(snapshot: Snapshot, cosines: Estimates, words: Scores) -> tuple[OnDemand, OnDemand, Estimates, Scores]:
    usual, rough, lacking = _Usual.of(cosines.sample), cosines.scan(1 / GOOD_MEANING), snapshot.unembedded()
    rough += words
    rough[lacking] += WORDS_FOR_MEANING * words[lacking]
    likely = _leading(rough, snapshot.once(is_statement), POOL // 2)
    best = likely[_leading(cosines[likely], ~np.isnan(cosines[likely]), MAX_STATEMENTS // 2)]
    cosines.measure(best)
    cosines.lift(*_holders(snapshot, best, cosines[best]))
    meaning = OnDemand(lambda rows: usual.meaning(cosines[rows], words[rows]))
    return meaning, OnDemand(lambda rows: usual.closeness(cosines[rows])), cosines, rough


def _holders(snapshot: Snapshot, statements: Rows, cosines: Scores) -> tuple[Rows, Scores]:
    """The passages that hold these statements, each with its statement's cosine."""
    if not len(statements):
        return statements, cosines
    holders = snapshot.rows_holding(snapshot["event"][statements], snapshot["start"][statements])
    return holders[holders >= 0], cosines[holders >= 0]


def _holding(snapshot: Snapshot, phrase: str) -> Rows:
    each = [snapshot.postings(term) for term in terms(phrase)]
    return reduce(np.intersect1d, each) if each else np.empty(0, np.intp)


def _rarity(count: int, size: int) -> float:
    return math.log(1 + (size + USUAL_PASSAGES - count + 0.5) / (count + 0.5))


class _Usual(NamedTuple):
    """How a question's cosines spread. Scores are measured against that, so that the weights suit any embedder."""

    unrelated: float = 0.0
    spread: float = USUAL_SPREAD
    floor: float = 0.0

    @classmethod
    def of(cls, sample: Scores) -> "_Usual":
        sample = np.sort(sample[~np.isnan(sample)])
        if not (count := len(sample)):
            return cls()
        spread = math.sqrt((sample.var() * count + USUAL_SPREAD**2 * USUAL_PASSAGES) / (count + USUAL_PASSAGES))
        floor = float(sample[count // 4].clip(0, 0.9)) if count >= FEWEST_FOR_A_FLOOR else 0.0
        return cls(float(sample[count // 8]), spread, floor)

    def meaning(self, cosines: Scores, words: Scores) -> Scores:
        """Words stand in for a vector that is not there."""
        meaning, lacking = np.maximum((cosines - self.unrelated) / (GOOD_MEANING * self.spread), 0), np.isnan(cosines)
        return np.where(lacking, WORDS_FOR_MEANING * words, meaning) if lacking.any() else meaning

    def closeness(self, cosines: Scores) -> Scores:
        return (cosines - self.floor) / (1 - self.floor)


def _mentioning(snapshot: Snapshot, window: Window) -> Rows:
    """The rows that mention a time in the window, and not a far longer one that merely holds it."""
    first, last = snapshot["first_day"], snapshot["last_day"]
    since, until = window.since.toordinal(), window.until.toordinal()
    rows = np.flatnonzero((first < until) & (last >= since))
    return np.asarray(rows[last[rows] - first[rows] <= 4 * (until - since)])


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
