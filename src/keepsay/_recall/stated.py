"""Reads evidence against the records: what each passage states, under which id, and whether it still holds."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import get_args

from keepsay._base.types import RecordKind
from keepsay._recall.evidence import Evidence, Query
from keepsay._recall.question import read_question
from keepsay._records import successors
from keepsay._records.store import edits, record_views, records
from keepsay._records.store.records import NOW, Statement
from keepsay._runtime.index import Snapshot
from keepsay._store.tables import microseconds
from keepsay._text.words import terms

# "I follow a vegetarian diet" says no more than "I'm vegetarian".
SPARE_TERMS = 2
WHOLE_RECORD_CHARACTERS = 2_400
NOTE_CHARACTERS = 100
# Only hits this near the top look for a newer rival.
RIVAL_PLACES = 3


@dataclass(frozen=True)
class Item:
    """Evidence with the statements in its words. `corrected_by` is set if its whole event was corrected."""

    evidence: Evidence
    rows: Sequence[Statement]
    corrected_by: str | None = None


class Reader:
    def __init__(self, snapshot: Snapshot, query: Query) -> None:
        self._tx, self._query = snapshot.tx, query
        self._at = microseconds(query.as_of) if query.as_of else NOW
        self.asked = set(terms(query.text))

    def read(self, evidence: Sequence[Evidence]) -> list[Item]:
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
            items.append(Item(each, sorted(rows), correction.successor if correction else None))
        items = self._of_kind(items) if self._query.kind in get_args(RecordKind) else self._named(items)
        return [self._marked(item) for item in items]

    def newer(self, items: Sequence[Item]) -> dict[int, Statement]:
        """By place, the statement that should come before an item."""
        replaced, rivalled = {}, {}
        for place, item in enumerate(items):
            ended = (row for row in item.rows if row.ended_by and row.is_outdated(self._at))
            if id := item.corrected_by or next((row.ended_by for row in ended if self.is_meant(item, row)), None):
                replaced[place] = id
            elif place < RIVAL_PLACES:
                # A question that names the value asks about this one, not about the latest.
                open_ = (
                    row for row in item.rows if row.single_valued != "no" and not set(terms(row.value)) <= self.asked
                )
                if rival := successors.newer_rival(
                    self._tx, (row for row in open_ if self.is_meant(item, row)), self._at
                ):
                    rivalled[place] = rival
        if not (replaced or rivalled) or read_question(self._query.text, self._query.now).past:
            return {}
        return rivalled | successors.successors(self._tx, replaced, self._at)

    def is_meant(self, item: Item, row: Statement) -> bool:
        """Whether the question is about this statement, rather than about something else in the passage."""
        inside, outside = len(self._shared(row)), self.asked.intersection(terms(_around(item.evidence, row)))
        others = (len(self._shared(other)) for other in item.rows if other.slot and not other.is_outdated(self._at))
        return inside >= max(len(outside), *others, 0)

    def _shared(self, row: Statement) -> set[str]:
        return self.asked.intersection(terms(f"{row.attribute} {row.text[:WHOLE_RECORD_CHARACTERS]}"))

    def _named(self, items: list[Item]) -> list[Item]:
        """An explicit write, and a message that only repeats a fact, go by their record."""
        sole = {place: row for place, item in enumerate(items) if (row := _sole(item))} if not self._query.kind else {}
        heads = {head.id: head for head in record_views.heads(self._tx, sole.values())}
        sources = record_views.sources(self._tx, list(heads.values()), self._at)
        for place, row in sole.items():
            if head := heads.get(row.record_id):
                is_repeat = len(sources[head.id]) > 1 and adds_little(items[place].evidence.hit.text, row.text, set())
                if row.maker == "write" or is_repeat:
                    items[place] = _as_record(items[place], head, sources[head.id])
        return items

    def _of_kind(self, items: Sequence[Item]) -> list[Item]:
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

    def _marked(self, item: Item) -> Item:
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
        return Item(evidence, item.rows, item.corrected_by)


def _sole(item: Item) -> Statement | None:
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


def adds_little(text: str, known: str, asked: set[str]) -> bool:
    more = set(terms(text)) - set(terms(known))
    return len(more) <= SPARE_TERMS and all(map(str.isalpha, more)) and not more & asked


def _as_record(item: Item, head: Statement, sources: tuple[str, ...]) -> Item:
    hit = replace(item.evidence.hit, id=head.id, kind=head.kind, kinds=(head.kind,), sources=sources)
    return replace(item, evidence=replace(item.evidence, hit=hit))


def _narrowed(item: Item, row: Statement) -> Item:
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
