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
    from keepsay import Memory

TRIAL_SECONDS = 5
LONG_WAIT_SECONDS = 600
EVENTS_WITHOUT_ASKING = 50

_LATER = "They can be searched by their words now. `keepsay consolidate` does the rest."


@after_storing()
def consolidate(memory: Memory, wait: bool | None, yes: bool) -> None:
    from keepsay._api.host import setup, work

    if wait is False:
        say(_LATER)
        return
    events = memory.status().pending.get("derive", 0)
    if (llm := setup.llm_name(memory)) and events > EVENTS_WITHOUT_ASKING and not yes:
        question = f"Let {llm} read {counted(events, 'event')}? That spends tokens."
        if not _agrees(question, default=False):
            say(f"{llm} is left out, and the built-in models read these events. --yes lets it read an import.")
            work.leave_out_llm(memory)
    try:
        if _work(memory, patient=wait or yes):
            finish(memory)
            return
    except KeyboardInterrupt:
        pass
    say(_LATER)


def _work(memory: Memory, *, patient: bool) -> bool:
    """Runs the jobs, and says how long they will take once their pace is known. False if they are left for later."""
    from keepsay._api.host import work

    if not work.run_batch(memory):  # The first batch loads the models, so it says nothing of the pace.
        return True
    total, started = work.jobs_left(memory), time.monotonic()
    while time.monotonic() - started < TRIAL_SECONDS:
        if not work.run_batch(memory):
            return True
    left = work.jobs_left(memory)
    seconds = (time.monotonic() - started) * left / max(total - left, 1)
    say(f"The rest will take about {_duration(seconds)}. Ctrl-C leaves it for later.")
    if seconds > LONG_WAIT_SECONDS and not patient and not _agrees("Do it now?", default=True):
        return False
    work_through(memory)
    return True


def work_through(memory: Memory) -> None:
    from keepsay._api.host import work

    total, shown = work.jobs_left(memory), 0.0
    with bar() as update:
        while work.run_batch(memory):
            if time.monotonic() - shown > 2:
                update(1 - work.jobs_left(memory) / max(total, 1), "Consolidating")
                shown = time.monotonic()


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
