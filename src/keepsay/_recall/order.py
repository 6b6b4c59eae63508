"""Before and after: causes ahead of their effects, and the time that "before I moved" stands for."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime, time, timedelta

import numpy as np

from keepsay._graph.store import edges as edge_store
from keepsay._recall import people
from keepsay._recall.question import Question, Window
from keepsay._runtime.index import Snapshot
from keepsay._store.users import Tx
from keepsay._text.dates.qualifiers import BEGINNING, END
from keepsay._text.traits import Trait
from keepsay._text.words import terms

# The share of a landmark's words, by their rarity, that a passage must hold to be it.
ENOUGH_WORDS = 0.7
# With more passages than this that fit as well, it is anyone's guess.
MAX_RIVALS = 12

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def causes_first(tx: Tx, passage_keys: Sequence[int]) -> list[int]:
    """The same passages, with each cause moved up to just before its effect."""
    chosen, causes = set(passage_keys), defaultdict(list)
    for edge in edge_store.causes_around(tx, chosen):
        if edge.cause in chosen:
            causes[edge.effect].append(edge.cause)
    ordered: dict[int, None] = {}
    opened: set[int] = set()
    pending = list(reversed(passage_keys))
    while pending:
        if (key := pending[-1]) in opened:
            ordered.setdefault(pending.pop())
        else:
            opened.add(key)
            pending += [cause for cause in reversed(causes[key]) if cause not in opened]
    return list(ordered)


def with_landmark(snapshot: Snapshot, question: Question) -> Question:
    """The question with an open-ended window, if it tells the time by something that memory can date."""
    if question.landmark is None or (row := _telling_of(snapshot, question.landmark.words)) is None:
        return question
    moment = _EPOCH + timedelta(microseconds=int(snapshot["at"][row]))
    if 0 < (day := int(snapshot["first_day"][row])) < moment.toordinal():
        moment = datetime.fromordinal(day).replace(tzinfo=UTC)
    first, last = (datetime.combine(day, time(), UTC) for day in (BEGINNING, END))
    since, until = (first, moment) if question.landmark.side == "before" else (moment, last)
    return replace(question, windows=(Window(since, until, open_ended=True),))


def _telling_of(snapshot: Snapshot, words: str) -> int | None:
    """The row that best tells of it as having happened; of equals, the earliest."""
    naming = people.naming(snapshot, words, {})
    held, total = np.zeros(snapshot.size, np.float32), 0.0
    for term in set(terms(naming.rest)):
        rows = snapshot.postings(term)
        rarity = float(np.log1p(snapshot.size / max(len(rows), 1)))
        held[rows] += rarity
        total += rarity
    rows = np.flatnonzero((held > 0) & (held >= max(ENOUGH_WORDS * total, held.max(initial=0) - 1e-4)))
    # It is best told by whoever it happened to, and a user's message with no speaker is the owner's.
    own = np.isin(snapshot["speaker"][rows], naming.speakers or 0) & (
        snapshot["role"][rows] == snapshot.codes("role").get("user")
    )
    rows = rows[own] if own.any() else rows
    if not 0 < len(rows) <= MAX_RIVALS:
        return None
    traits = snapshot["traits"][rows]
    ranks = (snapshot["at"][rows], traits & int(Trait.PAST) == 0, traits & int(Trait.ONLY_ASKS) != 0)
    return int(rows[np.lexsort(ranks)[0]])
