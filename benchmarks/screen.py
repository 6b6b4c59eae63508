"""Measures capture.

python -m benchmarks.screen still            CPU time on a still screen, and whether one changed digit is noticed
python -m benchmarks.screen frames FOLDER    the store's growth, and which frames questions find, on WebVoyager's frames
"""

import argparse
import os
import sqlite3
import tempfile
import time
from contextlib import closing
from pathlib import Path

from keepsay import Memory
from keepsay._sources.screen.watcher import Watcher
from tests.support.screens import VirtualScreen, wait_until

QUESTIONS = Path(__file__).with_name("screen_questions.tsv")


def still(scratch, size, seconds):
    """The whole process counts, with its slow path. The terminal's cursor blinks."""
    with VirtualScreen(scratch, size) as screen, Memory(scratch / "memory.db", llm="none") as memory:
        os.environ.update(screen.environment)
        for column in range(3):
            screen.terminal(f"Notes {column}", "Water the plants\n", geometry=f"40x20+{column * 450}+400")
        terminal = screen.terminal("Invoice", "The invoice total is 4821 euros", "-bc")
        watcher = Watcher(memory._user_store)
        watcher.start()
        wait_until(lambda: (state := watcher.state()).unchanged >= 8 and not state.queued)
        before, used, began = watcher.state(), time.process_time(), time.monotonic()
        time.sleep(seconds)
        share, after = (time.process_time() - used) / (time.monotonic() - began), watcher.state()
        print(f"{size}: {share:.1%} of one core; {after.read - before.read} of {after.captured - before.captured} read")
        terminal.write("\rThe invoice total is 4831 euros")
        wait_until(lambda: watcher.state().read > after.read)
        watcher.stop()
        print("One changed digit is noticed:", any("4831" in event.text for event in memory.events().items))


def frames(scratch, folder):
    images, store = sorted(folder.glob("*/*.png")), scratch / "memory.db"
    with Memory(store, llm="none") as memory:
        before, used = _bytes(store), time.process_time()
        memory.import_files(sorted({image.parent for image in images}))
        print(f"{len(images)} frames, {(time.process_time() - used) / len(images):.1f} s of CPU each")
        memory.consolidate()
        grown, whole = _bytes(store) - before, sum(image.stat().st_size for image in images)
        print(f"The store grew by {grown:,} bytes: {grown / whole:.1%} of {whole:,}")
        rows = [line.split("\t") for line in QUESTIONS.read_text().splitlines() if not line.startswith("#")]
        ranks = [_rank(memory, *row) for row in rows]
    for top in (1, 3, 5):
        print(f"The right frame is in the top {top} for {sum(rank <= top for rank in ranks)} of {len(ranks)} questions")
    print(*(f"rank {rank}: {row[0]}" for rank, row in zip(ranks, rows, strict=True) if rank > 1), sep="\n")


def _rank(memory, question, folder, numbers):
    right = {(folder, f"screenshot{number}.png") for number in numbers.split(",")}
    for rank, hit in enumerate(memory.search(question), 1):
        event = memory.get(hit.sources[0] if hit.sources else hit.id)
        if (event.session, event.metadata["file"]) in right:
            return rank
    return float("inf")


def _bytes(store):
    """Every page, with the indexes, and with those still in the write-ahead log."""
    with closing(sqlite3.connect(store)) as connection:
        return connection.execute("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size").fetchone()[
            0
        ]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("what", choices=["still", "frames"])
    parser.add_argument("folder", type=Path, nargs="?")
    parser.add_argument("--size", default="1920x1080")
    parser.add_argument("--seconds", type=float, default=60)
    arguments = parser.parse_args()
    if arguments.what == "frames" and not arguments.folder:
        parser.error("frames needs the folder of screenshots")
    with tempfile.TemporaryDirectory() as scratch:
        if arguments.what == "still":
            still(Path(scratch), arguments.size, arguments.seconds)
        else:
            frames(Path(scratch), arguments.folder)


if __name__ == "__main__":
    main()
