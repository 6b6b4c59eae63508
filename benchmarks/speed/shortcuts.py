"""What each approximate shortcut costs in evidence recall, against the path without it.

python -m benchmarks.speed.shortcuts --locomo PATH --beam PATH [--keep FOLDER]
"""

import argparse
import tempfile
from collections import defaultdict
from contextlib import AbstractContextManager, ExitStack
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np

from benchmarks import datasets, recall
from benchmarks.speed.cache import CachedEmbedder
from keepsay import Memory
from keepsay._recall import candidates, search
from keepsay._runtime.embedding import text_to_embed
from keepsay._runtime.index import Snapshot
from keepsay._store import log, passages
from keepsay._store.tables import chunks


def exact_paths(memory: Memory) -> dict[str, AbstractContextManager[Any]]:
    user_store = memory._user_store
    with user_store.read() as tx:
        held = sorted(passages.by_keys(tx, user_store.snapshot(tx)["key"].tolist()).values())
        entries = log.by_keys(tx, (passage.event_key for passage in held))
    texts = [text_to_embed(passage, entries[passage.event_key]) for passage in held]
    exact = np.concatenate([user_store.runtime.embedding.embedder.embed(chunk) for chunk in chunks(texts)])
    return {
        "float32 scan": patch.object(Snapshot, "similarities", lambda snapshot, query: exact @ query),
        "every passage a candidate": patch.object(candidates, "SPARE_CANDIDATES", len(held)),
        "every ranked passage read": patch.object(search, "worth_reading", lambda query, snapshot, ranked, _: ranked),
    }


def compare(title: str, conversations: list[datasets.Conversation], folder: Path) -> None:
    rows: dict[str, recall.Scores] = defaultdict(lambda: defaultdict(list))
    for conversation in conversations:
        with recall.remembered(conversation, folder, CachedEmbedder(folder)) as memory:
            exact = exact_paths(memory)
            variants = {"as shipped": [], **{name: [each] for name, each in exact.items()}, "all three": exact.values()}
            for name, changes in variants.items():
                with ExitStack() as changed:
                    for change in changes:
                        changed.enter_context(change)
                    recall.measure(conversation, recall.by_keepsay(memory), rows[name])
    recall.print_table(title, {name: {"all": scores["all"]} for name, scores in rows.items()})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for option in ("--locomo", "--beam", "--keep"):
        parser.add_argument(option, type=Path, metavar="PATH")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for name in ("locomo", "beam"):
            if path := getattr(options, name):
                compare(name, getattr(datasets, name)(path), options.keep or Path(scratch))


if __name__ == "__main__":
    main()
