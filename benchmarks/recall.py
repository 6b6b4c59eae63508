"""Evidence recall: how much of a question's labelled evidence a context of 2,000 tokens quotes.

python -m benchmarks.recall --locomo PATH --beam PATH [--longmemeval PATH] [--ablate] [--keep FOLDER]
"""

import argparse
import math
import re
import tempfile
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import mean

from benchmarks import datasets
from benchmarks.datasets import Conversation, Question
from keepsay import Memory
from keepsay._recall import search
from keepsay._recall.filters import Filters
from keepsay._recall.request import query_of
from keepsay._text.tokens import fractional_tokens
from keepsay._text.words import terms

MAX_TOKENS = 2_000
COUNTED_CHARACTERS = 9_000
WORDS_ON_END = 50
GRAPHS = ("temporal", "semantic", "causal", "entity")
ABLATIONS = {**{f"{name} off": {name} for name in (*GRAPHS, "intent")}, "all graphs off": set(GRAPHS)}
UNRELATED = Path(__file__).with_name("unrelated.txt").read_text(encoding="utf-8").splitlines()

Scores = dict[str, list[float]]


def is_quoted(message: str, context: str) -> bool:
    """Whole or for 50 words on end, case and punctuation aside. `context` has been through `plain`."""
    words = plain(message).split()
    starts = range(max(1, len(words) - WORDS_ON_END + 1))
    return any(f" {' '.join(words[start : start + WORDS_ON_END])} " in context for start in starts)


def plain(text: str) -> str:
    return " " + " ".join(re.findall(r"[^\W_]+", text.lower())) + " "


def measure(conversation: Conversation, context_for: Callable[[Question], str], scores: Scores) -> None:
    """Adds each question's share of evidence to its category's list."""
    for question in conversation.questions:
        if question.evidence:
            context = plain(context_for(question)[:COUNTED_CHARACTERS])
            share = mean(is_quoted(conversation.messages[at]["text"], context) for at in question.evidence)
            scores["all"].append(share)
            scores[question.category].append(share)


def by_keepsay(memory: Memory, off: Iterable[str] = ()) -> Callable[[Question], str]:
    def ablated(question: Question) -> str:
        query = replace(query_of(memory._user_store, question.text, now=question.now), off=frozenset(off))
        return search.context(memory._user_store, query, Filters(), MAX_TOKENS).text

    return ablated if off else lambda question: memory.context(question.text, MAX_TOKENS, now=question.now).text


def by_relevance(memory: Memory) -> Callable[[Question], str]:
    """Only what bears on the question, as `augment` and the hooks add it."""

    def context(question: Question) -> str:
        query = query_of(memory._user_store, question.text, now=question.now)
        found = search.context(memory._user_store, query, Filters(), MAX_TOKENS, relevant_only=True)
        return found.text if found.hits else ""

    return context


def by_bm25(conversation: Conversation) -> Callable[[Question], str]:
    """Textbook BM25 over whole messages with their speakers, given the same stemmer, budget and dates."""
    messages = conversation.messages
    said = [f"{message.get('speaker') or message['role']}: {message['text']}" for message in messages]
    lines = [f"{message['at']:%Y-%m-%d} {text}\n" for message, text in zip(messages, said, strict=True)]
    costs = [fractional_tokens(line) for line in lines]
    counts = [Counter(terms(text)) for text in said]
    usual = mean(count.total() for count in counts)
    postings = defaultdict(list)
    for position, count in enumerate(counts):
        for term, times in count.items():
            postings[term].append((position, times * 2.2 / (times + 1.2 * (0.25 + 0.75 * count.total() / usual))))

    def context(question: Question) -> str:
        scores: dict[int, float] = defaultdict(float)
        for term in sorted(set(terms(question.text))):
            rarity = math.log(1 + (len(said) - len(postings[term]) + 0.5) / (len(postings[term]) + 0.5))
            for position, weight in postings[term]:
                scores[position] += rarity * weight
        chosen, room = [], float(MAX_TOKENS)
        for position in sorted(scores, key=lambda position: -scores[position]):
            if costs[position] <= room:
                chosen.append(lines[position])
                room -= costs[position]
        return "".join(chosen)

    return context


@contextmanager
def remembered(conversation: Conversation, folder: Path, embedder: str | None = None) -> Iterator[Memory]:
    """A memory of the conversation. One that an earlier run left in `folder` is used again."""
    with Memory(folder / f"{conversation.name}.db", "default", "none", embedder=embedder, background=False) as memory:
        if not memory.status().events:
            memory.profile(timezone="UTC")
            memory.add_many(conversation.messages)
        memory.consolidate()
        yield memory


def report(
    title: str, conversations: Sequence[Conversation], memories: Iterable[AbstractContextManager[Memory]], ablate: bool
) -> None:
    rows: dict[str, Scores] = defaultdict(lambda: defaultdict(list))
    noise: list[bool] = []
    for conversation, opening in zip(conversations, memories, strict=True):
        measure(conversation, by_bm25(conversation), rows["BM25"])
        with opening as memory:
            measure(conversation, by_keepsay(memory), rows["Keepsay"])
            if ablate:
                for name, off in ABLATIONS.items():
                    measure(conversation, by_keepsay(memory, off), rows[name])
                measure(conversation, by_relevance(memory), rows["only what bears"])
                noise += (bool(by_relevance(memory)(Question(text, ""))) for text in UNRELATED)
    print_table(title, rows)
    if noise:
        print(f"\nSomething was taken to bear on {mean(noise):.0%} of unrelated messages.")


def print_table(title: str, rows: dict[str, Scores]) -> None:
    first = next(iter(rows.values()))
    categories = sorted(first, key=lambda name: (name != "all", name))
    print(f"\n{title}\n")
    print("| | " + " | ".join(f"{name} ({len(first[name])})" for name in categories) + " |")
    print("|---" * (len(categories) + 1) + "|")
    for name, scores in rows.items():
        print(f"| {name} | " + " | ".join(f"{100 * mean(scores[each]):.1f}" for each in categories) + " |", flush=True)


def arguments(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name in ("locomo", "beam", "longmemeval"):
        parser.add_argument(f"--{name}", type=Path, metavar="PATH", help=getattr(datasets, name).__doc__)
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="Keep the stores here, and use them again.")
    parser.add_argument("--ablate", action="store_true", help="Also with each graph, and the intent policy, off.")
    return parser


def data_sets(options: argparse.Namespace) -> dict[str, list[Conversation]]:
    found = {}
    if options.locomo:
        found["LoCoMo"] = datasets.locomo(options.locomo)
        found["LoCoMo in bursts"] = [datasets.in_bursts(each) for each in found["LoCoMo"]]
    if options.beam:
        found["BEAM"] = datasets.beam(options.beam)
    if options.longmemeval:
        found["LongMemEval"] = datasets.longmemeval(options.longmemeval)
    if not found or not all(found.values()):
        raise SystemExit("Give the path of at least one data set, and only paths that hold one. See --help.")
    return found


def main(argv: Sequence[str] | None = None) -> None:
    parser = arguments(__doc__)
    parser.add_argument("--embedder", help='Another embedder, or "none" for words alone.')
    options = parser.parse_args(argv)
    with tempfile.TemporaryDirectory() as scratch:
        open_one = partial(remembered, folder=options.keep or Path(scratch), embedder=options.embedder)
        for title, conversations in data_sets(options).items():
            report(title, conversations, map(open_one, conversations), options.ablate)


if __name__ == "__main__":
    main()
