"""Answers one hook call. Whatever happens, the host is neither failed nor kept waiting.

A call that the helper answers should cost little more than starting Python, so the rest is imported when needed.
"""

import json
import os
import sys
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import NoReturn, TextIO

from keepsay._adapters.hooks import channel
from keepsay._adapters.hooks.channel import Call

DEADLINE_SECONDS = 5.0
# Twice the longest text that can be stored.
MAX_EVENT_CHARACTERS = 20 << 20


def answer_if_plain(arguments: Sequence[str]) -> None:
    """Answers a call in the form that `hook install` writes. For any other, it returns."""
    options = dict(zip(arguments[::2], arguments[1::2], strict=False))
    if 2 * len(options) == len(arguments) and options.keys() <= {"--store", "--user"} and not os.isatty(0):
        answer_host(options.get("--store"), options.get("--user"))


def answer_host(store: str | None, user: str | None) -> NoReturn:
    # Anything else that is printed would be read by the host as context.
    host = os.fdopen(os.dup(1), "w", encoding="utf-8")
    os.dup2(2, 1)
    chosen = {name: value for name, value in (("KEEPSAY_STORE", store), ("KEEPSAY_USER", user)) if value}
    environment = os.environ | chosen
    unstored: list[Call] = []

    def answer() -> None:
        try:
            unstored.append(call := _read_call())
            if (reply := channel.ask(environment, call)) is None:
                _answer_here(store, user, environment, host, unstored)
                return
            unstored.clear()
            host.write(reply["output"])
            host.flush()
            if reply["error"]:
                _complain(reply["error"])
        except Exception as error:  # noqa: BLE001 - memory being away must not stop the user's work.
            _complain(error)

    working = threading.Thread(target=answer, daemon=True)
    working.start()
    working.join(DEADLINE_SECONDS)
    if working.is_alive() and (late := unstored[:]):
        with suppress(OSError):
            _start_helper(environment, late[0])
    # A normal exit could wait on a locked store. Leaving at once is safe: writes are atomic, and jobs are queued.
    os._exit(0)


def _complain(error: object) -> None:
    print(f"keepsay hook: {error}", file=sys.stderr, flush=True)


def _read_call() -> Call:
    with open(0, encoding="utf-8", errors="replace", closefd=False) as given:
        event = given.read(MAX_EVENT_CHARACTERS)
    folder = os.environ.get("CLAUDE_PROJECT_DIR", "")
    with suppress(OSError):  # The working folder may have been deleted.
        folder = folder or os.getcwd()
    return Call(event=event, id=os.urandom(16).hex(), folder=folder)


def _answer_here(
    store: str | None, user: str | None, environment: Mapping[str, str], host: TextIO, unstored: list[Call]
) -> None:
    """`unstored` holds the call until its turn is in the store."""
    from keepsay._api.host.early import prepare_for_one_read

    prepare_for_one_read()
    from keepsay import Memory
    from keepsay._adapters.hooks import helper, turns
    from keepsay._api.host import work

    event = turns.event_of(unstored[0])
    memory = Memory(store, user, background=False)
    work.skip_closing(memory)
    turn = turns.captured(memory, event)
    unstored.clear()
    try:
        if reply := turns.recalled(memory, event, turn):
            print(reply, file=host, flush=True)
    finally:  # The helper starts after the answer, so that it does not delay it.
        # An MCP server that was closed at once may have left work, which the next brief needs.
        if turn or helper.idle_seconds() or work.jobs_left(memory):
            _start_helper(environment, None)


def _start_helper(environment: Mapping[str, str], unstored: Call | None) -> None:
    import subprocess
    import tempfile

    from keepsay._adapters.hooks.settings import PROGRAM

    command, quiet = [*PROGRAM, "hook", "--slow-path"], subprocess.DEVNULL
    # A pipe would hold this process up until the other had read it.
    with tempfile.TemporaryFile("w+", encoding="utf-8") as call:
        json.dump(unstored, call)
        call.seek(0)
        subprocess.Popen(command, env=environment, stdin=call, stdout=quiet, stderr=quiet, start_new_session=True)
