"""Walks files, folders and ZIP archives, and gives each file as something to open."""

import os
import shutil
import tempfile
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property, partial
from itertools import filterfalse
from pathlib import Path, PurePosixPath

from keepsay._base.errors import InputError
from keepsay._sources.files import MAX_TEXT_BYTES, MB, File, Folder
from keepsay._sources.reading import Options

MAX_ARCHIVE_DEPTH = 3
MAX_ARCHIVE_FILES = 1_000_000
MAX_UNPACKED_BYTES = 100_000 * MB
MAX_COMPRESSION = 500

_IGNORED = {"__MACOSX", "__pycache__", "node_modules", "tool-results"}
_LITTER = ("__MACOSX", ".DS_Store", "._")
_UTF8_FLAG = 0x800
_OFFICE_MARKS = {"[Content_Types].xml", "mimetype"}


@dataclass(frozen=True)
class Unreadable:
    path: PurePosixPath
    reason: str


@dataclass(frozen=True)
class Tree:
    """One path that the user named. `uploaded_as` is the name that was sent with a file which is only a copy."""

    path: Path
    options: Options
    uploaded_as: str | None = None
    # What the walk did not enter, for the report.
    passed_over: dict[PurePosixPath, None] = field(default_factory=dict, compare=False)

    @property
    def name(self) -> PurePosixPath:
        return self._name(self.path)

    @property
    def weight(self) -> float:
        return sum(file.weight for file in self._on_disk if isinstance(file, File))

    def __iter__(self) -> Iterator[File | Unreadable]:
        return self._unpacked(self._on_disk, depth=0)

    @cached_property
    def _on_disk(self) -> list[File | Unreadable]:
        if not self.path.is_dir():
            return [self._disk_file(self.path, Folder(self.path.parent.name))]
        found: list[File | Unreadable] = []
        folders: dict[Path, Folder] = {}

        def refused(error: OSError) -> None:
            found.append(Unreadable(self._name(Path(error.filename)), f"cannot be read: {error.strerror}"))

        for directory, inner, names in os.walk(self.path, onerror=refused):
            here = Path(directory)
            links = (name for name in inner if os.path.islink(here / name))  # noqa: PTH114
            for name in sorted({*links, *filterfalse(is_wanted, (*inner, *names))}):
                self._pass_over(self._name(here / name))
            inner[:] = sorted(filter(is_wanted, inner))
            folder = folders[here] = Folder(here.name, folders.get(here.parent))
            paths = (here / name for name in sorted(filter(is_wanted, names)))
            found += (self._disk_file(path, folder) for path in paths if os.path.isfile(path))  # noqa: PTH113
        return found

    def _pass_over(self, path: PurePosixPath) -> None:
        if not path.name.startswith(_LITTER):
            self.passed_over[path] = None

    def _name(self, path: Path) -> PurePosixPath:
        return PurePosixPath(os.fsencode(path.name if self.uploaded_as else path.as_posix()).decode(errors="replace"))

    def _disk_file(self, path: Path, folder: Folder) -> File:
        status = path.stat()
        file = folder.files[path.name] = File(
            path=self._name(path),
            identity=self.uploaded_as or os.fsencode(path.as_posix()).decode(errors="backslashreplace"),
            lies="in an upload" if self.uploaded_as else "on disk",
            size=status.st_size,
            weight=status.st_size,
            modified=datetime.fromtimestamp(status.st_mtime, UTC).astimezone(self.options.zone),
            opener=lambda: path.open("rb"),
            folder=folder,
            options=self.options,
        )
        return file

    def _unpacked(self, files: Iterable[File | Unreadable], depth: int) -> Iterator[File | Unreadable]:
        for file in files:
            try:
                if isinstance(file, File) and file.signature[:4] in (b"PK\3\4", b"PK\5\6"):
                    yield from self._archive(file, depth + 1)
                else:
                    yield file
            except InputError as error:
                yield Unreadable(file.path, str(error))

    def _archive(self, file: File, depth: int) -> Iterator[File | Unreadable]:
        if depth > MAX_ARCHIVE_DEPTH:
            raise InputError(f"archives nested more than {MAX_ARCHIVE_DEPTH} deep: unpack it first")
        with file.open() as stream, tempfile.SpooledTemporaryFile(32 * MB) as copy:
            if depth > 1:  # Each step back in a compressed stream would unpack it again from its start.
                shutil.copyfileobj(stream, copy)
            with zipfile.ZipFile(copy if depth > 1 else stream) as archive:
                if _OFFICE_MARKS.intersection(archive.namelist()):
                    yield file
                else:
                    yield from self._unpacked(self._members(file, archive), depth)

    def _members(self, outer: File, archive: zipfile.ZipFile) -> list[File]:
        unpacked = _checked_size(outer, archive.infolist())
        top = Folder(outer.path.stem)
        folders: dict[tuple[Folder, str], Folder] = {}
        files = []
        for member in sorted(archive.infolist(), key=lambda member: member.filename):
            parts = [part for part in _member_name(member).replace("\\", "/").split("/") if part not in ("", ".", "..")]
            if member.filename.endswith("/") or not parts:
                continue
            if unwanted := next(filterfalse(is_wanted, parts), None):
                self._pass_over(outer.path.joinpath(*parts[: parts.index(unwanted) + 1]))
                continue
            folder = top
            for part in parts[:-1]:
                folder = folders.setdefault((folder, part), Folder(part, folder))
            file = folder.files[parts[-1]] = File(
                path=outer.path.joinpath(*parts),
                identity=f"{outer.identity}/{member.filename}",
                lies="in an upload" if self.uploaded_as else "in an archive",
                size=member.file_size,
                weight=outer.weight * member.file_size / max(unpacked, 1),
                modified=self._archived_at(member),
                opener=partial(archive.open, member),
                folder=folder,
                options=self.options,
            )
            files.append(file)
        return files

    def _archived_at(self, member: zipfile.ZipInfo) -> datetime | None:
        try:
            return datetime(*member.date_time, tzinfo=self.options.zone)
        except ValueError:
            return None


def _member_name(member: zipfile.ZipInfo) -> str:
    """Slack and macOS write UTF-8 names without the flag that says so, and `zipfile` then reads them as cp437."""
    if not member.flag_bits & _UTF8_FLAG:
        with suppress(UnicodeError):
            return member.filename.encode("cp437").decode()
    return member.filename


def is_wanted(name: str) -> bool:
    return not name.startswith(".") and name not in _IGNORED


def _checked_size(archive: File, members: list[zipfile.ZipInfo]) -> int:
    """The size once unpacked. `zipfile` reads no more of a member than it declares."""
    size = sum(member.file_size for member in members)
    if any(member.flag_bits & 1 for member in members):
        raise InputError("an archive with a password: unpack it first")
    if len(members) > MAX_ARCHIVE_FILES:
        raise InputError(f"an archive of over {MAX_ARCHIVE_FILES:,} files: unpack it first")
    # Measured against the bytes on disk, so that nesting cannot multiply the allowance.
    if size > MAX_UNPACKED_BYTES or size > max(MAX_TEXT_BYTES, archive.weight * MAX_COMPRESSION):
        limits = f"{MAX_UNPACKED_BYTES // MB // 1000} GB or {MAX_COMPRESSION} times its size"
        raise InputError(f"an archive that unpacks to over {limits}: if you trust it, unpack it first")
    return size
