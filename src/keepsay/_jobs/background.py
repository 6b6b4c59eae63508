"""Keeps the slow path moving, for the users that this process serves or for all."""

import threading
import time
from typing import TYPE_CHECKING

from keepsay._extract import languages
from keepsay._runtime.saving import save_and_scrub, save_indexes
from keepsay._runtime.user_store import Runtime
from keepsay._store import moving
from keepsay._store.users import MAIN

if TYPE_CHECKING:
    from keepsay._jobs.turns import Turns

CHORES_SECONDS = 5.0
SCRUB_SECONDS = 600.0
CLOSE_WAIT_SECONDS = 5.0


class Background:
    """Each database has a thread of its own, so one that is away holds up only its users."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._served: set[str] | None = set()
        self._shards: dict[str, tuple[Turns, threading.Thread]] = {}
        self._lock = threading.Lock()
        self._chores = threading.Thread(target=self._do_chores, name="keepsay-chores", daemon=True)
        runtime.wake = self._wake

    def serve(self, user: str) -> None:
        if self._served is not None:
            self._served.add(user)

    def serve_everyone(self) -> None:
        """Takes on all users of the store, also those whom this process never hears from."""
        self._served = None
        for turns, _ in self._shards.values():
            turns.look_again()

    def start(self) -> None:
        self._work_on([MAIN])
        self._chores.start()

    def stop(self) -> None:
        """A model call that outlasts the wait is abandoned; its jobs run again when their lease ends."""
        self._runtime.closing.set()
        threads = [self._chores, *(thread for _, thread in self._shards.values())]
        self._work_on([])
        deadline = time.monotonic() + CLOSE_WAIT_SECONDS
        # The last reference to a store may be dropped in one of these threads, which must not wait for itself.
        if not threading.current_thread().name.startswith("keepsay-"):
            for thread in filter(threading.Thread.is_alive, threads):
                thread.join(max(0, deadline - time.monotonic()))

    def _wake(self, user: str) -> None:
        for turns, _ in self._shards.values():
            turns.note_write(user)

    def _serves(self, user: str) -> bool:
        return self._served is None or user in self._served

    def _work_on(self, shards: list[str]) -> None:
        with self._lock:
            going_on = {}
            for shard in [] if self._runtime.closing.is_set() else shards:
                going_on[shard] = self._shards.get(shard) or self._start_turns(shard)
            for shard in self._shards.keys() - going_on:
                self._shards[shard][0].stop()
            self._shards = going_on

    def _start_turns(self, shard: str) -> tuple["Turns", threading.Thread]:
        from keepsay._jobs.turns import Turns  # A process that starts no thread need not import the stages.

        turns = Turns(self._runtime, shard, self._serves)
        thread = threading.Thread(target=turns.run, name="keepsay-slow-path", daemon=True)
        thread.start()
        return turns, thread

    def _do_chores(self) -> None:
        """What concerns the store as a whole."""
        from keepsay._jobs.turns import report

        runtime, scrub_at, pause = self._runtime, time.monotonic() + SCRUB_SECONDS, 0.0
        while not runtime.closing.wait(pause):
            pause = CHORES_SECONDS
            try:
                self._work_on(runtime.directory.shard_names())
                languages.follow(runtime)
                save_indexes(runtime)
                if time.monotonic() > scrub_at:
                    scrub_at = time.monotonic() + SCRUB_SECONDS
                    save_and_scrub(runtime)
                if len(self._shards) > 1 and self._served is None:
                    moving.remove_spare_copies(runtime.directory)
            except Exception as error:  # noqa: BLE001 - the loop must outlive any fault.
                report(runtime, error)
