"""How often a model answers rightly from memory: in one call over `context`, and through `ask` with its rounds.

python -m benchmarks.answers FOLDER locomo locomo10.json --sample 150 [--llm MODEL --judge MODEL]

The model gets the messages, the question and its date, and never a label. Records are the built-in models' own.
"""

import json
import os
from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from functools import cache, lru_cache, partial
from itertools import product
from pathlib import Path
from statistics import mean
from typing import NamedTuple

from pydantic import BaseModel

from benchmarks import datasets, replay, samples
from benchmarks.datasets import Conversation, Question
from benchmarks.recall import remembered
from benchmarks.replay import Result, Run
from keepsay import Embedder, KeepsayError, Memory
from keepsay._ask.ask import MAX_ROUNDS
from keepsay._ask.citations import checked
from keepsay._models.embedder import DEFAULT_EMBEDDER, open_embedder
from keepsay._models.llm import LLM

LOADERS = {
    "locomo": datasets.locomo,
    "longmemeval": datasets.longmemeval,
    "fact-consolidation": datasets.fact_consolidation,
}
WAYS = {"context": 0, "ask": MAX_ROUNDS}
JUDGING = """\
You grade a response against reference answers. It is correct if it says what any one reference says, in any words and \
at any length. It must give every item that the reference lists, and may add more. A date may take another form. \
If the reference describes a good response, it must draw on the personal details that the reference names. If the \
reference says that the question cannot be answered, so must the response."""


class Item(NamedTuple):
    """Ids are positions, since some data sets' own ids give a label away."""

    id: str
    conversation: Conversation
    question: Question


class Grade(BaseModel):
    correct: bool


def items_of(
    conversations: Sequence[Conversation], sample: int | None, sessions: int | None, skip: int = 0
) -> list[Item]:
    if sessions:
        conversations = [samples.shortened(each, sessions) for each in conversations]
    items = [
        Item(f"{number}-{place}", conversation, question)
        for number, conversation in enumerate(conversations)
        for place, question in enumerate(conversation.questions)
    ]
    return samples.stratified(items, sample, lambda item: item.question.category, skip)


def store_of(conversation: Conversation, folder: Path) -> Path:
    """It is built once, so the references in its contexts stay the same, and with them the requests."""
    done = folder / f"{conversation.name}.done"
    if not done.exists():
        with remembered(conversation, folder) as memory:
            if failures := memory.status().failures:
                raise SystemExit(failures[0].error)
        done.touch()
    return folder / f"{conversation.name}.db"


@lru_cache(maxsize=1)
def opened(store: Path) -> Memory:
    """Questions come store by store. One that is no longer held closes by itself."""
    return Memory(store, "default", "none", embedder=_embedder(os.environ.get("KEEPSAY_EMBEDDER")), background=False)


@cache
def _embedder(named: str | None) -> Embedder | str:
    return named or open_embedder(DEFAULT_EMBEDDER)


def answer(store: Path, question: str, now: datetime, max_tokens: int, rounds: int, llm: LLM) -> Result:
    given = replay.with_model(opened(store), llm).ask(question, now=now, max_tokens=max_tokens, rounds=rounds)
    if given.quoted:
        raise SystemExit(f"{given.note} Run the same command to carry on.")
    return {"answer": checked(given.text, ())[0], "rounds": given.rounds}


def grade(question: Question, response: str, judge: LLM) -> Result:
    case = {"question": question.text, "references": question.answers, "response": response}
    return case | {"correct": judge.typed(JUDGING, json.dumps(case, ensure_ascii=False), Grade).correct}


def measure(
    run: Run, name: str, items: Sequence[Item], max_tokens: int, ways: Sequence[str]
) -> dict[tuple[str, str], list[Result]]:
    """The graded answers of each way, by category and all together."""
    graded = defaultdict(list)
    for (id, conversation, question), way in product(items, ways):
        store, step = store_of(conversation, run.folder / "stores"), f"{name}-{way}{max_tokens}-{id}"
        now = question.now or max(message["at"] for message in conversation.messages)
        given = run.step(step, "reader", partial(answer, store, question.text, now, max_tokens, WAYS[way]))
        if given and (verdict := run.step(f"{step}-grade", "judge", partial(grade, question, given["answer"]))):
            for category in ("all", question.category):
                graded[way, category].append(given | {"correct": verdict["correct"]})
    return graded


def main(argv: Sequence[str] | None = None) -> None:
    parser = replay.arguments(__doc__)
    parser.add_argument("dataset", choices=LOADERS)
    parser.add_argument("path", type=Path)
    parser.add_argument("--sample", type=int, help="this many questions, with each category's share kept")
    parser.add_argument("--skip", type=int, default=0, help="leave out the questions of the sample of this size")
    parser.add_argument("--sessions", type=int, help="shorten each history to this many sessions, evidence included")
    parser.add_argument("--only", choices=WAYS)
    parser.add_argument("--max-tokens", type=int, default=2000)
    given = parser.parse_args(argv)
    run = Run(given.folder, given.llm, given.judge)
    items = items_of(LOADERS[given.dataset](given.path), given.sample, given.sessions, given.skip)
    name, ways = f"{given.dataset}{given.sessions or ''}", [given.only] if given.only else list(WAYS)
    for (way, category), rows in sorted(measure(run, name, items, given.max_tokens, ways).items()):
        costs = f"{mean(row['tokens'] for row in rows):,.0f} tokens, {mean(row['calls'] for row in rows):.2f} calls"
        print(f"{way:<8}{category:<28}{replay.share([row['correct'] for row in rows]):<28}{costs}")
    run.report_waiting()


if __name__ == "__main__":
    try:
        main()
    except KeepsayError as error:
        raise SystemExit(str(error)) from error
