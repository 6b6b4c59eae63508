"""What an import tells its caller."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

Outcome = Literal["skipped", "failed", "warning"]


@dataclass(frozen=True, kw_only=True)
class ImportNote:
    """Why some records or files were skipped or failed, or deserve a look. `where` names the first few."""

    outcome: Outcome
    reason: str
    count: int = 1
    where: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class ImportReport:
    """`id` undoes the import; it is None if there is nothing to undo. `updated` counts those of `imported` that
    replace an earlier text, and `removed` the parts that an edited file no longer has. `formats` counts files."""

    id: str | None
    imported: int
    updated: int
    removed: int
    skipped: int
    failed: int
    failed_files: int
    formats: Mapping[str, int]
    notes: tuple[ImportNote, ...]


@dataclass(frozen=True, kw_only=True)
class Import:
    """A past import. `events` counts what is left of it, and `shared` what it also held of other imports' events."""

    id: str
    at: datetime
    paths: tuple[str, ...]
    events: int
    finished: bool
    shared: int = 0
