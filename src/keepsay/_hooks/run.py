"""Answers one hook call. Whatever happens, the host is neither failed nor kept waiting."""

import json
import os
import subprocess
import sys
import threading
from typing import NoReturn, TextIO

from keepsay._checks import MAX_TEXT_BYTES
from keepsay._hooks.settings import PROGRAM

DEADLINE_SECONDS = 5.0


def run(store: str | None, user: str | None) -> NoReturn:
    # Anything else that is printed would be read by the host as context.
    host = os.fdopen(os.dup(1), "w", encoding="utf-8")
    os.dup2(2, 1)

    def answer() -> None:
        try:
            _answer(store, user, host)
        except Exception as error:  # noqa: BLE001 - memory being away must not stop the user's work.
            print(f"keepsay hook: {error}", file=sys.stderr, flush=True)

    working = threading.Thread(target=answer, daemon=True)
    working.start()
    working.join(DEADLINE_SECONDS)
    # A write is atomic and all else is a queued job, so nothing needs a tidy end, which a locked store would delay.
    os._exit(0)


def _answer(store: str | None, user: str | None, host: TextIO) -> None:
    event = json.loads(sys.stdin.read(2 * MAX_TEXT_BYTES).lstrip("\ufeff"))
    from keepsay._hooks import turns
    from keepsay._memory import Memory

    memory = Memory(store, user, background=False)
    memory._store.close.detach()  # Closing may scrub the file, which is the slow path's work.
    turn = turns.captured(memory, event)
    if turn:
        _start_slow_path(store, user)
    if reply := turns.recalled(memory, event, turn):
        print(reply, file=host, flush=True)


def _start_slow_path(store: str | None, user: str | None) -> None:
    chosen = {name: value for name, value in (("KEEPSAY_STORE", store), ("KEEPSAY_USER", user)) if value}
    quiet = subprocess.DEVNULL
    command = [*PROGRAM, "hook", "--slow-path"]
    subprocess.Popen(command, env=os.environ | chosen, stdin=quiet, stdout=quiet, stderr=quiet, start_new_session=True)
