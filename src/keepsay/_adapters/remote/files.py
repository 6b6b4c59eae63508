"""The verbs that take a path. It is a path on this machine, so the file is sent or fetched."""

import os
import tempfile
import zipfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from keepsay import ImportReport, InputError, Pack, StoreError
from keepsay._adapters.remote.operations import Api
from keepsay._adapters.remote.verbs import value_of
from keepsay._api.host.files import checked_path, existing_paths, is_wanted, written_whole

PIECE_BYTES = 1 << 20


@dataclass(frozen=True)
class _Upload:
    """A file's bytes, from its start for each attempt."""

    path: Path

    def __iter__(self) -> Iterator[bytes]:
        try:
            with self.path.open("rb") as file:
                yield from iter(partial(file.read, PIECE_BYTES), b"")
        except OSError as error:
            raise InputError(f"{self.path} cannot be read: {error.strerror}.") from error


def import_files(
    api: Api, paths: Any, progress: Callable[[float, int], object] | None, options: Mapping[str, Any]
) -> ImportReport:
    """Anything but a single file travels as one archive, so that it is one import, with one report and one undo."""
    listed = existing_paths(paths)
    with tempfile.TemporaryDirectory() as folder:
        file = listed[0] if len(listed) == 1 and listed[0].is_file() else _zipped(listed, Path(folder))
        arguments = {**options, "name": file.name[-200:], "progress": True}
        with closing(api.send("import_file", arguments, upload=_Upload(file), stream=True)) as response:
            parts = api.connection.parts(response)
            while (part := next(parts, None)) and "report" not in part:
                if progress:
                    progress(part["share"], part["imported"])
    if part is None:
        raise StoreError("The import ended without a report. Import the same files again to finish it.")
    report: ImportReport = value_of(ImportReport, part["report"])
    if progress:
        progress(1.0, report.imported)
    return report


def export(api: Api, path: str | os.PathLike[str]) -> int:
    target = checked_path("export", path)
    with (
        closing(api.send("export", {}, stream=True)) as response,
        written_whole(target.resolve() if target.is_file() else target) as file,
    ):
        lines = sum(1 for line in api.connection.lines(response) if file.write(line))
    return lines - 2  # The header and the closing count are not entries.


def add_pack(api: Api, path: object, options: Mapping[str, Any]) -> Pack:
    response = api.send("add_pack", options, upload=_Upload(checked_path("pack", path)))
    pack: Pack = value_of(Pack, api.connection.json_of(response))
    return pack


def _zipped(paths: Sequence[Path], folder: Path) -> Path:
    """What an import would pass over, such as a hidden file, does not leave this machine."""
    try:
        root = Path(os.path.commonpath(paths))
        root = root if root.is_dir() else root.parent
        archive = folder / f"{root.name or 'files'}.zip"
        with zipfile.ZipFile(archive, "w", strict_timestamps=False) as members:
            for file in dict.fromkeys(file for path in paths for file in _files_under(path)):
                members.write(file, os.fsencode(file.relative_to(root)).decode(errors="replace"))
    except (OSError, ValueError) as error:
        raise InputError(f"The files cannot be sent: {error}. Nothing was imported.") from error
    return archive


def _files_under(path: Path) -> Iterator[Path]:
    if path.is_file():
        yield path
        return
    for inner in sorted(path.iterdir()):
        if is_wanted(inner.name) and (inner.is_file() or (inner.is_dir() and not inner.is_symlink())):
            yield from _files_under(inner)
