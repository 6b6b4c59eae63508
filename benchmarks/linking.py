"""What linking an event costs, in a store and in one ten times larger.

python -m benchmarks.linking LOCOMO_PATH
"""

import argparse
import itertools
import statistics
import tempfile
import time
from collections.abc import Iterator, Sequence
from datetime import timedelta
from pathlib import Path
from typing import Any

from benchmarks import datasets
from keepsay import Memory
from keepsay._graph import linker
from keepsay._runtime.embedding import backlog_of, embed_passages
from keepsay._store import log, vectors

BATCH, BATCHES = 64, 5


def endless(conversations: Sequence[datasets.Conversation]) -> Iterator[dict[str, Any]]:
    """The messages over and over, each round as new sessions some years on."""
    for number in itertools.count():
        for conversation in conversations:
            for message in conversation.messages:
                session = f"{number} {conversation.name} {message['session']}"
                yield message | {"session": session, "at": message["at"] + timedelta(days=1000 * number)}


def link_milliseconds(memory: Memory, messages: Sequence[dict[str, Any]]) -> float:
    """Processor time an event, for events that have their vectors."""
    user_store = memory._user_store
    ids = [event.id for event in memory.add_many(messages)]
    with user_store.read() as tx:
        entries = list(log.by_ids(tx, ids).values())
        backlog = backlog_of(tx, vectors.lacking_for_events(tx, [entry.key for entry in entries]))
    embed_passages(user_store, backlog)
    start = time.thread_time()
    apply = linker.prepare(user_store, entries)
    with user_store.write() as tx:
        apply(tx)
    return 1000 * (time.thread_time() - start) / len(entries)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("path", type=Path)
    parser.add_argument("--messages", type=int, default=10_000, help="the larger size")
    options = parser.parse_args()
    stream = endless(datasets.locomo(options.path))

    print(f"{'messages':>9}{'link, ms an event':>20}")
    with tempfile.TemporaryDirectory() as folder, Memory(Path(folder) / "linking.db", background=False) as memory:
        for size in (options.messages // 10, options.messages):
            memory.add_many(itertools.islice(stream, max(0, size - memory.status().events)))
            memory.consolidate()
            links = [link_milliseconds(memory, list(itertools.islice(stream, BATCH))) for _ in range(BATCHES)]
            print(f"{size:>9,}{statistics.median(links):>20.2f}")


if __name__ == "__main__":
    main()
