"""`connect` and `connect_async`. Only the verbs that are more than one request and one answer are written here."""

import os
from collections.abc import Generator, Mapping, Sequence
from contextlib import closing, suppress
from functools import partial
from typing import Any, Self

from pydantic import BaseModel

from keepsay import (
    AsyncMemory,
    ChatReply,
    Event,
    Hit,
    InputError,
    Limits,
    Memory,
    Profile,
    Record,
    Task,
    TaskInfo,
    Tool,
)
from keepsay._adapters.remote import files
from keepsay._adapters.remote.connection import Connection, ForbiddenError
from keepsay._adapters.remote.operations import Api
from keepsay._adapters.remote.parts import RemoteCore, RemoteGraph, RemotePacks, RemoteTask, RemoteTopics, RemoteVault
from keepsay._adapters.remote.verbs import Method, Remote, Route, derived, named, value_of
from keepsay._api.host.basics import Settings, known_filters, label


def connect(
    url: str,
    token: str | None = None,
    user: str | None = None,
    *,
    shared: Sequence[str] | None = None,
    instructions: str | None = None,
    record_types: Sequence[type | Mapping[str, Any]] | None = None,
    timeout: float | None = 600,
    retries: int = 4,
) -> Memory:
    """The `Memory` that a Keepsay server holds.

    Unless they are given, the token is KEEPSAY_TOKEN, and the user and the shared memories are the key's.
    `instructions` and `record_types` go into the profile of each user whom it adds messages for.
    """
    given = {"instructions": instructions, "record_types": record_types}
    steering = {name: each for name, each in given.items() if each is not None}
    connection = Connection(url, Settings(token=token).get("token"), timeout=timeout, retries=retries)
    try:
        api = Api.described_by(connection, steering).on_behalf_of(user=None if user is None else _name(user))
        # This tries the token at once. A key that may only write is not told whose it is.
        with suppress(ForbiddenError):
            api = api.on_behalf_of(user=api.call("me")["user"])
        api = api.on_behalf_of(**api.whose, shared=shared)
    except BaseException:
        connection.close()
        raise
    return RemoteMemory(api, owns_connection=True)


def connect_async(
    url: str,
    token: str | None = None,
    user: str | None = None,
    *,
    shared: Sequence[str] | None = None,
    instructions: str | None = None,
    record_types: Sequence[type | Mapping[str, Any]] | None = None,
    timeout: float | None = 600,
    retries: int = 4,
) -> AsyncMemory:
    """The `AsyncMemory` that a Keepsay server holds. It connects when it is first used."""
    connecting = partial(
        connect,
        url,
        token,
        user,
        shared=shared,
        instructions=instructions,
        record_types=record_types,
        timeout=timeout,
        retries=retries,
    )
    return AsyncRemoteMemory(connecting, user)


class _AnyArguments(BaseModel, extra="allow"):
    """The server checks a tool's arguments."""


@derived(
    routes={"events": Route("find_events"), "records": Route("find_records")},
    local_only=["backup", "sync"],
)
class RemoteMemory(Remote, Memory):
    def __init__(self, api: Api, *, owns_connection: bool) -> None:
        super().__init__(api)
        self._owns_connection = owns_connection

    @property
    def user(self) -> str:
        return str(self._api.whose["user"] or self._api.call("me")["user"])

    core = property(lambda self: RemoteCore(self._api))
    graph = property(lambda self: RemoteGraph(self._api))
    packs = property(lambda self: RemotePacks(self._api))
    topics = property(lambda self: RemoteTopics(self._api))
    vault = property(lambda self: RemoteVault(self._api))

    def for_user(self, *args: Any, **kwargs: Any) -> Self:
        whose = named(Memory.for_user, *args, **kwargs)
        whose |= {"user": _name(whose["user"]), "shared": whose["shared"] or ()}
        return type(self)(self._api.on_behalf_of(**whose), owns_connection=False)

    def profile(self, **changes: Any) -> Profile:
        profile: Profile = self._show_or_change(Memory.profile, changes)
        return profile

    def limits(self, **changes: Any) -> Limits:
        limits: Limits = self._show_or_change(Memory.limits, changes)
        return limits

    def _show_or_change(self, method: Method, changes: dict[str, Any]) -> Any:
        arguments = named(method, **changes)
        is_change = any(each is not None for each in arguments.values())
        return self._call(method, Route("change_" * is_change + method.__name__), arguments)

    def get(self, id: str | None = None, *, ref: str | None = None, source: str | None = None) -> Event | Record:
        if (id is None) == (ref is None) or (id is not None and source is not None):
            raise InputError("Give either an id, or a ref with its source if it has one.")
        route = Route("get_by_ref" if id is None else "get")
        found: Event | Record = self._call(Memory.get, route, {"id": id, "ref": ref, "source": source})
        return found

    def task(self, *args: Any, **kwargs: Any) -> Task:
        arguments = named(Memory.task, *args, **kwargs)
        if (arguments["goal"] is None) == (arguments["id"] is None):
            raise InputError("Give a goal to start a task, or an id to resume one, but not both.")
        route = Route("start_task" if arguments["id"] is None else "task")
        sent = route.arguments(self._api, Memory.task, arguments)
        if "id" in sent and len(sent) > 1:
            raise InputError("A task gets its other arguments when it starts. Resume it by its id alone.")
        return RemoteTask(self._api, value_of(TaskInfo, self._api.call(route.operation, **sent)))

    def chat(self, *args: Any, **kwargs: Any) -> ChatReply:
        arguments = Route("chat").arguments(self._api, Memory.chat, named(Memory.chat, *args, **kwargs))
        response, opening = self._api.send("chat", arguments, stream=True), dict[str, Any]()

        def pieces() -> Generator[str, None, None]:
            with closing(response):
                parts = self._api.connection.parts(response)
                opening.update(next(parts, {}))
                yield ""
                yield from (part["text"] for part in parts)

        # Started here, the generator lets go of the connection also if the reply is closed unread.
        next(coming := pieces())
        hits = value_of(list[Hit], opening.get("hits"))
        stored = value_of(Event, opening["stored"]) if opening.get("stored") else None
        return ChatReply(session=opening["session"], hits=hits, quoted=opening["quoted"], stored=stored, _coming=coming)

    def tools(self, **where: Any) -> list[Tool]:
        def run(name: str, /, **arguments: Any) -> Any:
            return self._api.call("run_tool", name=name, arguments=arguments, **where)["text"]

        return [
            Tool(
                name=each["name"],
                description=each["description"],
                schema=each["schema"],
                function=partial(run, each["name"]),
                read_only=True,
                _arguments=_AnyArguments,
            )
            for each in self._api.call("tools", **known_filters(where))
        ]

    def import_files(self, *args: Any, **kwargs: Any) -> Any:
        arguments = named(Memory.import_files, *args, **kwargs)
        paths, progress = arguments.pop("paths"), arguments.pop("progress")
        arguments |= {"importers": tuple(arguments["importers"]), "me": arguments["me"] or None}
        route = Route("import_file", {"vault_key": "keepsay-vault-key"})
        return files.import_files(
            self._api, paths, progress, route.arguments(self._api, Memory.import_files, arguments)
        )

    def export(self, path: str | os.PathLike[str]) -> int:
        return files.export(self._api, path)

    def close(self) -> None:
        if self._owns_connection:
            self._api.connection.close()

    def __repr__(self) -> str:
        return f"connect({self._api.connection.url!r}, user={self._api.whose['user']!r})"


class AsyncRemoteMemory(AsyncMemory):
    def __init__(self, connecting: partial[Memory], user: str | None) -> None:
        self._user = user or ""
        self._open_by(connecting)

    @property
    def user(self) -> str:
        """Unless it was given, reading it before the first call waits for the server."""
        return self._user or self._blocking.user


def _name(user: str) -> str:
    if label("user", user) != user:
        raise InputError(f"A user's name must be printable text that is not empty, not {user!r}.")
    return user
