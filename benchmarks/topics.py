"""Consolidates conversations with no language model, and prints the topics that each one gets."""

import argparse
import tempfile
from pathlib import Path

from benchmarks import datasets
from keepsay import Memory

LOADERS = {"locomo": datasets.locomo, "beam": datasets.beam}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dataset", choices=LOADERS)
    parser.add_argument("path", type=Path)
    parser.add_argument("--embedder", help='As for Memory; "none" files by words alone.')
    parser.add_argument("--export", type=Path, help="A folder to write the documents to, for reading.")
    options = parser.parse_args()
    for conversation in LOADERS[options.dataset](options.path):
        with (
            tempfile.TemporaryDirectory() as folder,
            Memory(Path(folder, "store.db"), llm="none", embedder=options.embedder, background=False) as memory,
        ):
            memory.add_many(conversation.messages)
            memory.consolidate()
            topics = sorted(memory.topics.list(), key=lambda topic: -topic.facts)
            if options.export:
                memory.topics.export(options.export / conversation.name)
        facts = sum(topic.facts for topic in topics)
        other = sum(topic.facts for topic in topics if topic.title == "Other notes")
        print(
            f"{conversation.name}: {facts} facts in {len(topics)} topics;"
            f" the largest holds {topics[0].facts / facts:.0%}, and Other notes {other / facts:.0%}"
        )
        print("  " + "; ".join(f"{topic.title} ({topic.facts})" for topic in topics))


if __name__ == "__main__":
    main()
