"""A mem0 memory as an event of the log, and back."""

import hashlib
from collections.abc import Iterator, Mapping
from datetime import UTC, date, datetime
from typing import Any

from keepsay import Event, InputError
from keepsay.integrations._exact import FILLER

# An event's metadata is the caller's own, with mem0's fields beside it and this key for the rest.
OWN = "mem0"
IDS = ("user_id", "agent_id", "run_id")
FIELDS = (*IDS, "actor_id", "role", "attributed_to", "expiration_date")

Item = dict[str, Any]


def checked_ids(*given: object) -> dict[str, str]:
    """The user, agent and run ids that were given."""
    ids = {name: str(value).strip() for name, value in zip(IDS, given, strict=True) if value is not None}
    for name, value in ids.items():
        if not value:
            raise InputError(f"The {name} is empty.")
    return ids


def own_metadata(metadata: Mapping[str, Any] | None) -> dict[str, Any]:
    """As in mem0, metadata cannot give a memory to somebody else."""
    if not isinstance(metadata, Mapping | None):
        raise InputError(f"The metadata must be a dict, not {type(metadata).__name__}.")
    if OWN in (metadata or {}):
        raise InputError(f"The metadata key {OWN!r} is reserved. Choose another.")
    return {name: value for name, value in (metadata or {}).items() if name not in IDS}


def day(value: date | str | None) -> str | None:
    try:
        return None if value is None else date.fromisoformat(str(value)[:10]).isoformat()
    except ValueError:
        raise InputError("The expiration_date must be a date, such as 2030-12-31.") from None


def said(messages: Any) -> Iterator[tuple[str, dict[str, str]]]:
    """The text of each message that is kept, with its role and actor."""
    listed = [{"content": messages}] if isinstance(messages, str) else messages
    listed = [listed] if isinstance(listed, Mapping) else listed
    if not isinstance(listed, list) or not all(isinstance(each, Mapping) for each in listed):
        raise InputError("The messages must be a string, a dict or a list of dicts.")
    for message in listed:
        text, role = message.get("content") or "", message.get("role") or "user"
        if isinstance(text, list):
            text = "\n".join(part["text"] for part in text if isinstance(part, Mapping) and part.get("text"))
        if not isinstance(text, str):
            raise InputError(f"A message's content must be text or a list of parts, not {type(text).__name__}.")
        if text.strip() and role != "system":
            yield text, {"role": role} | ({"actor_id": message["name"]} if message.get("name") else {})


def details(metadata: Mapping[str, Any], id: str, created_at: str, updated_at: str | None) -> dict[str, Any]:
    """The arguments of `add` other than the text, its time and its ref."""
    role = metadata.get("role") or metadata.get("attributed_to") or "user"
    return {
        "role": role if role in ("user", "assistant") else "system",
        "speaker": metadata.get("actor_id"),
        "scope": metadata.get("agent_id"),
        "session": metadata.get("run_id"),
        "metadata": {**metadata, OWN: {"id": id, "created_at": created_at, "updated_at": updated_at}},
    }


def item_of(event: Event) -> Item:
    text, held = event.text.removesuffix(FILLER), event.metadata
    return {
        "id": held[OWN]["id"],
        "memory": text,
        "hash": hashlib.md5(text.encode(), usedforsecurity=False).hexdigest(),
        "metadata": {name: value for name, value in held.items() if name not in (OWN, *FIELDS)} or None,
        **held[OWN],
        **{name: held[name] for name in FIELDS if name in held},
    }


def revised(event: Event, metadata: Mapping[str, Any], at: str) -> dict[str, Any]:
    """The details of an event's next version."""
    return details(metadata, event.metadata[OWN]["id"], event.metadata[OWN]["created_at"], at)


def now() -> str:
    return datetime.now(UTC).isoformat()
