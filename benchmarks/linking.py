"""What linking an event and walking the graphs cost, in a store and in one ten times larger.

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

import numpy as np

from benchmarks import datasets
from keepsay import Memory
from keepsay._consolidate import linker
from keepsay._embed import embed_passages
from keepsay._recall.match import match
from keepsay._recall.question import read_question
from keepsay._recall.request import query_of
from keepsay._recall.search import with_vector
from keepsay._recall.walk import walk
from keepsay._store import log, vectors

BATCH, BATCHES, QUESTIONS = 64, 5, 200


def endless(conversations: Sequence[datasets.Conversation]) -> Iterator[dict[str, Any]]:
    """The messages over and over, each round as new sessions some years on."""
    for number in itertools.count():
        for conversation in conversations:
            for message in conversation.messages:
                session = f"{number} {conversation.name} {message['session']}"
                yield message | {"session": session, "at": message["at"] + timedelta(days=1000 * number)}


def link_milliseconds(memory: Memory, messages: Sequence[dict[str, Any]]) -> float:
    """Processor time an event, for events that have their vectors."""
    space = memory._space
    ids = [event.id for event in memory.add_many(messages)]
    with space.read() as tx:
        entries = list(log.by_ids(tx, ids).values())
        lacking = vectors.lacking_for_events(tx, [entry.key for entry in entries])
    embed_passages(space, lacking)
    start = time.thread_time()
    apply = linker.prepare(space, entries)
    with space.write() as tx:
        apply(tx)
    return 1000 * (time.thread_time() - start) / len(entries)


def walk_milliseconds(memory: Memory, text: str) -> float:
    space = memory._space
    query = with_vector(space, query_of(space, text))
    with space.read() as tx:
        view, question = space.view(tx), read_question(text, query.now)
        fit = match(view, text, query.vector).overall(slice(None)).clip(0)
        start = time.thread_time()
        walk(view, query, question, fit / fit.max(), np.ones(view.size, np.bool_))
        return 1000 * (time.thread_time() - start)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("path", type=Path)
    parser.add_argument("--messages", type=int, default=10_000, help="the larger size")
    options = parser.parse_args()
    conversations = datasets.locomo(options.path)
    stream, questions = endless(conversations), conversations[0].questions[:QUESTIONS]

    print(f"{'messages':>9}{'link, ms an event':>20}{'walk, ms':>11}")
    with tempfile.TemporaryDirectory() as folder, Memory(Path(folder) / "linking.db", background=False) as memory:
        for size in (options.messages // 10, options.messages):
            memory.add_many(itertools.islice(stream, max(0, size - memory.status().events)))
            memory.consolidate()
            walks = [walk_milliseconds(memory, question.text) for question in questions]
            links = [link_milliseconds(memory, list(itertools.islice(stream, BATCH))) for _ in range(BATCHES)]
            print(f"{size:>9,}{statistics.median(links):>20.2f}{statistics.median(walks):>11.2f}")


if __name__ == "__main__":
    main()
