"""Evidence recall of LoCoMo's questions as the store around their conversations grows, and what the shortcuts cost.

python -m benchmarks.speed.crowding DATA_FOLDER STORES_FOLDER [--sizes 100000 1000000] [--part development]

It uses the folders of `python -m benchmarks.speed`.
"""

import argparse
import sys
from collections import defaultdict
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from unittest.mock import patch

from benchmarks import recall
from benchmarks.datasets import Conversation
from benchmarks.speed import corpus, stores
from benchmarks.speed.cache import CachedEmbedder
from keepsay import Memory
from keepsay._recall import candidates
from keepsay._runtime import index, saving
from keepsay._store import index_files

# Ten times as many candidates get the full ranking.
MORE_CANDIDATES = 2_000


def measure(path: Path, conversations: Sequence[Conversation], scores: recall.Scores, *, exact: bool = False) -> None:
    with ExitStack() as held:
        if exact:
            held.enter_context(patch.object(index, "WHOLE_VECTOR_BYTES", sys.maxsize))
            held.enter_context(patch.object(index_files, "load", lambda tx: None))
            held.enter_context(patch.object(saving, "FEWEST_PASSAGES", sys.maxsize))
        embedder = CachedEmbedder(path.parent)
        memory = held.enter_context(Memory(path, "default", "none", embedder=embedder, background=False))
        for conversation in conversations:
            recall.measure(conversation, recall.by_keepsay(memory), scores)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--sizes", type=int, nargs="+", default=[10_000, 100_000, 1_000_000], metavar="SIZE")
    parser.add_argument("--part", choices=recall.PARTS, help="Only this half of the conversations.")
    parser.add_argument("--more-candidates", action="store_true", help="Also with ten times as many candidates.")
    options = parser.parse_args()
    folder, conversations = options.folder.resolve(), recall.half(corpus.asked_about(options.data), options.part)
    rows: dict[str, recall.Scores] = defaultdict(lambda: defaultdict(list))
    for conversation in conversations:
        measure(stores.alone(conversation, folder), [conversation], rows["the conversation alone"])
    for size in options.sizes:
        path = stores.built(options.data, folder, size)
        measure(path, conversations, rows[f"in {size:,}"])
        if size > stores.EMBEDDED:
            measure(path, conversations, rows[f"in {size:,}, every vector scanned"], exact=True)
        if options.more_candidates:
            with patch.object(candidates, "SPARE_CANDIDATES", MORE_CANDIDATES):
                measure(path, conversations, rows[f"in {size:,}, more candidates"])
    recall.print_table("LoCoMo", rows)


if __name__ == "__main__":
    main()
