"""A large user's index, saved beside a SQLite store so that a new process need not read every passage.

A file counts only while the store holds a note with its checksum. The note is committed after all that the file was
made from, so a store that has it has that history too, which another store or an older backup has not.
"""

import json
import os
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection

from keepsay._base.files import written_whole
from keepsay._store import properties
from keepsay._store.database import Database, is_sqlite
from keepsay._store.users import Tx, Version

# Raise it when the index's columns change.
LAYOUT = 1
_PREFIX = "user-"
_CHUNK_BYTES = 1 << 20


@dataclass(frozen=True)
class SavedIndex:
    """Each column has `size` rows, and a loaded one has room for more. A label's values are in order of their codes."""

    version: Version
    embedder: str | None
    labels: dict[str, list[str | None]]
    centre: list[float] | None
    size: int
    columns: dict[str, NDArray[Any]]


class _Note(NamedTuple):
    counter: int
    epoch: int
    layout: int
    header_bytes: int
    header_checksum: int
    checksum: int


def with_room(column: NDArray[Any], length: int) -> NDArray[Any]:
    """A copy with more than `length` rows. The spare ones take no memory until they are written."""
    grown = np.zeros((length * 5 // 4 + 8, *column.shape[1:]), column.dtype)
    grown[: len(column)] = column
    return grown


def version(database: Database, tx: Tx) -> Version | None:
    """That of the user's file, if they have one."""
    note = _note(tx)
    is_there = note and database.path and _path(database.path, tx.user_id).exists()
    return Version(note.counter, note.epoch) if note and is_there else None


def owners(store: Path) -> list[int]:
    numbers = (each.name.removeprefix(_PREFIX) for each in _files(store))
    return [int(each) for each in numbers if each.isdecimal()]


def load(tx: Tx) -> SavedIndex | None:
    """The file is read rather than mapped, so that nothing which befalls it later can crash the process."""
    if not is_sqlite(tx.connection) or (note := _note(tx)) is None:
        return None
    path = _path(Path(tx.connection.exec_driver_sql("PRAGMA database_list").all()[0].file), tx.user_id)
    with suppress(OSError):
        with path.open("rb", buffering=0) as file:
            saved = _read(file, note)
        if saved:
            return saved
        path.unlink()  # So that it is saved again.
    return None


def save(database: Database, user_id: int, saved: SavedIndex) -> None:
    """Does nothing if rows have been removed meanwhile, since the file might bring back what was scrubbed."""
    assert database.path, "only a SQLite store has files beside it"
    path = _path(database.path, user_id)
    path.parent.mkdir(mode=0o700, exist_ok=True)
    # The file gets its name under the store's lock, and the note is committed after that.
    with suppress(_OutdatedError), ExitStack() as lock, written_whole(path) as draft:
        note = _write(draft, saved)
        draft.flush()
        os.fsync(draft.fileno())
        tx = Tx(lock.enter_context(database.write()), user_id)
        if tx.version().epoch != saved.version.epoch or tx.version().counter < saved.version.counter:
            raise _OutdatedError
        path.unlink(missing_ok=True)
        properties.put(tx.connection, _name(user_id), json.dumps(note))


def disown(tx: Tx) -> None:
    """For a change that a saved index cannot catch up with."""
    if is_sqlite(tx.connection) and (note := properties.get(tx.connection, _name(tx.user_id))):
        properties.drop(tx.connection, _name(tx.user_id), note)


def remove_outdated(store: Path, connection: Connection) -> None:
    """Leaves only files that were saved after their user's last removal. Call it while holding the store's lock."""
    users = (Tx(connection, user_id) for user_id in owners(store))
    current = {_path(store, tx.user_id) for tx in users if (note := _note(tx)) and note.epoch == tx.version().epoch}
    for path in set(_files(store)) - current:
        path.unlink(missing_ok=True)


def remove_disowned(database: Database) -> None:
    """Deletes the files that the store has no note of, such as those of a store that was once in its place."""
    assert database.path, "only a SQLite store has files beside it"
    with database.read() as connection:
        unnoted = [user_id for user_id in owners(database.path) if not _note(Tx(connection, user_id))]
    for user_id in unnoted:
        with database.write() as connection:  # Another process may be about to commit its note.
            if not _note(Tx(connection, user_id)):
                _path(database.path, user_id).unlink(missing_ok=True)


class _OutdatedError(Exception):
    pass


def _folder(store: Path) -> Path:
    return store.with_name(f"{store.name}.index")


def _files(store: Path) -> list[Path]:
    """A folder that may not be read raises, where `glob` would take it for empty and a scrub would pass it by."""
    with suppress(FileNotFoundError, NotADirectoryError):
        return [each for each in _folder(store).iterdir() if each.name.startswith(_PREFIX)]
    return []


def _path(store: Path, user_id: int) -> Path:
    return _folder(store) / f"{_PREFIX}{user_id}"


def _name(user_id: int) -> str:
    return f"{properties.SAVED_INDEX_OF}{user_id}"


def _note(tx: Tx) -> _Note | None:
    values = json.loads(properties.get(tx.connection, _name(tx.user_id)) or "[]")
    return _Note(*values) if values[2:3] == [LAYOUT] else None


def _write(file: IO[bytes], saved: SavedIndex) -> _Note:
    """A header in JSON, then the columns' bytes."""
    shapes = {name: [column.dtype.str, *column.shape[1:]] for name, column in saved.columns.items()}
    header = json.dumps([saved.embedder, saved.labels, saved.centre, saved.size, shapes]).encode()
    file.write(header)
    checksum = 0
    for chunk in _chunks(saved):
        steady = chunk.tobytes()  # Another thread may be storing vectors, which catching up will store again.
        checksum = zlib.crc32(steady, checksum)
        file.write(steady)
    return _Note(*saved.version, LAYOUT, len(header), zlib.crc32(header), checksum)


def _read(file: Any, note: _Note) -> SavedIndex | None:
    header = file.read(note.header_bytes)
    if zlib.crc32(header) != note.header_checksum:
        return None
    embedder, labels, centre, size, shapes = json.loads(header)
    columns = {name: with_room(np.empty((0, *rest), dtype), size) for name, (dtype, *rest) in shapes.items()}
    saved, checksum = SavedIndex(Version(note.counter, note.epoch), embedder, labels, centre, size, columns), 0
    for chunk in _chunks(saved):
        file.readinto(chunk)
        checksum = zlib.crc32(chunk.data, checksum)
    return saved if checksum == note.checksum else None


def _chunks(saved: SavedIndex) -> Iterator[NDArray[np.uint8]]:
    """Pieces that fit the processor's cache, where the checksum finds them."""
    for column in saved.columns.values():
        content = column[: saved.size].reshape(-1).view(np.uint8)
        yield from (content[start : start + _CHUNK_BYTES] for start in range(0, len(content), _CHUNK_BYTES))
