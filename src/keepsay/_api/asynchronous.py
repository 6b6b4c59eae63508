"""Memory for asyncio. Each method is the synchronous one, run on a thread, so there is one core."""

from __future__ import annotations

import asyncio
import copy
import functools
import os
import threading
from collections.abc import AsyncIterator, Callable, Coroutine, Mapping, Sequence
from typing import Any, Concatenate, Generic, ParamSpec, Self, TypeVar

from keepsay._api.memory import Memory
from keepsay._ask.results import ChatReply
from keepsay._base.settings import Settings
from keepsay._base.types import Event, Hit
from keepsay._models.custom import LanguageModel
from keepsay._models.embedder import Embedder
from keepsay._tasks.task import Task

P = ParamSpec("P")
R = TypeVar("R")
S = TypeVar("S")
W = TypeVar("W")


class _Threaded(Generic[S]):
    def __init__(self, blocking: S) -> None:
        self._blocking = blocking


def _threaded(method: Callable[Concatenate[S, P], R]) -> Callable[Concatenate[Any, P], Coroutine[Any, Any, R]]:
    return _wrapping(method, lambda result: result)


def _wrapping(
    method: Callable[Concatenate[S, P], R], wrap: Callable[[R], W]
) -> Callable[Concatenate[Any, P], Coroutine[Any, Any, W]]:
    @functools.wraps(method)
    async def call(self: Any, /, *args: P.args, **kwargs: P.kwargs) -> W:
        # By name, since the memory of a server has methods of its own.
        return wrap(await asyncio.to_thread(lambda: getattr(self._blocking, method.__name__)(*args, **kwargs)))

    return call


class AsyncTask(_Threaded[Task]):
    grow = _threaded(Task.grow)
    compress = _threaded(Task.compress)
    maintain = _threaded(Task.maintain)
    revise = _threaded(Task.revise)
    state = _threaded(Task.state)
    expand = _threaded(Task.expand)
    finish = _threaded(Task.finish)
    info = _threaded(Task.info)
    tree = _threaded(Task.tree)
    tools = _threaded(Task.tools)

    @property
    def id(self) -> str:
        return self._blocking.id

    @property
    def goal(self) -> str:
        return self._blocking.goal


class AsyncChatReply(_Threaded[ChatReply]):
    """Iterate it with `async for`, or await `text()`."""

    close = _threaded(ChatReply.close)

    @property
    def session(self) -> str:
        return self._blocking.session

    @property
    def hits(self) -> list[Hit]:
        return self._blocking.hits

    @property
    def quoted(self) -> bool:
        return self._blocking.quoted

    @property
    def stored(self) -> Event | None:
        return self._blocking.stored

    async def text(self) -> str:
        return await asyncio.to_thread(lambda: self._blocking.text)

    async def __aiter__(self) -> AsyncIterator[str]:
        pieces = iter(self._blocking)
        while (piece := await asyncio.to_thread(next, pieces, None)) is not None:
            yield piece


class _Part(_Threaded[Callable[[], Any]]):
    """One of memory's parts, such as its vault. Each of its public methods is awaited."""

    def __getattr__(self, name: str) -> Callable[..., Coroutine[Any, Any, Any]]:
        if name.startswith("_"):
            raise AttributeError(name)

        async def call(*args: Any, **kwargs: Any) -> Any:
            return await asyncio.to_thread(lambda: getattr(self._blocking(), name)(*args, **kwargs))

        return call


class AsyncMemory:
    """Memory with awaited methods. The store is opened, on a thread, when it is first used.

    Cancelling a call stops the waiting, not the work: a write that has begun is still stored.
    """

    def __init__(
        self,
        store: str | os.PathLike[str] | None = None,
        user: str | None = None,
        llm: str | LanguageModel | None = None,
        *,
        shared: Sequence[str] | None = None,
        embedder: str | os.PathLike[str] | Embedder | None = None,
        multilingual: bool | None = None,
        instructions: str | None = None,
        record_types: Sequence[type | Mapping[str, Any]] | None = None,
        background: bool = True,
    ) -> None:
        self._user: str = Settings(user=user).user
        self._open_by(
            lambda: Memory(
                store,
                user,
                llm,
                embedder=embedder,
                multilingual=multilingual,
                instructions=instructions,
                record_types=record_types,
                background=background,
                shared=shared,
            )
        )

    def _open_by(self, opener: Callable[[], Memory]) -> None:
        self._opener = opener
        self._opened: Memory | None = None
        self._opening = threading.Lock()

    @property
    def _blocking(self) -> Memory:
        with self._opening:
            self._opened = self._opened or self._opener()
            return self._opened

    @property
    def user(self) -> str:
        return self._user

    def for_user(self, user: str, *, shared: Sequence[str] | None = None) -> Self:
        """Another user's memory in the same store. It shares this one's connections and models, and closes with it."""
        other = copy.copy(self)
        other._user = user
        other._open_by(lambda: self._blocking.for_user(user, shared=shared))
        return other

    core = property(lambda self: _Part(lambda: self._blocking.core))
    graph = property(lambda self: _Part(lambda: self._blocking.graph))
    packs = property(lambda self: _Part(lambda: self._blocking.packs))
    topics = property(lambda self: _Part(lambda: self._blocking.topics))
    vault = property(lambda self: _Part(lambda: self._blocking.vault))

    users = _threaded(Memory.users)
    delete_user = _threaded(Memory.delete_user)
    limits = _threaded(Memory.limits)
    profile = _threaded(Memory.profile)
    add = _threaded(Memory.add)
    add_many = _threaded(Memory.add_many)
    remember = _threaded(Memory.remember)
    correct = _threaded(Memory.correct)
    restore = _threaded(Memory.restore)
    consolidate = _threaded(Memory.consolidate)
    search = _threaded(Memory.search)
    context = _threaded(Memory.context)
    augment = _threaded(Memory.augment)
    ask = _threaded(Memory.ask)
    tools = _threaded(Memory.tools)
    get = _threaded(Memory.get)
    events = _threaded(Memory.events)
    records = _threaded(Memory.records)
    dropped_proposals = _threaded(Memory.dropped_proposals)
    history = _threaded(Memory.history)
    preview_forget = _threaded(Memory.preview_forget)
    forget = _threaded(Memory.forget)
    tasks = _threaded(Memory.tasks)
    import_files = _threaded(Memory.import_files)
    imports = _threaded(Memory.imports)
    undo_import = _threaded(Memory.undo_import)
    export = _threaded(Memory.export)
    sync = _threaded(Memory.sync)
    backup = _threaded(Memory.backup)
    rebuild = _threaded(Memory.rebuild)
    status = _threaded(Memory.status)
    chat = _wrapping(Memory.chat, AsyncChatReply)
    task = _wrapping(Memory.task, AsyncTask)

    async def close(self) -> None:
        """Like `Memory.close`. It does nothing if the store was never opened."""
        await asyncio.to_thread(self._close_if_open)

    def _close_if_open(self) -> None:
        """Opening only to close would create a store, or fail again where a server is away."""
        with self._opening:
            if self._opened:
                self._opened.close()

    async def __aenter__(self) -> Self:
        await asyncio.to_thread(lambda: self._blocking)
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()
