"""Frameworks expect back exactly what they stored, but the log seals secrets and tidies text.

So text is escaped on its way in, and only where the log would lose something. Secrets stay readable to the vault's
patterns, are sealed as usual, and are revealed on the way out.
"""

import inspect
import json
import re
from typing import Any

from keepsay import Event, InputError, Memory, NotFoundError

# It stands for no text. It fills an empty one, and makes a repeated one count as a new version.
FILLER = "\u2060"
MOST_RESULTS = 10_000

# A placeholder that the caller wrote is escaped too. Otherwise writing one would be a way to read the vault.
_LOST = re.compile(f"[\0\ud800-\udfff␛{FILLER}]|\\[(?=vault)|<(?=memory)")
_ESCAPED = re.compile("␛([0-9a-f]{4})")
_PLACEHOLDER = re.compile(r"\[vault:[a-z]{20}\]")
_JSON_ESCAPE = re.compile(r"\\.")
_WHITE_SPACE = {r"\n": "\n", r"\r": "\r", r"\t": "\t"}


def blocking(memory: Memory) -> Memory:
    if not hasattr(memory, "events") or inspect.iscoroutinefunction(memory.events):
        raise InputError(f"Give a keepsay.Memory, not {type(memory).__name__}. Awaited calls run it on a thread.")
    return memory


def escape(text: str) -> str:
    escaped = _LOST.sub(lambda match: f"␛{ord(match[0]):04x}", text)
    return escaped if escaped.strip() else escaped + FILLER


def restore(memory: Memory, stored: str) -> str:
    """The text that was escaped. The vault's audit trail notes each secret that this reveals."""

    def revealed(match: re.Match[str]) -> str:
        try:
            return memory.vault.reveal(match[0], reason="read back by an integration")
        except NotFoundError:
            return match[0]

    text = _PLACEHOLDER.sub(revealed, stored).replace(FILLER, "")
    return _ESCAPED.sub(lambda match: chr(int(match[1], 16)), text)


def to_json(value: Any) -> str:
    """JSON with real line ends and tabs in its strings, so that words and secrets are told apart as in prose."""
    try:
        spelled = json.dumps(value, ensure_ascii=False)
    except (TypeError, ValueError, RecursionError) as error:
        raise InputError(f"Only JSON values can be stored: {error}.") from error
    return _JSON_ESCAPE.sub(lambda match: _WHITE_SPACE.get(match[0], match[0]), spelled)


def from_json(text: str) -> Any:
    """None if a forgetting has blanked so much that it is JSON no longer."""
    try:
        return json.loads(text, strict=False)
    except ValueError:
        return None


def all_events(memory: Memory, **where: Any) -> list[Event]:
    page = memory.events(limit=MOST_RESULTS, **where)
    found = list(page)
    while page.next:
        page = memory.events(limit=MOST_RESULTS, after=page.next, **where)
        found += page
    return found


def add_version(memory: Memory, current: Event, text: str, **details: Any) -> Event:
    """Replaces an event even if only its details change. The result has no text if it was forgotten meanwhile."""
    event = memory.add(text, ref=current.ref, **details)
    return memory.add(text + FILLER, ref=current.ref, **details) if event.id == current.id else event
