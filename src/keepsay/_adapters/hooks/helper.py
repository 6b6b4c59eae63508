"""The process that a hook leaves behind. It does the slow path, and stays a while to answer later calls."""

import json
import os
import socket
import sys
import threading
import time
from contextlib import closing, suppress
from pathlib import Path

import keepsay
from keepsay import KeepsayError, Memory
from keepsay._adapters.hooks import channel, turns
from keepsay._adapters.hooks.channel import Call, Listener, Reply
from keepsay._api.host import work
from keepsay._api.host.basics import Settings, config_path
from keepsay._api.host.held import HeldStore

IDLE_SECONDS = 1800
LOOK_SECONDS = 2.0
# The slow path shares the interpreter with the answers, so it waits until the calls have paused for this long.
LULL_SECONDS = 1.0
LAST_WORK_SECONDS = 5.0


def idle_seconds() -> int:
    """How long a helper waits for another call. With 0 it only does the slow path."""
    settings = Settings()
    seconds = settings.number("hook_helper_seconds", IDLE_SECONDS)
    # The socket's name cannot tell which file a relative path in the config file means.
    file = _store_file(settings)
    return 0 if file and not file.is_absolute() and not settings.is_overridden("store") else seconds


def main() -> None:
    """The environment names the store and the user. Standard input holds any call that is not yet stored."""
    unstored: Call | None = json.load(sys.stdin)
    if unstored is None and (file := _store_file(Settings())) and not file.exists():
        return  # The store was deleted while this process started, and opening it would bring it back.
    files, listener, seconds = _files(), None, 0
    with suppress(OSError, KeepsayError):
        if seconds := idle_seconds():
            listener = Listener(os.environ)
    if listener is None:
        _do_slow_path(unstored)
        return
    with closing(listener), Memory(background=False) as memory:
        helper = _Helper(memory, files, unstored)
        helper.serve(listener, seconds)
        helper.stop()


def _store_file(settings: Settings) -> Path | None:
    return None if "://" in settings.store else Path(settings.store).expanduser()


def _do_slow_path(unstored: Call | None) -> None:
    if hasattr(os, "nice"):
        os.nice(10)
    with Memory(background=False) as memory:
        _store(memory, unstored)
        _finish(memory)


class _Helper:
    def __init__(self, memory: Memory, files: object, unstored: Call | None) -> None:
        self._memory, self._held, self._files = memory, HeldStore(memory), files
        self._last_call = time.monotonic()
        self._called, self._ending = threading.Event(), threading.Event()
        self._is_working = True
        self._worker = threading.Thread(target=self._work, args=[unstored], daemon=True)
        # An answer gives up the interpreter at each database call, and by default would wait 5 ms to get it back.
        sys.setswitchinterval(0.0002)
        self._worker.start()

    def serve(self, listener: Listener, idle_seconds: int) -> None:
        while True:
            connection = listener.accept(LOOK_SECONDS)
            is_idle = not (connection or self._is_working) and time.monotonic() - self._last_call > idle_seconds
            if is_idle or not listener.is_reachable() or not self._is_up_to_date(asks_store=bool(connection)):
                break
            if connection:
                self._last_call = time.monotonic()
                threading.Thread(target=self._answer, args=[connection], daemon=True).start()
        # A hook that is turned away starts a new helper, which must find the address free.
        listener.close()
        if connection:
            connection.close()

    def stop(self) -> None:
        """Jobs that are left stay queued for the next process."""
        self._ending.set()
        self._called.set()
        self._worker.join(LAST_WORK_SECONDS)
        if not self._held.is_same():  # Closing would save this process's index beside a store that it does not fit.
            work.skip_closing(self._memory)

    def _is_up_to_date(self, *, asks_store: bool) -> bool:
        return _files() == self._files and (self._held.is_same() if asks_store else self._held.is_in_place())

    def _answer(self, connection: socket.socket) -> None:
        with connection, suppress(OSError, ValueError):  # The hook may have given up.
            connection.sendall(channel.GREETING)
            channel.send(connection, self._reply(channel.receive(connection)))
        self._last_call = time.monotonic()
        self._called.set()

    def _reply(self, call: Call) -> Reply:
        try:
            event = turns.event_of(call)
            output = turns.recalled(self._memory, event, turns.captured(self._memory, event))
        except Exception as error:  # noqa: BLE001 - the hook reports it, as it does its own.
            return Reply(output="", error=str(error))
        return Reply(output=f"{output}\n" if output else "", error="")

    def _work(self, unstored: Call | None) -> None:
        # Nobody reads this process's errors. A job that fails shows in `keepsay status`, and the next call tries again.
        with suppress(Exception):
            _store(self._memory, unstored)
            self._memory.context("This loads the embedder and the index.")
        while not self._ending.is_set():
            self._is_working = True
            self._called.clear()
            with suppress(Exception):
                self._finish_jobs()
            with suppress(Exception):
                self._held.rest()
            self._is_working = False
            self._called.wait()

    def _finish_jobs(self) -> None:
        while self._wait_for_lull() and self._held.is_in_place():
            if not work.run_batch(self._memory):
                _finish(self._memory)
                return

    def _wait_for_lull(self) -> bool:
        """False if the helper is ending."""
        while (left := self._last_call + LULL_SECONDS - time.monotonic()) > 0 and not self._ending.wait(left):
            pass
        return not self._ending.is_set()


def _store(memory: Memory, call: Call | None) -> None:
    if call:
        turns.captured(memory, turns.event_of(call))


def _finish(memory: Memory) -> None:
    # If another process is at work, it will come to this turn too.
    if not work.is_being_done(memory):
        work.finish(memory)


def _files() -> object:
    """A value that changes when Keepsay's code or its config file does."""
    package = Path(keepsay.__file__).parent
    paths = [str(config_path())]
    for folder, below, names in os.walk(package):
        below[:] = (name for name in below if name not in ("__pycache__", "static"))
        paths += (f"{folder}/{name}" for name in names)
    stamps = {}
    for path in paths:
        with suppress(OSError):
            stamps[path] = os.stat(path).st_mtime_ns
    return stamps
