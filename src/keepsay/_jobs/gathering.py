"""Live messages wait for a lull before a language model reads them: a call for one costs nearly what ten do."""

from collections.abc import Sequence
from typing import Any

from keepsay._runtime.user_store import UserStore
from keepsay._store import jobs, log
from keepsay._store.users import Tx

FULL = 40
# While a chat goes on, its first message waits for at most this many lulls.
LONGEST_WAIT_IN_LULLS = 6


def wait_for_lull(user_store: UserStore, tx: Tx) -> None:
    """Called when events have joined the queue. It puts off all that wait, unless they make a full batch."""
    if user_store.runtime.llm and (waiting := _waiting(tx)):
        lull, oldest = user_store.runtime.budget.lull, log.by_keys(tx, [waiting[0].event_key])[waiting[0].event_key]
        until = min(user_store.now().timestamp() + lull, oldest.learned_at.timestamp() + LONGEST_WAIT_IN_LULLS * lull)
        _make_available(tx, waiting, until if len(waiting) < FULL else 0.0)


def stop_waiting(user_store: UserStore) -> bool:
    """For a caller who wants the work done now. Says if any was waiting."""
    if not user_store.runtime.llm:
        return False
    with user_store.read() as tx:
        if not any(job.available_at for job in _waiting(tx)):
            return False
    with user_store.write() as tx:
        _make_available(tx, _waiting(tx), 0.0)
    return True


def _waiting(tx: Tx) -> list[Any]:
    return [job for job in jobs.first(tx, "refine", 2 * FULL) if job.lease is None and job.error is None]


def _make_available(tx: Tx, waiting: Sequence[Any], at: float) -> None:
    jobs.schedule(tx, "refine", [job.event_key for job in waiting if job.available_at != at], at)
