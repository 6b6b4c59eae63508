"""The measurements of one store. Each is given questions and messages that the store has not met."""

import json
import re
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TypeVar

import numpy as np

from benchmarks.speed.corpus import Message
from benchmarks.speed.timing import Figures, milliseconds, percentiles
from keepsay import Memory
from keepsay._jobs.run import run_next
from keepsay._models.embedder import DEFAULT_EMBEDDER, open_embedder
from keepsay._store import jobs
from keepsay._text.passages import passages

T = TypeVar("T")

QUESTIONS = 100
ADDS = 300
IMPORTED = 1_000
MESSAGES = QUESTIONS + 2 * IMPORTED + 2 * ADDS
SECONDS_BETWEEN_ADDS = 0.01
COLD_RUNS = 3


def floor(size: int, questions: Sequence[str]) -> Figures:
    """Embedding the question, and one exact float32 scan on every core for the ten nearest."""
    embedder = open_embedder(DEFAULT_EMBEDDER)
    (first,) = embedder.embed(["Loads the model."])
    matrix = np.random.default_rng(0).random((size, len(first)), np.float32)

    def nearest(question: str) -> None:
        np.argpartition(matrix @ embedder.embed([question], query=True)[0], -10)[-10:]

    return percentiles("floor", milliseconds(nearest, questions[:QUESTIONS]), (50,))


def in_use(store: str, questions: Sequence[str], messages: Sequence[Message]) -> Figures:
    """Run it in a process of its own, for the peak memory. It adds to the store."""
    asked, fresh = iter(questions), iter(messages)

    with Memory(store, "default", "none", background=False) as memory:
        status = memory.status()
        figures = {"disk, KB a message": status.size / status.events / 1000}
        memory.context(next(asked))
        figures |= percentiles("search", milliseconds(memory.search, _take(asked, QUESTIONS)))
        figures |= percentiles("context", milliseconds(memory.context, _take(asked, QUESTIONS)))
        figures |= _after_a_write(memory, _take(asked, QUESTIONS), _take(fresh, QUESTIONS))
        figures |= percentiles("add", milliseconds(lambda message: memory.add(**message), _take(fresh, ADDS)))
        memory.consolidate()
        figures |= _import(memory, _take(fresh, IMPORTED))
        figures["peak memory, MB"] = _peak_megabytes()
    return figures | _while_busy(store, _take(fresh, IMPORTED), _take(fresh, ADDS))


def cold(store: str, questions: Sequence[str]) -> Figures:
    """Whole processes, with the store in the system's cache."""
    keepsay, chosen = [sys.executable, "-m", "keepsay"], ["--store", store, "--user", "default"]

    def search(question: str) -> None:
        _run([*keepsay, "search", question, *chosen])

    def hook(question: str) -> None:
        event = {"hook_event_name": "UserPromptSubmit", "prompt": question, "session_id": "timed"}
        _run([*keepsay, "hook", *chosen], json.dumps(event))

    imports = milliseconds(_run, [[sys.executable, "-c", "import keepsay"]] * COLD_RUNS)
    searches, hooks = milliseconds(search, questions[-COLD_RUNS:]), []
    for question in questions[-COLD_RUNS:]:
        hooks += milliseconds(hook, [question])
        time.sleep(2 + searches[0] / 1000)  # It leaves a process behind, to do the slow path.
    taken = {"import keepsay, s": imports, "cold search, s": searches, "cold hook, s": hooks}
    return {name: statistics.median(each) / 1000 for name, each in taken.items()}


def _after_a_write(memory: Memory, questions: Sequence[str], messages: Sequence[Message]) -> Figures:
    taken = []
    for question, message in zip(questions, messages, strict=True):
        memory.add(**message)
        taken += milliseconds(memory.context, [question])
    return percentiles("context after an add", taken)


def _import(memory: Memory, messages: Sequence[Message]) -> Figures:
    """From the call until the last vector is stored, and until nothing is left to do."""
    texts = [
        f"{message['speaker']}: {span.of(message['text'])}" if message["speaker"] else span.of(message["text"])
        for message in messages
        for span in passages(message["text"])
    ]
    (alone,) = milliseconds(memory._user_store.runtime.embedding.embedder.embed, [texts])

    def embed(new: Sequence[Message]) -> None:
        memory.add_many(new)
        _embed_all(memory)

    (embedded,) = milliseconds(embed, [messages])
    (rest,) = milliseconds(Memory.consolidate, [memory])
    return {
        "embedder alone, messages/s": 1000 * len(messages) / alone,
        "import searchable, % of that": 100 * alone / embedded,
        "import consolidated, % of that": 100 * alone / (embedded + rest),
    }


def _while_busy(store: str, backlog: Sequence[Message], messages: Sequence[Message]) -> Figures:
    """Adds beside the background thread. Its backlog starts at deriving, the stage that holds the interpreter."""
    with Memory(store, "default", "none", background=False) as memory:
        memory.add_many(backlog)
        _embed_all(memory)
        waiting = _first_job(memory, "derive")
    with Memory(store, "default", "none") as memory:
        memory.search("Loads the model and the cache.")
        while _first_job(memory, "derive") == waiting:
            time.sleep(SECONDS_BETWEEN_ADDS)
        taken = []
        for message in messages:
            taken += milliseconds(lambda given: memory.add(**given), [message])
            time.sleep(SECONDS_BETWEEN_ADDS)
    return percentiles("add, slow path busy", taken, (50, 99))


def _embed_all(memory: Memory) -> None:
    while _first_job(memory, "embed") and run_next(memory._user_store):
        pass


def _first_job(memory: Memory, stage: jobs.StageName) -> list[int]:
    with memory._user_store.read() as tx:
        return [job.event_key for job in jobs.first(tx, stage, 1)]


def _take(items: Iterator[T], count: int) -> list[T]:
    return [next(items) for _ in range(count)]


def _run(command: Sequence[str], given: str = "") -> None:
    done = subprocess.run(command, input=given, text=True, capture_output=True)
    # The hook exits with 0 whatever happens, and a search without its embedder only warns.
    if done.returncode or done.stderr:
        raise RuntimeError(f"{command} failed: {done.stderr}")


def _peak_megabytes() -> float:
    """Linux's own count, since getrusage would include the parent's."""
    return int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]) * 1024 / 1e6
