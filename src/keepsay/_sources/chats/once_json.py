"""Finds the messages of a chat app's file that were imported before as plain `json`, as release 0.1 read them.

Such a message keeps the ref that it got then. So it is not added twice, its fuller text replaces the earlier one, and
if it was forgotten it stays so.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import Any

from keepsay._base.entries import Draft, stable_hash
from keepsay._base.errors import InputError
from keepsay._sources.chats.messages import SOURCE, fields_of, ref_of, time_of
from keepsay._sources.files import File
from keepsay._sources.reading import ContentRefs, Item, each, record_of
from keepsay._sources.times import moment
from keepsay._store import log

LOOKED_UP_AT_ONCE = 100

Fields = dict[str, Any]


def read_messages(
    file: File, found: Iterable[tuple[Fields, Any]], read: Callable[[Fields, Fields], Iterable[Item]]
) -> Iterator[Item]:
    """`read` is given each chat and message that was `found`, and gives the message's own text first."""
    refs = ContentRefs()
    json_refs: dict[str | None, str] = {}
    batch: list[Item] = []

    def message(pair: tuple[Fields, Any]) -> list[Item]:
        items, fields = list(read(pair[0], record_of(pair[1]))), fields_of(pair[1])
        if items and isinstance(items[0], Draft):
            json_refs[items[0].ref] = ref_of(fields, moment(time_of(fields), file.zone), refs)
        return items

    def flushed() -> list[Item]:
        stored = _stored(file, json_refs)
        items = [
            replace(item, source=SOURCE, ref=stored[item.ref])
            if isinstance(item, Draft) and item.ref in stored
            else item
            for item in batch
        ]
        batch.clear()
        json_refs.clear()
        return items

    try:
        for item in each(found, message, "message"):
            batch.append(item)
            if len(batch) >= LOOKED_UP_AT_ONCE:
                yield from flushed()
    except InputError:  # What was read before a fault is kept.
        yield from flushed()
        raise
    yield from flushed()


def _stored(file: File, json_refs: dict[str | None, str]) -> dict[str | None, str]:
    if not (user_store := file.options.user_store):
        return {}
    hashes = {own: stable_hash(SOURCE, ref) for own, ref in json_refs.items()}
    with user_store.read() as tx:
        known = {entry.ref_hash for entry in log.by_refs(tx, hashes.values())}
    return {own: ref for own, ref in json_refs.items() if hashes[own] in known}
