"""Has the trained reader read events, outside any transaction, and keeps what it found."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from keepsay._base.entries import BLANK, Entry
from keepsay._base.errors import ModelError
from keepsay._extract.prose import prose_of
from keepsay._extract.reading import Reading
from keepsay._records import explicit
from keepsay._records.explicit import WRITTEN
from keepsay._records.store import readings
from keepsay._runtime.user_store import UserStore
from keepsay._store import log
from keepsay._store.users import Tx


def read_unread(user_store: UserStore, entries: Sequence[Entry]) -> dict[int, Reading]:
    """By key, for the events that today's models have not read. Raises ModelError if the reader cannot be had."""
    if (understanding := user_store.runtime.understanding) is None:
        return {}
    with user_store.read() as tx:
        found = readings.of_events(tx, (entry.key for entry in entries), understanding.version)
    return _read(user_store, [entry for entry in entries if entry.key not in found])


def read_if_possible(user_store: UserStore, unsaved: Entry) -> Reading | None:
    with suppress(ModelError):
        return _read(user_store, [unsaved]).get(unsaved.key)
    return None


def save_readings(user_store: UserStore, tx: Tx, found: Mapping[int, Reading]) -> None:
    """The events may have been forgotten, wholly or in part, since they were read."""
    if found and (understanding := user_store.runtime.understanding):
        held = log.by_keys(tx, found)
        readings.save(tx, {key: _intact(found[key], entry) for key, entry in held.items()}, understanding.version)


def drop_blanked(tx: Tx, entries: Sequence[Entry]) -> None:
    """A vector tells something of its words, so it goes when they do. The reader reads the rest again later."""
    found = readings.of_events(tx, (entry.key for entry in entries))
    readings.save(tx, {entry.key: _intact(found[entry.key], entry) for entry in entries if entry.key in found}, "")


def legible(entry: Entry) -> Entry:
    """A forgotten part ends a sentence, and joins nothing to the next."""
    return replace(entry, text=entry.text.replace(BLANK, "\n")) if BLANK in entry.text else entry


def _read(user_store: UserStore, entries: Sequence[Entry]) -> dict[int, Reading]:
    if (understanding := user_store.runtime.understanding) is None:
        return {}
    texts = {entry.key: prose_of(legible(entry)).text for entry in entries if explicit.is_read(entry)}
    read = [entry for entry in entries if texts.get(entry.key, "").strip()]
    found = understanding.read([texts[entry.key] for entry in read], [entry.type in WRITTEN for entry in read])
    return {entry.key: reading for entry, reading in zip(read, found, strict=True)}


def _intact(reading: Reading, entry: Entry) -> Reading:
    findings, doubtful = (
        [each for each in found if BLANK not in each.span.of(entry.text)]
        for found in (reading.findings, reading.doubtful)
    )
    return Reading(findings, [each for each in reading.names if BLANK not in each.span.of(entry.text)], doubtful)
