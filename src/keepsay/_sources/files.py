"""A file to import, wherever it lies, and the errors of reading it."""

import io
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime
from functools import partial
from pathlib import PurePosixPath
from typing import IO, Any, Literal

from keepsay._errors import InputError

MB = 1_000_000
HEAD_BYTES = 65_536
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
    """A file on disk or in an archive. `weight` is its share of the bytes on disk, for showing progress.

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
    encoding: str
    position: int = 0

    @property
    def suffix(self) -> str:
        return self.path.suffix.lower()

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        try:
            with self.opener() as stream:
                yield stream
        except UnicodeError as error:
            name = self.encoding.removesuffix("-sig").upper()
            advice = "save it as UTF-8, or name its encoding with --encoding, such as cp1252 or utf-16"
            raise InputError(f"not {name} text: {advice}") from error
        except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError) as error:
            raise InputError(f"a damaged or unsupported archive ({error}): unpack it, or download it again") from error
        except OSError as error:
            raise InputError(f"cannot be read: {error.strerror or error}") from error

    @contextmanager
    def open_text(self) -> Iterator[io.TextIOWrapper]:
        with self.open() as stream:
            yield io.TextIOWrapper(stream, encoding=self.encoding)

    def start(self, size: int = HEAD_BYTES) -> bytes:
        with self.open() as stream:
            return stream.read(size)

    def lines(self) -> Iterator[str]:
        """Lines with their ends. Unlike `str.splitlines`, this does not break at U+2028."""
        with self.open_text() as stream:
            for line in iter(partial(stream.readline, MAX_TEXT_BYTES), ""):
                if len(line) == MAX_TEXT_BYTES:
                    raise InputError(f"has a line of over {MAX_TEXT_BYTES // MB} MB: split it")
                self.position += len(line)
                yield line

    def text(self) -> str:
        if self.size > MAX_TEXT_BYTES:
            raise InputError(f"a document of over {MAX_TEXT_BYTES // MB} MB: split it")
        with self.open_text() as stream:
            return stream.read()
