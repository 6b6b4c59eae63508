"""What each graph adds on the questions that it exists for: the share of their evidence among the first hits.

python -m benchmarks.walks LOCOMO_PATH [--facts PATH] [--keep FOLDER]
"""

import argparse
import tempfile
from collections import defaultdict
from dataclasses import replace
from datetime import timedelta
from pathlib import Path
from statistics import mean

from benchmarks import datasets, facts, recall
from benchmarks.datasets import Conversation, Question
from keepsay import Memory
from keepsay._recall import search
from keepsay._recall.filters import Filters
from keepsay._recall.question import read_question
from keepsay._recall.request import query_of

CASES = Path(__file__).with_name("data") / "walks.txt"
DEPTHS = (1, 3, 10)


def planted(host: Conversation, part: str) -> Conversation:
    """The cases as the user's own messages, after other people's conversation. Every second one is kept back."""
    messages, questions, day = list(host.messages), [], 0
    for line in CASES.read_text(encoding="utf-8").splitlines()[1:]:
        sort, question, *said = line.split(" | ")
        evidence = []
        for text in ["/", *said]:
            if text == "/":
                day += 1
                continue
            evidence += [len(messages)] * text.startswith("*")
            at = datasets.UNDATED + timedelta(days=day)
            messages.append({"text": text.removeprefix("*"), "at": at, "session": f"day-{day}"})
        questions.append(Question(question, sort, evidence=tuple(evidence)))
    return Conversation(f"{host.name}-walks", messages, questions[recall.PARTS.index(part) :: 2])


def asked_why(conversation: Conversation) -> Conversation:
    """With only those of its own questions that ask for a cause."""
    questions = [
        replace(each, category="why, in LoCoMo")
        for each in conversation.questions
        if each.evidence and read_question(each.text, datasets.UNDATED).intent == "why"
    ]
    return replace(conversation, questions=questions)


def found(memory: Memory, question: Question, off: set[str], limit: int) -> list[str]:
    query = replace(query_of(memory._user_store, question.text), off=frozenset(off))
    return [hit.text for hit in search.search(memory._user_store, query, Filters(), limit)]


def share(store: Conversation, question: Question, texts: list[str]) -> float:
    held = [store.messages[at]["text"] in texts for at in question.evidence]
    return mean(held or [facts.holds_answer(texts, question)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("locomo", type=Path)
    parser.add_argument("--facts", type=Path, help="FactConsolidation, whose smallest multi-hop set tests chains.")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="Keep the stores here, and use them again.")
    options = parser.parse_args()
    hosts = datasets.locomo(options.locomo)
    stores = [planted(hosts[0], "kept-back"), *map(asked_why, recall.half(hosts, "kept-back"))]
    if options.facts:
        chains = (each for each in datasets.fact_consolidation(options.facts) if each.name.startswith("mh"))
        stores.append(min(chains, key=lambda each: len(each.messages)))
    tables: dict[int, dict[str, recall.Scores]] = {depth: defaultdict(lambda: defaultdict(list)) for depth in DEPTHS}
    with tempfile.TemporaryDirectory() as scratch:
        for store in stores:
            with recall.remembered(store, options.keep or Path(scratch)) as memory:
                for name, off in {"Everything on": set(), **{f"{each} off": {each} for each in recall.GRAPHS}}.items():
                    for question in store.questions:
                        texts = found(memory, question, off, max(DEPTHS))
                        for depth, rows in tables.items():
                            rows[name][question.category].append(share(store, question, texts[:depth]))
    for depth, rows in tables.items():
        recall.print_table(f"Evidence among the first {depth}", rows)


if __name__ == "__main__":
    main()
