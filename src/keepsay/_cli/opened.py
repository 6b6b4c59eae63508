"""Opens the store for a subcommand, and finishes the work that it caused."""

from __future__ import annotations

import functools
from typing import TYPE_CHECKING, Any

from keepsay._cli.options import Command, store_option, user_option
from keepsay._cli.printing import say

if TYPE_CHECKING:
    from keepsay._memory import Memory


def with_memory(command: Command) -> Command:
    """Adds --store and --user, and passes the open Memory first. A command's own --llm and --embedder are used."""

    @store_option
    @user_option
    @functools.wraps(command)
    def opened(store: str | None, user: str | None, **options: Any) -> None:
        from keepsay._memory import Memory

        llm, embedder = options.pop("llm", None), options.pop("embedder", None)
        with Memory(store, user, llm, embedder=embedder, background=False) as memory:
            command(memory, **options)

    return opened


def finish(memory: Memory, *, wrote_much: bool = False) -> None:
    """Does the slow path that a one-shot command has caused. Failing jobs keep to their backoff.

    A user's jobs run in order, so a small write would otherwise wait for an import that was left for later.
    """
    from keepsay._worker.run import drain, has_backlog

    if not wrote_much and has_backlog(memory._space):
        say("Earlier work is still waiting. `keepsay consolidate` finishes it, and this with it.")
    else:
        drain(memory._space, retry=False, thorough=False)
