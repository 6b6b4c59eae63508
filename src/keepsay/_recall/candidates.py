"""Picks the passages worth scoring: the best by a quick pass, their neighbours, and what the graphs lead to."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from keepsay._recall import anticipation, people
from keepsay._recall.evidence import Query
from keepsay._recall.match import Match, Scores, TimeMatch, best_rows, is_statement, match, match_time
from keepsay._recall.named import entities_named, phrases_of, spellings
from keepsay._recall.walk import GRAPHS, Walk, walk
from keepsay._runtime.snapshot import EVERY_ROW, Rows, Snapshot
from keepsay._text.traits import Trait

SPARE_CANDIDATES = 80
# Where cosines are estimates, this many are made exact for each candidate that the quick pass is to pick.
MEASURED_PER_WANTED = 2
# This share of the quick pass, from the top, brings along what was said around it.
SEED_SHARE = 1 / 8

# A question this short tells nothing of its own.
BARE_WORDS = 12
# A stored question asks the same as this one if it has this share of its words, or is this close in meaning.
SAME_WORDS, SAME_MEANING = 0.5, 0.6
# With only a question mark to go by, as in other languages, it must be this close.
SAME_WORDING = 0.9
# Only the latest askings are candidates. They lead to the replies that they got.
MAX_ASKINGS = 2

NEIGHBOURS = 8
NEAR_WORDS, FAR_WORDS = 40, 100
# Messages of a session within twelve hours, in microseconds, are one sitting.
SITTING = 12 * 3_600_000_000
# The weight of neighbours where only one person speaks: that is often a list of unrelated notes.
LONE_VOICE, LONE_VOICE_IN_SESSION = 0.2, 0.5


@dataclass(frozen=True)
class Candidates:
    """`rows` are the candidates, ascending. The other arrays have a value for every row of the snapshot."""

    snapshot: Snapshot
    query: Query
    rows: Rows
    match: Match
    time: TimeMatch
    walked: Walk
    named: people.NamedPeople
    by_named_speaker: NDArray[np.bool_]
    rarity: people.Rarity
    # The user asked this same question before. That matches best of all, and answers nothing.
    is_earlier_asking: NDArray[np.bool_]
    # The chance that the question is small talk, or asks for general knowledge.
    needs_no_memory: float


@dataclass(frozen=True)
class Neighbours:
    """The passages before or after some rows, nearest first, each with weights that are 0 where there is none."""

    rows: Rows
    same_turn: Scores
    other_partys_turn: Scores
    within_reach: Scores
    # For each of the rows themselves: near 1 where the talk begins or ends close by on this side.
    edge: Scores


def find_candidates(
    snapshot: Snapshot, query: Query, vector: Scores | None, allowed: NDArray[np.bool_], limit: int
) -> Candidates:
    """Enough of the allowed rows to choose the best `limit` from."""
    phrases = phrases_of(query)
    entities = {} if "entity" in query.off else entities_named(snapshot.tx, phrases)
    other_spellings = spellings(entities, query.profile)
    named = people.named_in(snapshot, query.question.sought, query.profile, other_spellings)
    needs_no_memory = 0.0 if named.speakers or entities else anticipation.needs_no_memory(vector, snapshot.embedder)
    if vector is not None and query.question.purpose == "request":
        vector = anticipation.towards_constraints(vector, snapshot.embedder)
    matched, time = match(snapshot, named.rest, vector, other_spellings), match_time(snapshot, query)
    by_named = people.spoken_by(snapshot, named.speakers)
    rarity = people.rarity(snapshot, named.names, by_named)
    allowed = allowed & ~snapshot.once(is_statement)

    def groups() -> list[NDArray[np.bool_]]:
        """Rows that the quick pass favours must not be crowded out by others that only match better."""
        voice = by_named if named.speakers else snapshot.once(_by_assistant) == query.question.asks_for_assistant
        return [allowed, allowed & voice, *([allowed & (time.near > 0.5)] if query.question.windows else [])]

    wanted = limit + SPARE_CANDIDATES
    pool = matched.pool(groups, wanted)

    def quick_pass(count: int) -> tuple[Rows, Scores, NDArray[np.bool_]]:
        """A rough score for each row of the pool, to pick the few that get all of the signals."""
        is_asking = _earlier_askings(snapshot, query, matched, pool)
        allowed[np.flatnonzero(is_asking & allowed)[:-MAX_ASKINGS]] = False
        near, is_named = time.near[pool], by_named[pool]
        # With no vector, word or time in common, only a question that is just a speaker's name reaches a passage.
        is_tied = (matched.words[pool] > 0) | ~np.isnan(matched.closeness[pool]) | (near > 0.5)
        is_tied = (is_tied | (is_named & (not named.names))) & allowed[pool]
        quick = matched.overall(pool) + 0.4 * near + np.float32(0.25) * is_named + 0.15 * rarity.of(pool)
        quick += snapshot["words"][pool].clip(max=25).astype(np.float32) * 0.008
        if not query.question.asks_for_assistant:
            quick -= np.float32(0.25) * snapshot.once(_by_assistant)[pool]
        if query.question.purpose == "survey":
            quick -= np.float32(0.25) * continues_a_message(snapshot, pool)
        return _within(pool, best_rows(quick, is_tied, count)), quick.clip(0) * is_tied, is_asking

    if matched.estimates:
        matched.estimates.measure(quick_pass(MEASURED_PER_WANTED * wanted)[0])
    best, quick, is_asking = quick_pass(wanted)

    fit = np.zeros(snapshot.size, np.float32)
    fit[pool] = quick / max(float(quick.max(initial=0)), 1e-9)
    walked = walk(snapshot, query, phrases, entities, fit, allowed)
    # The temporal graph also links unrelated notes, so `neighbours` decides which of its rows count.
    reached = walked.rows
    linked = np.any([walked.scores[name][reached] for name in GRAPHS if name != "temporal"], axis=0)
    found = [best, reached[linked], np.array(walked.chain, np.intp)]
    if "temporal" not in query.off:
        seeds = best[: int(SEED_SHARE * wanted)]
        found += [side.rows[side.within_reach > LONE_VOICE] for side in neighbours(snapshot, seeds)]
    rows = np.unique(np.concatenate(found))
    rows = rows[allowed[rows]]
    if matched.estimates:
        matched.estimates.measure(rows)
    return Candidates(snapshot, query, rows, matched, time, walked, named, by_named, rarity, is_asking, needs_no_memory)


def neighbours(snapshot: Snapshot, rows: Rows) -> tuple[Neighbours, Neighbours]:
    """Those before and those after. Distance is in words, so a burst of short messages reads like one long one."""
    # By side, row and step. `present` masks whatever follows the first -1.
    chain = np.empty((2, len(rows), NEIGHBOURS + 1), np.intp)
    chain[..., 0] = rows
    for side, links in zip(chain, (snapshot["previous"], snapshot["next"]), strict=True):
        for step in range(NEIGHBOURS):
            side[:, step + 1] = links[side[:, step]]
    near, in_session = chain[..., 1:], snapshot["session"][rows] != 0
    at, speaker, role, event = (snapshot[name][chain] for name in ("at", "speaker", "role", "event"))
    present = np.logical_and.accumulate((near >= 0) & (np.abs(at[..., 1:] - at[..., :-1]) < SITTING), axis=-1)
    turns = (((speaker[..., 1:] != speaker[..., :-1]) | (role[..., 1:] != role[..., :-1])) & present).cumsum(axis=-1)
    words = snapshot["words"][near].astype(np.float32) * present
    words_so_far = words.cumsum(axis=-1)
    between = words_so_far - words
    talk = np.where(turns[..., -1], 1, np.where(in_session, LONE_VOICE_IN_SESSION, LONE_VOICE))
    linked = present * np.where(event[..., 1:] == event[..., :1], 1, talk[..., None])
    close = (linked * np.exp(-between / NEAR_WORDS)).astype(np.float32)
    before, after = map(
        Neighbours,
        np.where(present, near, rows[:, None]),
        close * (turns == 0),
        close * (turns == 1),
        (linked * np.exp(-between / FAR_WORDS)).astype(np.float32),
        in_session * ~present[..., -1] * np.exp(-words_so_far[..., -1] / FAR_WORDS),
    )
    return before, after


def has(snapshot: Snapshot, trait: Trait, rows: Rows | slice) -> NDArray[np.bool_]:
    return np.asarray(snapshot["traits"][rows] & int(trait), np.bool_)


def by_assistant(snapshot: Snapshot, rows: Rows | slice) -> NDArray[np.bool_]:
    return np.asarray(snapshot["role"][rows] == snapshot.codes("role").get("assistant", -1))


def continues_a_message(snapshot: Snapshot, rows: Rows | slice) -> NDArray[np.bool_]:
    """A message says what it is about at its start, and goes on with details or pasted matter."""
    is_message = snapshot["type"][rows] == snapshot.codes("type").get("message", -1)
    return np.asarray(is_message & (snapshot["start"][rows] > 0))


def follows_another_voice(snapshot: Snapshot, rows: Rows) -> NDArray[np.bool_]:
    before, speaker, role = snapshot["previous"][rows], snapshot["speaker"], snapshot["role"]
    return np.asarray((before >= 0) & ((speaker[before] != speaker[rows]) | (role[before] != role[rows])))


def _by_assistant(snapshot: Snapshot) -> NDArray[np.bool_]:
    return by_assistant(snapshot, EVERY_ROW)


def _within(pool: Rows | slice, places: Rows) -> Rows:
    return places if isinstance(pool, slice) else pool[places]


def _earlier_askings(snapshot: Snapshot, query: Query, matched: Match, pool: Rows | slice) -> NDArray[np.bool_]:
    asks = has(snapshot, Trait.ONLY_ASKS | Trait.DIRECT_QUESTION, pool)
    rows = _within(pool, np.flatnonzero(asks & (snapshot["words"][pool] <= BARE_WORDS)))
    rows = rows[people.by_the_user(snapshot, query.profile, rows)]
    is_alike = (matched.share(rows) >= SAME_WORDS) | (matched.closeness[rows] >= SAME_MEANING)
    found = np.zeros(snapshot.size, np.bool_)
    found[rows] = (is_alike & has(snapshot, Trait.DIRECT_QUESTION, rows)) | (matched.closeness[rows] >= SAME_WORDING)
    return found
