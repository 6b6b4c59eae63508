"""What records add to a search: kinds, merged repeats, and which statements are outdated."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import get_args

import numpy as np
from numpy.typing import NDArray

from keepsay._index import View
from keepsay._recall import currency
from keepsay._recall.core import core_lines
from keepsay._recall.evidence import Evidence, Query, Ranked
from keepsay._recall.question import read_question
from keepsay._store import edits, record_views, records
from keepsay._store.records import NOW, Statement
from keepsay._store.tables import microseconds
from keepsay._text.words import terms
from keepsay._types import RecordKind

__all__ = ["core_lines", "informed", "rows_of_kind"]

# "I follow a vegetarian diet" says no more than "I'm vegetarian".
SPARE_TERMS = 2
WHOLE_RECORD_CHARACTERS = 2_400
NOTE_CHARACTERS = 100
# Only hits this near the top have their current statement fetched, or look for a newer rival.
FETCHING_PLACES = 20
RIVAL_PLACES = 3

Fetch = Callable[[Sequence[Ranked]], list[Evidence]]


@dataclass(frozen=True)
class _Item:
    """Evidence with the statements in its words. `corrected_by` is set if its whole event was corrected."""

    evidence: Evidence
    rows: Sequence[Statement]
    corrected_by: str | None = None


def rows_of_kind(view: View, query: Query) -> NDArray[np.bool_]:
    """The rows that can give a hit of the kind asked for."""
    if query.kind == "event":
        return np.ones(view.size, np.bool_)
    return np.isin(view["event"], record_views.events_of_kind(view.tx, query.kind or ""))


def informed(view: View, query: Query, evidence: list[Evidence], fetch: Fetch) -> list[Evidence]:
    """The evidence in its final order. `fetch` reads further passages, and leaves out those that filters exclude."""
    reader = _Reader(view, query)
    items = reader.read(evidence)
    newer = reader.newer(items)
    if newer:
        items = _newer_first(items, newer, lambda missing: reader.read(fetch(_passages_of(view, missing))))
    return _without_repeats(items, reader.asked)


class _Reader:
    def __init__(self, view: View, query: Query) -> None:
        self._tx, self._query = view.tx, query
        self._at = microseconds(query.as_of) if query.as_of else NOW
        self.asked = set(terms(query.text))

    def read(self, evidence: Sequence[Evidence]) -> list[_Item]:
        by_event = defaultdict(list)
        for row in records.by(self._tx, "event_key", (each.entry.key for each in evidence)):
            by_event[row.event_key].append(row)
        corrections = edits.corrections(self._tx, (each.entry.id for each in evidence), self._at)
        items = []
        for each in evidence:
            rows = [
                row
                for row in by_event[each.entry.key]
                if row.start < each.passage.stop and each.passage.start < row.stop
            ]
            correction = corrections.get(each.entry.id)
            items.append(_Item(each, sorted(rows), correction.successor if correction else None))
        items = self._of_kind(items) if self._query.kind in get_args(RecordKind) else self._named(items)
        return [self._marked(item) for item in items]

    def newer(self, items: Sequence[_Item]) -> dict[int, Statement]:
        """By place, the statement that should come before an item."""
        replaced, rivalled = {}, {}
        for place, item in enumerate(items):
            ended = (row for row in item.rows if row.ended_by and row.is_outdated(self._at))
            if id := item.corrected_by or next((row.ended_by for row in ended if self._is_meant(item, row)), None):
                replaced[place] = id
            elif place < RIVAL_PLACES:
                # A question that names the value asks about this one, not about the latest.
                open_ = (
                    row for row in item.rows if row.single_valued != "no" and not set(terms(row.value)) <= self.asked
                )
                if rival := currency.newer_rival(
                    self._tx, (row for row in open_ if self._is_meant(item, row)), self._at
                ):
                    rivalled[place] = rival
        if not (replaced or rivalled) or read_question(self._query.text, self._query.now).past:
            return {}
        return rivalled | currency.successors(self._tx, replaced, self._at)

    def _is_meant(self, item: _Item, row: Statement) -> bool:
        """Whether the question is about this statement, rather than about something else in the passage."""
        inside, outside = len(self._shared(row)), self.asked.intersection(terms(_around(item.evidence, row)))
        others = (len(self._shared(other)) for other in item.rows if other.slot and not other.is_outdated(self._at))
        return inside >= max(len(outside), *others, 0)

    def _shared(self, row: Statement) -> set[str]:
        return self.asked.intersection(terms(f"{row.attribute} {row.text[:WHOLE_RECORD_CHARACTERS]}"))

    def _named(self, items: list[_Item]) -> list[_Item]:
        """An explicit write, and a message that only repeats a fact, go by their record."""
        sole = {place: row for place, item in enumerate(items) if (row := _sole(item))} if not self._query.kind else {}
        heads = {head.id: head for head in record_views.heads(self._tx, sole.values())}
        sources = record_views.sources(self._tx, list(heads.values()), self._at)
        for place, row in sole.items():
            if head := heads.get(row.record_id):
                is_repeat = len(sources[head.id]) > 1 and _adds_little(items[place].evidence.hit.text, row.text, set())
                if row.maker == "write" or is_repeat:
                    items[place] = _as_record(items[place], head, sources[head.id])
        return items

    def _of_kind(self, items: Sequence[_Item]) -> list[_Item]:
        """A hit for each record of the kind. Those that only share a passage with a better one come last."""
        heads = record_views.heads(self._tx, (row for item in items for row in item.rows))
        wanted = {head.id: head for head in heads if head.kind == self._query.kind}
        sources = record_views.sources(self._tx, list(wanted.values()), self._at)
        best, rest = [], []
        for item in items:
            rows = (row for row in item.rows if row.record_id in wanted)
            by_span: dict[tuple[int, int], Statement] = {}
            for row in sorted(rows, key=lambda row: (row.maker != "write", -len(self._shared(row)))):
                if not any(each.maker == "write" for each in by_span.values()):
                    by_span.setdefault((row.start, row.stop), row)
            hits = [
                _as_record(_narrowed(item, row), wanted[row.record_id], sources[row.record_id])
                for row in by_span.values()
            ]
            best += hits[:1]
            rest += hits[1:]
        return best + rest

    def _marked(self, item: _Item) -> _Item:
        if not item.rows and not item.corrected_by:
            return item
        ended = [row for row in item.rows if row.is_outdated(self._at)]
        notes: tuple[str, ...] = ()
        if item.corrected_by or (len(ended) == len(item.rows) and not terms(_around(item.evidence, *ended))):
            notes = ("outdated",)
        elif ended:
            parts = {row.record_id: f'outdated: "{_shortened(row.text)}"' for row in reversed(ended)}
            notes = ("outdated",) if any(row.maker == "write" for row in ended) else tuple(parts.values())[::-1][:3]
        hit = item.evidence.hit
        kinds = hit.kinds or tuple(dict.fromkeys(row.kind for row in item.rows if row.maker != "habit"))
        evidence = replace(item.evidence, hit=replace(hit, kinds=kinds, superseded=bool(notes)), notes=notes)
        return _Item(evidence, item.rows, item.corrected_by)


def _sole(item: _Item) -> Statement | None:
    """The explicit write, or the one statement that is all of the passage."""
    rows = [row for row in item.rows if row.maker != "habit"]
    if written := [row for row in rows if row.maker == "write"]:
        return written[0]
    if len({row.record_id for row in rows}) != 1 or rows[0].kind in ("procedural", "resource"):
        return None
    return None if any(map(str.isalnum, _around(item.evidence, rows[0]))) else rows[0]


def _around(evidence: Evidence, *rows: Statement) -> str:
    """The passage without these statements' words."""
    text, position, pieces = evidence.entry.text, evidence.passage.start, []
    for row in sorted(rows, key=lambda row: row.start):
        pieces.append(text[position : row.start])
        position = max(position, row.stop)
    return " ".join([*pieces, text[position : evidence.passage.stop]])


def _adds_little(text: str, known: str, asked: set[str]) -> bool:
    more = set(terms(text)) - set(terms(known))
    return len(more) <= SPARE_TERMS and all(map(str.isalpha, more)) and not more & asked


def _as_record(item: _Item, head: Statement, sources: tuple[str, ...]) -> _Item:
    hit = replace(item.evidence.hit, id=head.id, kind=head.kind, kinds=(head.kind,), sources=sources)
    return replace(item, evidence=replace(item.evidence, hit=hit))


def _narrowed(item: _Item, row: Statement) -> _Item:
    """Quotes one statement's words: all of them, unless they are a whole document."""
    evidence, passage = item.evidence, item.evidence.passage._replace(start=row.start, stop=row.stop)
    if row.stop - row.start > WHOLE_RECORD_CHARACTERS:
        passage = evidence.passage
    hit = replace(evidence.hit, text=evidence.entry.text[passage.start : passage.stop])
    return replace(
        item, evidence=replace(evidence, hit=hit, passage=passage), rows=item.rows if row.maker == "write" else [row]
    )


def _shortened(text: str) -> str:
    return " ".join(text[:NOTE_CHARACTERS].split()) + "…" * (len(text) > NOTE_CHARACTERS)


def _newer_first(
    items: Sequence[_Item], newer: dict[int, Statement], fetch: Callable[[Sequence[Statement]], list[_Item]]
) -> list[_Item]:
    holders = {row.record_id: item for item in reversed(items) for row in item.rows}
    missing = [row for place, row in newer.items() if place < FETCHING_PLACES and row.record_id not in holders]
    if missing:
        holders = {row.record_id: item for item in fetch(missing) for row in item.rows} | holders
    ordered: dict[int, _Item] = {}
    for place, item in enumerate(items):
        ahead = holders.get(newer[place].record_id) if place in newer and id(item) not in ordered else None
        if ahead and ahead is not item:
            ordered.setdefault(id(ahead), _in_place_of(ahead, item.evidence))
        ordered.setdefault(id(item), item)
    return list(ordered.values())


def _in_place_of(item: _Item, other: Evidence) -> _Item:
    evidence, hit = item.evidence, item.evidence.hit
    explanation = hit.explanation and replace(
        hit.explanation, signals={**hit.explanation.signals, "current": other.hit.score - hit.score}
    )
    hit = replace(hit, score=other.hit.score, explanation=explanation)
    return replace(item, evidence=replace(evidence, hit=hit, relevant=evidence.relevant or other.relevant))


def _passages_of(view: View, rows: Sequence[Statement]) -> list[Ranked]:
    near = np.flatnonzero(np.isin(view["event"], [row.event_key for row in rows]) & ~view["reworded"])
    keys = set()
    for row in rows:
        own = near[view["event"][near] == row.event_key]
        if len(own):
            keys.add(int(view["key"][own[max(0, np.searchsorted(view["start"][own], row.start, "right") - 1)]]))
    return [Ranked(key=key, score=0.0, relevant=False) for key in sorted(keys)]


def _without_repeats(items: Sequence[_Item], asked: set[str]) -> list[Evidence]:
    """Words are quoted once, whether a model's rewording found them too or another message repeats them."""
    kept: list[Evidence] = []
    places: defaultdict[str, list[int]] = defaultdict(list)
    for item in items:
        evidence = item.evidence
        for place in places[evidence.hit.id]:
            earlier = kept[place]
            is_elsewhere = evidence.entry.key != earlier.entry.key
            if _contains(earlier, evidence) or (
                is_elsewhere and _adds_little(evidence.hit.text, earlier.hit.text, asked)
            ):
                break
            if _contains(evidence, earlier):
                kept[place] = replace(
                    evidence, hit=replace(earlier.hit, text=evidence.hit.text), relevant=earlier.relevant
                )
                break
        else:
            places[evidence.hit.id].append(len(kept))
            kept.append(evidence)
    return kept


def _contains(outer: Evidence, inner: Evidence) -> bool:
    is_same_event = outer.entry.key == inner.entry.key
    return is_same_event and outer.passage.start <= inner.passage.start and inner.passage.stop <= outer.passage.stop
