"""The weighed signals: for each name, one number a candidate, mostly between 0 and 1. One left out counts as 0."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from keepsay._recall import people
from keepsay._recall.candidates import (
    BARE_WORDS,
    SITTING,
    Candidates,
    by_assistant,
    continues_a_message,
    follows_another_voice,
    has,
    neighbours,
)
from keepsay._recall.weights import WEIGHTS
from keepsay._records.store import record_views
from keepsay._runtime.snapshot import Rows
from keepsay._text.traits import Trait
from keepsay._text.words import terms

Signals = dict[str, NDArray[Any]]

# Each candidate is compared with this many of the best matches. A survey's subject has many more.
RIVALS, SURVEY_RIVALS = 40, 300
# Between these cosines, two passages go from being alike to saying one thing twice.
ALIKE, SAME = 0.78, 0.92
MAX_REPEATS = 4
# A match is faint beside another if it has less than this part of its strength.
FAINT = 0.5
# The passages of a store that counts as half small.
SMALL_STORE = 100
# A passage's likeness to the whole store is taken from this many others, and is usually about this cosine.
SAMPLE, USUAL_COSINE = 128, 0.2

_WORDING = (Trait.ASKS, Trait.FIRST_PERSON, Trait.SECOND_PERSON, Trait.PAST, Trait.NUMBER, Trait.NAME)


def signals(found: Candidates) -> Signals:
    purpose = found.query.question.purpose
    walked = {name: scores[found.rows] for name, scores in found.walked.scores.items()}
    values = {
        **_own_match(found),
        **({} if "temporal" in found.query.off else _nearby(found)),
        **{f"{name} graph": scores for name, scores in walked.items()},
        "cause": (found.query.question.intent == "why") * walked["causal"],
        **_among_rivals(found),
        **_voice(found),
        **_time(found),
        **_wording(found),
        **(_worth_recalling(found) if purpose in ("request", "remark") else {}),
        **(_openings(found) if purpose == "survey" else {}),
    }
    # Where a purpose calls for another weight, the difference is a signal of its own.
    values |= {f"{name}, for a {purpose}": value for name, value in values.items()}
    return {name: value for name, value in values.items() if name in WEIGHTS}


def _own_match(found: Candidates) -> Signals:
    share, meaning = found.match.share(found.rows), found.match.meaning[found.rows]
    # An earlier asking would set a standard that no answer meets.
    may_answer = ~found.is_earlier_asking[found.rows]
    against_best = (meaning / float(meaning.max(where=may_answer, initial=0.25))).clip(max=1)
    closeness, behind = found.match.closeness[found.rows], 0 * share
    if (closest := np.fmax.reduce(closeness, where=may_answer, initial=-1)) > -1:
        by_words = (share - share.max(where=may_answer, initial=0)) / 2
        behind = np.where(np.isnan(closeness), by_words, closeness - closest).clip(max=0)
    smallness = SMALL_STORE / (SMALL_STORE + found.snapshot.size)
    return {
        "words": share,
        # A list's question names the kind of thing, which its items seldom do.
        "words, for a list": share * found.query.question.wants_many,
        "every word": share**4,
        # The two mostly tell the same, so having both counts for less than their sum.
        "words or meaning": share + against_best - share * against_best,
        "meaning": against_best**2,
        "meaning where words fail": against_best * (1 - share.max(where=may_answer, initial=0)) ** 3,
        "closeness": behind,
        # A few passages say little about which words are rare. A list needs more than the closest, though.
        "closeness, in a small store": behind * smallness * (not found.query.question.wants_many),
    }


def _nearby(found: Candidates) -> Signals:
    snapshot, rows, match, question = found.snapshot, found.rows, found.match, found.query.question
    before, after = neighbours(snapshot, rows)
    lacks = ~match.holds[:, rows]
    # Words count less for a list, and a neighbour's must not count for more than a passage's own.
    worth = match.known / 2 if question.wants_many else match.known

    def adds(near: Rows, weights: NDArray[np.float32]) -> NDArray[Any]:
        """The share of the question that neighbours hold and the passage itself does not."""
        held = (match.holds.take(near.T, axis=1) * (weights * ~found.is_earlier_asking[near]).T).max(axis=1)
        return np.asarray(worth * match.shares @ (held * lacks))

    def best(near: Rows, weights: NDArray[np.float32]) -> NDArray[Any]:
        return np.asarray((match.overall(near) * weights).max(axis=1))

    around = np.hstack([rows[:, None], before.rows, after.rows])
    sizes = snapshot["words"][around] + 1
    mass = np.hstack([np.ones((len(rows), 1)), before.within_reach, after.within_reach]) * sizes
    turn = np.hstack([before.same_turn, after.same_turn])
    is_undated = ~has(snapshot, Trait.DATE, rows)
    dated_turn = (has(snapshot, Trait.DATE, around[:, 1:]) * turn).max(axis=1)
    return {
        "words before": adds(before.rows, before.within_reach),
        "words after": adds(after.rows, after.within_reach),
        "words in turn": adds(around[:, 1:], turn),
        "answers a match": best(before.rows, before.other_partys_turn * has(snapshot, Trait.ASKS, before.rows)),
        "reply matches": best(after.rows, after.other_partys_turn),
        "meaning nearby": (match.meaning[around] * mass).sum(axis=1) / mass.sum(axis=1),
        "turn tells when": (question.intent == "when") * is_undated * dated_turn,
        "opens the talk": before.edge,
        "opens the turn": 1 - before.same_turn[:, 0],
    }


def _among_rivals(found: Candidates) -> Signals:
    snapshot, rows, question = found.snapshot, found.rows, found.query.question
    overall = found.match.overall(rows) * ~found.is_earlier_asking[rows]
    order = np.argsort(-overall, kind="stable")
    best = order[: SURVEY_RIVALS if question.purpose == "survey" else RIVALS]
    rivals, against_best = rows[best], overall[best] / max(float(overall.max()), 0.25)
    time_apart = snapshot["at"][rows, None] - snapshot["at"][rivals]
    together = (np.abs(time_apart) < SITTING) & (snapshot["session"][rows, None] == snapshot["session"][rivals])
    sitting = (together * against_best).max(axis=1)
    # One answer lies in the talk that matches best, where a list or a survey is gathered from many days.
    # A survey of how things stand now wants the latest news, though.
    gathers = question.wants_many or (question.purpose == "survey" and question.intent != "current")
    if not gathers and question.intent != "current":
        return {"best in sitting": sitting}
    is_later = np.where(time_apart == 0, rows[:, None] > rivals, time_apart > 0)
    if not gathers:
        strength = np.exp(3 * (overall[best] - overall.max()))
        return {"best in sitting": sitting, "newer": is_later @ strength / strength.sum()}

    is_weaker = np.argsort(order)[:, None] > np.arange(len(best))
    alike = ((snapshot.cosines(rows, rivals[:RIVALS]) - ALIKE) / (SAME - ALIKE)).clip(0, 1)
    if question.intent == "count":
        alike *= together[:, :RIVALS]  # The same words on another day are another time that it happened.
    # In a talk, a matter is told where it first comes up, though what follows often matches better. Among notes, and
    # for what hardly matches, coming first means nothing.
    is_talk = (together & follows_another_voice(snapshot, rivals)).any(axis=1, keepdims=True)
    follows = is_later & (snapshot["event"][rows, None] != snapshot["event"][rivals])
    is_behind = together & np.where(is_talk, follows | (overall[:, None] < FAINT * overall[best]), is_weaker)
    return {
        "best in sitting, for a list": sitting,
        "already came up": np.log1p(is_behind @ (against_best**2 * ~continues_a_message(snapshot, rivals))),
        "repeats": (alike * is_weaker[:, :RIVALS]).sum(axis=1).clip(max=MAX_REPEATS),
    }


def _voice(found: Candidates) -> Signals:
    snapshot, rows, question = found.snapshot, found.rows, found.query.question
    is_named = found.by_named_speaker[rows] | np.isin(rows, people.telling_of(snapshot, found.named.names))
    is_assistant = by_assistant(snapshot, rows)
    if question.asks_for_assistant:
        return {"named person": is_named | is_assistant}
    is_about_user = question.about_me or people.NO_SPEAKER in found.named.speakers
    return {
        "named person": is_named,
        "named person, among many": found.rarity.of(rows),
        "own words": people.by_the_user(snapshot, found.query.profile, rows) & is_about_user,
        "assistant": is_assistant,
    }


def _time(found: Candidates) -> Signals:
    rows, question, near = found.rows, found.query.question, found.time.near[found.rows]
    # "What happened in March?" has no subject, so its meaning says nothing of the answer.
    has_no_subject = bool(question.windows) and question.subject_terms.isdisjoint(terms(found.named.rest))
    return {
        "only the time is asked": (near == 1) & has_no_subject,
        "near window": near,
        "speaks of window": found.time.mentions_window[rows],
        "before or after": found.time.on_asked_side[rows],
        "tells when": (question.intent == "when") * has(found.snapshot, Trait.DATE, rows),
    }


def _worth_recalling(found: Candidates) -> Signals:
    """What stands out by itself, for a message that does not say what it is looking for."""
    snapshot, rows = found.snapshot, found.rows
    kept = record_views.kept_in(snapshot.tx, set(snapshot["event"][rows].tolist()))
    events, starts, prominence = np.array(kept, np.int64).reshape(-1, 3).T
    holders = snapshot.rows_holding(events, starts)
    sample = np.arange(0, snapshot.size, snapshot.size // SAMPLE + 1)
    return {
        "worth keeping": np.isin(rows, holders),
        "core memory": np.isin(rows, holders[prominence >= 0]),
        "preference": np.isin(rows, holders[prominence == 0]),
        # Small talk is fairly close to everything, and so to any message.
        "commonplace": (snapshot.cosines(rows, sample) * (rows[:, None] != sample)).mean(axis=1) / USUAL_COSINE,
    }


def _openings(found: Candidates) -> Signals:
    """A survey has room for few words on each matter, so it takes those that bring the matter up."""
    snapshot, rows, question = found.snapshot, found.rows, found.query.question
    is_users_order = question.intent == "when" and question.about_me and not question.asks_for_assistant
    return {
        "continues a message": continues_a_message(snapshot, rows),
        "assistant, for an order": by_assistant(snapshot, rows) & is_users_order,
    }


def _wording(found: Candidates) -> Signals:
    snapshot, rows, words = found.snapshot, found.rows, found.snapshot["words"][found.rows]
    return {
        "length": np.log1p(words.clip(max=40)) / np.log1p(40),
        "bare question": has(snapshot, Trait.ONLY_ASKS | Trait.DIRECT_QUESTION, rows) & (words <= BARE_WORDS),
        "earlier asking": found.is_earlier_asking[rows],
        **{(trait.name or "").lower().replace("_", " "): has(snapshot, trait, rows) for trait in _WORDING},
    }
