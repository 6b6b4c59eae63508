"""Texts under paths, which can be replaced, deleted and put again. LangGraph's items and Claude's files are such."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from typing import Any, Literal
from uuid import uuid4

from keepsay import Event, Memory
from keepsay.integrations._exact import MOST_RESULTS, add_version, all_events, blocking, escape, restore

Path = tuple[str, ...]


@dataclass
class Document:
    """Its path and text are restored only when asked for, so that a listing reveals no secret needlessly."""

    memory: Memory
    event: Event

    @cached_property
    def path(self) -> Path:
        return tuple(restore(self.memory, label) for label in self.event.metadata["path"])

    @cached_property
    def text(self) -> str:
        return restore(self.memory, self.event.text)

    @property
    def created_at(self) -> datetime:
        return datetime.fromisoformat(self.event.metadata["created_at"]).astimezone(UTC)


class Shelf:
    """A path is a session, which the store looks up by index. Its versions share a ref.

    Forgetting bars a ref for good, so a path gets a new one each time that it is created.
    """

    def __init__(self, memory: Memory, name: str, role: Literal["assistant", "system"]) -> None:
        self._memory, self._name, self._role = blocking(memory), name, role

    def get(self, path: Path) -> Document | None:
        newest = self._memory.events(session=self._session(path), newest_first=True, limit=1)
        return next((Document(self._memory, event) for event in newest), None)

    def put(self, path: Path, text: str, **notes: Any) -> None:
        current = self.get(path)
        created_at = current.created_at if current else datetime.now(UTC)
        metadata = {"path": [escape(label) for label in path], "created_at": created_at.isoformat(), **notes}
        for depth in range(len(path)):
            metadata |= self._inside(path[:depth])
        details: dict[str, Any] = {"role": self._role, "session": self._session(path), "metadata": metadata}
        if not (current and add_version(self._memory, current.event, escape(text), **details).text):
            self._memory.add(escape(text), ref=f"{self._name}:{uuid4()}", **details)

    def delete(self, path: Path) -> None:
        self._memory.forget(session=self._session(path))

    def under(self, folder: Path) -> list[Document]:
        """All below a folder, oldest first. Of two writers who created one path at once, the later counts."""
        newest = {event.session: event for event in all_events(self._memory, metadata=self._inside(folder))}
        return sorted((Document(self._memory, event) for event in newest.values()), key=lambda each: each.created_at)

    def scores(self, folder: Path, query: str, limit: int) -> dict[str, float]:
        """The best matches below a folder, by event id."""
        hits = self._memory.search(query, min(limit, MOST_RESULTS), metadata=self._inside(folder))
        return {id: hit.score for hit in reversed(hits) for id in hit.sources}

    def _session(self, path: Path) -> str:
        return f"{self._name}:{_digest(path)}"

    def _inside(self, folder: Path) -> dict[str, Any]:
        return {f"{self._name}_{len(folder)}": _digest(folder)}


def _digest(path: Sequence[str]) -> str:
    """A label may be long or hold a secret, so paths are looked up by this."""
    return hashlib.sha256(json.dumps(path).encode()).hexdigest()[:32]
