"""What tombstones and new versions do to the entries already in the log."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import datetime

from keepsay._entries import Entry
from keepsay._log import derived
from keepsay._space import Space
from keepsay._store import log, scrub
from keepsay._store.users import Tx

BLANK = "█"


def is_partial(tombstone: Entry) -> bool:
    return "spans" in tombstone.payload


def recency(entry: Entry) -> tuple[datetime, str]:
    """The order of versions under one ref. Every store agrees on it."""
    return entry.learned_at, entry.id


def carry_out(space: Space, tx: Tx, tombstones: Sequence[Entry]) -> None:
    if not tombstones:
        return
    whole = [each for each in tombstones if not is_partial(each)]
    doomed = with_dependents(tx, log.by_ids(tx, (each.target for each in whole if each.target)).values())
    doomed += log.by_refs(tx, (each.ref_hash for each in whole if each.ref_hash is not None))
    if keys := sorted({entry.key for entry in doomed if entry.type != "tombstone"}):
        derived.retract(space, tx, keys)
        log.remove(tx, keys)
        scrub.request(tx)
        settle_versions(space, tx, {entry.ref_hash for entry in doomed})
    _blank(space, tx, [each for each in tombstones if is_partial(each)])


def with_dependents(tx: Tx, entries: Iterable[Entry]) -> list[Entry]:
    """The entries, with the whole of any task among them: its summaries quote its steps."""
    found = {entry.key: entry for entry in entries}
    tasks = {entry.target or entry.id for entry in found.values() if entry.type == "task"}
    parts = [*log.by_ids(tx, tasks).values(), *log.targeting(tx, tasks)]
    return list((found | {entry.key: entry for entry in parts if entry.type == "task"}).values())


def settle_versions(space: Space, tx: Tx, ref_hashes: Iterable[int | None]) -> None:
    """Leaves the newest version under each ref as the only one that is searched or learned from."""
    versions = defaultdict(list)
    for entry in log.by_refs(tx, (each for each in ref_hashes if each is not None)):
        if entry.type != "tombstone":
            versions[entry.ref_hash].append(entry)
    retired, revived = [], []
    for group in versions.values():
        *older, newest = sorted(group, key=recency)
        retired += [entry for entry in older if not entry.superseded]
        revived += [newest] if newest.superseded else []
    for entry in retired + revived:
        log.change(tx, entry.key, superseded=not entry.superseded)
    derived.retract(space, tx, [entry.key for entry in retired])
    derived.begin(space, tx, [replace(entry, superseded=False) for entry in revived])


def _blank(space: Space, tx: Tx, tombstones: Sequence[Entry]) -> None:
    """Overwrites spans with as many blanks, so that whatever is anchored in the rest of the text stays in place."""
    spans = defaultdict(list)
    for tombstone in tombstones:
        spans[tombstone.target or ""] += tombstone.payload["spans"]
    changed = []
    for entry in log.by_ids(tx, spans).values():
        text = blanked(entry.text, spans[entry.id])
        if text != entry.text:
            changed.append(replace(entry, text=text))
    if changed:
        derived.retract(space, tx, [entry.key for entry in changed])
        for entry in changed:
            log.change(tx, entry.key, text=entry.text)
        derived.begin(space, tx, changed)
        scrub.request(tx)


def blanked(text: str, spans: Iterable[Sequence[int]]) -> str:
    for start, stop in spans:
        text = text[:start] + BLANK * len(text[start:stop]) + text[stop:]
    return text
