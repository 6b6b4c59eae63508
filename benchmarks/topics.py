"""Consolidates conversations with no language model, and prints the topics that each one gets."""

import argparse
import random
import tempfile
from pathlib import Path

from benchmarks import datasets
from keepsay import Memory

LOADERS = {"locomo": datasets.locomo, "beam": datasets.beam}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dataset", choices=LOADERS)
    parser.add_argument("path", type=Path)
    parser.add_argument("--embedder", help='As for Memory; "none" files by the trained reader alone.')
    parser.add_argument("--only", nargs="+", help="The names of the conversations to run.")
    parser.add_argument("--stores", type=Path, help="A folder that keeps the stores, so that the next run reuses them.")
    parser.add_argument("--sample", type=int, default=0, help="Print this many filed facts, for a reader to judge.")
    parser.add_argument("--export", type=Path, help="A folder to write the documents to, for reading.")
    options = parser.parse_args()
    filed = []
    for conversation in LOADERS[options.dataset](options.path):
        if options.only and conversation.name not in options.only:
            continue
        with tempfile.TemporaryDirectory() as temporary:
            store = Path(options.stores or temporary, f"{conversation.name}.db")
            with Memory(store, llm="none", embedder=options.embedder, background=False) as memory:
                if not memory.status().events:
                    memory.add_many(conversation.messages)
                memory.consolidate()
                report(conversation.name, memory)
                matches = memory.topics.grep(".", limit=10_000)
                filed += (each for each in matches if not each.superseded and each.title != "Other notes")
                if options.export:
                    memory.topics.export(options.export / conversation.name)
    for number, each in enumerate(random.Random(0).sample(filed, min(options.sample, len(filed))), 1):
        print(f"{number}. {each.title} | {each.text}")


def report(name: str, memory: Memory) -> None:
    topics = sorted(memory.topics.list(), key=lambda topic: -topic.facts)
    facts = sum(topic.facts for topic in topics)
    other = sum(topic.facts for topic in topics if topic.title == "Other notes")
    print(
        f"{name}: {facts} facts in {len(topics)} topics;"
        f" the largest holds {topics[0].facts / facts:.0%}, and Other notes {other / facts:.0%}"
    )
    print("  " + "; ".join(f"{topic.title} ({topic.facts})" for topic in topics))


if __name__ == "__main__":
    main()
