"""The plain values that callers get back."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Generic, Literal, TypedDict, TypeVar

RecordKind = Literal["core", "episodic", "semantic", "procedural", "resource", "vault"]
Kind = Literal["event", "core", "episodic", "semantic", "procedural", "resource", "vault", "topic"]
Role = Literal["user", "assistant", "system"]
EventType = Literal[
    "message", "document", "frame", "write", "correction", "task", "entity", "secret", "pack", "tombstone"
]
DropReason = Literal[
    "unknown event", "unknown candidate", "unsupported", "wrong speaker", "not a statement", "no change"
]
Time = datetime | str

# How many letters of an id are shown in its place, to people and to models.
REFERENCE_LENGTH = 8

T = TypeVar("T")

# One label, or any of several. In a list, None stands for the events without one.
AnyOf = str | Sequence[str | None]


class ChatWhere(TypedDict, total=False):
    """The filters that `chat` takes. Its `session` names the conversation, so it is no filter there."""

    since: Time | None
    until: Time | None
    speaker: AnyOf | None
    scope: AnyOf | None
    source: AnyOf | None
    metadata: Mapping[str, Any] | None


class Where(ChatWhere, total=False):
    """The filters of a search, a listing or a forgetting. Every given one must match; `until` is exclusive."""

    session: AnyOf | None


@dataclass(frozen=True, kw_only=True)
class Event:
    """One entry of the log, as it was said."""

    id: str
    text: str
    at: datetime
    learned_at: datetime
    kind: Literal["event"] = "event"
    type: EventType = "message"
    speaker: str | None = None
    role: Role = "user"
    session: str | None = None
    scope: str | None = None
    source: str | None = None
    ref: str | None = None
    metadata: Mapping[str, Any] = field(default_factory=dict)
    expires_at: datetime | None = None
    superseded: bool = False


@dataclass(frozen=True, kw_only=True)
class Record:
    """Something known, of one of the six kinds. `at` is when it was said; `sources` are event ids."""

    id: str
    kind: RecordKind
    text: str
    at: datetime
    learned_at: datetime
    sources: tuple[str, ...]
    subject: str | None = None
    fields: Mapping[str, Any] = field(default_factory=dict)
    valid_from: datetime | None = None
    valid_until: datetime | None = None
    superseded: bool = False
    superseded_by: str | None = None
    source: str | None = None


@dataclass(frozen=True, kw_only=True)
class Explanation:
    """Why a hit ranks where it does: each signal's share of its score, and the graph path that reached it.

    A hit is not `relevant` if it was returned only for want of better.
    """

    signals: Mapping[str, float]
    path: tuple[str, ...] = ()
    relevant: bool = True


@dataclass(frozen=True, kw_only=True)
class Hit:
    """One result. `sources` are event ids; `kinds` are those of the records that its text holds.

    Its type, speaker, session, scope, ref and metadata are those of the event that it quotes. `user` is whose it is.
    """

    id: str
    kind: Kind
    text: str
    at: datetime
    sources: tuple[str, ...]
    superseded: bool = False
    score: float = 0.0
    kinds: tuple[RecordKind, ...] = ()
    type: EventType = "message"
    speaker: str | None = None
    role: Role = "user"
    session: str | None = None
    source: str | None = None
    explanation: Explanation | None = None
    scope: str | None = None
    ref: str | None = None
    metadata: Mapping[str, Any] = field(default_factory=dict, hash=False)
    user: str | None = None


@dataclass(frozen=True, kw_only=True)
class Context:
    """Memory laid out for a prompt. `tokens` is an estimate that errs high."""

    text: str
    hits: list[Hit]
    tokens: int


@dataclass(frozen=True, kw_only=True)
class Page(Generic[T]):
    """Part of a listing. Pass `next` as `after` for the rest; it is None on the last page."""

    items: list[T]
    next: str | None = None

    def __iter__(self) -> Iterator[T]:
        """The items of this page alone."""
        return iter(self.items)


@dataclass(frozen=True, kw_only=True)
class Profile:
    """The names that mean the user, and their IANA time zone.

    `instructions` tell a language model what to keep and to ignore, and `record_types` are the schemas that it fills.
    """

    names: tuple[str, ...]
    timezone: str
    instructions: str = ""
    record_types: tuple[Mapping[str, Any], ...] = field(default=(), hash=False)


@dataclass(frozen=True, kw_only=True)
class DroppedProposal:
    """What a language model wanted to record from the event with the id `event`, and why that was refused."""

    event: str
    kind: RecordKind
    text: str
    quote: str
    reason: DropReason
    detail: str


@dataclass(frozen=True, kw_only=True)
class User:
    """A user of the store. `events` and `size`, in bytes, are what a quota counts. `last_active` is their last add."""

    name: str
    events: int
    size: int
    last_active: datetime | None


@dataclass(frozen=True, kw_only=True)
class Limits:
    """`retention` gives days by source, with "*" for any other. `quota` bounds "events" and "size". None: no limit."""

    retention: Mapping[str, float | None]
    quota: Mapping[str, int | None]
