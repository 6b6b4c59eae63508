"""The slow path as a process of its own."""

from __future__ import annotations

import signal
import sys
import threading
from typing import TYPE_CHECKING

import click

from keepsay._adapters.cli.opened import with_memory
from keepsay._adapters.cli.options import llm_option
from keepsay._adapters.cli.printing import say

if TYPE_CHECKING:
    from keepsay import Memory


@click.command("worker")
@llm_option
@with_memory
def worker_command(memory: Memory) -> None:
    """Run the slow path for every user of a store, until stopped. Any number of workers can share one store."""
    from keepsay._api.host import setup, work

    # A turn waits for the interpreter after each database call, by default 5 ms while another turn computes.
    sys.setswitchinterval(0.0005)
    stopping = threading.Event()
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, lambda *_: stopping.set())
    say(f"Working on {setup.store_name(memory)}. Stop with Ctrl-C.")
    work.work_until(memory, stopping.is_set)
