"""A log entry on its way in (`Draft`) and as stored (`Entry`)."""

import hashlib
import secrets
import string
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from datetime import datetime
from typing import Any

from keepsay._base.types import Event, EventType, Hit, Role, Time

ID_LENGTH = 20
# The types of entry that hold something said or seen, as opposed to the log's own bookkeeping.
SAID = ("message", "document", "frame", "write", "correction")
PACK_SOURCE = "pack:"
# The key under which the payload of a reply lists the words that the reply drew on.
DREW_ON = "drew_on"
# In a chat: where a reply cited which event, what was recalled for a message, and whether that was its whole reply.
CITES, RECALLED, QUOTED = "cites", "recalled", "quoted"
# The words that led a reply of quotations, as a list of one link or none.
LEAD = "lead"
# It stands in an entry's text for each character that was forgotten.
BLANK = "█"
# The fields of an entry, other than its text, that a caller fills.
DETAILS = ("ref", "metadata", "payload", "session", "scope", "speaker")

# An id is a number in base 26, lowest digit first. Spelling two digits at a time is several times quicker.
_PAIRS = [low + high for high in string.ascii_lowercase for low in string.ascii_lowercase]
_PAIR_PLACES = [26**place for place in range(0, ID_LENGTH, 2)]


@dataclass(frozen=True, kw_only=True)
class Draft:
    """What a caller or a source wants to add, not yet checked.

    `source` is the namespace of `ref` and says how far to trust the text; `batch` names one import, for undo.
    `target` is the id of the entry that this one acts on, and `payload` the details that its type needs.
    """

    text: str
    type: EventType = "message"
    at: Time | None = None
    speaker: str | None = None
    role: Role = "user"
    session: str | None = None
    scope: str | None = None
    source: str | None = None
    batch: str | None = None
    ref: str | None = None
    metadata: Mapping[str, Any] | None = None
    expires_at: Time | None = None
    target: str | None = None
    payload: Mapping[str, Any] | None = None


@dataclass(frozen=True, kw_only=True)
class Entry:
    """A checked entry. `key` is its place in this store; `origin` and `sequence` say where it was first written."""

    id: str
    type: EventType
    text: str
    at: datetime
    learned_at: datetime
    key: int = 0
    origin: str = ""
    sequence: int = 0
    speaker: str | None = None
    role: Role = "user"
    session: str | None = None
    scope: str | None = None
    source: str | None = None
    batch: str | None = None
    ref: str | None = None
    ref_hash: int | None = None
    metadata: Mapping[str, Any] = field(default_factory=dict)
    expires_at: datetime | None = None
    target: str | None = None
    payload: Mapping[str, Any] = field(default_factory=dict)
    superseded: bool = False

    @property
    def from_pack(self) -> bool:
        return (self.source or "").startswith(PACK_SOURCE)

    @property
    def is_blanked(self) -> bool:
        return BLANK in self.text or BLANK in repr((self.metadata, self.payload))

    def has_expired(self, now: datetime) -> bool:
        return self.expires_at is not None and self.expires_at <= now

    def as_hit(self, start: int, stop: int, **findings: Any) -> Hit:
        """A hit that quotes a part of the text. `findings` are the hit's other fields, such as its score."""
        return Hit(
            id=self.id,
            kind="event",
            text=self.text[start:stop],
            at=self.at,
            sources=(self.id,),
            type=self.type,
            speaker=self.speaker,
            role=self.role,
            session=self.session,
            source=self.source,
            scope=self.scope,
            ref=self.ref,
            metadata=self.metadata,
            **findings,
        )

    def as_event(self) -> Event:
        return Event(**{name: getattr(self, name) for name in _EVENT_FIELDS})


_EVENT_FIELDS = [each.name for each in fields(Event) if each.name != "kind"]


def is_wordless(entry: Entry) -> bool:
    """Whether this is an edit that only ends or restores something. Its text is a label, not a memory."""
    return entry.type == "correction" and entry.payload.get("wordless") is True


def new_id() -> str:
    """A random id. Letters only, so that its start makes a reference that costs a model few tokens."""
    return _letters(secrets.randbits(128))


def is_id(value: object) -> bool:
    return isinstance(value, str) and len(value) == ID_LENGTH and set(value) <= set(string.ascii_lowercase)


def derived_id(*parts: object) -> str:
    """An id that is the same in every store and after every rebuild."""
    return _letters(int.from_bytes(_digest(parts, 16)))


def stable_hash(*parts: object) -> int:
    """A signed 64-bit hash, for indexing text without storing it again."""
    return int.from_bytes(_digest(parts, 8), signed=True)


def _digest(parts: tuple[object, ...], size: int) -> bytes:
    return hashlib.blake2b("\0".join(map(str, parts)).encode(errors="replace"), digest_size=size).digest()


def _letters(number: int) -> str:
    number %= 26**ID_LENGTH
    return "".join([_PAIRS[number // place % len(_PAIRS)] for place in _PAIR_PLACES])
