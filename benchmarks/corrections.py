"""Everyday pairs of messages: does a correction come first, and does other news leave the fact alone?

python -m benchmarks.corrections benchmarks/pairs/kept-back.txt [--misses]
python -m benchmarks.corrections benchmarks/pairs/fitted.txt --write

The pairs are model-written and model-labelled. A line is: kind | earlier message | later message | question.
"""

import argparse
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import numpy as np

from benchmarks.fit import write
from benchmarks.recall import UNRELATED
from keepsay import Memory
from keepsay._recall import challenge, update_weights, updates

KINDS = {"R": "A correction or an ending", "K": "Other news on the subject", "N": "No statement about the user"}
NOW = "2026-08-20"
SHRINKAGE = 0.3
# A sign that is not named here can only speak for an update. The pairs have few plain restatements, and few later
# messages on other subjects, so the larger bounds hold what the data cannot teach.
BOUNDS = {
    **dict.fromkeys(("no number or day for its own", "no name for its own"), (-np.inf, 0)),
    **dict.fromkeys(("another subject", "changes something else"), (-np.inf, 0)),
    "any pair": (-np.inf, -3.6),
    "yes or no is asked": (0, 1),
    "adds": (-np.inf, -1.5),
    "ranks far behind": (-np.inf, -0.5),
    "alike": (3.5, np.inf),
    "only the value differs": (2, np.inf),
    "leaves it behind": (2.5, np.inf),
}


class Case(NamedTuple):
    kind: str
    earlier: str
    later: str
    question: str


def told(cases: Sequence[Case]) -> Iterator[tuple[Case, Memory]]:
    """Each pair in a memory of its own, half a year apart, among unrelated messages."""
    with tempfile.TemporaryDirectory() as folder, Memory(Path(folder, "m.db"), llm="none", background=False) as store:
        for number, case in enumerate(cases):
            memory = store.for_user(f"user {number}")
            memory.profile(names=["Ana"])
            memory.add_many({"text": text, "at": f"2026-{1 + n % 7:02}-15"} for n, text in enumerate(UNRELATED))
            memory.add(case.earlier, at="2026-02-03", session="winter")
            memory.add(case.later, at="2026-08-05", session="summer")
            memory.consolidate()
            yield case, memory


def report(cases: Sequence[Case], show_misses: bool) -> None:
    results = defaultdict(list)
    for case, memory in told(cases):
        hits = [hit.text for hit in memory.search(case.question, limit=3, now=NOW)]
        right = case.later if case.kind == "R" else case.earlier
        outdated = any(hit.superseded and hit.text == case.earlier for hit in memory.search(case.earlier, now=NOW))
        results[case.kind].append((1, hits[0] == right, right in hits, outdated))
        if show_misses and hits[0] != right:
            print(" | ".join(case))
    print("| The later message is | Pairs | The right one is first | In the top 3 | The earlier is marked outdated |")
    print("|---|--:|--:|--:|--:|")
    for kind, rows in results.items():
        print(f"| {KINDS[kind]} | {' | '.join(map(str, np.sum(rows, axis=0)))} |")


def examples(cases: Sequence[Case]) -> Iterator[tuple[Mapping[str, float], bool]]:
    """The signs of each pair that a search weighs, and whether it is an update."""
    for case, memory in told(cases):
        with patch.object(challenge, "may_update", return_value=False) as weighed:
            memory.search(case.question, now=NOW)
        for (pair,), _ in weighed.call_args_list:
            if signs := updates.signs(pair):
                yield signs, case.kind == "R" and (pair.earlier, pair.later) == case[1:3]


def fit(labelled: Sequence[tuple[Mapping[str, float], bool]]) -> dict[str, float]:
    """Logistic regression, by gradient descent within the bounds."""
    names = list(labelled[0][0])
    signs = np.array([[each[name] for name in names] for each, _ in labelled], float)
    is_update = np.array([label for _, label in labelled])
    low, high = np.array([BOUNDS.get(name, (0, np.inf)) for name in names]).T
    found = np.zeros(len(names))
    for _ in range(50_000):
        slope = signs.T @ (1 / (1 + np.exp(-signs @ found)) - is_update) + SHRINKAGE * found
        found = (found - slope / len(labelled)).clip(low, high)
    return dict(zip(names, found.round(2).tolist(), strict=True))


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("pairs", type=Path)
    parser.add_argument("--misses", action="store_true", help="Print the lines whose first hit is wrong.")
    parser.add_argument("--write", action="store_true", help="Fit the signs' weights, and save them in the package.")
    options = parser.parse_args(argv)
    cases = [Case(*line.split(" | ")) for line in options.pairs.read_text(encoding="utf-8").splitlines()]
    if options.write:
        write(update_weights, fit(list(examples(cases))))
    else:
        report(cases, options.misses)


if __name__ == "__main__":
    main()
