"""The slow path, for hosts that decide themselves when it runs."""

import time
from collections.abc import Callable

from keepsay._api.memory import Memory
from keepsay._jobs import gathering, remaining, run
from keepsay._log import rebuild


def finish(memory: Memory) -> None:
    """Runs the jobs that are due. Unlike `consolidate`, it leaves failed jobs to their backoff."""
    run.drain(memory._user_store, retry=False, thorough=False)


def run_batch(memory: Memory) -> bool:
    """False if there was nothing to do."""
    return run.run_next(memory._user_store) or gathering.stop_waiting(memory._user_store)


def start_rebuild(memory: Memory, *, reembed: bool) -> None:
    """All of `Memory.rebuild` but the slow path."""
    rebuild.rebuild(memory._user_store, reembed=reembed)


def jobs_left(memory: Memory) -> int:
    return remaining.count(memory._user_store)


def has_backlog(memory: Memory) -> bool:
    return run.has_backlog(memory._user_store)


def is_being_done(memory: Memory) -> bool:
    """Whether some process is running this user's jobs now."""
    return run.is_held(memory._user_store)


def leave_out_llm(memory: Memory) -> None:
    memory._user_store.runtime.llm = None


def skip_closing(memory: Memory) -> None:
    """For a process that must end at once: closing may scrub the file, which takes time."""
    memory._store.close.detach()


def serve_all_users(memory: Memory) -> None:
    memory._store.background.serve_everyone()


def work_until(memory: Memory, is_stopped: Callable[[], bool]) -> None:
    """Runs every user's jobs. The memory must have been opened with `background=False`."""
    serve_all_users(memory)
    memory._store.background.start()
    while not is_stopped():
        time.sleep(0.2)
    memory._store.background.stop()
