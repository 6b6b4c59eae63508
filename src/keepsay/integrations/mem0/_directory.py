"""Each mem0 user is a Keepsay user. mem0 also finds a memory by its id alone, so a directory says whose it is."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any
from uuid import uuid4

from keepsay import Event, InputError, Memory, NotFoundError
from keepsay.integrations._exact import all_events, escape, restore
from keepsay.integrations.mem0._items import OWN

_DIRECTORY_USER = "mem0 directory"
_NO_USER = "mem0 agents"


class Directory:
    """An entry's session is the memory's id. Refs are random: a forgotten one is barred, but an id may come back."""

    def __init__(self, memory: Memory) -> None:
        self._memory, self._entries = memory, memory.for_user(_DIRECTORY_USER)

    def memory_of(self, user_id: str | None) -> Memory:
        if user_id in (_DIRECTORY_USER, _NO_USER):
            raise InputError(f"The user_id {user_id!r} is reserved. Choose another.")
        return self._memory.for_user(user_id or _NO_USER)

    def add(self, user_id: str | None, messages: Iterable[Mapping[str, Any]]) -> list[Event]:
        """Adds all of one user's messages or none. They are listed first, so none is ever stored but not found."""
        memory = self.memory_of(user_id)
        listed = [{**each, "ref": f"mem0:{uuid4()}"} for each in messages]
        self._entries.add_many(
            {
                "text": "(memory)",
                "role": "system",
                "session": each["metadata"][OWN]["id"],
                "metadata": {"user": escape(memory.user), "ref": each["ref"]},
            }
            for each in listed
        )
        return memory.add_many(listed)

    def find(self, id: str) -> tuple[Memory, Event] | None:
        for entry in self._entries.events(session=str(id), newest_first=True):
            memory = self._owner(entry)
            if event := current(memory, entry.metadata["ref"]):
                return memory, event
        return None

    def everyone(self) -> list[Memory]:
        one_each = {entry.metadata["user"]: entry for entry in all_events(self._entries)}
        return [self._owner(entry) for entry in one_each.values()]

    def forget(self, memory: Memory, events: Iterable[Event]) -> None:
        for event in events:
            with suppress(NotFoundError):  # Another caller was first.
                memory.forget(event.id)
            self._entries.forget(session=event.metadata[OWN]["id"])

    def forget_everything(self) -> None:
        for memory in self.everyone():
            memory.forget(metadata={OWN: "*"})
        self._entries.forget(everything=True)

    def _owner(self, entry: Event) -> Memory:
        return self._memory.for_user(restore(self._entries, entry.metadata["user"]))


def current(memory: Memory, ref: str | None) -> Event | None:
    with suppress(NotFoundError):
        if ref and isinstance(event := memory.get(ref=ref), Event):
            return event
    return None
