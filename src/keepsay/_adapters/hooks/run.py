"""Answers one hook call. Whatever happens, the host is neither failed nor kept waiting."""

import json
import os
import subprocess
import sys
import tempfile
import threading
import uuid
from contextlib import suppress
from typing import Any, NoReturn, TextIO

from keepsay._adapters.hooks.settings import PROGRAM
from keepsay._api.host.basics import MAX_TEXT_BYTES, parsed_json

DEADLINE_SECONDS = 5.0


def answer_host(store: str | None, user: str | None) -> NoReturn:
    # Anything else that is printed would be read by the host as context.
    host = os.fdopen(os.dup(1), "w", encoding="utf-8")
    os.dup2(2, 1)
    unstored: dict[str, Any] = {}

    def answer() -> None:
        try:
            _answer(store, user, host, unstored)
        except Exception as error:  # noqa: BLE001 - memory being away must not stop the user's work.
            print(f"keepsay hook: {error}", file=sys.stderr, flush=True)

    working = threading.Thread(target=answer, daemon=True)
    working.start()
    working.join(DEADLINE_SECONDS)
    if working.is_alive() and (late := dict(unstored)):
        with suppress(OSError):
            _start_slow_path(store, user, late)
    # A normal exit could wait on a locked store. Leaving at once is safe: writes are atomic, and jobs are queued.
    os._exit(0)


def slow_path(store: str | None, user: str | None) -> None:
    """The detached process. Its standard input holds any turn that the hook had no time to store."""
    from keepsay import Memory
    from keepsay._adapters.hooks import turns
    from keepsay._api.host import work

    if hasattr(os, "nice"):
        os.nice(10)
    with Memory(store, user, background=False) as memory:
        turns.captured(memory, json.load(sys.stdin))
        # If another process is at work, it will come to this turn too.
        if not work.is_being_done(memory):
            work.finish(memory)


def _answer(store: str | None, user: str | None, host: TextIO, unstored: dict[str, Any]) -> None:
    """`unstored` holds the event until its turn is in the store."""
    event = parsed_json("event", sys.stdin.read(2 * MAX_TEXT_BYTES).lstrip("\ufeff"))
    # At the deadline both this process and the detached one may store the turn. The id makes that one event.
    event["call_id"] = uuid.uuid4().hex
    unstored.update(event)
    from keepsay import Memory
    from keepsay._adapters.hooks import turns
    from keepsay._api.host import work

    memory = Memory(store, user, background=False)
    work.skip_closing(memory)
    turn = turns.captured(memory, event)
    unstored.clear()
    try:
        if reply := turns.recalled(memory, event, turn):
            print(reply, file=host, flush=True)
    finally:  # The slow path starts after the answer, so that it does not delay it.
        # An MCP server that was closed at once may have left work, which the next brief needs.
        if turn or work.jobs_left(memory):
            _start_slow_path(store, user, {})


def _start_slow_path(store: str | None, user: str | None, unstored: dict[str, Any]) -> None:
    chosen = {name: value for name, value in (("KEEPSAY_STORE", store), ("KEEPSAY_USER", user)) if value}
    environment, quiet = os.environ | chosen, subprocess.DEVNULL
    command = [*PROGRAM, "hook", "--slow-path"]
    # A pipe would hold this process up until the other had read it.
    with tempfile.TemporaryFile("w+", encoding="utf-8") as event:
        json.dump(unstored, event)
        event.seek(0)
        subprocess.Popen(command, env=environment, stdin=event, stdout=quiet, stderr=quiet, start_new_session=True)
