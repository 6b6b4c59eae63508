"""The reconciler: which statements repeat one another, and what ends each. Only the order of saying decides.

A statement is ended by the first later one, of no less authority, that denies it, gives its single-valued slot another
value, or names it as replaced; or by a correction or a verdict.
Statements of one meaning that end together are one record.
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import takewhile
from operator import attrgetter

from keepsay._records.store.edits import Edit
from keepsay._records.store.records import FOREVER, Statement

Ending = Statement | Edit

_ORDER = attrgetter("order")


def reconcile(
    rows: Iterable[Statement], challengers: Iterable[Statement], edits: Iterable[tuple[Edit, Statement]] = ()
) -> list[Statement]:
    """The rows, each with the record that it repeats and what ended it. Each edit comes with a row that it acts on."""
    endings = _Endings(challengers, edits)
    by_meaning = defaultdict(list)
    for row in sorted(rows, key=lambda row: (row.order, row.id)):
        by_meaning[row.meaning].append(row)
    settled: list[Statement] = []
    for alike in by_meaning.values():
        run: list[Statement] = []
        for row, following in zip(alike, [*alike[1:], None], strict=True):
            run.append(row)
            ending = endings.first(row, before=following)
            if ending or not following:
                settled += _as_one_record(run, ending)
                run = []
    return settled


class _Endings:
    def __init__(self, challengers: Iterable[Statement], edits: Iterable[tuple[Edit, Statement]]) -> None:
        self._lists: defaultdict[Hashable, list[Ending]] = defaultdict(list)
        self._restored: defaultdict[Hashable, list[tuple[Statement, Edit]]] = defaultdict(list)
        for row in (each for each in challengers if not each.listed):
            if row.slot:
                self._lists["says", row.fact, row.slot, row.positive].append(row)
            if row.sweeps:
                self._lists["sweeps", row.slot].append(row)
            if row.replaces and not (row.positive and row.replaces == row.fact):
                self._lists["replaces", row.replaces].append(row)
        for edit, target in edits:
            if edit.restores:
                self._restored[target.meaning].append((target, edit))
            else:
                self._lists["corrects", target.meaning].append(edit)
        for endings in self._lists.values():
            endings.sort(key=_precedence)

    def first(self, row: Statement, before: Statement | None) -> Ending | None:
        names: list[Hashable] = [("corrects", row.meaning), ("says", row.fact, row.slot, not row.positive)]
        if row.slot and row.positive:
            names += [("sweeps", row.slot), ("replaces", row.fact)]
        firsts = (next(self._ending(self._lists[name], row, before), None) for name in names if name in self._lists)
        return min(filter(None, firsts), key=_precedence, default=None)

    def _ending(self, endings: Sequence[Ending], row: Statement, before: Statement | None) -> Iterator[Ending]:
        later = (endings[place] for place in range(bisect_right(endings, row.order, key=_ORDER), len(endings)))
        for ending in takewhile(lambda each: not before or each.order < before.order, later):
            undone = any(since.order < ending.order < edit.order for since, edit in self._restored.get(row.meaning, ()))
            if not undone and (isinstance(ending, Edit) or _can_end(ending, row)):
                yield ending


def _precedence(ending: Ending) -> tuple[tuple[int, int, str, int], str]:
    return ending.order, _successor(ending) or ""


def _successor(ending: Ending) -> str | None:
    return ending.successor if isinstance(ending, Edit) else ending.id


def _can_end(later: Statement, row: Statement) -> bool:
    same_breath = later.event_id == row.event_id and later.start < row.stop
    differs = (later.fact, later.positive) != (row.fact, row.positive)
    return later.trust >= row.trust and not same_breath and differs


def _as_one_record(run: Sequence[Statement], ending: Ending | None) -> list[Statement]:
    head = _head(run)
    ended_by, at, arrival = (_successor(ending), ending.said_at, ending.arrival) if ending else (None, FOREVER, FOREVER)
    return [
        row._replace(repeats=None if row is head else head.id, ended_by=ended_by, ended_at=at, ended_arrival=arrival)
        for row in run
    ]


def _head(run: Sequence[Statement]) -> Statement:
    """The statement that gives a record its id and wording: the last explicit rewording, or else the first."""
    if written := [row for row in run if row.maker == "write"]:
        last = written[-1]
        return [*takewhile(lambda row: (row.text, row.kind) == (last.text, last.kind), reversed(written))][-1]
    # Within one event, a language model's wording reads better than the quotation that it was checked against.
    first = [row for row in run if row.event_id == run[0].event_id]
    return min(first, key=lambda row: row.maker != "model")
