"""mem0's `AsyncMemory`. Each method is the synchronous one, run on a thread."""

import asyncio
import functools
from collections.abc import Callable, Coroutine, Generator, Mapping
from typing import Any, Concatenate, ParamSpec, Self, TypeVar

from keepsay.integrations.mem0._memory import Memory

P = ParamSpec("P")
R = TypeVar("R")


def _awaited(verb: Callable[Concatenate[Memory, P], R]) -> Callable[Concatenate[Any, P], Coroutine[Any, Any, R]]:
    @functools.wraps(verb)
    async def call(self: Any, /, *args: P.args, **kwargs: P.kwargs) -> R:
        return await asyncio.to_thread(verb, self._blocking, *args, **kwargs)

    return call


class AsyncMemory:
    """It takes the arguments of `Memory`. As in mem0, `close` is not awaited."""

    def __init__(self, config: Any = None, **options: Any) -> None:
        self._blocking = Memory(config, **options)

    @classmethod
    def from_config(cls, config_dict: Mapping[str, Any], **options: Any) -> Self:
        return cls(config_dict, **options)

    def __await__(self) -> Generator[Any, None, Self]:
        """So that a program which awaits `from_config` works too."""
        return asyncio.sleep(0, self).__await__()

    add = _awaited(Memory.add)
    get = _awaited(Memory.get)
    get_all = _awaited(Memory.get_all)
    search = _awaited(Memory.search)
    update = _awaited(Memory.update)
    delete = _awaited(Memory.delete)
    delete_all = _awaited(Memory.delete_all)
    history = _awaited(Memory.history)
    reset = _awaited(Memory.reset)
    import_memories = _awaited(Memory.import_memories)

    def close(self) -> None:
        self._blocking.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await asyncio.to_thread(self.close)
