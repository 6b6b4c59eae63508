"""The long wait after an import: a progress bar, an estimate, and the choice to leave it for later."""

from __future__ import annotations

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import click

from keepsay._adapters.cli.opened import after_storing, finish
from keepsay._adapters.cli.printing import counted, say

if TYPE_CHECKING:
    from keepsay._api.memory import Memory
    from keepsay._runtime.user_store import UserStore

TRIAL_SECONDS = 5
LONG_WAIT_SECONDS = 600
EVENTS_WITHOUT_ASKING = 50

_LATER = "They can be searched by their words now. `keepsay consolidate` does the rest."


@after_storing()
def consolidate(memory: Memory, wait: bool | None, yes: bool) -> None:
    user_store = memory._user_store
    if wait is False:
        say(_LATER)
        return
    events = memory.status().pending.get("derive", 0)
    if (llm := user_store.runtime.llm) and events > EVENTS_WITHOUT_ASKING and not yes:
        question = f"Let {llm.name} read {counted(events, 'event')}? That spends tokens."
        if not _agrees(question, default=False):
            say(f"{llm.name} is left out, and the built-in rules read these events. --yes lets it read an import.")
            user_store.runtime.llm = None
    try:
        if _work(user_store, patient=wait or yes):
            finish(memory)
            return
    except KeyboardInterrupt:
        pass
    say(_LATER)


def _work(user_store: UserStore, *, patient: bool) -> bool:
    """Runs the jobs, and says how long they will take once their pace is known. False if they are left for later."""
    from keepsay._jobs.run import run_next

    if not run_next(user_store):  # The first batch loads the models, so it says nothing of the pace.
        return True
    total, started = _waiting(user_store), time.monotonic()
    while time.monotonic() - started < TRIAL_SECONDS:
        if not run_next(user_store):
            return True
    left = _waiting(user_store)
    seconds = (time.monotonic() - started) * left / max(total - left, 1)
    say(f"The rest will take about {_duration(seconds)}. Ctrl-C leaves it for later.")
    if seconds > LONG_WAIT_SECONDS and not patient and not _agrees("Do it now?", default=True):
        return False
    with bar() as update:
        shown = 0.0
        while run_next(user_store):
            if time.monotonic() - shown > 2:
                update(1 - _waiting(user_store) / max(left, 1), "Consolidating")
                shown = time.monotonic()
    return True


def _waiting(user_store: UserStore) -> int:
    from keepsay._jobs.stages import STAGES
    from keepsay._store import jobs

    stages = {stage.name for stage in STAGES if stage.is_available(user_store)}
    with user_store.read() as tx:
        groups = [group for group in jobs.summary(tx) if group.stage in stages and not group.set_aside]
    # An event's job for the language model is queued only once the rules have read it.
    return sum(group.events * (2 if group.stage == "derive" and "refine" in stages else 1) for group in groups)


def _duration(seconds: float) -> str:
    if seconds < 90:
        return counted(max(1, round(seconds)), "second")
    return counted(round(seconds / 60), "minute") if seconds < 5400 else counted(round(seconds / 3600), "hour")


def _agrees(question: str, *, default: bool) -> bool:
    """With nobody at a terminal to ask, the answer is no."""
    return sys.stdin.isatty() and click.confirm(question, default=default, err=True)


@contextmanager
def bar() -> Iterator[Callable[[float, str], None]]:
    from rich.console import Console
    from rich.progress import Progress

    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as shown:
        task = shown.add_task("Starting", total=1)
        yield lambda done, label: shown.update(task, completed=done, description=label)
