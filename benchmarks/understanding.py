"""How well the built-in models understand everyday messages, measured through the public API.

python -m benchmarks.understanding [--multilingual] [--only changes|messages] [--development]

The messages are model-written and model-labelled, by a writer that saw neither the code nor the training data. Only
totals are printed, so that nobody tunes on them. The development files are there to be read, and thresholds are set on
them.
"""

import argparse
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.recall import UNRELATED
from keepsay import Memory

DATA = Path(__file__).parent / "data"
NOW = "2026-08-20"
COMPANY = 6

Cases = Iterator[tuple[str, list[str]]]


def cases(name: str, multilingual: bool, *, development: bool = True) -> Cases:
    """Each line's language and its other fields."""
    path = DATA / f"{name}-{'other' if multilingual else 'english'}{'' if development else '-test'}.txt"
    for line in path.read_text("utf-8").splitlines():
        fields = line.split(" | ")
        yield (fields[0], fields[1:]) if multilingual else ("en", fields)


def changes(store: Memory, lines: Cases) -> Iterator[tuple[str, str, bool]]:
    """Each pair is in a memory of its own, half a year apart, among unrelated messages."""
    for number, (language, (label, earlier, later, question)) in enumerate(lines):
        memory = store.for_user(f"pair {number}")
        company = [UNRELATED[(number + place) % len(UNRELATED)] for place in range(COMPANY)]
        memory.add_many({"text": text, "at": f"2026-{1 + place % 7:02}-15"} for place, text in enumerate(company))
        old = memory.add(earlier, at="2026-02-03", session="winter")
        new = memory.add(later, at="2026-08-05", session="summer")
        memory.consolidate()
        first, outdated = memory.search(question, now=NOW)[0], memory.get(old.id).superseded
        if label == "R":
            yield "After a change, the new value is the first hit", language, new.id in first.sources
            yield "The old one is marked outdated", language, outdated
        else:
            yield "A fact that is still true is marked outdated", language, outdated
            yield "A fact that is still true is the first hit", language, old.id in first.sources


def messages(store: Memory, lines: Cases) -> Iterator[tuple[str, str, bool]]:
    for number, (language, (label, text)) in enumerate(lines):
        memory = store.for_user(f"message {number}")
        memory.add(text, at=NOW)
        memory.consolidate()
        measure = "Lasting facts that get a record" if label == "F" else "Messages with no fact that get one"
        yield measure, language, bool(memory.records().items)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--multilingual", action="store_true")
    parser.add_argument("--only", choices=["changes", "messages"])
    parser.add_argument("--development", action="store_true")
    arguments = parser.parse_args()
    options = {"multilingual": True} if arguments.multilingual else {}
    results: defaultdict[str, defaultdict[str, list[bool]]] = defaultdict(lambda: defaultdict(list))
    with (
        tempfile.TemporaryDirectory() as folder,
        Memory(Path(folder, "memory.db"), llm="none", background=False, **options) as store,
    ):
        for run in (each for each in (changes, messages) if arguments.only in (None, each.__name__)):
            lines = cases(run.__name__, arguments.multilingual, development=arguments.development)
            for measure, language, outcome in run(store, lines):
                results[measure][language].append(outcome)
    for measure, by_language in results.items():
        everything = [outcome for outcomes in by_language.values() for outcome in outcomes]
        each = ", ".join(f"{language} {np.mean(outcomes):.0%}" for language, outcomes in by_language.items())
        print(f"{measure}: {np.mean(everything):.1%} of {len(everything)} ({each})")


if __name__ == "__main__":
    main()
