"""What many users, and one large one, cost the others. It needs Linux.

python -m benchmarks.many_users idle|fairness|caches|versions [--sqlite]
"""

import argparse
import os
import random
import statistics
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

from benchmarks.fleet import NEWS, SUBJECTS, processor_seconds, worker
from keepsay import Memory
from keepsay._jobs import upkeep
from keepsay._jobs.run import drain
from keepsay._models.embedder import DEFAULT_EMBEDDER
from tests.support.embedders import WordEmbedder
from tests.support.postgres import Postgres

NO_MODELS = {"KEEPSAY_EMBEDDER": "none", "KEEPSAY_UNDERSTANDING": "none"}
Figures = dict[str, float]


def idle(store: str, running: ExitStack, users: int = 2_000, seconds: int = 65) -> Figures:
    """A worker with no embedder, so that every user has a job that it cannot do. The time covers a round of upkeep."""
    os.environ.update(NO_MODELS)
    memory = running.enter_context(Memory(store, background=False))
    for number in range(users):
        user = memory.for_user(f"user-{number}")
        user.add(_sentence(number))
        drain(user._user_store, retry=False, thorough=False)
        upkeep.run_if_due(user._user_store)
    memory.add("Is the worker there?")
    process = worker(running, store, NO_MODELS)
    _wait(lambda: "derive" not in memory.status().pending)
    time.sleep(5)
    before = processor_seconds(process.pid)
    time.sleep(seconds)
    return {"idle worker, % of a core": 100 * (processor_seconds(process.pid) - before) / seconds}


def fairness(store: str, running: ExitStack) -> Figures:
    """How long one message's jobs take with one worker: alone, and while another user's 300 KB text is worked on."""
    memory = running.enter_context(Memory(store, embedder=DEFAULT_EMBEDDER, background=False))
    worker(running, store, {"KEEPSAY_EMBEDDER": DEFAULT_EMBEDDER})
    big, numbers = memory.for_user("big"), iter(range(10_000))

    def one_message() -> float:
        small, began = memory.for_user(f"small-{next(numbers)}"), time.monotonic()
        small.add("I moved to Oslo last week.")
        _wait(lambda: not small.status().pending)
        return time.monotonic() - began

    big.add_many([{"text": "I live in Rome."}, {"text": "I moved to Oslo last week."}])
    _wait(lambda: not big.status().pending)
    alone = [one_message() for _ in range(5)]
    began, beside = time.monotonic(), []
    big.add(" ".join(map(_sentence, range(10_000)))[:300_000])
    while big.status().pending:
        beside.append(one_message())
    return {
        "the large text, s": time.monotonic() - began,
        "a message alone, longest s": max(alone),
        "beside it, median s": statistics.median(beside),
        "beside it, longest s": max(beside),
    }


def caches(store: str, running: ExitStack, users: int = 10_000, megabytes: int = 64) -> Figures:
    """Each user has five messages with vectors of the default size. All are searched, through one process."""
    os.environ.update(NO_MODELS, KEEPSAY_CACHE_MB=str(megabytes))
    embedder = WordEmbedder(dimensions=384)
    memory = running.enter_context(Memory(store, embedder=embedder, background=False))
    caches, figures = memory._user_store.runtime.caches, {}
    for number in range(users + 1):
        user = memory.for_user(f"user-{number}")
        user.add_many({"text": _sentence(number * 5 + each)} for each in range(5))
        user.search("What about the garden?")
        embedder.texts.clear()
        if number == 0:
            before = _resident_bytes()
        elif number % (users // 4) == 0:
            figures[f"{number:,} users, MB grown"] = (_resident_bytes() - before) / 2**20
            figures[f"{number:,} users, MB counted"] = caches.size / 2**20
    return figures


def versions(store: str, running: ExitStack) -> Figures:
    os.environ.update(NO_MODELS)
    memory, figures = running.enter_context(Memory(store, background=False)), {}
    for hundred in range(20):
        began = time.process_time()
        for number in range(100):
            memory.add(f"The count is {hundred}.{number}.", ref="count")
        if hundred in (0, 19):
            figures[f"CPU ms an add, up to version {100 * hundred + 100:,}"] = (time.process_time() - began) * 10
    return figures


def _sentence(number: int) -> str:
    chance = random.Random(number)
    return f"{chance.choice(NEWS).format(chance.choice(SUBJECTS))} on day {number % 365}."


def _wait(is_done: Callable[[], bool]) -> None:
    while not is_done():
        time.sleep(0.05)


def _resident_bytes() -> int:
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")


if __name__ == "__main__":
    measures = {each.__name__: each for each in (idle, fairness, caches, versions)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=measures)
    parser.add_argument("--sqlite", action="store_true", help="in place of PostgreSQL")
    chosen = parser.parse_args()
    with ExitStack() as stack:
        if chosen.sqlite:
            location = f"{stack.enter_context(tempfile.TemporaryDirectory())}/memory.db"
        else:
            location = stack.enter_context(Postgres()).new_database()
        for name, figure in measures[chosen.measure](location, stack).items():
            print(f"{name:<40}{figure:,.2f}")
