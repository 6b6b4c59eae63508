"""The slow path as a process of its own."""

from __future__ import annotations

import signal
import time
from typing import TYPE_CHECKING

import click

from keepsay._adapters.cli.opened import with_memory
from keepsay._adapters.cli.options import llm_option
from keepsay._adapters.cli.printing import say

if TYPE_CHECKING:
    from keepsay._api.memory import Memory


@click.command("worker")
@llm_option
@with_memory
def worker_command(memory: Memory) -> None:
    """Run the slow path for every user of a store, until stopped. Any number of workers can share one store."""
    runtime, background = memory._user_store.runtime, memory._store.background
    background.serve_everyone()
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, lambda *_: runtime.closing.set())
    say(f"Working on {runtime.database.name}. Stop with Ctrl-C.")
    background.start()
    while not runtime.closing.is_set():
        time.sleep(0.2)
    background.stop()
