"""Which parts of an event are its author's own sentences."""

import re
from dataclasses import dataclass

from keepsay._base.entries import Entry

MAX_CHARACTERS = 20_000
PASTE_CHARACTERS = 3_000

SPEAKER = re.compile(r"(?i)\b(?:i|me|my|we|our)\b")
_CODE = r"```.*?(?:```|\Z)"
_CODE_OR_QUOTED = re.compile(rf"{_CODE}|^ {{0,3}}>[^\n]*|^(?: {{4}}|\t)[^\n]*", re.DOTALL | re.MULTILINE)


@dataclass(frozen=True)
class Prose:
    """`text` has line breaks in place of code and quoted lines. From `own_until` on, "I" may be somebody else."""

    text: str
    is_paste: bool
    own_until: int


def prose_of(entry: Entry) -> Prose:
    """Only a person's words count: an assistant, a system prompt or a screen makes nothing a fact."""
    if entry.role != "user" or entry.type == "frame":
        return Prose("", False, 0)
    text = _CODE_OR_QUOTED.sub(lambda match: "\n" * len(match[0]), entry.text[:MAX_CHARACTERS])
    if entry.type == "document":
        return Prose(text, True, 0)
    is_paste = len(" ".join(without_code(entry.text[: 5 * MAX_CHARACTERS]).split())) >= PASTE_CHARACTERS
    return Prose(text, is_paste, text.find("\n\n") if is_paste and "\n\n" in text else len(text))


def without_code(text: str) -> str:
    """The text with its fenced code blanked, and every offset kept."""
    return re.sub(_CODE, lambda match: " " * len(match[0]), text, flags=re.DOTALL)
