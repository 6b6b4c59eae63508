"""The loop that keeps the slow path moving, for the users that this process serves or for all."""

import logging
import threading
import time
from collections.abc import Callable, Iterable

from keepsay._base.errors import KeepsayError, NotFoundError, StoreError
from keepsay._jobs.run import keep_up, run_next
from keepsay._runtime.user_store import Runtime, UserStore
from keepsay._store import jobs, scrub, users

POLL_SECONDS = 1.0
UPKEEP_SECONDS = 60.0
SCRUB_SECONDS = 600.0
# Work waits for a pause in the writing, up to a limit: batches are then full, and writers are not slowed.
QUIET_SECONDS = 0.25
LONGEST_DEFERRAL_SECONDS = 5.0
CLOSE_WAIT_SECONDS = 5.0

logger = logging.getLogger("keepsay")


class Background:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._everyone = False
        self._served: set[str] = set()
        self._last_write = 0.0
        # Due at once, since entries may have expired while no process had the store open.
        self._upkeep_at = 0.0
        self._woken = threading.Event()
        self._thread = threading.Thread(target=self.run, name="keepsay-slow-path", daemon=True)
        runtime.wake = self._wake

    def serve(self, user: str) -> None:
        self._served.add(user)

    def serve_everyone(self) -> None:
        """Takes on all users of the store, also those whom this process never hears from."""
        self._everyone = True
        self._upkeep_at = 0.0

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        """A model call that outlasts the wait is abandoned; its jobs run again when their lease ends."""
        self._runtime.closing.set()
        self._woken.set()
        if self._thread.is_alive() and self._thread is not threading.current_thread():
            self._thread.join(CLOSE_WAIT_SECONDS)

    def run(self) -> None:
        scrub_at = time.monotonic() + SCRUB_SECONDS
        while self._wait_for_work():
            try:
                self._run_waiting_jobs()
                if time.monotonic() > self._upkeep_at:
                    self._upkeep_at = time.monotonic() + UPKEEP_SECONDS
                    with self._runtime.database.read() as connection:
                        known = users.names(connection)
                    self._for_each(known, lambda user_store: keep_up(user_store, thorough=False))
                if time.monotonic() > scrub_at:
                    scrub_at = time.monotonic() + SCRUB_SECONDS
                    scrub.run_if_due(self._runtime.database)
            except Exception as error:  # noqa: BLE001 - the loop must outlive any fault.
                self._report(error)
                self._runtime.closing.wait(LONGEST_DEFERRAL_SECONDS)

    def _wake(self, user: str) -> None:
        self._last_write = time.monotonic()
        self._woken.set()

    def _wait_for_work(self) -> bool:
        self._woken.wait(POLL_SECONDS)
        self._yield_to_writers()
        self._woken.clear()
        return not self._runtime.closing.is_set()

    def _yield_to_writers(self) -> None:
        deadline = time.monotonic() + LONGEST_DEFERRAL_SECONDS
        while (pause := min(self._last_write + QUIET_SECONDS, deadline) - time.monotonic()) > 0:
            if self._runtime.closing.wait(pause):
                return

    def _run_waiting_jobs(self) -> None:
        """One batch for each waiting user in turn, so that one user's import starves nobody."""
        worked, until = True, time.monotonic() + UPKEEP_SECONDS
        while worked and time.monotonic() < until:
            with self._runtime.database.read() as connection:
                waiting = jobs.waiting_users(connection)
            worked = self._for_each(waiting, run_next)

    def _for_each(self, names: Iterable[str], work: Callable[[UserStore], bool | None]) -> bool:
        """Whether there was work for any of the users. A fault in one user's memory holds up no other user."""
        worked = False
        for name in names:
            if (self._everyone or name in self._served) and not self._runtime.closing.is_set():
                try:
                    worked |= bool(work(UserStore(self._runtime, name, brief=True)))
                except NotFoundError:
                    continue  # The user was deleted meanwhile.
                except StoreError:
                    raise  # The store is away for the other users too.
                except Exception as error:  # noqa: BLE001 - it is logged, and tried again in the next round.
                    self._report(error)
        return worked

    def _report(self, error: Exception) -> None:
        if not self._runtime.closing.is_set():
            cause = error if isinstance(error, KeepsayError) else type(error).__name__
            logger.warning("The slow path will try again: %s", cause)
            logger.debug("The slow path failed.", exc_info=error)
