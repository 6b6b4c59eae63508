"""Turns what callers give into checked entries."""

import re
from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime, tzinfo
from typing import Any

from keepsay._base import checks
from keepsay._base.entries import Draft, Entry, new_id, stable_hash
from keepsay._base.errors import InputError
from keepsay._base.types import EventType, Role
from keepsay._text.dates import parse_time
from keepsay._text.messages import message_list, text_of, without_context

MAX_PAYLOAD_BYTES = 4 * checks.MAX_TEXT_BYTES

_KEYS = ("speaker", "at", "session", "scope", "ref", "metadata", "expires_at")
_ROLES = {"human": "user", "ai": "assistant", "model": "assistant", "developer": "system"}
_TOOL_ROLES = ("tool", "function")
_TRAFFIC = re.compile(r"\w+_(?:call|output)|mcp_\w+|reasoning|compaction|item_reference")
_LABELS = ("speaker", "session", "scope", "source", "batch", "ref", "target")


def check(draft: Draft, zone: tzinfo, now: datetime) -> Entry:
    labels: dict[str, Any] = {name: checks.optional_label(name, getattr(draft, name)) for name in _LABELS}
    return Entry(
        id=new_id(),
        type=checks.choice("type", draft.type, EventType),
        text=checks.event_text(draft.text),
        learned_at=now,
        role=checks.choice("role", draft.role, Role),
        ref_hash=None if draft.ref is None else stable_hash(labels["source"] or "", labels["ref"]),
        metadata=checks.json_object("metadata", draft.metadata),
        payload=checks.json_object("payload", draft.payload, MAX_PAYLOAD_BYTES),
        **labels,
        **times_of(draft, zone, now),
    )


def times_of(draft: Draft, zone: tzinfo, now: datetime) -> dict[str, Any]:
    """The fields of an entry that depend on the user's zone."""
    return {
        "at": now.astimezone(zone) if draft.at is None else parse_time(draft.at, zone),
        "expires_at": None if draft.expires_at is None else parse_time(draft.expires_at, zone),
    }


def drafts_of(messages: Iterable[Mapping[str, Any]]) -> Iterator[tuple[int, Draft]]:
    """The things said in a transcript, each with its place. Tool traffic and empty messages are left out."""
    for place, message in enumerate(message_list(messages)):
        role = str(message.get("role") or "user").lower()
        if role in _TOOL_ROLES or _is_model_traffic(message):
            continue
        if not {"text", "content", "tool_calls", "function_call"} & message.keys():
            raise InputError(f'Message {place} has neither "text" nor "content".')
        if text := without_context(text_of(message)):
            given = {key: message[key] for key in _KEYS if message.get(key) not in (None, "")}
            given.setdefault("speaker", message.get("name") or None)
            yield place, Draft(text=text, role=_ROLES.get(role, role), **given)  # type: ignore[arg-type]


def _is_model_traffic(message: Mapping[str, Any]) -> bool:
    """Whether it is an item of OpenAI's Responses API that nobody said: a tool's call or output, or reasoning."""
    return "role" not in message and "text" not in message and bool(_TRAFFIC.fullmatch(str(message.get("type"))))
