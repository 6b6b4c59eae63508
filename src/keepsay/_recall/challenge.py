"""Whether a runner-up suits the question better than the first hit: by its subject, as its update, or by its time."""

import re
from collections.abc import Iterator, Sequence, Set
from datetime import datetime

import numpy as np

from keepsay._extract.claims import OWNER
from keepsay._recall.evidence import Query
from keepsay._recall.match import FEWEST_FOR_A_FLOOR
from keepsay._recall.question import Window, read_question
from keepsay._recall.stated import Item
from keepsay._recall.updates import Pair, may_update
from keepsay._records.store.records import Statement
from keepsay._runtime.index import Snapshot
from keepsay._store.tables import microseconds
from keepsay._text.words import terms

PLACES = 6
USUAL_SAMPLE = 64

_SEEKS_FORMER = re.compile(
    r"\b(?:used? to|previous(?:ly)?|former(?:ly)?|before|(?:my|our|his|her|the) old)\b", re.IGNORECASE
)
_POSSESSIVE = re.compile(r"\b(?:my|our|his|her|their)\b|\w['’]s\b", re.IGNORECASE)
_OF_THE_PAST = re.compile(
    r"\b(?:did|was|were|why|(?:what|which|where|who|how many)\b.{0,40} ha(?:s|ve) \w+ (?:been|\w+ed))\b", re.IGNORECASE
)


def challenger(snapshot: Snapshot, query: Query, items: Sequence[Item], asked: Set[str]) -> int:
    """The place of the item that should be first."""
    top = items[:PLACES]
    if place := _of_the_owner(query, top, asked):
        return place
    rivals = [place for place, item in enumerate(top) if place and _is_open_to(top[0], item)]
    if not rivals and not any(item.evidence.hit.superseded for item in top):
        return 0
    question = read_question(query.text, query.now)
    if question.past and question.windows and not question.windows[0].open_ended:
        return _holding(top, question.windows[0])
    if _SEEKS_FORMER.search(query.text):
        return _replaced(top)
    if not rivals or question.past or question.intent == "list" or _OF_THE_PAST.search(query.text):
        return 0
    pairs = _pairs(snapshot, query, top[0], [top[place] for place in rivals])
    updates = (place for place, pair in zip(rivals, pairs, strict=True) if may_update(pair))
    return max(updates, key=lambda place: _said(top[place]), default=0)


def is_about_the_past(query: Query) -> bool:
    return bool(read_question(query.text, query.now).past or _SEEKS_FORMER.search(query.text))


def _of_the_owner(query: Query, items: Sequence[Item], asked: Set[str]) -> int:
    """Asked where I live, what I said of my own home beats what I said of my sister's."""
    names = {"i", *terms(" ".join(query.profile.names))}
    if not items or _POSSESSIVE.search(query.text) or names.isdisjoint(terms(query.text, keep_stop_words=True)):
        return 0
    others = (row for row in items[0].rows if row.subject != OWNER and asked.isdisjoint(terms(row.subject)))
    attributes = {row.attribute for row in others if row.attribute and asked - names <= set(terms(row.text))}
    own = (
        place
        for place, item in enumerate(items)
        for row in item.rows
        if row.subject == OWNER and row.attribute in attributes
    )
    return next(own, 0)


def _holding(items: Sequence[Item], window: Window) -> int:
    """The value of the first item's slot that held for longest in the window."""
    slots = {row.slot for row in items[0].rows if row.sweeps}
    held = [max((_overlap(row, window) for row in item.rows if row.slot in slots), default=0) for item in items]
    return held.index(max(held))


def _overlap(row: Statement, window: Window) -> int:
    since = max(row.valid_from or row.said_at, microseconds(window.since))
    return max(0, min(row.ended_at, microseconds(window.until)) - since)


def _replaced(items: Sequence[Item]) -> int:
    ids = set() if items[0].evidence.hit.superseded else {row.id for row in items[0].rows}
    ended = (place for place, item in enumerate(items) for row in item.rows if row.ended_by in ids)
    return next((place for place in ended if items[place].evidence.hit.superseded), 0)


def _is_open_to(first: Item, other: Item) -> bool:
    return _voice(first) == _voice(other) and _said(other) > _said(first) and not other.evidence.hit.superseded


def _pairs(snapshot: Snapshot, query: Query, first: Item, later: Sequence[Item]) -> Iterator[Pair]:
    """One voice's passages are all somewhat alike, so likeness counts from what is usual for that voice."""
    own, rows = (
        snapshot.rows([first.evidence.passage.key]),
        snapshot.rows([item.evidence.passage.key for item in later]),
    )
    voice = np.flatnonzero(snapshot["speaker"] == snapshot["speaker"][own])[-USUAL_SAMPLE:]
    usual = float(np.median(snapshot.cosines(own, voice)).clip(0, 0.9)) if len(voice) >= FEWEST_FOR_A_FLOOR else 0.0
    for item, cosine in zip(later, snapshot.cosines(own, rows)[0].tolist(), strict=True):
        earlier, hit = first.evidence.hit, item.evidence.hit
        alike = (cosine - usual) / (1 - usual) if cosine else None
        understood = all(any(row.slot for row in each.rows) for each in (first, item))
        yield Pair(earlier.text, hit.text, query.text, earlier.score - hit.score, alike, understood)


def _voice(item: Item) -> tuple[object, ...]:
    entry = item.evidence.entry
    return entry.speaker, entry.role, entry.scope, entry.from_pack, entry.type in ("document", "frame")


def _said(item: Item) -> tuple[datetime, int]:
    return item.evidence.entry.at, item.evidence.entry.key
