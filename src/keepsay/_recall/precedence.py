"""Signals that compare two hits: a current fact goes above the one that it replaced, however well that one matches.

Each rule names pairs of hits. The signal is what the first of a pair lacks to score just above the second.
"""

import re
from collections.abc import Callable, Iterator, Sequence, Set

from keepsay._extract.claims import OWNER
from keepsay._extract.reading import likeness
from keepsay._recall.evidence import Evidence, with_signal
from keepsay._recall.hits import HitReader
from keepsay._recall.question import Window
from keepsay._records import restores, successors
from keepsay._records.store.records import Statement
from keepsay._store.tables import microseconds
from keepsay._text.words import terms

# Less than two weighed scores can differ by, so that a hit passes only the one that it is paired with.
MARGIN = 1e-5
# This many of the best hits can bring in a statement that the question did not match.
FETCHING_HITS = 20
# This many can take the first place, and this many are checked for a later statement.
CONTENDING_HITS, CHECKED_HITS = 6, 3
# From this cosine of the reader's vectors on, statements about two people may concern one thing, such as their homes.
LIKE_MATTER = 0.0
# These areas tell whom a statement is about, and so hide what it says of them.
PEOPLE_AREAS = ("family", "partner", "friends")

_I_OR_WE = re.compile(r"\b(?:i|we)\b", re.IGNORECASE)

# The hit that should rank higher, and the one that it should pass.
Pairs = Iterator[tuple[Evidence, Evidence]]
Rule = Callable[[HitReader, Sequence[Evidence]], Pairs]


def add_precedence(reader: HitReader, evidence: Sequence[Evidence]) -> list[Evidence]:
    """The same hits with these signals added, and any that a rule brought in."""
    hits = dict.fromkeys(evidence)
    for name, rule in _RULES.items() if hits else ():
        scores = {each: each.hit.score for each in hits}
        for higher, lower in rule(reader, best_first(list(hits))):
            lacking = scores[lower] + MARGIN - higher.hit.score
            if higher is not lower and (lacking > MARGIN / 2 or higher not in hits):
                higher.hit = with_signal(higher.hit, name, lacking)
                higher.relevant |= lower.relevant
                hits[higher] = None
    return list(hits)


def best_first(evidence: Sequence[Evidence]) -> list[Evidence]:
    return sorted(evidence, key=lambda each: -each.hit.score)


def _current(reader: HitReader, hits: Sequence[Evidence]) -> Pairs:
    """What holds now goes above what it replaced, and above an older value for the same thing."""
    tx, at, question = reader.snapshot.tx, reader.query.at, reader.query.question
    if question.past:
        return
    replaced, newer = {}, {}
    for place, each in enumerate(hits):
        ended = (row for row in each.statements if row.ended_by and row.is_outdated(at))
        if id := each.corrected_by or next((row.ended_by for row in ended if reader.is_asked_about(each, row)), None):
            replaced[place] = id
        elif place < CHECKED_HITS:
            in_slots = (row for row in each.statements if row.slot and _is_open_to_news(reader, each, row))
            if value := successors.newer_value(tx, in_slots, at):
                newer[place] = value
    yield from _above(reader, hits, newer | successors.successors(tx, replaced, at))


def _probable_update(reader: HitReader, hits: Sequence[Evidence]) -> Pairs:
    """A later statement that may have replaced an earlier one goes above it, though both stay current."""
    if reader.query.question.seeks_latest:
        asked = {
            place: [row for row in each.statements if _is_open_to_news(reader, each, row)]
            for place, each in enumerate(hits[:CHECKED_HITS])
        }
        yield from _above(reader, hits, successors.probable_updates(reader.snapshot.tx, asked, reader.query.at))


def _held_then(reader: HitReader, hits: Sequence[Evidence]) -> Pairs:
    """Of the values that the best hit's fact has had, the one that the question's time asks for goes first."""
    question, top, first = reader.query.question, hits[:CONTENDING_HITS], hits[0]
    if question.past and question.windows and not question.windows[0].open_ended:
        history = _history(first, top)
        if any(row.is_outdated(reader.query.at) for row in history):
            spans = {row.id: _overlap(row, question.windows[0]) for row in history}
            yield max(top, key=lambda each: max((spans.get(row.id, 0) for row in each.statements), default=0)), first
    elif question.seeks_former and not first.hit.superseded:
        ids = {row.id for row in first.statements}
        former = [each for each in top if each.hit.superseded and any(row.ended_by in ids for row in each.statements)]
        yield from ((each, first) for each in former[:1])


def _about_the_user(reader: HitReader, hits: Sequence[Evidence]) -> Pairs:
    """Asked where I live, what I said of my own home goes above what I said of my sister's."""
    question, names = reader.query.question, set(terms(" ".join(reader.query.profile.names)))
    if question.has_possessive or not (question.about_me or names & question.terms):
        return
    first = hits[0]
    if any(map(_is_about_owner, first.statements)):
        return
    others = [
        row
        for row in first.statements
        if question.terms - names <= set(terms(row.text)) and _is_about_another(first, row, question.terms)
    ]
    for each in hits[1:CONTENDING_HITS]:
        own = [row for row in each.statements if _is_about_owner(row) and not row.is_outdated(reader.query.at)]
        if any(_says_the_like(mine, theirs, is_relevant=each.relevant) for mine in own for theirs in others):
            yield each, first
            return


def _restored(reader: HitReader, hits: Sequence[Evidence]) -> Pairs:
    """What the user restored goes above what had replaced it, and gets a note that says so."""
    if reader.query.question.past:
        return
    known = list(hits)
    for restore in restores.in_force(reader.snapshot.tx, reader.query.at):
        overruled = (
            each
            for each in hits[:FETCHING_HITS]
            if any(restore.overrules(row) and reader.is_asked_about(each, row) for row in each.statements)
        )
        if (lower := next(overruled, None)) is None:
            continue
        holders = [each for each in known if restore.is_in(each.entry.key, each.statements)]
        for higher in (holders or reader.read_at([(restore.event_key, restore.row.start if restore.row else 0)]))[:1]:
            higher.notes = tuple(dict.fromkeys([*higher.notes, restores.NOTE]))
            known.append(higher)
            yield higher, lower


# Each rule sees the scores that those before it gave, so a later rule has the last word.
_RULES: dict[str, Rule] = {
    "current": _current,
    "probable update": _probable_update,
    "held then": _held_then,
    "about the user": _about_the_user,
    "restored": _restored,
}


def _is_open_to_news(reader: HitReader, evidence: Evidence, row: Statement) -> bool:
    """Whether the question is about this statement. One that names its value does not ask for the latest."""
    is_named = row.value and reader.query.question.terms.issuperset(terms(row.value))
    return not is_named and reader.is_asked_about(evidence, row)


def _above(reader: HitReader, hits: Sequence[Evidence], statements: dict[int, Statement]) -> Pairs:
    """Pairs the hit at each place with the hit that holds the given statement, which is read if it is missing."""
    holders = {row.record_id: each for each in reversed(hits) for row in each.statements}
    missing = [row for place, row in statements.items() if place < FETCHING_HITS and row.record_id not in holders]
    if missing:
        fetched = reader.read_at([(row.event_key, row.start) for row in missing])
        holders = {row.record_id: each for each in fetched for row in each.statements} | holders
    for place, row in sorted(statements.items()):
        if row.record_id in holders:
            yield holders[row.record_id], hits[place]


def _history(first: Evidence, hits: Sequence[Evidence]) -> list[Statement]:
    """The statements among the hits that are earlier or later values of a fact in the first hit, with that fact."""
    rows = [row for each in hits for row in each.statements]
    replacing = {row.ended_by for row in rows}
    linked = [row for row in first.statements if row.sweeps or row.ended_by or row.id in replacing]
    for _ in hits:
        ids = {id for row in linked for id in (row.id, row.ended_by) if id}
        slots = {row.slot for row in linked if row.sweeps}
        linked = [row for row in rows if row.id in ids or row.ended_by in ids or row.slot in slots]
    return linked


def _is_about_owner(row: Statement) -> bool:
    """A fact such as "My sister lives in Lyon" names nobody and so has the owner as its subject, but is not core."""
    return row.kind == "core" or (row.subject == OWNER and row.fields.get("type") != "fact")


def _is_about_another(evidence: Evidence, row: Statement, asked: Set[str]) -> bool:
    """Whether a statement is about someone or something that the question does not name."""
    if row.subject != OWNER:
        return asked.isdisjoint(terms(row.subject))
    words = evidence.entry.text[row.start : row.stop]
    return asked.isdisjoint(terms(words)[:1]) and not _I_OR_WE.search(words)


def _says_the_like(mine: Statement, theirs: Statement, *, is_relevant: bool) -> bool:
    """`is_relevant` is whether the user's own statement bears on the question by itself."""
    if is_relevant and theirs.fields.get("area") in PEOPLE_AREAS:
        return True
    own, other = (row.fields.get("area") or row.attribute for row in (mine, theirs))
    have_one_area = bool(own) and own == other
    # A fact with no named subject may be about a thing and answer the question, so its rival must bear on it too.
    if theirs.subject == OWNER:
        return is_relevant and have_one_area
    return have_one_area or bool(
        mine.matter and theirs.matter and likeness([mine.matter], [theirs.matter]).item() >= LIKE_MATTER
    )


def _overlap(row: Statement, window: Window) -> int:
    """For how long the statement held within the window."""
    since = max(row.valid_from or row.said_at, microseconds(window.since))
    return max(0, min(row.ended_at, microseconds(window.until)) - since)
