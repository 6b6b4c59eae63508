"""The signals that the ranker weighs: for each name, one number a candidate, mostly between 0 and 1.

A signal that is left out counts as 0.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from keepsay._recall import people
from keepsay._recall.evidence import Query
from keepsay._recall.match import Match
from keepsay._recall.named import Entities
from keepsay._recall.neighbours import SITTING, side
from keepsay._recall.question import Question
from keepsay._recall.timing import Timing, asks_only_a_time
from keepsay._recall.walk import Walk
from keepsay._runtime.index import Rows, Snapshot
from keepsay._text.traits import Trait

Signals = dict[str, NDArray[Any]]

RIVALS = 40
# Between these cosines, two passages go from being alike to saying one thing twice.
ALIKE, SAME = 0.78, 0.92
MAX_REPEATS = 4
BARE_WORDS = 12

_TELLING = (Trait.ASKS, Trait.FIRST_PERSON, Trait.SECOND_PERSON, Trait.PAST, Trait.NUMBER, Trait.NAME)


@dataclass(frozen=True)
class Case:
    """A question as read, and how every passage matches it."""

    snapshot: Snapshot
    query: Query
    question: Question
    entities: Entities
    naming: people.Naming
    match: Match
    timing: Timing

    @property
    def wants_many(self) -> bool:
        return self.question.intent in ("list", "count")

    def has(self, trait: Trait, rows: Rows | slice) -> NDArray[np.bool_]:
        return np.asarray(self.snapshot["traits"][rows] & int(trait), np.bool_)

    def by_assistant(self, rows: Rows | slice) -> NDArray[np.bool_]:
        return np.asarray(self.snapshot["role"][rows] == self.snapshot.codes("role").get("assistant", -1))


def signals(case: Case, rows: Rows, walked: Walk) -> Signals:
    return {
        **_own_match(case, rows),
        **({} if "temporal" in case.query.off else _nearby(case, rows)),
        **{f"{name} graph": scores[rows] for name, scores in walked.scores.items()},
        "cause": (case.question.intent == "why") * walked.scores["causal"][rows],
        **_among_rivals(case, rows),
        **_voice(case, rows),
        **_time(case, rows),
        **_wording(case, rows),
    }


def _own_match(case: Case, rows: Rows) -> Signals:
    share, meaning = case.match.share(rows), case.match.meaning[rows]
    against_best = meaning / max(float(meaning.max()), 0.25)
    return {
        "words": share,
        # A list's question names the kind of thing, which its items seldom do.
        "words, for a list": share * case.wants_many,
        "every word": share**4,
        # The two mostly tell the same, so having both counts for less than their sum.
        "words or meaning": share + against_best - share * against_best,
        "meaning": against_best**2,
        "meaning where words fail": against_best * (1 - share.max()) ** 3,
    }


def _nearby(case: Case, rows: Rows) -> Signals:
    before, after = side(case.snapshot, rows, "previous"), side(case.snapshot, rows, "next")
    match = case.match
    lacks = ~match.holds[:, rows]
    # Words count less for a list, and a neighbour's must not count for more than a passage's own.
    worth = match.known / 2 if case.wants_many else match.known

    def adds(near: Rows, weights: NDArray[np.float32]) -> NDArray[Any]:
        """The share of the question that neighbours hold and the passage itself does not."""
        held = (match.holds.take(near.T, axis=1) * weights.T).max(axis=1)
        return np.asarray(worth * match.shares @ (held * lacks))

    def best(near: Rows, weights: NDArray[np.float32]) -> NDArray[Any]:
        return np.asarray((match.overall(near) * weights).max(axis=1))

    around = np.hstack([rows[:, None], before.rows, after.rows])
    sizes = case.snapshot["words"][around] + 1
    mass = np.hstack([np.ones((len(rows), 1)), before.wide, after.wide]) * sizes
    turn = np.hstack([before.turn, after.turn])
    is_undated, dated_turn = ~case.has(Trait.DATE, rows), (case.has(Trait.DATE, around[:, 1:]) * turn).max(axis=1)
    return {
        "words before": adds(before.rows, before.wide),
        "words after": adds(after.rows, after.wide),
        "words in turn": adds(around[:, 1:], turn),
        "answers a match": best(before.rows, before.other * case.has(Trait.ASKS, before.rows)),
        "reply matches": best(after.rows, after.other),
        "meaning nearby": (match.meaning[around] * mass).sum(axis=1) / mass.sum(axis=1),
        "turn tells when": (case.question.intent == "when") * is_undated * dated_turn,
        "opens the talk": before.edge,
        "opens the turn": 1 - before.turn[:, 0],
    }


def _among_rivals(case: Case, rows: Rows) -> Signals:
    snapshot, overall = case.snapshot, case.match.overall(rows)
    order = np.argsort(-overall, kind="stable")
    best = order[:RIVALS]
    rivals, strength = rows[best], np.exp(3 * (overall[best] - overall.max()))
    lead = snapshot["at"][rows, None] - snapshot["at"][rivals]
    together = (np.abs(lead) < SITTING) & (snapshot["session"][rows, None] == snapshot["session"][rivals])
    sitting = (together * overall[best]).max(axis=1) / max(float(overall.max()), 0.25)
    # One answer lies in the talk that matches best, where a list is gathered from many days.
    if case.wants_many:
        is_weaker = np.argsort(order)[:, None] > np.arange(len(best))
        alike = ((snapshot.cosines(rows, rivals) - ALIKE) / (SAME - ALIKE)).clip(0, 1)
        if case.question.intent == "count":
            alike *= together  # The same words on another day are another time that it happened.
        return {
            "best in sitting, for a list": sitting,
            "crowded sitting": np.log1p((together & is_weaker) @ strength),
            "repeats": (alike * is_weaker).sum(axis=1).clip(max=MAX_REPEATS),
        }
    if case.question.intent == "current":
        is_later = np.where(lead == 0, rows[:, None] > rivals, lead > 0)
        return {"best in sitting": sitting, "newer": is_later @ strength / strength.sum()}
    return {"best in sitting": sitting}


def _voice(case: Case, rows: Rows) -> Signals:
    snapshot, text = case.snapshot, case.query.text
    is_named = np.isin(snapshot["speaker"][rows], case.naming.speakers)
    is_about = np.isin(rows, people.speaking_of(snapshot, case.naming.names))
    wants_assistant = people.asks_for_the_assistant(text)
    return {
        "named person": is_named | is_about | (case.by_assistant(rows) & wants_assistant),
        "own words": people.own_words(snapshot, text, case.query.profile, rows) & (not wants_assistant),
        "assistant": case.by_assistant(rows) & (not wants_assistant),
    }


def _time(case: Case, rows: Rows) -> Signals:
    near = case.timing.near[rows]
    is_all_time = bool(case.question.windows) and asks_only_a_time(case.naming.rest, case.query.now)
    return {
        "only the time is asked": (near == 1) & is_all_time,
        "near window": near,
        "speaks of window": case.timing.spoken_of[rows],
        "before or after": case.timing.right_side[rows],
        "tells when": (case.question.intent == "when") * case.has(Trait.DATE, rows),
    }


def _wording(case: Case, rows: Rows) -> Signals:
    words = case.snapshot["words"]
    return {
        "length": np.log1p(words[rows].clip(max=40)) / np.log1p(40),
        # An earlier asking of the same question matches it best of all, and tells nothing.
        "bare question": case.has(Trait.ONLY_ASKS, rows) & (words[rows] <= BARE_WORDS),
        **{(trait.name or "").lower().replace("_", " "): case.has(trait, rows) for trait in _TELLING},
    }
