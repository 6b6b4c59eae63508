"""Copies of memory in files of the user's: an export of their log, or a backup of the store."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from keepsay import _checks as checks
from keepsay._errors import InputError
from keepsay._log.export import export_lines
from keepsay._space import Space
from keepsay._store.upgrade import copy_file


def export(space: Space, path: str | os.PathLike[str]) -> int:
    with (
        _written_whole(space, checks.path("export", path)) as partial,
        partial.open("w", encoding="utf-8", newline="\n") as file,
    ):
        lines = sum(1 for line in export_lines(space) if file.write(line))
    return lines - 2  # The header and the closing count are not entries.


def backup(space: Space, path: str | os.PathLike[str]) -> None:
    store, target = space.runtime.database.path, checks.path("backup", path)
    if store is None:
        raise InputError("Back up a PostgreSQL store with pg_dump, or write one user's log with `keepsay export`.")
    if target.exists():
        raise InputError(f"{target} exists, and might be a store in use. Name a new file for the backup.")
    with _written_whole(space, target) as partial:
        copy_file(store, partial)


@contextmanager
def _written_whole(space: Space, target: Path) -> Iterator[Path]:
    """A private file that takes the given name only when it is complete."""
    if target.resolve() == space.runtime.database.path:
        raise InputError("That file is the store itself. Name another for the copy.")
    if target.exists() and not target.is_file():
        raise InputError(f"{target} is a folder or a device. Name a file for the copy.")
    try:
        with tempfile.TemporaryDirectory(dir=target.parent) as folder:
            partial = Path(folder, "copy")
            partial.touch(mode=0o600)
            yield partial
            with partial.open("r+b") as written:
                os.fsync(written.fileno())
            partial.replace(target)
    except OSError as error:
        raise InputError(f"{target} cannot be written: {error.strerror}.") from error
