"""What tombstones and new versions do to the entries already in the log."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from io import StringIO
from typing import Any

from keepsay._base.entries import BLANK, DETAILS, Entry, new_id
from keepsay._log import indexing
from keepsay._runtime.user_store import UserStore
from keepsay._store import log, scrub
from keepsay._store.users import Tx
from keepsay._text.secrets import MASK, PLACEHOLDER, placeholder


def is_partial(tombstone: Entry) -> bool:
    return "spans" in tombstone.payload


def recency(entry: Entry) -> tuple[datetime, str]:
    """A sort key for the versions under one ref. It gives the same order in every store."""
    return entry.learned_at, entry.id


def tombstone_of(
    entry: Entry, now: datetime, *, for_good: bool = True, payload: Mapping[str, Any] | None = None
) -> Entry:
    """A tombstone for the entry. With `for_good`, it also keeps anything else from being added under its ref."""
    return Entry(
        id=new_id(),
        type="tombstone",
        text="",
        at=now,
        learned_at=now,
        target=entry.id,
        ref_hash=entry.ref_hash if for_good else None,
        payload=payload or {},
    )


def apply_tombstones(user_store: UserStore, tx: Tx, tombstones: Sequence[Entry]) -> set[str]:
    """Destroys and blanks what the tombstones name, and gives the ids of those entries."""
    if not tombstones:
        return set()
    whole = [each for each in tombstones if not is_partial(each)]
    to_delete = with_companions(user_store, tx, log.by_ids(tx, (each.target for each in whole if each.target)).values())
    by_ref = defaultdict(list)
    for tombstone in tombstones:
        by_ref[tombstone.ref_hash].append(tombstone)
    for version in log.by_refs(tx, (each for each in by_ref if each is not None)):
        if any(rules_out(tombstone, version) for tombstone in by_ref[version.ref_hash]):
            to_delete.append(version)
    destroy(user_store, tx, [entry for entry in to_delete if entry.type != "tombstone"])
    _blank(user_store, tx, [each for each in tombstones if is_partial(each)])
    return {entry.id for entry in to_delete} | {each.target for each in tombstones if each.target}


def rules_out(tombstone: Entry, version: Entry) -> bool:
    """Whether a tombstone rules out a version under its ref. A partial one spares only the version that it blanks."""
    return not is_partial(tombstone) or tombstone.target != version.id


def destroy(user_store: UserStore, tx: Tx, entries: Sequence[Entry]) -> None:
    """Deletes entries and what came from them. This alone leaves no tombstone, so a sync would not pass it on."""
    if keys := sorted({entry.key for entry in entries}):
        indexing.retract(user_store, tx, deleted=keys)
        log.remove(tx, keys)
        scrub.request(tx)
        keep_newest_version(user_store, tx, {entry.ref_hash for entry in entries})


def with_companions(user_store: UserStore, tx: Tx, entries: Iterable[Entry]) -> list[Entry]:
    found = {entry.key: entry for entry in entries}
    others = [key for kind in user_store.runtime.derived for key in kind.companions(tx, found.values())]
    return list((found | log.by_keys(tx, others)).values())


def keep_newest_version(
    user_store: UserStore, tx: Tx, ref_hashes: Iterable[int | None], *, may_revive: bool = True
) -> None:
    """Leaves the newest version under each ref as the only one that is searched or learned from."""
    versions = defaultdict(list)
    for entry in log.by_refs(tx, (each for each in ref_hashes if each is not None), superseded=may_revive):
        if entry.type != "tombstone":
            versions[entry.ref_hash].append(entry)
    retired, revived = [], []
    for group in versions.values():
        *older, newest = sorted(group, key=recency)
        retired += [entry for entry in older if not entry.superseded]
        revived += [newest] if newest.superseded else []
    for entry in retired + revived:
        log.change(tx, entry.key, superseded=not entry.superseded)
    indexing.retract(user_store, tx, replaced=[entry.key for entry in retired])
    indexing.add(user_store, tx, [replace(entry, superseded=False) for entry in revived])


def _blank(user_store: UserStore, tx: Tx, tombstones: Sequence[Entry]) -> None:
    """Overwrites spans with as many blanks, so that whatever is anchored in the rest of the text stays in place."""
    held = log.by_ids(tx, (each.target for each in tombstones if each.target))
    after = dict(held)
    for tombstone in tombstones:
        if entry := after.get(tombstone.target or ""):
            if item_id := tombstone.payload.get("secret"):
                entry = _without_placeholder(entry, item_id)
            if detail_spans := tombstone.payload.get("detail_spans"):
                entry = _with_details_blanked(entry, detail_spans)
            if entry.type == "frame":  # Its thumbnail would still show the words.
                entry = replace(entry, payload={})
            after[entry.id] = replace(entry, text=blanked(entry.text, tombstone.payload["spans"]))
    if changed := [entry for entry in after.values() if entry != held[entry.id]]:
        indexing.retract(user_store, tx, blanked=changed)
        for entry in changed:
            details = {"ref": entry.ref, "metadata": entry.metadata or None, "payload": entry.payload or None}
            labels = {"session": entry.session, "scope": entry.scope, "speaker": entry.speaker}
            log.change(tx, entry.key, text=entry.text, **details, **labels)
        indexing.add(user_store, tx, changed)
        scrub.request(tx)


def _without_placeholder(entry: Entry, item_id: str) -> Entry:
    """The entry with no placeholder for this vault item outside its text."""
    details = json.dumps({name: getattr(entry, name) for name in DETAILS})
    return replace(entry, **json.loads(details.replace(placeholder(item_id), MASK)))


def detail_text(entry: Entry) -> str:
    """The strings in an entry's metadata and payload, a line each. A tombstone's `detail_spans` point into it."""
    pieces: list[str] = []

    def note(piece: str) -> str:
        pieces.append(piece)
        return piece

    _map_pieces([entry.metadata, entry.payload], note)
    return "\n".join(pieces)


def _with_details_blanked(entry: Entry, spans: Iterable[Sequence[int]]) -> Entry:
    rest = StringIO(blanked(detail_text(entry), spans), newline="")
    metadata, payload = _map_pieces([entry.metadata, entry.payload], lambda old: rest.read(len(old) + 1)[: len(old)])
    return replace(entry, metadata=metadata, payload=payload)


def _map_pieces(held: Any, change: Callable[[str], str]) -> Any:
    """Changes a JSON value's strings in a fixed order. Placeholders are passed over, since a forget shortens them."""
    if isinstance(held, Mapping):
        return {**held, **{name: _map_pieces(held[name], change) for name in sorted(held)}}
    if isinstance(held, list):
        return [_map_pieces(each, change) for each in held]
    if not isinstance(held, str):
        return held
    pieces, reached = [], 0
    for match in PLACEHOLDER.finditer(held):
        pieces += [change(held[reached : match.start()]), match[0]]
        reached = match.end()
    return "".join([*pieces, change(held[reached:])])


def blanked(text: str, spans: Iterable[Sequence[int]]) -> str:
    pieces, reached = [], 0
    for start, stop in sorted(map(tuple, spans)):
        first, last = max(start, reached), min(stop, len(text))
        if first < last:
            pieces += [text[reached:first], BLANK * (last - first)]
            reached = last
    return "".join([*pieces, text[reached:]])
