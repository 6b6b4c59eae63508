"""The steps in time that no public call takes."""

import time
from datetime import timedelta

from keepsay._jobs import run


def stop_clock_at(memory, now):
    memory._user_store.runtime.clock = lambda: now


def travel(memory, **span):
    stop_clock_at(memory, memory._user_store.now() + timedelta(**span))


def run_due_jobs(memory):
    """As a worker does. `consolidate` would also try failed jobs before their time."""
    run.drain(memory._user_store, retry=False)


def eventually(is_done):
    deadline = time.monotonic() + 90
    while not is_done() and time.monotonic() < deadline:
        time.sleep(0.05)
    return is_done()
