"""What records add to a search: kinds, merged repeats, and which statements are outdated."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from keepsay._recall import restored
from keepsay._recall.challenge import challenger, is_about_the_past
from keepsay._recall.evidence import Evidence, Query, Ranked
from keepsay._recall.stated import Item, Reader, adds_little
from keepsay._records.core_lines import core_lines
from keepsay._records.store import record_views
from keepsay._records.store.records import NOW, Statement
from keepsay._runtime.index import Snapshot
from keepsay._store.tables import microseconds

__all__ = ["core_lines", "informed", "rows_of_kind"]

# Only hits this near the top have their current statement fetched.
FETCHING_PLACES = 20

Fetch = Callable[[Sequence[Ranked]], list[Evidence]]


def rows_of_kind(snapshot: Snapshot, query: Query) -> NDArray[np.bool_]:
    """The rows that can give a hit of the kind asked for."""
    if query.kind == "event":
        return np.ones(snapshot.size, np.bool_)
    return np.isin(snapshot["event"], record_views.events_of_kind(snapshot.tx, query.kind or ""))


def informed(snapshot: Snapshot, query: Query, evidence: list[Evidence], fetch: Fetch) -> list[Evidence]:
    """The evidence in its final order. `fetch` reads further passages, and leaves out those that filters exclude."""
    reader = Reader(snapshot, query)
    items = reader.read(evidence)
    newer = reader.newer(items)
    if newer:
        items = _newer_first(items, newer, lambda missing: reader.read(fetch(_passages_of(snapshot, _starts(missing)))))
    if place := challenger(snapshot, query, items, reader.asked):
        items = [_in_place_of(items[place], items[0].evidence), *items[:place], *items[place + 1 :]]
    upheld = restored.restored(snapshot.tx, microseconds(query.as_of) if query.as_of else NOW)
    if upheld and not is_about_the_past(query):
        for each in reversed(upheld):
            items = _restored_first(items, each, reader, lambda at: reader.read(fetch(_passages_of(snapshot, [at]))))
    return _without_repeats(items, reader.asked)


def _restored_first(
    items: list[Item], upheld: restored.Restored, reader: Reader, fetch: Callable[[tuple[int, int]], list[Item]]
) -> list[Item]:
    """What the user restored goes above what had replaced it, and says so."""
    overruled = (
        place
        for place, item in enumerate(items[:FETCHING_PLACES])
        if any(upheld.overrules(row) and reader.is_meant(item, row) for row in item.rows)
    )
    if (place := next(overruled, None)) is None:
        return items
    held = next((at for at, item in enumerate(items) if upheld.is_in(item.evidence.entry.key, item.rows)), None)
    if held is None:
        items, held = [*items, *fetch((upheld.event_key, upheld.row.start if upheld.row else 0))[:1]], len(items)
        if held == len(items):  # The search's filters leave it out.
            return items
    evidence = items[held].evidence
    noted = replace(
        items[held], evidence=replace(evidence, notes=tuple(dict.fromkeys([*evidence.notes, restored.NOTE])))
    )
    if held <= place:
        return [*items[:held], noted, *items[held + 1 :]]
    return [*items[:place], _in_place_of(noted, items[place].evidence), *items[place:held], *items[held + 1 :]]


def _newer_first(
    items: Sequence[Item], newer: dict[int, Statement], fetch: Callable[[Sequence[Statement]], list[Item]]
) -> list[Item]:
    holders = {row.record_id: item for item in reversed(items) for row in item.rows}
    missing = [row for place, row in newer.items() if place < FETCHING_PLACES and row.record_id not in holders]
    if missing:
        holders = {row.record_id: item for item in fetch(missing) for row in item.rows} | holders
    ordered: dict[int, Item] = {}
    for place, item in enumerate(items):
        ahead = holders.get(newer[place].record_id) if place in newer and id(item) not in ordered else None
        if ahead and ahead is not item:
            ordered.setdefault(id(ahead), _in_place_of(ahead, item.evidence))
        ordered.setdefault(id(item), item)
    return list(ordered.values())


def _in_place_of(item: Item, other: Evidence) -> Item:
    evidence, hit = item.evidence, item.evidence.hit
    explanation = hit.explanation and replace(
        hit.explanation, signals={**hit.explanation.signals, "current": other.hit.score - hit.score}
    )
    hit = replace(hit, score=other.hit.score, explanation=explanation)
    return replace(item, evidence=replace(evidence, hit=hit, relevant=evidence.relevant or other.relevant))


def _starts(rows: Sequence[Statement]) -> list[tuple[int, int]]:
    return [(row.event_key, row.start) for row in rows]


def _passages_of(snapshot: Snapshot, starts: Sequence[tuple[int, int]]) -> list[Ranked]:
    """The passage at each event's key and offset."""
    near = np.flatnonzero(np.isin(snapshot["event"], [event_key for event_key, _ in starts]) & ~snapshot["reworded"])
    keys = set()
    for event_key, start in starts:
        own = near[snapshot["event"][near] == event_key]
        if len(own):
            keys.add(int(snapshot["key"][own[max(0, np.searchsorted(snapshot["start"][own], start, "right") - 1)]]))
    return [Ranked(key=key, score=0.0, relevant=False) for key in sorted(keys)]


def _without_repeats(items: Sequence[Item], asked: set[str]) -> list[Evidence]:
    """Words are quoted once, whether a model's rewording found them too or another message repeats them."""
    kept: list[Evidence] = []
    places: defaultdict[str, list[int]] = defaultdict(list)
    for item in items:
        evidence = item.evidence
        for place in places[evidence.hit.id]:
            earlier = kept[place]
            is_elsewhere = evidence.entry.key != earlier.entry.key
            if _contains(earlier, evidence) or (
                is_elsewhere and adds_little(evidence.hit.text, earlier.hit.text, asked)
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
