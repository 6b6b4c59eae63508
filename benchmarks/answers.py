"""How often a model answers rightly from memory.

    python -m benchmarks.answers run locomo locomo10.json answers.jsonl --llm ollama:qwen3 [--rounds 0]
    python -m benchmarks.answers contexts locomo locomo10.json contexts.jsonl
    python -m benchmarks.answers score locomo locomo10.json answers.jsonl [--judge openai:gpt-5-mini]

`run` and `contexts` append to their file, and skip the questions that it holds. `score` takes any JSON Lines file with
an `id` and an `answer` on each line. The reader gets the messages, the question and its date, and never a label.
"""

import argparse
import json
import random
import re
import string
import tempfile
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import datetime
from itertools import groupby
from pathlib import Path
from statistics import mean
from typing import Any, NamedTuple

from pydantic import BaseModel

from benchmarks import datasets
from benchmarks.datasets import Conversation, Question
from keepsay import KeepsayError, Memory
from keepsay._ask.ask import MAX_ROUNDS, NOT_IN_MEMORY
from keepsay._ask.citations import checked
from keepsay._base.entries import stable_hash
from keepsay._models.llm import LLM
from keepsay._models.llm_hosted import open_llm

LOADERS = {
    "locomo": datasets.locomo,
    "longmemeval": datasets.longmemeval,
    "fact-consolidation": datasets.fact_consolidation,
}
COSTS = ("calls", "input_tokens", "output_tokens")
JUDGING = (
    "You grade a response against reference answers. It is correct if it says what any one reference says, in any "
    "words and at any length. If a reference says that the question cannot be answered, so must the response."
)

Line = dict[str, Any]


class Item(NamedTuple):
    """Ids are positions, since some data sets' own ids give a label away."""

    id: str
    conversation: Conversation
    question: Question


class Grade(BaseModel):
    correct: bool


def items_of(conversations: Sequence[Conversation], only: str = "", sample: int | None = None) -> list[Item]:
    items = [
        Item(f"{number}:{place}", conversation, question)
        for number, conversation in enumerate(conversations)
        for place, question in enumerate(conversation.questions)
        if only in conversation.name
    ]
    chosen = random.Random(0).sample(range(len(items)), min(sample or len(items), len(items)))
    return [items[place] for place in sorted(chosen)]


def write_each(
    items: Sequence[Item], output: Path, llm: str, refine: bool, make: Callable[[Memory, str, datetime], Line]
) -> None:
    """Appends a line for each question that has none yet. `make` is handed the question's text and date alone."""
    done = read_lines(output)
    for _, group in groupby((item for item in items if item.id not in done), lambda item: id(item.conversation)):
        waiting = list(group)
        messages = waiting[0].conversation.messages
        with tempfile.TemporaryDirectory() as folder:
            with Memory(Path(folder, "memory.db"), llm=llm if refine else "none", background=False) as memory:
                memory.add_many(messages)
                if failures := memory.consolidate().failures:
                    raise SystemExit(failures[0].error)
            with Memory(Path(folder, "memory.db"), llm=llm, background=False) as memory:
                for item in waiting:
                    now = item.question.now or max(message["at"] for message in messages)
                    line = {"id": item.id, "question": item.question.text, "now": now.isoformat()}
                    append_line(output, line | make(memory, item.question.text, now))


def answer(memory: Memory, question: str, now: datetime, max_tokens: int, rounds: int) -> Line:
    before = _spent(memory)
    given = memory.ask(question, now=now, max_tokens=max_tokens, rounds=rounds)
    if given.quoted:
        raise SystemExit(f"{given.note} Run the same command to carry on.")
    costs = {name: amount - before[name] for name, amount in _spent(memory).items()}
    bare, _ = checked(given.text, ())
    return {"answer": bare, "cited": len(given.hits), "rounds": given.rounds, "note": given.note, **costs}


def score(items: Sequence[Item], answers: Path, judge: LLM | None = None) -> dict[str, dict[str, float]]:
    """Means by category and over all, of the questions that the file answers."""
    given = read_lines(answers)
    grades_path = answers.with_suffix(".grades.jsonl")
    grades = read_lines(grades_path)
    groups: dict[str, list[dict[str, float]]] = defaultdict(list)
    for item in (item for item in items if item.id in given):
        line, question = given[item.id], item.question
        row = measures(str(line["answer"]), question.answers) | {n: line[n] for n in ("rounds", *COSTS) if n in line}
        if judge:
            case = json.dumps({"question": question.text, "references": question.answers, "response": line["answer"]})
            key = str(stable_hash(judge.name, case))
            if key not in grades:
                grades[key] = {"id": key, "correct": judge.typed(JUDGING, case, Grade).correct}
                append_line(grades_path, grades[key])
            row["judged"] = 100 * grades[key]["correct"]
        groups[question.category].append(row)
        groups["all"].append(row)
    return {
        category: {"questions": len(rows)} | {name: mean(row.get(name, 0) for row in rows) for name in rows[0]}
        for category, rows in sorted(groups.items())
    }


def measures(response: str, references: Sequence[str]) -> dict[str, float]:
    """Percentages for one response: word F1 and exact match as in SQuAD, and whether it contains a reference."""
    said, wanted = _words(response), [_words(reference) for reference in references]
    return {
        "f1": 100 * max(_f1(said, words) for words in wanted),
        "exact": 100 * (said in wanted),
        "contains": 100 * any(f" {' '.join(words)} " in f" {' '.join(said)} " for words in wanted),
        "declined": 100 * (response == NOT_IN_MEMORY),
    }


def read_lines(path: Path) -> dict[str, Line]:
    return {line["id"]: line for line in _whole_lines(path)} if path.exists() else {}


def append_line(path: Path, line: Mapping[str, Any]) -> None:
    with path.open("a", encoding="utf-8") as file:
        file.write(json.dumps(line) + "\n")


def _whole_lines(path: Path) -> Iterator[Line]:
    for number, text in enumerate(path.read_text(encoding="utf-8").split("\n"), 1):
        try:
            yield from [json.loads(text)] if text.strip() else []
        except ValueError:
            raise SystemExit(f"Line {number} of {path} is not JSON. Delete it and run the command again.") from None


def _spent(memory: Memory) -> dict[str, int]:
    days = memory.status().usage
    return {name: sum(getattr(day, name) for day in days) for name in COSTS}


def _words(text: str) -> list[str]:
    return re.sub(r"\b(?:a|an|the)\b", " ", text.lower().translate(str.maketrans("", "", string.punctuation))).split()


def _f1(said: list[str], wanted: list[str]) -> float:
    shared = (Counter(said) & Counter(wanted)).total()
    return 2 * shared / (len(said) + len(wanted)) if shared else 0.0


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("action", choices=["run", "contexts", "score"])
    parser.add_argument("dataset", choices=LOADERS)
    parser.add_argument("path", type=Path)
    parser.add_argument("file", type=Path)
    parser.add_argument("--llm", default="none", help="the model that answers")
    parser.add_argument("--refine", action="store_true", help="let the model consolidate too")
    parser.add_argument("--judge", help="a model that grades the answers")
    parser.add_argument("--rounds", type=int, default=MAX_ROUNDS, help="0 answers from the context alone")
    parser.add_argument("--max-tokens", type=int, default=2000)
    parser.add_argument("--only", default="", help="conversations with this in their name")
    parser.add_argument("--sample", type=int, help="this many questions, always the same ones")
    given = parser.parse_args(argv)
    if given.action == "run" and given.llm == "none":
        parser.error("run needs --llm")
    items = items_of(LOADERS[given.dataset](given.path), given.only, given.sample)

    def make(memory: Memory, question: str, now: datetime) -> Line:
        if given.action == "run":
            return answer(memory, question, now, given.max_tokens, given.rounds)
        context = memory.context(question, given.max_tokens, now=now)
        return {"context": context.text, "tokens": context.tokens}

    if given.action != "score":
        write_each(items, given.file, given.llm, given.refine, make)
    if given.action != "contexts":
        table = score(items, given.file, open_llm(given.judge) if given.judge else None)
        print(f"{table.get('all', {}).get('questions', 0)} of {len(items)} questions answered")
        for category, row in table.items():
            print(f"{category:<28}", *(f"{name} {round(value, 1):g}" for name, value in row.items()), sep="  ")


if __name__ == "__main__":
    try:
        main()
    except KeepsayError as error:
        raise SystemExit(str(error)) from error
