"""What callers learn about packs."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime

from keepsay._base.types import Kind


@dataclass(frozen=True, kw_only=True)
class Pack:
    """A pack's manifest. `author` is only what the signer wrote; `fingerprint` is what identifies them."""

    name: str
    title: str
    description: str
    author: str
    fingerprint: str
    licence: str
    version: int
    created_at: datetime
    counts: Mapping[str, int]


@dataclass(frozen=True, kw_only=True)
class PackItem:
    """One thing in a pack, whole: a record, or a source message (kind "event")."""

    kind: Kind
    text: str
    at: datetime
    speaker: str | None = None
