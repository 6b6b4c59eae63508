"""FactConsolidation: facts are added one by one, later ones override earlier ones, and the current answer must win.

python -m benchmarks.facts PATH
"""

import argparse
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from benchmarks import datasets
from benchmarks.recall import by_bm25, remembered

# A single-hop answer must be in the first hit, and a multi-hop answer in one of the first ten.
HITS = {"single-hop": 1, "multi-hop": 10}


def holds_answer(texts: Sequence[str], question: datasets.Question) -> bool:
    return any(
        answer.lower() in text.lower() for text in texts[: HITS[question.category]] for answer in question.answers
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("path", type=Path)
    parser.add_argument("--only", default="", help="run the sets whose name holds this, such as sh or 6k")
    parser.add_argument("--misses", action="store_true", help="print each missed question with its first hits")
    options = parser.parse_args()

    print(f"{'set':<10}{'facts':>7}{'questions':>11}{'hits':>6}{'BM25':>8}{'Keepsay':>9}")
    for facts in datasets.fact_consolidation(options.path):
        if options.only not in facts.name:
            continue
        bm25 = by_bm25(replace(facts, messages=[{"role": "user", **message} for message in facts.messages]))
        theirs = ours = 0
        with tempfile.TemporaryDirectory() as folder, remembered(facts, Path(folder)) as memory:
            for question in facts.questions:
                found = [hit.text for hit in memory.search(question.text, limit=10)]
                theirs += holds_answer(bm25(question).splitlines(), question)
                ours += (right := holds_answer(found, question))
                if options.misses and not right:
                    print(f"  {question.text} {question.answers} {found[:3]}")
        count, hits = len(facts.questions), HITS[facts.questions[0].category]
        print(f"{facts.name:<10}{len(facts.messages):>7}{count:>11}{hits:>6}{theirs / count:>8.0%}{ours / count:>9.0%}")


if __name__ == "__main__":
    main()
