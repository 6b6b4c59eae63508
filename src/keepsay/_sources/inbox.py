"""A watched folder, into which a phone, recorder or wearable puts recordings and photos."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from keepsay._base.errors import InputError
from keepsay._runtime.user_store import UserStore
from keepsay._sources.documents import image, recording
from keepsay._sources.files import SIGNATURE_BYTES
from keepsay._sources.importer import import_files
from keepsay._sources.report import ImportReport

# What browsers and sync programs call a file that they are still writing.
_UNFINISHED = (".part", ".partial", ".tmp", ".crdownload", ".download")


class Inbox:
    def __init__(self, user_store: UserStore, folder: Path) -> None:
        if not folder.is_dir():
            raise InputError(f"There is no folder at {folder}. Check the path.")
        self._user_store, self._folder = user_store, folder
        self._seen: dict[Path, tuple[int, int]] = {}
        self._taken: dict[Path, tuple[int, int]] = {}

    def take(self) -> Iterator[tuple[Path, ImportReport | InputError]]:
        """Imports each new file that has not changed since the last call. One that failed waits until it changes."""
        before, self._seen = self._seen, dict(self._files())
        self._taken = {path: state for path, state in self._taken.items() if path in self._seen}
        for path, state in self._seen.items():
            if state == before.get(path) and state != self._taken.get(path):
                outcome = self._import(path)
                self._taken[path] = state
                if outcome:
                    yield path, outcome

    def _import(self, path: Path) -> ImportReport | InputError | None:
        try:
            with path.open("rb") as stream:
                start = stream.read(SIGNATURE_BYTES)
            is_media = image.SIGNATURE.match(start) or recording.SIGNATURE.match(start)
            return import_files(self._user_store, path) if is_media else None
        except InputError as error:
            return error
        except OSError as error:
            return InputError(f"It cannot be read: {error.strerror}.")

    def _files(self) -> Iterator[tuple[Path, tuple[int, int]]]:
        for directory, inner, names in os.walk(self._folder):
            inner[:] = sorted(name for name in inner if not name.startswith("."))
            for path in (Path(directory, name) for name in sorted(names)):
                with suppress(OSError):  # It has gone again.
                    if not path.name.startswith(".") and path.suffix not in _UNFINISHED and path.is_file():
                        status = path.stat()
                        yield path, (status.st_size, status.st_mtime_ns)
