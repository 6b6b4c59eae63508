"""Opens the store for a subcommand, and finishes the work that it caused."""

from __future__ import annotations

import functools
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from keepsay import StoreError
from keepsay._adapters.cli.options import Command, store_option, user_option
from keepsay._adapters.cli.printing import say

if TYPE_CHECKING:
    from keepsay import Memory


def with_memory(command: Command) -> Command:
    """Adds --store and --user, and passes the open Memory first. It takes the command's own models and --shared."""

    @store_option
    @user_option
    @functools.wraps(command)
    def opened(store: str | None, user: str | None, **options: Any) -> None:
        from keepsay import Memory

        chosen = {name: options.pop(name, None) for name in ("llm", "embedder", "multilingual", "shared")}
        memory = Memory(store, user, **chosen, background=False)
        try:
            command(memory, **options)
        finally:
            # Closing scrubs what earlier commands forgot. A command that forgets closes the memory itself.
            try:
                memory.close()
            except StoreError as error:
                say(str(error))

    return opened


@contextmanager
def after_storing() -> Iterator[None]:
    """For work that follows a stored change. If the store fails it, as on a full disk, the command still succeeded."""
    try:
        yield
    except StoreError as error:
        say(f"The change is stored, but the work that follows from it waits for `keepsay consolidate`. {error}")


@contextmanager
def in_steps() -> Iterator[None]:
    """For a command that stores in several transactions, and can be repeated."""
    try:
        yield
    except StoreError as error:
        raise StoreError(f"{error} Part may be stored already: the same command does the rest.") from error


def finish(memory: Memory, *, wrote_much: bool = False) -> None:
    """Does the slow path that a one-shot command has caused. Failing jobs keep to their backoff.

    A user's jobs run in order, so a small write would otherwise wait for an import that was left for later.
    """
    from keepsay._api.host import work

    with after_storing():
        if not wrote_much and work.has_backlog(memory):
            say("Earlier work is still waiting. `keepsay consolidate` finishes it, and this with it.")
        else:
            work.finish(memory)
