"""The measurements in a process that stays open. Each is given questions and messages that the store has not met."""

import re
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
IMPORTED = 300
MESSAGES = QUESTIONS + IMPORTED + 2 * ADDS + 1
SECONDS_BETWEEN_ADDS = 0.005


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
        status, saved = memory.status(), sum(file.stat().st_size for file in Path(f"{store}.index").glob("*"))
        figures = {"disk, KB a message": (status.size + saved) / status.events / 1000}
        with memory._user_store.read() as tx:
            figures["loading the index, s"] = milliseconds(memory._user_store.snapshot, [tx])[0] / 1000
        memory.context(next(asked))
        figures |= percentiles("search", milliseconds(memory.search, _take(asked, QUESTIONS)))
        figures |= percentiles("context", milliseconds(memory.context, _take(asked, QUESTIONS)))
        figures["peak memory of those reads, MB"] = _peak_megabytes()
        memory.add(**next(fresh) | {"role": "user"})  # So that the import does not wait for the trained models to load.
        memory.consolidate()
        figures |= _import(memory, _take(fresh, IMPORTED))
        figures["peak memory with the slow path, MB"] = _peak_megabytes()
        figures |= _after_a_write(memory, _take(asked, QUESTIONS), _take(fresh, QUESTIONS))
        figures |= percentiles("add", milliseconds(lambda message: memory.add(**message), _take(fresh, ADDS)))
    return figures | _while_busy(store, _take(fresh, ADDS))


def _after_a_write(memory: Memory, questions: Sequence[str], messages: Sequence[Message]) -> Figures:
    taken = []
    for question, message in zip(questions, messages, strict=True):
        memory.add(**message)
        taken += milliseconds(memory.context, [question])
    return percentiles("context after an add", taken)


def _import(memory: Memory, messages: Sequence[Message]) -> Figures:
    """From the call until the last vector is stored, and until nothing is left to do."""
    texts = [span.of(message["text"]) for message in messages for span in passages(message["text"])]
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


def _while_busy(store: str, messages: Sequence[Message]) -> Figures:
    """Adds beside the background thread. Its backlog starts at deriving, the stage that holds the interpreter."""
    with Memory(store, "default", "none", background=False) as memory:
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


def _peak_megabytes() -> float:
    """Linux's own count, since getrusage would include the parent's."""
    return int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]) * 1024 / 1e6
