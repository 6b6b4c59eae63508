"""What many users, and one large one, cost the others. It needs Linux.

python -m benchmarks.many_users idle|fairness|caches|versions [--sqlite]
"""

import argparse
import json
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
from keepsay._runtime.user_store import UserStore
from keepsay._store import integrity
from keepsay._store.tables import KEY_BITS, all_tables
from tests.support.embedders import WordEmbedder
from tests.support.postgres import Postgres

NO_MODELS = {"KEEPSAY_EMBEDDER": "none", "KEEPSAY_UNDERSTANDING": "none"}
Figures = dict[str, float]


def idle(store: str, running: ExitStack, users: int = 2_000, seconds: int = 65) -> Figures:
    """A worker with no embedder, so that every user has a job that it cannot do. The time covers a round of upkeep."""
    os.environ.update(NO_MODELS)
    memory = running.enter_context(Memory(store, background=False))
    first = memory.for_user("user-1")
    first.add(_sentence(0))
    drain(first._user_store, retry=False, thorough=False)
    upkeep.run_if_due(first._user_store)
    _clone(first, users)
    first.add("Is the worker there?")
    process = worker(running, store, NO_MODELS)
    _wait(lambda: "derive" not in first.status().pending)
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


def caches(store: str, running: ExitStack, users: int = 10_000, messages: int = 20, megabytes: int = 64) -> Figures:
    """The messages have vectors of the default size. One process loads every user, as a search does."""
    os.environ.update(NO_MODELS, KEEPSAY_CACHE_MB=str(megabytes))
    memory = running.enter_context(Memory(store, "user-1", embedder=WordEmbedder(dimensions=384), background=False))
    memory.add_many({"text": _sentence(number)} for number in range(messages))
    memory.search("What about the garden?")
    _clone(memory, users)
    before, figures = _resident_bytes(), {}
    for number in range(1, users + 1):
        user_store = UserStore(memory._user_store.runtime, f"user-{number}")
        with user_store.read() as tx:
            assert len(user_store.snapshot(tx).postings("day")) == messages
        if number % (users // 4) == 0:
            figures[f"{number:,} users, MB grown"] = (_resident_bytes() - before) / 2**20
            figures[f"{number:,} users, MB counted"] = memory._user_store.runtime.caches.size / 2**20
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


def _clone(first: Memory, users: int) -> None:
    """Makes further users with the first one's log, passages, vectors and jobs, which is far quicker than adding."""
    numbers = f"WITH RECURSIVE numbers(n) AS (SELECT 2 UNION ALL SELECT n + 1 FROM numbers WHERE n < {users})"
    shift = f" + (n - 1) * {1 << KEY_BITS}"
    with first._user_store.write() as tx:
        for name in ("users", "events", "passages", "vectors", "jobs"):
            changed = {"id": "n", "name": "'user-' || n"} if name == "users" else {"user_id": "n"}
            columns = all_tables().tables[name].c.keys()
            values = (changed.get(each, f'"{each}"' + (shift if each.endswith("key") else "")) for each in columns)
            into = f"INSERT INTO {name} ({', '.join(map(json.dumps, columns))})"
            tx.connection.exec_driver_sql(f"{into} {numbers} SELECT {', '.join(values)} FROM {name}, numbers")
        integrity.rebuild_word_index(tx.connection)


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
