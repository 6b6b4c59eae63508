"""What each of Claude Code's events does to memory."""

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from keepsay._api.memory import Memory
from keepsay._base.checks import MAX_LABEL_CHARACTERS
from keepsay._base.entries import Draft, Entry, derived_id
from keepsay._base.types import Role
from keepsay._log.append import append
from keepsay._recall import search
from keepsay._recall.augment import topic_of
from keepsay._recall.filters import Filters
from keepsay._recall.request import query_of
from keepsay._sources.chats.claude_code import clean

SOURCE = "claude-code-hook"
# At no more than 4.5 characters a token, this stays under the host's cap of 10,000 characters.
MOST_TOKENS = 2000
CONTEXT_TOKENS = 1200


def recalled(memory: Memory, event: Mapping[str, Any], turn: Entry | None) -> str | None:
    """What to print for the host, if memory has anything to add to the turn that was just stored."""
    name, user_store = event.get("hook_event_name"), memory._user_store
    scopes = (project_of(event), None)
    if name == "SessionStart":
        text = search.context(
            user_store, query_of(user_store, "?"), Filters(scopes=scopes, before_key=0), MOST_TOKENS
        ).text
    elif name == "UserPromptSubmit" and turn and turn.text:
        topic = topic_of([{"content": turn.text}])
        filters = Filters(scopes=scopes, before_key=turn.key)
        found = search.context(
            user_store, query_of(user_store, topic), filters, CONTEXT_TOKENS, relevant_only=True, marked=True
        )
        text = found.text if found.hits else ""
    else:
        return None
    return json.dumps({"hookSpecificOutput": {"hookEventName": name, "additionalContext": text}}) if text else None


def captured(memory: Memory, event: Mapping[str, Any]) -> Entry | None:
    """Stores the prompt or the reply that an event carries. The transcript may lag, so it is not read."""
    fields: Mapping[Any, tuple[str, Role]] = {
        "UserPromptSubmit": ("prompt", "user"),
        "Stop": ("last_assistant_message", "assistant"),
    }
    field, role = fields.get(event.get("hook_event_name"), ("", "user"))
    if not (said := clean(_text(event, field))):
        return None
    turn = _text(event, "prompt_id")
    draft = Draft(
        text=said,
        role=role,
        at=_text(event, "timestamp") or None,
        session=_text(event, "session_id") or None,
        scope=project_of(event),
        source=SOURCE,
        ref=derived_id(turn, role, said) if turn else None,
    )
    return append(memory._user_store, [draft])[0].entry


def project_of(event: Mapping[str, Any]) -> str:
    """The repository that holds the working folder, since the host may have moved to a folder inside it."""
    folder = Path(_text(event, "cwd") or os.environ.get("CLAUDE_PROJECT_DIR") or Path.cwd())
    root = next(
        (each for each in (folder, *folder.parents) if (each / ".git").exists() and each != Path.home()), folder
    )
    return str(root)[-MAX_LABEL_CHARACTERS:]


def _text(event: Mapping[str, Any], name: str) -> str:
    value = event.get(name)
    return value if isinstance(value, str) else ""
