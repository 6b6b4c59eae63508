"""What is read from an event's words, by the built-in models or by a language model."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from datetime import datetime
from typing import Any, Literal

from keepsay._base.entries import Entry
from keepsay._base.types import Profile, RecordKind
from keepsay._extract.reading import Reading
from keepsay._text.passages import Span
from keepsay._text.words import fold

OWNER = "@owner"
UNNAMED_OWNER = "The user"
MAX_CLAIMS_PER_EVENT = 200

SingleValued = Literal["yes", "no", "unsure"]

_ARTICLE = re.compile(r"(?<!\S)(?:an?|the) (?=\S)")
_TOKEN = re.compile(r"(?:(?<!\w)-)?\d+(?:[.:]\d+)*|[^\W\d_]+[+#]*|[^\w\s!-#&-/:-@\[-`{-~“”‘–—…]")


@dataclass(frozen=True, kw_only=True)
class Claim:
    """One statement, understandable alone, with the words of the event that support it.

    `subject` and `attribute` name a slot, and `value` fills it; all three are keys (see `key_of`). A claim with no
    attribute has no slot. A negative claim denies its value, or every value of the slot if it has none.
    `changed` means that a language model takes it to replace its slot's value; `replaces` is the old value, if the
    words name it. `at` and `until` are when it happened or held, if the words say.

    `fields` holds JSON values. Any kind may have `name` and `value`: the subject and the value as they were written.
    core: block (human, persona). episodic: actor, type (event, plan). procedural: goal, steps, type.
    resource: title, summary, type. vault: type, caption, sensitivity.

    `matter` is the trained reader's vector of what it is about. A claim that shows a stored record to a language model
    has that record's `id`, and the model's own claim may name one as `replaces_id`.
    """

    kind: RecordKind
    text: str
    event_key: int
    span: Span
    subject: str = ""
    attribute: str = ""
    value: str = ""
    single_valued: SingleValued = "no"
    positive: bool = True
    changed: bool = False
    replaces: str = ""
    at: datetime | None = None
    until: datetime | None = None
    fields: Mapping[str, Any] = field(default_factory=dict)
    matter: bytes = b""
    id: str = ""
    replaces_id: str = ""

    def to_json(self) -> dict[str, Any]:
        times = {name: time.isoformat() for name in ("at", "until") if (time := getattr(self, name))}
        kept = {name: value for name, value in asdict(self).items() if name not in ("matter", "id", "replaces_id")}
        return {**kept, "span": list(self.span), **times}

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> "Claim":
        times = {name: datetime.fromisoformat(data[name]) for name in ("at", "until") if data.get(name)}
        return cls(**{**data, "span": Span(*data["span"]), **times})


@dataclass(frozen=True, kw_only=True)
class Batch:
    """Entries to read, in log order. `earlier` ones are only context: nothing is claimed from them.

    `readings` has, by an entry's key, what the trained reader made of it.
    """

    entries: Sequence[Entry]
    profile: Profile
    earlier: Sequence[Entry] = ()
    readings: Mapping[int, Reading] = field(default_factory=dict)

    @property
    def owner_name(self) -> str:
        return self.profile.names[0] if self.profile.names else UNNAMED_OWNER

    def is_owners(self, entry: Entry) -> bool:
        """Whether these are the owner's own words, the only ones that may reach core memory."""
        spoken = entry.type in ("message", "write", "correction") and entry.role == "user" and not entry.from_pack
        return spoken and (not entry.speaker or self.subject_of(entry.speaker) == OWNER)

    def voice_of(self, entry: Entry) -> str:
        """The subject key of whoever says "I" in an entry. It is empty if that is not known."""
        return OWNER if self.is_owners(entry) else key_of(entry.speaker or "")

    def subject_of(self, name: str) -> str:
        """The subject key of a person or thing: `OWNER` for any name that means the owner."""
        key = key_of(name)
        return OWNER if any(key == key_of(own) for own in (*self.profile.names, UNNAMED_OWNER)) else key


def key_of(words: str) -> str:
    """Words without differences of case, accent, punctuation or article. Subjects and values share this form.

    Nothing is stemmed, and numbers keep their signs: "Ann" is not "Anne", nor "$5" "€5".
    """
    folded = fold(words)
    return " ".join(_TOKEN.findall(_ARTICLE.sub("", folded).replace("'", ""))) or folded.strip()
