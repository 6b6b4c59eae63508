"""Explicit writes, corrections and restores. Each is an entry of the log, so a rebuild or a sync keeps it."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

from keepsay._base import checks
from keepsay._base.entries import Draft, Entry
from keepsay._base.errors import ConflictError, InputError, ModelError, NotFoundError, StoreError
from keepsay._base.types import Event, Record, RecordKind
from keepsay._extract.reading import Reading, likeness
from keepsay._log.append import Arrival, admit, prepare
from keepsay._log.erase import recency
from keepsay._records.amending import RESTORING, acting_on, uphold, with_payload
from keepsay._records.compare import compare_now
from keepsay._records.derive import derive_now
from keepsay._records.lookup import VaultId, find, shown
from keepsay._records.reader_calls import read_if_possible, read_unread, save_readings
from keepsay._records.sealing import seal
from keepsay._records.statements import written_id
from keepsay._records.store import edits, record_views, records
from keepsay._records.store.records import Statement
from keepsay._runtime.user_store import UserStore
from keepsay._store import log
from keepsay._store.users import Tx

SAME_MATTER = 0.4


def remember(user_store: UserStore, text: str, kind: RecordKind | None = None, **details: Any) -> Record:
    """`details` are fields of a draft."""
    if kind is not None and checks.choice("kind", kind, RecordKind) == "vault":
        if given := [name for name, value in details.items() if value is not None]:
            raise InputError(f"A vault item takes no {given[0]}. See `memory.vault.add` for what it does take.")
        return seal(user_store, checks.event_text(text).strip())
    arrivals = prepare(
        user_store, [Draft(type="write", text=text, payload={"kind": kind} if kind else None, **details)]
    )
    reading = read_if_possible(user_store, arrivals[0].entry)
    with user_store.write() as tx:
        entry = admit(user_store, tx, arrivals)[0].entry
        if entry.type == "tombstone":
            raise InputError("What had this ref was forgotten, and stays so. Give another ref.")
        if entry.type != "write":
            raise ConflictError("This ref already names a message with the same text. Give another ref.")
        _apply_reading(user_store, tx, entry, reading)
    return _settled_record(user_store, entry)


def correct(user_store: UserStore, id: str, text: str) -> Record:
    new, restoring = prepare(user_store, [Draft(type="correction", text=text), RESTORING])
    old_readings, reading = _read_for_correcting(user_store, id, new.entry)
    with user_store.write() as tx:
        found = find(tx, id)
        if isinstance(found, VaultId):
            raise InputError("A vault item cannot be corrected. Forget it, and add the new value to the vault.")
        if isinstance(found, Entry) and (written := records.by(tx, "id", [written_id(found)])):
            found = written[0]
        if isinstance(found, Statement) and _already_says(last := _as_last_corrected(tx, found), new.entry):
            return record_views.as_records(tx, [last], user_store.zone(tx))[0]
        if isinstance(found, Entry):
            save_readings(user_store, tx, old_readings)
            entry = _correcting_event(user_store, tx, found, new.entry, reading)
        else:
            entry = correcting_record(tx, found, new.entry)
        saved = admit(user_store, tx, [replace(new, entry=entry)])
        _apply_reading(user_store, tx, saved[0].entry, reading)
        uphold(user_store, tx, restoring, saved)
    return _settled_record(user_store, saved[0].entry)


def restore(user_store: UserStore, id: str) -> Event | Record:
    (label,) = prepare(user_store, [RESTORING])
    with user_store.write() as tx:
        found = find(tx, id)
        if isinstance(found, VaultId):
            raise InputError("A vault item is never replaced, so there is nothing to restore.")
        if isinstance(found, Entry) and found.superseded:
            found = _as_newest_version(user_store, tx, found, label.entry)
        else:
            rows = records.by(tx, "event_key", [found.key]) if isinstance(found, Entry) else [found]
            ended = record_views.heads(tx, (row for row in rows if row.is_outdated()))
            corrected = [found] if isinstance(found, Entry) and edits.corrections(tx, [found.id]) else []
            if ended or corrected:
                admit(user_store, tx, [replace(label, entry=acting_on(tx, label.entry, "restores", ended, corrected))])
        restored = shown(user_store, tx, find(tx, found.id))
    user_store.runtime.wake(user_store.user)
    return restored


def understand_now(user_store: UserStore, entry: Entry) -> None:
    """Makes a stored message's records at once. If the reader or the disk fails it, the slow path does it."""
    reading = read_if_possible(user_store, entry)
    with suppress(StoreError), user_store.write() as tx:
        if log.by_keys(tx, [entry.key]).get(entry.key) == entry:
            _apply_reading(user_store, tx, entry, reading)
    compare_now(user_store, entry)


def correcting_record(tx: Tx, row: Statement, new: Entry, *, keeps_date: bool = False) -> Entry:
    row = _as_last_corrected(tx, row)
    if row.is_outdated():
        raise ConflictError(
            "That record is already outdated. Correct the current one (see its history), or restore it."
        )
    source = log.by_keys(tx, [row.event_key])[row.event_key]
    kept = {name: value for name, value in row.fields.items() if name == "block"}
    new = replace(new, target=source.id, scope=source.scope, at=source.at if keeps_date else new.at)
    return acting_on(
        tx, with_payload(new, {"kind": row.kind, "fields": kept}), "corrects", [row], keeps_date=keeps_date
    )


def _already_says(row: Statement, new: Entry) -> bool:
    return not row.is_outdated() and row.text.split() == new.text.split()


def _correcting_event(user_store: UserStore, tx: Tx, event: Entry, new: Entry, reading: Reading | None) -> Entry:
    if event.type not in ("message", "document", "frame"):
        raise InputError(f"An entry of type {event.type} cannot be corrected. Messages, documents and records can.")
    if event.superseded:
        raise ConflictError("A newer version has replaced that event. Correct the current one; see its history.")
    earlier = edits.corrections(tx, [event.id]).get(event.id)
    if earlier and (tip := records.by(tx, "id", [earlier.successor])):
        return correcting_record(tx, tip[0], new)
    derive_now(user_store, tx, [event])
    speaker = event.speaker if event.role == "user" else None
    new = replace(new, target=event.id, scope=event.scope, session=event.session, speaker=speaker)
    rows = [row for row in records.by(tx, "event_key", [event.key]) if row.maker != "habit"]
    # New words for one fact of a longer message leave its other facts alone.
    meant = record_views.heads(tx, _on_the_same_matter(rows, reading))
    is_partial = 0 < len(meant) < len({row.record_id for row in rows})
    return acting_on(tx, new, "corrects", meant) if is_partial else acting_on(tx, new, "corrects", events=[event])


def _read_for_correcting(user_store: UserStore, id: str, new: Entry) -> tuple[dict[int, Reading], Reading | None]:
    """To tell which facts of a message a correction means, the reader must have read both."""
    with user_store.read() as tx:
        found = find(tx, id)
    with suppress(ModelError):
        return read_unread(user_store, [found] if isinstance(found, Entry) else []), read_if_possible(user_store, new)
    return {}, None


def _on_the_same_matter(rows: list[Statement], reading: Reading | None) -> list[Statement]:
    """For each thing that the reading found, the row that is nearest to it, if any is near."""
    matters = [each.matter for each in reading.findings] if reading else []
    if not (matters and (rows := [row for row in rows if len(row.matter or b"") == len(matters[0])])):
        return []
    alike = likeness(matters, [row.matter or b"" for row in rows])
    return [rows[line.argmax()] for line in alike if line.max() >= SAME_MATTER]


def _as_last_corrected(tx: Tx, row: Statement) -> Statement:
    """A second correction of the same id corrects the first."""
    (row,) = record_views.heads(tx, [row])
    while row.ended_by and (successors := records.by(tx, "id", [row.ended_by])):
        if log.by_keys(tx, [successors[0].event_key])[successors[0].event_key].type != "correction":
            break
        (row,) = record_views.heads(tx, successors)
    return row


def _as_newest_version(user_store: UserStore, tx: Tx, old: Entry, fresh: Entry) -> Entry:
    """Says an old version again under its ref."""
    assert old.ref_hash is not None
    newest = max((each for each in log.by_refs(tx, [old.ref_hash]) if each.type != "tombstone"), key=recency)
    again = replace(old, id=fresh.id, origin="", at=max(old.at, newest.at), learned_at=fresh.learned_at)
    return admit(user_store, tx, [Arrival(again)])[0].entry


def _apply_reading(user_store: UserStore, tx: Tx, entry: Entry, reading: Reading | None) -> None:
    if reading:
        save_readings(user_store, tx, {entry.key: reading})
        derive_now(user_store, tx, [entry])


def _settled_record(user_store: UserStore, entry: Entry) -> Record:
    compare_now(user_store, entry)
    user_store.runtime.wake(user_store.user)
    with user_store.read() as tx:
        return record_views.as_records(tx, [_written(tx, entry)], user_store.zone(tx))[0]


def _written(tx: Tx, entry: Entry) -> Statement:
    if rows := records.by(tx, "id", [written_id(entry)]):
        return rows[0]
    raise NotFoundError("That was stored, and has been forgotten or replaced since.")
