"""A file to import, wherever it lies, and the errors of reading it."""

import io
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime, tzinfo
from functools import cached_property, partial
from pathlib import PurePosixPath
from typing import IO, Any, Literal

from keepsay._base.errors import InputError
from keepsay._sources.reading import Options

MB = 1_000_000
SIGNATURE_BYTES = 64
HEAD_CHARACTERS = 65_536
MAX_TEXT_BYTES = 100 * MB


@dataclass(eq=False)
class Folder:
    """A file's surroundings. `memo` keeps what a reader has worked out for the whole folder."""

    name: str
    parent: "Folder | None" = None
    files: dict[str, "File"] = field(default_factory=dict)
    memo: dict[str, Any] = field(default_factory=dict)

    def upwards(self) -> Iterator["Folder"]:
        folder: Folder | None = self
        while folder:
            yield folder
            folder = folder.parent


@dataclass(eq=False, kw_only=True)
class File:
    """The one kind of `ImportFile`. `weight` is its share of the bytes on disk, for showing progress.

    `path` is tidied for people to read. `identity` is the exact spelling, so it tells any two names apart.
    """

    path: PurePosixPath
    identity: str
    lies: Literal["on disk", "in an archive", "in an upload"]
    size: int
    weight: float
    modified: datetime | None
    opener: Callable[[], IO[bytes]]
    folder: Folder
    options: Options
    # What importers have seen of its start. The import clears it, since a folder keeps all of its files.
    memo: dict[str, Any] = field(default_factory=dict)
    _stream: IO[bytes] | None = None

    @property
    def zone(self) -> tzinfo:
        return self.options.zone

    @property
    def position(self) -> int:
        """How many bytes its reader has taken."""
        return self._stream.tell() if self._stream and not self._stream.closed else 0

    @cached_property
    def signature(self) -> bytes:
        return self.start(SIGNATURE_BYTES)

    @property
    def head(self) -> str:
        if "head" not in self.memo:
            try:
                self.memo["head"] = self.checked_head()
            except InputError:
                self.memo["head"] = ""
        return str(self.memo["head"])

    @property
    def suffix(self) -> str:
        return self.path.suffix.lower()

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        outer = self._stream
        try:
            with self.opener() as stream:
                self._stream = stream
                yield stream
        except UnicodeError as error:
            name = self.options.encoding.removesuffix("-sig").upper()
            advice = "save it as UTF-8, or name its encoding with --encoding, such as cp1252 or utf-16"
            raise InputError(f"not {name} text: {advice}") from error
        except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError) as error:
            raise InputError(f"a damaged or unsupported archive ({error}): unpack it, or download it again") from error
        except OSError as error:
            raise InputError(f"cannot be read: {error.strerror or error}") from error
        finally:
            self._stream = outer

    @contextmanager
    def open_text(self) -> Iterator[io.TextIOWrapper]:
        with self.open() as stream:
            yield io.TextIOWrapper(stream, encoding=self.options.encoding)

    def checked_head(self) -> str:
        with self.open_text() as stream:
            head = stream.read(HEAD_CHARACTERS).lstrip()
        if head[:200].count("\0") > len(head[:200]) // 4:
            raise InputError("not UTF-8 text: save it as UTF-8, or name its encoding, such as --encoding utf-16-le")
        return head

    def start(self, size: int) -> bytes:
        with self.open() as stream:
            return stream.read(size)

    def lines(self) -> Iterator[str]:
        """Lines with their ends. Unlike `str.splitlines`, this does not break at U+2028."""
        with self.open_text() as stream:
            for line in iter(partial(stream.readline, MAX_TEXT_BYTES), ""):
                if len(line) == MAX_TEXT_BYTES:
                    raise InputError(f"has a line of over {MAX_TEXT_BYTES // MB} MB: split it")
                yield line

    def text(self) -> str:
        if self.size > MAX_TEXT_BYTES:
            raise InputError(f"a document of over {MAX_TEXT_BYTES // MB} MB: split it")
        with self.open_text() as stream:
            return stream.read()
