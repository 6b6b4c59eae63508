"""Takes a user's next batch of jobs under a lease, runs it, and records how it went."""

import logging
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import chain

from keepsay._base.checks import storable
from keepsay._base.entries import Entry, new_id
from keepsay._base.errors import BudgetError, KeepsayError, ModelError, NotFoundError, StoreError, for_clients
from keepsay._jobs.gathering import stop_waiting
from keepsay._jobs.stages import Stage, available
from keepsay._jobs.upkeep import keep_up
from keepsay._runtime.user_store import UserStore
from keepsay._store import jobs, log
from keepsay._store.jobs import Lease
from keepsay._store.users import Tx

LEASE_SECONDS = 10.0
BACKLOG = 300
MAX_ATTEMPTS = 6
SET_ASIDE_SECONDS = 6 * 3600
LONGEST_BACKOFF_SECONDS = 900
BUDGET_RECHECK_SECONDS = 300
# How far the clocks of two workers may differ.
SKEW_SECONDS = 2.0
MAX_ERROR_CHARACTERS = 500

logger = logging.getLogger("keepsay")


@dataclass(frozen=True)
class _LeasedBatch:
    stage: Stage
    lease: Lease
    attempts: int
    # The user's count of removals when the batch was taken.
    epoch: int


def drain(user_store: UserStore, *, retry: bool, thorough: bool = True) -> None:
    """Does all of a user's jobs that can be done now, and waits for those that another worker holds."""
    if retry:
        retry_failed(user_store)
    while not user_store.runtime.closing.is_set():
        if run_next(user_store) or stop_waiting(user_store):
            continue
        if _is_busy(user_store):
            time.sleep(0.02)
            continue
        keep_up(user_store, thorough=thorough)
        if not _is_busy(user_store):
            return


def has_backlog(user_store: UserStore) -> bool:
    """Whether more jobs are waiting than a few seconds of work would clear."""
    with user_store.read() as tx:
        queues = [jobs.first(tx, stage.name, BACKLOG) for stage in available(user_store.runtime)]
    return any(len(queue) == BACKLOG and queue[0].error is None for queue in queues)


def is_held(user_store: UserStore) -> bool:
    """Whether some worker holds a lease on jobs of this user."""
    stages, now = [stage.name for stage in available(user_store.runtime)], _seconds(user_store)
    with user_store.read() as tx:
        return jobs.any_leased(tx, stages, now, now + LEASE_SECONDS + SKEW_SECONDS)


def retry_failed(user_store: UserStore) -> None:
    user_store.runtime.embedding.wake()
    with user_store.write() as tx:
        jobs.retry(tx)


def seconds_to_wait(user_store: UserStore) -> float | None:
    """After `run_next` has found nothing: until it may find something. None if the user has no jobs."""
    stages, now = [stage.name for stage in available(user_store.runtime)], _seconds(user_store)
    with user_store.read() as tx:
        heads = [job for job in jobs.heads(tx).values() if job.stage in stages]
    # Another worker may end a lease at any time.
    waits = [1.0 if job.lease else job.available_at - now for job in heads if job.available_at > now]
    return min(*waits or [1.0], BUDGET_RECHECK_SECONDS) if heads else None


def run_next(user_store: UserStore) -> bool:
    """Runs one batch. False if there was none to take."""
    batch = _take_batch(user_store)
    if batch is None and _shorten_impossible_waits(user_store):
        batch = _take_batch(user_store)
    if batch is None:
        return False
    try:
        with (
            user_store.runtime.tracer.span(f"keepsay.job.{batch.stage.name}") as span,
            _renewed(user_store, batch.lease),
        ):
            span.note({"keepsay.events": len(batch.lease.event_keys), "keepsay.failed_attempts": batch.attempts})
            with user_store.read() as tx:
                entries = list(log.by_keys(tx, batch.lease.event_keys).values())
            _run(user_store, batch, entries)
    except Exception as error:  # noqa: BLE001 - whatever went wrong, the jobs must stay queued and show why.
        _record_failure(user_store, batch, error)
    except BaseException:
        with user_store.write() as tx:
            _release(tx, batch.lease)
        raise
    return True


def _run(user_store: UserStore, batch: _LeasedBatch, entries: Sequence[Entry]) -> None:
    apply = batch.stage.prepare(user_store, entries)
    with user_store.write() as tx:
        still_held = _release(tx, batch.lease) == len(batch.lease.event_keys)
        # If anything was forgotten meanwhile, the result may quote it: do the work again.
        if apply and still_held and tx.version().epoch == batch.epoch:
            jobs.finish(tx, batch.lease)
            apply(tx)


def _take_batch(user_store: UserStore) -> _LeasedBatch | None:
    with user_store.read() as tx:
        if _next_batch(user_store, tx) is None:
            return None
    with user_store.write(wait=False) as tx:
        batch = _next_batch(user_store, tx) if tx.locked_at else None
        if batch:
            jobs.take(tx, batch.lease, _seconds(user_store) + LEASE_SECONDS)
        return batch


def _next_batch(user_store: UserStore, tx: Tx) -> _LeasedBatch | None:
    """The next jobs of the first stage that has any to take.

    An event waits until the earlier stages have done it, unless those stages are failing or wait for a lull.
    """
    # Events from the key `horizon` on are still waiting for an earlier stage.
    now, horizon = _seconds(user_store), tx.end_key
    heads = jobs.heads(tx)
    for stage in available(user_store.runtime):
        for set_aside in (False, True):
            queue = (
                jobs.first(tx, stage.name, stage.batch, set_aside=set_aside) if (stage.name, set_aside) in heads else []
            )
            if not queue:
                continue
            # Each failure halves the batch, until the event at fault stands alone.
            size = stage.batch if set_aside else max(1, stage.batch >> queue[0].attempts)
            keys = [job.event_key for job in queue[:size] if job.event_key < horizon and job.available_at <= now]
            if keys[:1] == [queue[0].event_key] and not any(job.lease and job.available_at > now for job in queue):
                return _LeasedBatch(stage, Lease(new_id(), stage.name, keys), queue[0].attempts, tx.version().epoch)
            if not set_aside and queue[0].error is None and (queue[0].lease or queue[0].available_at <= now):
                horizon = min(horizon, queue[0].event_key)
    return None


def _shorten_impossible_waits(user_store: UserStore) -> bool:
    """Cuts waits that are longer than any we set, as happens when the clock steps back. Says if there were any."""
    sizes = {stage.name: stage.batch for stage in available(user_store.runtime)}
    with user_store.read() as tx:
        queues = [jobs.first(tx, name, sizes[name], set_aside=aside) for name, aside in jobs.heads(tx) if name in sizes]
    now, impossible = _seconds(user_store), []
    for job in chain(*queues):
        longest = LEASE_SECONDS if job.lease else SET_ASIDE_SECONDS if job.set_aside else LONGEST_BACKOFF_SECONDS
        if job.available_at > now + longest + SKEW_SECONDS:
            impossible.append(job)
    if impossible:
        with user_store.write() as tx:
            for job in impossible:
                # A lease is not broken, since its holder may be alive and renew it.
                jobs.bring_forward(tx, job, now + LEASE_SECONDS if job.lease else now)
    return bool(impossible)


def _is_busy(user_store: UserStore) -> bool:
    # Leases are checked before and after the queue, since another worker may take a batch or finish one in between.
    if is_held(user_store):
        return True
    with user_store.read() as tx:
        has_next = _next_batch(user_store, tx) is not None
    return has_next or is_held(user_store)


def _release(tx: Tx, lease: Lease) -> int:
    return jobs.amend(tx, lease, lease=None, available_at=0.0)


def _record_failure(user_store: UserStore, batch: _LeasedBatch, error: Exception) -> None:
    if isinstance(error, KeepsayError):
        cause = storable(for_clients(error))[:MAX_ERROR_CHARACTERS]
        if isinstance(error, StoreError):
            logger.warning("The %s stage will be tried again. %s", batch.stage.name, error)
    else:
        cause = f"A fault in Keepsay ({type(error).__name__}). The `keepsay` logger has its traceback at level DEBUG."
        logger.debug("The %s stage failed.", batch.stage.name, exc_info=error)
    attempts = batch.attempts + (not isinstance(error, BudgetError))
    until, set_aside = _seconds(user_store) + _backoff(error, attempts), attempts >= MAX_ATTEMPTS
    with user_store.write() as tx:
        jobs.amend(tx, batch.lease, lease=None, available_at=until, attempts=attempts, error=cause, set_aside=set_aside)


def _backoff(error: Exception, attempts: int) -> float:
    if isinstance(error, BudgetError):  # The user may raise the budget before the day ends.
        return BUDGET_RECHECK_SECONDS
    if attempts >= MAX_ATTEMPTS:
        return SET_ASIDE_SECONDS
    asked = error.retry_after if isinstance(error, ModelError) else None
    return min(max(asked or 0, 3.0**attempts), LONGEST_BACKOFF_SECONDS)


@contextmanager
def _renewed(user_store: UserStore, lease: Lease) -> Iterator[None]:
    """Keeps a lease alive, which lets it be short: a dead worker's jobs are soon taken over."""
    done = threading.Event()

    def renew() -> None:
        while not done.wait(LEASE_SECONDS / 3):
            with suppress(StoreError, NotFoundError), user_store.write() as tx:
                jobs.amend(tx, lease, available_at=_seconds(user_store) + LEASE_SECONDS)

    heartbeat = threading.Thread(target=renew, name="keepsay-lease", daemon=True)
    heartbeat.start()
    try:
        yield
    finally:
        done.set()
        heartbeat.join()


def _seconds(user_store: UserStore) -> float:
    return user_store.now().timestamp()
