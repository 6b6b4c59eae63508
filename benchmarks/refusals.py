"""How often `ask`, with no language model, refuses questions that memory can and cannot answer.

    python -m benchmarks.refusals everyday benchmarks/data/everyday-questions.jsonl
    python -m benchmarks.refusals locomo locomo10.json --only conv-47 conv-49 --sample 40
    python -m benchmarks.refusals longmemeval longmemeval_s.json --sample 14 --sessions 1

An answer is direct if its first line, or else its first quotation, holds a reference answer. It is wrong if it leads
with other words. References that are worded freely, as many of LoCoMo's are, make these two figures too harsh.
"""

import argparse
import json
import random
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from statistics import median

from benchmarks import datasets
from benchmarks.datasets import Conversation, Question
from benchmarks.recall import remembered
from keepsay import Answer, Memory
from keepsay._ask.quoting import HEADING


def everyday(path: Path) -> Iterator[Conversation]:
    """One persona a line. A question with no answers cannot be answered."""
    for number, line in enumerate(path.read_text(encoding="utf-8").splitlines()):
        persona = json.loads(line)
        questions = [Question(each["question"], "", tuple(each["answers"])) for each in persona["questions"]]
        yield Conversation(f"{path.stem}-{number}", persona["messages"], questions)


def locomo(path: Path) -> Iterator[Conversation]:
    """Its category 5 asks of one speaker what only the other said."""
    for conversation, sample in zip(datasets.locomo(path), datasets._samples(path), strict=True):
        unanswerable = [Question(each["question"], "") for each in sample["qa"] if each["category"] == 5]
        yield replace(conversation, questions=conversation.questions + unanswerable)


def longmemeval(path: Path) -> Iterator[Conversation]:
    for each in datasets.longmemeval(path):
        yield replace(each, questions=[replace(each.questions[0], answers=())]) if each.name.endswith("_abs") else each


def with_fewer_sessions(conversation: Conversation, most: int) -> Conversation:
    """The sessions of the evidence, and those whose user's words have most in common with the question."""
    (question,) = conversation.questions
    asked, shared = set(question.text.lower().split()), defaultdict(set)
    for message in conversation.messages:
        shared[message["session"]] |= asked & set(message["text"].lower().split() * (message["role"] == "user"))
    needed = {conversation.messages[place]["session"] for place in question.evidence}
    kept = needed | set(sorted(shared, key=lambda session: -sum(map(len, shared[session])))[:most])
    messages = [message for message in conversation.messages if message["session"] in kept]
    return Conversation(f"{conversation.name}-{most}", messages, [replace(question, evidence=())])


def sampled(conversations: Iterable[Conversation], most: int | None) -> Iterator[Conversation]:
    """At most so many questions that can be answered, and so many that cannot."""
    conversations, kept = list(conversations), set()
    for answerable in (True, False):
        places = [
            (each.name, question)
            for each in conversations
            for question in each.questions
            if bool(question.answers) == answerable
        ]
        kept.update(random.Random(0).sample(places, len(places))[:most])
    for each in conversations:
        if questions := [question for question in each.questions if (each.name, question) in kept]:
            yield replace(each, questions=questions)


def outcome(question: Question, answer: Answer) -> str:
    if not answer.found:
        return "refused"
    first = answer.text.removeprefix(f"{HEADING}\n").partition("\n")[0]
    if any(each.casefold() in first.casefold() for each in question.answers):
        return "direct"
    if any(each.casefold() in answer.text.casefold() for each in question.answers):
        return "further down"
    return "other quotations" if answer.text.startswith(HEADING) else "wrong"


def measure(memory: Memory, questions: Iterable[Question], counts: dict[str, Counter[str]]) -> list[float]:
    """Counts each outcome, and gives each question's processor time."""
    seconds = []
    for question in questions:
        started = time.process_time()
        answer = memory.ask(question.text, now=question.now)
        seconds.append(time.process_time() - started)
        counts["answerable" if question.answers else "unanswerable"][outcome(question, answer)] += 1
    return seconds


def main() -> None:
    readers = {"everyday": everyday, "locomo": locomo, "longmemeval": longmemeval}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", choices=readers)
    parser.add_argument("path", type=Path)
    parser.add_argument("--only", nargs="+", help="the names of conversations")
    parser.add_argument("--sample", type=int, help="so many questions of each sort")
    parser.add_argument("--sessions", type=int, help="cut each LongMemEval history down to about so many")
    parser.add_argument("--stores", type=Path, help="a folder that keeps the stores for the next run")
    options = parser.parse_args()
    chosen = (each for each in readers[options.data](options.path) if not options.only or each.name in options.only)
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    seconds: list[float] = []
    with tempfile.TemporaryDirectory() as folder:
        for each in sampled(chosen, options.sample):
            conversation = with_fewer_sessions(each, options.sessions) if options.sessions else each
            with remembered(conversation, options.stores or Path(folder)) as memory:
                seconds += measure(memory, conversation.questions, counts)
    for sort, outcomes in sorted(counts.items()):
        shares = (f"{name} {count} ({count / outcomes.total():.0%})" for name, count in outcomes.most_common())
        print(f"{outcomes.total()} {sort}: {', '.join(shares)}")
    if seconds:
        print(f"The median question takes {median(seconds):.2f} s of processor time.")


if __name__ == "__main__":
    main()
