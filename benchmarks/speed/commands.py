"""The measurements of whole processes, with the store in the system's cache."""

import json
import os
import signal
import socket
import statistics
import struct
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from benchmarks.speed.timing import Figures, milliseconds

COLD_RUNS = 3
LATER_PROMPTS = 5
# A hook's helper loads its models during the first of these pauses, and does the slow path in the others.
FIRST_PAUSE_SECONDS, PAUSE_SECONDS = 4.0, 1.5
HELPER_START_SECONDS = 60


def searches(store: str, questions: Sequence[str]) -> Figures:
    """The first one finds no saved index, and ends only once it has saved one."""
    first, *later = (_seconds(["search", question, *_of(store)]) for question in questions[: COLD_RUNS + 1])
    return {"first search of all, s": first, "cold search, s": statistics.median(later)}


def hooks(store: str, questions: Sequence[str]) -> Figures:
    """It adds the prompts to the store."""
    asked, cold, later = iter(questions), [], []

    def prompt(environment: Mapping[str, str]) -> float:
        event = {"hook_event_name": "UserPromptSubmit", "prompt": next(asked), "session_id": "timed"}
        return _seconds(["hook", *_of(store)], json.dumps(event), environment)

    for run in range(COLD_RUNS):
        with _own_helper() as environment:
            cold.append(prompt(environment))
            for number in range(LATER_PROMPTS if run == COLD_RUNS - 1 else 0):
                time.sleep(PAUSE_SECONDS if number else FIRST_PAUSE_SECONDS)
                later.append(1000 * prompt(environment))
    return {"cold hook, s": statistics.median(cold), "a hook's later prompts, ms": statistics.median(later)}


def _of(store: str) -> list[str]:
    return ["--store", store, "--user", "default"]


def _seconds(arguments: Sequence[str], given: str = "", environment: Mapping[str, str] | None = None) -> float:
    def run(command: list[str]) -> None:
        done = subprocess.run(command, input=given, env=environment, text=True, capture_output=True)
        # The hook exits with 0 whatever happens, and a search without its embedder only warns.
        if done.returncode or done.stderr:
            raise RuntimeError(f"{command} failed: {done.stderr}")

    return milliseconds(run, [[sys.executable, "-m", "keepsay", *arguments]])[0] / 1000


@contextmanager
def _own_helper() -> Iterator[Mapping[str, str]]:
    """An environment in which no helper listens yet. The one that a hook starts in it is ended afterwards."""
    with tempfile.TemporaryDirectory() as folder:
        yield os.environ | {"XDG_RUNTIME_DIR": folder}
        deadline = time.monotonic() + HELPER_START_SECONDS
        while (helper := _listener(Path(folder))) is None:
            if time.monotonic() > deadline:
                raise RuntimeError("The hook started no helper.")
            time.sleep(0.05)
        os.kill(helper, signal.SIGKILL)
        time.sleep(0.2)


def _listener(folder: Path) -> int | None:
    """The process that listens on a socket in this folder."""
    for path in folder.glob("*/*"):
        with suppress(OSError), socket.socket(socket.AF_UNIX) as probe:
            probe.connect(str(path))
            return int(struct.unpack("3i", probe.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12))[0])
    return None
