"""What reading two memories together costs in ranking, against one memory that holds the same messages.

python -m benchmarks.sharing --locomo PATH [--keep FOLDER]
"""

import argparse
import os
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from benchmarks import datasets
from benchmarks.datasets import Conversation
from benchmarks.recall import Scores, print_table
from keepsay import Memory

HITS = 5
FEW = 20


def layouts(asked: Conversation, other: Conversation) -> Iterator[tuple[str, list[Any], list[Any]]]:
    """Ways to part messages between two memories. The questions are about `asked` alone."""
    own, foreign = (
        [{**message, "ref": f"{each.name} {place}"} for place, message in enumerate(each.messages)]
        for each in (asked, other)
    )
    sessions = list(dict.fromkeys(message["session"] for message in own))
    yield "every other session", *([each for each in own if each["session"] in sessions[n::2]] for n in (0, 1))
    yield f"beside {FEW} other messages", own, foreign[:FEW]
    yield "beside another conversation", own, [{**each, "session": f"other {each['session']}"} for each in foreign]


def readers(store: Memory, name: str, first: list[Any], second: list[Any]) -> dict[str, Memory]:
    for part, messages in (("one", first + second), ("first", first), ("second", second)):
        if not (memory := store.for_user(f"{name} {part}")).status().events:
            memory.profile(timezone="UTC")
            memory.add_many(sorted(messages, key=lambda message: message["at"]))
        memory.consolidate()
    together = store.for_user(f"{name} first", shared=[f"{name} second"])
    return {"one memory": store.for_user(f"{name} one"), "two memories": together}


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--locomo", type=Path, required=True, metavar="PATH")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="Keep the store here, and use it again.")
    parser.add_argument("--conversations", type=int, nargs="+", default=[2, 3], help="Their places in the file.")
    options = parser.parse_args(argv)
    os.environ["KEEPSAY_UNDERSTANDING"] = "none"
    chosen = [datasets.locomo(options.locomo)[place] for place in options.conversations]
    rows: dict[str, Scores] = defaultdict(lambda: defaultdict(list))
    with (
        tempfile.TemporaryDirectory() as scratch,
        Memory((options.keep or Path(scratch)) / "sharing.db", llm="none", background=False) as store,
    ):
        for asked, other in zip(chosen, [*chosen[1:], chosen[0]], strict=True):
            for layout, first, second in layouts(asked, other):
                for title, memory in readers(store, f"{asked.name} {layout}", first, second).items():
                    for question in (each for each in asked.questions if each.evidence):
                        refs = {hit.ref for hit in memory.search(question.text, HITS)}
                        held = [f"{asked.name} {place}" in refs for place in question.evidence]
                        rows[title][layout].append(sum(held) / len(held))
    print_table(f"Evidence among the first {HITS} hits", rows)


if __name__ == "__main__":
    main()
