"""The shape of an importer. The built-in ones are modules of this shape."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import AbstractContextManager
from datetime import tzinfo
from pathlib import PurePosixPath
from typing import IO, Any, Protocol

from keepsay._sources.report import ImportNote


class ImportFile(Protocol):
    """A file on disk, in an archive or from an upload. It can be read more than once."""

    @property
    def path(self) -> PurePosixPath:
        """Its name and place. It may lie inside an archive, so read it with the methods here."""

    @property
    def zone(self) -> tzinfo:
        """The user's time zone."""

    @property
    def head(self) -> str:
        """Its first 65,536 characters without leading white space, or "" if it is not text."""

    def open(self) -> AbstractContextManager[IO[bytes]]:
        """Its bytes as a stream, for a `with` statement."""

    def lines(self) -> Iterator[str]:
        """Its lines with their ends, one at a time, in the import's encoding."""

    def text(self) -> str:
        """Its whole text, up to 100 MB."""


class Importer(Protocol):
    """Reads one format. Any object or module with these three members is one."""

    @property
    def name(self) -> str:
        """The format's name, and the source of its events: lower-case letters, digits, "-" and "_"."""

    def recognises(self, file: ImportFile, /) -> bool:
        """Whether a file is in this format. It is asked about every file, so it should read little."""

    def read(self, file: ImportFile, /) -> Iterable[Mapping[str, Any] | ImportNote]:
        """Yields messages as `add_many` takes them, and a note for whatever it leaves out."""
