"""Takes a user's next batch of jobs under a lease, runs it, and records how it went."""

import logging
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import chain

from keepsay._checks import storable
from keepsay._entries import Entry, new_id
from keepsay._errors import BudgetError, KeepsayError, ModelError, StoreError, for_clients
from keepsay._space import Space
from keepsay._store import jobs, log
from keepsay._store.jobs import Lease
from keepsay._store.users import Tx
from keepsay._worker.stages import STAGES, UPKEEP, Stage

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
class _Claim:
    stage: Stage
    lease: Lease
    attempts: int
    epoch: int


def drain(space: Space, *, retry: bool, thorough: bool = True) -> None:
    """Does all of a user's jobs that can be done now, and waits for those that another worker holds."""
    if retry:
        retry_failed(space)
    while not space.runtime.closing.is_set():
        if run_next(space):
            continue
        if _is_busy(space):
            time.sleep(0.02)
            continue
        keep_up(space, thorough=thorough)
        if not _is_busy(space):
            return


def has_backlog(space: Space) -> bool:
    """Whether more waits than a few seconds would clear."""
    with space.read() as tx:
        queues = [jobs.first(tx, stage.name, BACKLOG) for stage in STAGES if stage.is_available(space)]
    return any(len(queue) == BACKLOG and queue[0].error is None for queue in queues)


def is_held(space: Space) -> bool:
    """Whether some worker has a batch of this user's in hand."""
    stages, now = [stage.name for stage in STAGES if stage.is_available(space)], _seconds(space)
    with space.read() as tx:
        return jobs.any_leased(tx, stages, now, now + LEASE_SECONDS + SKEW_SECONDS)


def retry_failed(space: Space) -> None:
    space.runtime.embedding.wake()
    with space.write() as tx:
        jobs.retry(tx)


def keep_up(space: Space, *, thorough: bool) -> None:
    for upkeep in UPKEEP:
        upkeep(space, thorough)


def run_next(space: Space) -> bool:
    """Runs one batch. False if there was none to take."""
    claim = _claim(space)
    if claim is None and _shorten_impossible_waits(space):
        claim = _claim(space)
    if claim is None:
        return False
    try:
        with _renewed(space, claim.lease):
            with space.read() as tx:
                entries = list(log.by_keys(tx, claim.lease.event_keys).values())
            _run(space, claim, entries)
    except Exception as error:  # noqa: BLE001 - whatever went wrong, the jobs must stay queued and show why.
        _record_failure(space, claim, error)
    except BaseException:
        with space.write() as tx:
            _release(tx, claim.lease)
        raise
    return True


def _run(space: Space, claim: _Claim, entries: Sequence[Entry]) -> None:
    apply = claim.stage.prepare(space, entries)
    with space.write() as tx:
        still_held = _release(tx, claim.lease) == len(claim.lease.event_keys)
        # If anything was forgotten meanwhile, the result may quote it: do the work again.
        if apply and still_held and tx.version().epoch == claim.epoch:
            jobs.finish(tx, claim.lease)
            apply(tx)


def _claim(space: Space) -> _Claim | None:
    with space.read() as tx:
        if _next_batch(space, tx) is None:
            return None
    with space.write(wait=False) as tx:
        claim = _next_batch(space, tx) if tx.locked_at else None
        if claim:
            jobs.take(tx, claim.lease, _seconds(space) + LEASE_SECONDS)
        return claim


def _next_batch(space: Space, tx: Tx) -> _Claim | None:
    """The first stage whose head is free. A stage stays behind the one before it, unless that one is failing."""
    now, horizon = _seconds(space), tx.end_key
    for stage in (each for each in STAGES if each.is_available(space)):
        for set_aside in (False, True):
            queue = jobs.first(tx, stage.name, stage.batch, set_aside=set_aside)
            if not queue:
                continue
            # Each failure halves the batch, until the event at fault stands alone.
            size = stage.batch if set_aside else max(1, stage.batch >> queue[0].attempts)
            keys = [job.event_key for job in queue[:size] if job.event_key < horizon and job.available_at <= now]
            if keys[:1] == [queue[0].event_key] and not any(job.lease and job.available_at > now for job in queue):
                return _Claim(stage, Lease(new_id(), stage.name, keys), queue[0].attempts, tx.version().epoch)
            if not set_aside and queue[0].error is None:
                horizon = min(horizon, queue[0].event_key)
    return None


def _shorten_impossible_waits(space: Space) -> bool:
    """A wait that ends later than any that we set means that the clock has stepped back. False if there is none."""
    stages = [stage for stage in STAGES if stage.is_available(space)]
    with space.read() as tx:
        queues = [jobs.first(tx, each.name, each.batch, set_aside=aside) for each in stages for aside in (False, True)]
    now, impossible = _seconds(space), []
    for job in chain(*queues):
        longest = LEASE_SECONDS if job.lease else _longest_backoff(set_aside=job.set_aside)
        if job.available_at > now + longest + SKEW_SECONDS:
            impossible.append(job)
    if impossible:
        with space.write() as tx:
            for job in impossible:
                # A lease is not broken, since its holder may be alive and renew it.
                jobs.bring_forward(tx, job, now + LEASE_SECONDS if job.lease else now)
    return bool(impossible)


def _longest_backoff(*, set_aside: bool) -> float:
    return SET_ASIDE_SECONDS if set_aside else LONGEST_BACKOFF_SECONDS


def _is_busy(space: Space) -> bool:
    # Asked on both sides, since another worker may take a batch or finish one in between.
    if is_held(space):
        return True
    with space.read() as tx:
        has_next = _next_batch(space, tx) is not None
    return has_next or is_held(space)


def _release(tx: Tx, lease: Lease) -> int:
    return jobs.amend(tx, lease, lease=None, available_at=0.0)


def _record_failure(space: Space, claim: _Claim, error: Exception) -> None:
    if isinstance(error, KeepsayError):
        cause = storable(for_clients(error))[:MAX_ERROR_CHARACTERS]
        if isinstance(error, StoreError):
            logger.warning("The %s stage will be tried again. %s", claim.stage.name, error)
    else:
        cause = f"A fault in Keepsay ({type(error).__name__}). The `keepsay` logger has its traceback at level DEBUG."
        logger.debug("The %s stage failed.", claim.stage.name, exc_info=error)
    attempts = claim.attempts + (not isinstance(error, BudgetError))
    set_aside = attempts >= MAX_ATTEMPTS
    asked = error.retry_after or 0 if isinstance(error, ModelError) else 0
    wait = SET_ASIDE_SECONDS if set_aside else max(asked, 3**attempts)
    until = _seconds(space) + min(wait, _longest_backoff(set_aside=set_aside))
    if isinstance(error, BudgetError):  # The user may raise the budget before the day ends.
        until = _seconds(space) + BUDGET_RECHECK_SECONDS
    with space.write() as tx:
        jobs.amend(tx, claim.lease, lease=None, available_at=until, attempts=attempts, error=cause, set_aside=set_aside)


@contextmanager
def _renewed(space: Space, lease: Lease) -> Iterator[None]:
    """Keeps a lease alive, which lets it be short: a dead worker's jobs are soon taken over."""
    done = threading.Event()

    def renew() -> None:
        while not done.wait(LEASE_SECONDS / 3):
            with suppress(StoreError), space.write() as tx:
                jobs.amend(tx, lease, available_at=_seconds(space) + LEASE_SECONDS)

    heartbeat = threading.Thread(target=renew, name="keepsay-lease", daemon=True)
    heartbeat.start()
    try:
        yield
    finally:
        done.set()
        heartbeat.join()


def _seconds(space: Space) -> float:
    return space.now().timestamp()
