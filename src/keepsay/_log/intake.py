"""Turns what callers give into checked entries."""

import re
from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime, tzinfo
from typing import Any

from keepsay import _checks as checks
from keepsay._entries import Draft, Entry, new_id, stable_hash
from keepsay._errors import InputError
from keepsay._text.dates import parse_time
from keepsay._types import EventType, Role

MAX_PAYLOAD_BYTES = 4 * checks.MAX_TEXT_BYTES

_KEYS = ("speaker", "at", "session", "scope", "ref", "metadata", "expires_at")
_ROLES = {"human": "user", "ai": "assistant", "model": "assistant", "developer": "system"}
_TOOL_ROLES = ("tool", "function")
_LABELS = ("speaker", "session", "scope", "source", "batch", "ref", "target")
_BLOCK_TAG = re.compile(r"<memory>\n|\n</memory>")


def check(draft: Draft, zone: tzinfo, now: datetime) -> Entry:
    labels: dict[str, Any] = {name: checks.optional_label(name, getattr(draft, name)) for name in _LABELS}
    return Entry(
        id=new_id(),
        type=checks.choice("type", draft.type, EventType),
        text=checks.event_text(draft.text),
        at=now.astimezone(zone) if draft.at is None else parse_time(draft.at, zone),
        learned_at=now,
        role=checks.choice("role", draft.role, Role),
        ref_hash=None if draft.ref is None else stable_hash(labels["source"] or "", labels["ref"]),
        metadata=checks.json_object("metadata", draft.metadata),
        expires_at=None if draft.expires_at is None else parse_time(draft.expires_at, zone),
        payload=checks.json_object("payload", draft.payload, MAX_PAYLOAD_BYTES),
        **labels,
    )


def drafts_of(messages: Iterable[Mapping[str, Any]]) -> Iterator[tuple[int, Draft]]:
    """The things said in a transcript, each with its place. Tool traffic and empty messages are left out."""
    for place, message in enumerate(message_list(messages)):
        role = str(message.get("role") or "user").lower()
        if role in _TOOL_ROLES:
            continue
        if not {"text", "content", "tool_calls", "function_call"} & message.keys():
            raise InputError(f'Message {place} has neither "text" nor "content".')
        if text := without_context(text_of(message)):
            given = {key: message[key] for key in _KEYS if message.get(key) not in (None, "")}
            given.setdefault("speaker", message.get("name") or None)
            yield place, Draft(text=text, role=_ROLES.get(role, role), **given)  # type: ignore[arg-type]


def message_list(messages: Iterable[Mapping[str, Any]]) -> list[Mapping[str, Any]]:
    if isinstance(messages, str | bytes | Mapping) or not isinstance(messages, Iterable):
        raise InputError(f"The messages must be a list of mappings, not {type(messages).__name__}.")
    listed = list(messages)
    for place, message in enumerate(listed):
        if not isinstance(message, Mapping):
            raise InputError(
                f'Message {place} must be a mapping with "text" or "content", not {type(message).__name__}.'
            )
    return listed


def text_of(message: Mapping[str, Any]) -> str:
    """A chat message's words, with its content parts flattened."""
    content = message.get("text") or message.get("content") or ""
    parts = content if isinstance(content, list | tuple) else [content]
    if not all(isinstance(part, str | Mapping) for part in parts):
        raise InputError(f"A message's content must be text or a list of parts, not {type(content).__name__}.")
    texts = (part if isinstance(part, str) else part.get("text") for part in parts)
    return "\n".join(text for text in texts if isinstance(text, str) and text.strip())


def without_context(text: str) -> str:
    """Text without any context of ours that was fed back, which would otherwise be learned again."""
    kept, position = [], 0
    opened = None
    for tag in _BLOCK_TAG.finditer(text):
        if tag[0].startswith("<"):
            opened = tag.start()
        elif opened is not None:
            kept.append(text[position:opened])
            position, opened = tag.end(), None
    return "".join([*kept, text[position:]]).strip() if kept else text
