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
        memory, listed = self.memory_of(user_id), _with_refs(messages)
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

    def held(self, ids: Iterable[str]) -> set[str]:
        return set(filter(self.find, ids))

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
            self._unlist(session=event.metadata[OWN]["id"])

    def forget_everything(self) -> None:
        for memory in self.everyone():
            memory.forget(metadata={OWN: "*"})
        self._unlist(everything=True)

    def _unlist(self, **which: Any) -> None:
        self._entries.forget(**which)

    def _owner(self, entry: Event) -> Memory:
        return self._memory.for_user(restore(self._entries, entry.metadata["user"]))


class OneUser(Directory):
    """For a server's key that reaches one user alone. Every id is theirs, so it needs no entries."""

    def __init__(self, memory: Memory) -> None:
        self._memory, self._user = memory.for_user(memory.user), memory.user

    def memory_of(self, user_id: str | None) -> Memory:
        if user_id != self._user:
            raise InputError(
                f"This key reaches only the user {self._user!r}. Give that as user_id, or use an administrator's key."
            )
        return self._memory

    def add(self, user_id: str | None, messages: Iterable[Mapping[str, Any]]) -> list[Event]:
        return self.memory_of(user_id).add_many(_with_refs(messages))

    def held(self, ids: Iterable[str]) -> set[str]:
        return self._by_id().keys() & set(ids)

    def find(self, id: str) -> tuple[Memory, Event] | None:
        event = self._by_id().get(str(id))
        return (self._memory, event) if event else None

    def everyone(self) -> list[Memory]:
        return [self._memory]

    def _by_id(self) -> dict[str, Event]:
        return {each.metadata[OWN]["id"]: each for each in all_events(self._memory, metadata={OWN: "*"})}

    def _unlist(self, **which: Any) -> None:
        pass


def directory_of(memory: Memory) -> Directory:
    try:
        memory.for_user(_DIRECTORY_USER).events(limit=1)
    except PermissionError:
        return OneUser(memory)
    return Directory(memory)


def _with_refs(messages: Iterable[Mapping[str, Any]]) -> list[dict[str, Any]]:
    return [{**each, "ref": f"mem0:{uuid4()}"} for each in messages]


def current(memory: Memory, ref: str | None) -> Event | None:
    with suppress(NotFoundError):
        if ref and isinstance(event := memory.get(ref=ref), Event):
            return event
    return None
