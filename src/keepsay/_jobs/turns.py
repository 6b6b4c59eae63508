"""Whose turn it is among the users of one database. A turn is one batch of jobs, or the user's upkeep.

Turns run one after another. One that takes long goes on in its thread while the next starts, so that it delays nobody.
"""

import logging
import random
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from keepsay._base.errors import KeepsayError, NotFoundError
from keepsay._jobs import run, upkeep
from keepsay._jobs.stages import available
from keepsay._runtime.user_store import Runtime, UserStore
from keepsay._store import jobs
from keepsay._store.users import Version

IDLE_POLL_SECONDS = 1.0
BUSY_POLL_SECONDS = 0.2
UPKEEP_SECONDS = 60.0
FAULT_PAUSE_SECONDS = 5.0
LONG_TURN_SECONDS = 0.15
MOST_TURNS = 8
# A user whose last turn was long starts none beyond this many, which leaves room for those with little to do.
MOST_TURNS_FOR_BACKLOGS = 4
# Work waits for a pause in its user's writing, up to a limit: batches are then full, and the writer is not slowed.
QUIET_SECONDS = 0.25
LONGEST_DEFERRAL_SECONDS = 5.0

logger = logging.getLogger("keepsay")


@dataclass
class _Waiting:
    has_jobs: bool = False
    version: Version | None = None
    upkeep_since: float | None = None
    had_long_turn: bool = False
    # Jobs that are in backoff are not looked at again until then, or until the user's memory changes.
    rests_until: float = 0.0

    def is_overdue(self, now: float) -> bool:
        return self.upkeep_since is not None and now > self.upkeep_since + UPKEEP_SECONDS


class Turns:
    def __init__(self, runtime: Runtime, shard: str, serves: Callable[[str], bool]) -> None:
        self._runtime, self._shard, self._serves = runtime, shard, serves
        self._changed = threading.Condition()
        # In the order of their next turns.
        self._waiting: dict[str, _Waiting] = {}
        self._running: dict[str, float] = {}
        # When each user's present run of writes began, and its last write.
        self._writing: dict[str, tuple[float, float]] = {}
        self._poll_at = self._upkeep_at = 0.0
        self._is_stopped = self._upkeeps_turn = False

    def note_write(self, user: str) -> None:
        now = time.monotonic()
        with self._changed:
            if user not in self._writing:
                self._poll_at = min(self._poll_at, now + QUIET_SECONDS)
                self._changed.notify()
            self._writing[user] = self._writing.get(user, (now, now))[0], now

    def look_again(self) -> None:
        self._upkeep_at = 0.0

    def stop(self) -> None:
        with self._changed:
            self._is_stopped = True
            self._changed.notify()

    def run(self) -> None:
        """Until it is stopped, and the turns under way have ended."""
        while not self._is_stopped:
            if time.monotonic() >= self._poll_at:
                self._poll()
            with self._changed:
                if not self._is_stopped:
                    self._changed.wait(min(self._start_next(), self._poll_at - time.monotonic()))
        with self._changed:
            self._changed.wait_for(lambda: not self._running)

    def _poll(self) -> None:
        now = time.monotonic()
        try:
            with self._runtime.directory.database(self._shard).read() as connection:
                queued = jobs.waiting_users(connection, self._shard, [stage.name for stage in available(self._runtime)])
                due = upkeep.due_users(self._runtime, connection, self._shard) if now >= self._upkeep_at else None
        except Exception as error:  # noqa: BLE001 - the loop must outlive any fault.
            report(self._runtime, error)
            with self._changed:
                self._waiting.clear()
                self._poll_at, self._upkeep_at = time.monotonic() + FAULT_PAUSE_SECONDS, 0.0
            return
        with self._changed:
            # Workers take users in different orders, and so seldom meet.
            for user in filter(self._serves, random.sample(list(queued), len(queued))):
                waiting = self._waiting.setdefault(user, _Waiting())
                # A turn under way may end in a rest without having seen the change, so the next poll notes it.
                if waiting.version != queued[user] and user not in self._running:
                    waiting.rests_until, waiting.version = 0.0, queued[user]
                waiting.has_jobs = True
            if due is not None:
                self._upkeep_at = now + UPKEEP_SECONDS
                for user in filter(self._serves, random.sample(due, len(due))):
                    waiting = self._waiting.setdefault(user, _Waiting())
                    waiting.upkeep_since, waiting.rests_until = waiting.upkeep_since or now, 0.0
            self._writing = {user: run for user, run in self._writing.items() if now < run[1] + QUIET_SECONDS}
            is_busy = self._running or self._writing or any(each.rests_until < now for each in self._waiting.values())
            self._poll_at = time.monotonic() + (BUSY_POLL_SECONDS if is_busy else IDLE_POLL_SECONDS)

    def _start_next(self) -> float:
        """Gives the seconds after which it is worth calling again."""
        now = time.monotonic()
        if (newest := max(self._running.values(), default=None)) and now < newest + LONG_TURN_SECONDS:
            return newest + LONG_TURN_SECONDS - now
        self._upkeeps_turn = not self._upkeeps_turn
        user = None
        # Jobs come first. If they never end, upkeep that is overdue gets every other turn.
        for name, waiting in self._waiting.items():
            if self._is_ready(name, waiting, now):
                user = user or name
                if waiting.has_jobs or (self._upkeeps_turn and waiting.is_overdue(now)):
                    user = name
                    break
        if user is None:
            return IDLE_POLL_SECONDS
        threading.Thread(target=self._turn, args=(user, self._waiting[user]), name="keepsay-turn", daemon=True).start()
        self._running[user] = now
        return LONG_TURN_SECONDS

    def _is_ready(self, user: str, waiting: _Waiting, now: float) -> bool:
        if now < waiting.rests_until or user in self._running:
            return False
        first, last = self._writing.get(user, (0.0, 0.0))
        has_room = len(self._running) < (MOST_TURNS_FOR_BACKLOGS if waiting.had_long_turn else MOST_TURNS)
        return has_room and now >= min(last + QUIET_SECONDS, first + LONGEST_DEFERRAL_SECONDS)

    def _turn(self, user: str, waiting: _Waiting) -> None:
        began, rest = time.monotonic(), None
        try:
            with suppress(NotFoundError):  # The user was deleted meanwhile.
                rest = self._work(UserStore(self._runtime, user, brief=True), waiting)
        except Exception as error:  # noqa: BLE001 - a fault in one user's memory holds up no other user.
            report(self._runtime, error)
            rest = FAULT_PAUSE_SECONDS if waiting.has_jobs else None
        with self._changed:
            del self._running[user]
            self._waiting.pop(user, None)
            if rest is not None:
                now = time.monotonic()
                waiting.rests_until, waiting.had_long_turn = now + rest, now - began > LONG_TURN_SECONDS
                self._waiting[user] = waiting
            self._changed.notify()

    def _work(self, user_store: UserStore, waiting: _Waiting) -> float | None:
        """Gives the seconds until the user's next turn, or None if they need none."""
        has_worked = waiting.has_jobs and run.run_next(user_store)
        if waiting.upkeep_since and (not has_worked or waiting.is_overdue(time.monotonic())):
            waiting.upkeep_since = None
            upkeep.run_if_due(user_store)
        return 0.0 if has_worked else run.seconds_to_wait(user_store) if waiting.has_jobs else None


def report(runtime: Runtime, error: Exception) -> None:
    if not runtime.closing.is_set():
        cause = error if isinstance(error, KeepsayError) else type(error).__name__
        logger.warning("The slow path will try again: %s", cause)
        logger.debug("The slow path failed.", exc_info=error)
