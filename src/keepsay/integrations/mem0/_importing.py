"""Reads memories out of mem0: from an open store, or from what its `get_all` or an export gave."""

import json
import os
from collections.abc import Mapping
from datetime import datetime
from pathlib import Path
from typing import Any

from keepsay import InputError
from keepsay.integrations.mem0._items import FIELDS, IDS, OWN, Item, checked_ids, details, now

_MOST_FILE_BYTES = 500 * 1024 * 1024
_FIRST_READ = 1000
_STORES_OWN = ("data", "hash", "created_at", "updated_at", "text_lemmatized")


def messages_in(source: Any) -> list[dict[str, Any]]:
    """Messages for `add_many`, oldest first. All are checked before any is stored."""
    if hasattr(source, "vector_store"):
        source = _stored(source.vector_store)
    elif isinstance(source, str | os.PathLike):
        source = _exported(Path(source).expanduser())
    if isinstance(source, Mapping):
        source = source.get("results", source.get("memories"))
    if not isinstance(source, list):
        raise InputError('Give a mem0 Memory, or a list of memories: bare, under "results", or in a JSON file.')
    messages = []
    for place, item in enumerate(source):
        try:
            messages.append(_message(item))
        except (ValueError, TypeError) as error:
            raise InputError(f"Memory {place} cannot be read: {error} Nothing was imported.") from error
    return sorted(messages, key=lambda message: message["at"].timestamp())


def _stored(vector_store: Any) -> list[Item]:
    """`get_all` cannot list every user's memories, but the vector store can. It has no cursor, only a limit."""
    limit = _FIRST_READ
    while True:
        rows = vector_store.list(None, limit)
        rows = rows[0] if rows and isinstance(rows[0], list | tuple) else rows
        if len(rows) < limit:
            break
        limit *= 4
    return [
        {
            **row.payload,
            "id": row.id,
            "memory": row.payload.get("data"),
            "metadata": {name: value for name, value in row.payload.items() if name not in _STORES_OWN},
        }
        for row in rows
    ]


def _exported(path: Path) -> Any:
    try:
        if path.stat().st_size > _MOST_FILE_BYTES:
            raise ValueError("it is over the limit of 500 MB")
        return json.loads(path.read_bytes())
    except (OSError, ValueError, RecursionError) as error:
        raise InputError(f"{path} cannot be read as a JSON export of mem0: {error}.") from error


def _message(item: Any) -> dict[str, Any]:
    if not (isinstance(item, Mapping) and item.get("id") and isinstance(item.get("memory"), str)):
        raise ValueError('It needs an "id" and a "memory".')
    if not (ids := checked_ids(*(item.get(name) or None for name in IDS))):
        raise ValueError("It has no user_id, agent_id or run_id.")
    metadata = {name: value for name, value in dict(item.get("metadata") or {}).items() if name not in (OWN, *IDS)}
    metadata |= {name: item[name] for name in (*FIELDS, "categories") if item.get(name) and name not in IDS} | ids
    created_at, updated_at = item.get("created_at") or now(), item.get("updated_at")
    message = {"text": item["memory"], "at": datetime.fromisoformat(updated_at or created_at)}
    return message | details(metadata, str(item["id"]), created_at, updated_at)
