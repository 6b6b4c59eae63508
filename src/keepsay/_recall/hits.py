"""Reads passages as hits: what each states, under which id it goes, and whether it still holds."""

from collections import defaultdict
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass, replace
from datetime import datetime
from typing import get_args

import numpy as np
from numpy.typing import NDArray

from keepsay._base.types import Explanation, Hit, RecordKind
from keepsay._recall.evidence import Evidence, Query, Scored, with_signal
from keepsay._records.store import edits, record_views, records
from keepsay._records.store.records import Statement
from keepsay._runtime.snapshot import Snapshot
from keepsay._store import log, passages
from keepsay._text.words import terms

# A repeat may have this many more words: "I follow a vegetarian diet" says no more than "I'm vegetarian".
SPARE_TERMS = 2
WHOLE_RECORD_CHARACTERS = 2_400
NOTE_CHARACTERS = 100
MAX_NOTES = 3


@dataclass(frozen=True)
class HitReader:
    """Reads only the `allowed` rows, and nothing that has expired by `now`."""

    snapshot: Snapshot
    query: Query
    allowed: NDArray[np.bool_]
    now: datetime
    # Whose memory it is.
    user: str

    def read(self, scored: Sequence[Scored]) -> list[Evidence]:
        tx, at = self.snapshot.tx, self.query.at
        evidence = list(self._events(scored))
        by_event = defaultdict(list)
        for row in sorted(records.by(tx, "event_key", (each.entry.key for each in evidence))):
            by_event[row.event_key].append(row)
        corrections = edits.corrections(tx, (each.entry.id for each in evidence), at)
        for each in evidence:
            start, stop = each.passage.start, each.passage.stop
            each.statements = [row for row in by_event[each.entry.key] if row.start < stop and start < row.stop]
            each.corrected_by = corrections[each.entry.id].successor if each.entry.id in corrections else None
        if self.query.kind in get_args(RecordKind):
            evidence = self._records_of_kind(evidence)
        elif not self.query.kind:
            self._use_record_ids(evidence)
        for each in evidence:
            _mark_outdated(each, at)
        return evidence

    def read_at(self, places: Sequence[tuple[int, int]]) -> list[Evidence]:
        """The passages at these event keys and offsets, with no score."""
        keys = {int(self.snapshot["key"][row]) for row in rows_at(self.snapshot, places) if row is not None}
        return self.read([Scored(key=key) for key in sorted(keys)])

    def is_asked_about(self, evidence: Evidence, row: Statement) -> bool:
        """Whether the question is about this statement, rather than about something else in the passage."""
        outside = self.query.question.terms.intersection(terms(_without(evidence, row)))
        current = (each for each in evidence.statements if each.slot and not each.is_outdated(self.query.at))
        rivalry = max([len(outside), *(self._shared_terms(each) for each in current if each is not row)])
        return not rivalry or self._shared_terms(row) >= rivalry

    def _shared_terms(self, row: Statement) -> int:
        words = f"{row.attribute} {row.text[:WHOLE_RECORD_CHARACTERS]}"
        return len(self.query.question.terms.intersection(terms(words)))

    def _events(self, scored: Sequence[Scored]) -> Iterator[Evidence]:
        snapshot = self.snapshot
        rows = snapshot.rows([each.key for each in scored])
        found = passages.by_keys(snapshot.tx, snapshot["key"][rows[self.allowed[rows]]].tolist())
        entries = log.by_keys(snapshot.tx, {passage.event_key for passage in found.values()})
        for each in scored:
            passage = found.get(each.key)
            entry = entries.get(passage.event_key) if passage else None
            if passage and entry and not entry.has_expired(self.now):
                explanation = Explanation(signals=each.signals, path=each.path) if self.query.explain else None
                hit = entry.as_hit(
                    passage.start, passage.stop, score=each.score, explanation=explanation, user=self.user
                )
                yield Evidence(hit=hit, entry=entry, passage=passage, relevant=each.relevant)

    def _use_record_ids(self, evidence: Sequence[Evidence]) -> None:
        """An explicit write, and a message that only repeats a fact, go by the id of their record."""
        sole = {each: row for each in evidence if each.statements and (row := _sole_statement(each))}
        heads = {head.id: head for head in record_views.heads(self.snapshot.tx, sole.values())}
        sources = record_views.sources(self.snapshot.tx, list(heads.values()), self.query.at)
        for each, row in sole.items():
            if head := heads.get(row.record_id):
                is_repeat = len(sources[head.id]) > 1 and _adds_little(each.hit.text, head.text, set())
                if row.maker == "write" or is_repeat:
                    each.hit = _as_record(each.hit, head, sources[head.id])

    def _records_of_kind(self, evidence: Sequence[Evidence]) -> list[Evidence]:
        """A hit for each record of the kind. Those that only share a passage with a better one score below all."""
        heads = record_views.heads(self.snapshot.tx, (row for each in evidence for row in each.statements))
        wanted = {head.id: head for head in heads if head.kind == self.query.kind}
        sources = record_views.sources(self.snapshot.tx, list(wanted.values()), self.query.at)
        scores = [each.hit.score for each in evidence]
        below_all = min(scores, default=0) - max(scores, default=0) - 1
        found = []
        for each in evidence:
            rows = (row for row in each.statements if row.record_id in wanted)
            by_span: dict[tuple[int, int], Statement] = {}
            for row in sorted(rows, key=lambda row: (row.maker != "write", -self._shared_terms(row))):
                if not any(taken.maker == "write" for taken in by_span.values()):
                    by_span.setdefault((row.start, row.stop), row)
            for place, row in enumerate(by_span.values()):
                record = _narrowed(each, row)
                record.hit = _as_record(record.hit, wanted[row.record_id], sources[row.record_id])
                if place:
                    record.hit = with_signal(record.hit, "only shares a passage", below_all)
                found.append(record)
        return found


def rows_at(snapshot: Snapshot, places: Sequence[tuple[int, int]]) -> Iterator[int | None]:
    """For each event key and offset, the row of the passage that holds it, if there is one."""
    rows = snapshot.rows_holding(*np.array(places, np.int64).reshape(-1, 2).T)
    return (row if row >= 0 else None for row in rows.tolist())


def without_repeats(ranked: Sequence[Evidence], asked: Set[str]) -> list[Evidence]:
    """Words are quoted once, whether a model's rewording found them too or another message repeats them."""
    kept: list[Evidence] = []
    places: defaultdict[str, list[int]] = defaultdict(list)
    for evidence in ranked:
        for place in places[evidence.hit.id]:
            better = kept[place]
            is_elsewhere = evidence.entry.key != better.entry.key
            if _contains(better, evidence) or (
                is_elsewhere and _adds_little(evidence.hit.text, better.hit.text, asked)
            ):
                break
            if _contains(evidence, better):
                kept[place] = replace(
                    evidence, hit=replace(better.hit, text=evidence.hit.text), relevant=better.relevant
                )
                break
        else:
            places[evidence.hit.id].append(len(kept))
            kept.append(evidence)
    return kept


def _contains(outer: Evidence, inner: Evidence) -> bool:
    is_same_event = outer.entry.key == inner.entry.key
    return is_same_event and outer.passage.start <= inner.passage.start and inner.passage.stop <= outer.passage.stop


def _mark_outdated(evidence: Evidence, at: int) -> None:
    """Notes what no longer holds, and gives the hit the kinds of its statements."""
    rows = evidence.statements
    if not rows and not evidence.corrected_by:
        return
    ended = [row for row in rows if row.is_outdated(at)]
    is_all_ended = len(ended) == len(rows) and not terms(_without(evidence, *ended))
    if evidence.corrected_by or is_all_ended or any(row.maker == "write" for row in ended):
        evidence.notes = ("outdated",)
    else:
        parts = {row.record_id: f'outdated: "{_shortened(row.text)}"' for row in reversed(ended)}
        evidence.notes = tuple(parts.values())[::-1][:MAX_NOTES]
    kinds = evidence.hit.kinds or tuple(dict.fromkeys(row.kind for row in rows if row.maker != "habit"))
    evidence.hit = replace(evidence.hit, kinds=kinds, superseded=bool(evidence.notes))


def _sole_statement(evidence: Evidence) -> Statement | None:
    """The explicit write, or the one statement that is all of the passage."""
    rows = [row for row in evidence.statements if row.maker != "habit"]
    if written := [row for row in rows if row.maker == "write"]:
        return written[0]
    if len({row.record_id for row in rows}) != 1 or rows[0].kind in ("procedural", "resource"):
        return None
    return None if any(map(str.isalnum, _without(evidence, rows[0]))) else rows[0]


def _without(evidence: Evidence, *rows: Statement) -> str:
    """The passage without these statements' words."""
    text, position, pieces = evidence.entry.text, evidence.passage.start, []
    for row in sorted(rows, key=lambda row: row.start):
        pieces.append(text[position : row.start])
        position = max(position, row.stop)
    return " ".join([*pieces, text[position : evidence.passage.stop]])


def _adds_little(text: str, known: str, asked: Set[str]) -> bool:
    more = set(terms(text)) - set(terms(known))
    return len(more) <= SPARE_TERMS and all(map(str.isalpha, more)) and not more & asked


def _as_record(hit: Hit, head: Statement, sources: tuple[str, ...]) -> Hit:
    return replace(hit, id=head.id, kind=head.kind, kinds=(head.kind,), sources=sources)


def _narrowed(evidence: Evidence, row: Statement) -> Evidence:
    """A copy that quotes one statement's words: all of them, unless they are a whole document."""
    is_long = row.stop - row.start > WHOLE_RECORD_CHARACTERS
    passage = evidence.passage if is_long else evidence.passage._replace(start=row.start, stop=row.stop)
    hit = replace(evidence.hit, text=evidence.entry.text[passage.start : passage.stop])
    return replace(
        evidence, hit=hit, passage=passage, statements=evidence.statements if row.maker == "write" else [row]
    )


def _shortened(text: str) -> str:
    return " ".join(text[:NOTE_CHARACTERS].split()) + "…" * (len(text) > NOTE_CHARACTERS)
