"""What each of Claude Code's events does to memory."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from keepsay import Event, InputError, Memory
from keepsay._adapters.hooks.channel import Call
from keepsay._api.host import conversations
from keepsay._api.host.basics import Draft, Role, parsed_json, project_of

# At no more than 4.5 characters a token, this stays under the host's cap of 10,000 characters.
BRIEF_TOKENS = 1600
CONTEXT_TOKENS = 1200


def event_of(call: Call) -> dict[str, Any]:
    event = parsed_json("event", call["event"].lstrip("\ufeff"))
    if not isinstance(event, dict):
        raise InputError("The event must be a JSON object.")
    return event | {"call_id": call["id"], "cwd": _text(event, "cwd") or call["folder"]}


def recalled(memory: Memory, event: Mapping[str, Any], turn: Event | None) -> str | None:
    """What to print for the host, if memory has anything to add to the turn that was just stored."""
    name = event.get("hook_event_name")
    if name == "SessionStart":
        text = conversations.project_brief(memory, _project(event), BRIEF_TOKENS)
    elif name == "UserPromptSubmit" and turn and turn.text:
        text = conversations.earlier_context(memory, turn, _project(event), CONTEXT_TOKENS)
    else:
        return None
    return json.dumps({"hookSpecificOutput": {"hookEventName": name, "additionalContext": text}}) if text else None


def captured(memory: Memory, event: Mapping[str, Any]) -> Event | None:
    """Stores the prompt or the reply that an event carries. The transcript may lag, so it is not read."""
    fields: Mapping[Any, tuple[str, Role]] = {
        "UserPromptSubmit": ("prompt", "user"),
        "Stop": ("last_assistant_message", "assistant"),
    }
    field, role = fields.get(event.get("hook_event_name"), ("", "user"))
    if not (said := _text(event, field)):
        return None
    draft = Draft(
        text=said,
        role=role,
        at=_text(event, "timestamp") or None,
        session=_text(event, "session_id") or None,
        scope=_project(event),
    )
    return conversations.add_agent_turn(memory, draft, _text(event, "prompt_id"), _text(event, "call_id"))


def _project(event: Mapping[str, Any]) -> str:
    return project_of(str(Path(_text(event, "cwd") or Path.cwd())))


def _text(event: Mapping[str, Any], name: str) -> str:
    value = event.get(name)
    return value if isinstance(value, str) else ""
