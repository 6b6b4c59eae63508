"""Evidence recall: how much of a question's labelled evidence a context of 2,000 tokens quotes.

python -m benchmarks.recall --locomo PATH --beam PATH --longmemeval PATH --locomo-plus PATH --prefeval PATH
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
from typing import TypeVar

from benchmarks import datasets, samples, shapes
from benchmarks.datasets import Conversation, Question
from keepsay import Memory
from keepsay._recall import search
from keepsay._recall.filters import Filters
from keepsay._recall.request import query_of
from keepsay._recall.walk import GRAPHS
from keepsay._text.tokens import fractional_tokens
from keepsay._text.words import terms

MAX_TOKENS = 2_000
COUNTED_CHARACTERS = 9_000
WORDS_ON_END = 50
ABLATIONS = {**{f"{name} off": {name} for name in (*GRAPHS, "intent")}, "all graphs off": set(GRAPHS)}
UNRELATED = Path(__file__).with_name("unrelated.txt").read_text(encoding="utf-8").splitlines()
UNRELATED_REQUESTS = (Path(__file__).with_name("data") / "unrelated-requests.txt").read_text("utf-8").splitlines()

NOTE_FOLDS = 5
PARTS = ("development", "kept-back")

Scores = dict[str, list[float]]
Item = TypeVar("Item")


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
            texts = (question.sentence or conversation.messages[at]["text"] for at in question.evidence)
            share = mean(is_quoted(text, context) for text in texts)
            scores["all"].append(share)
            scores[question.category].append(share)


def by_keepsay(memory: Memory, off: Iterable[str] = ()) -> Callable[[Question], str]:
    def ablated(question: Question) -> str:
        query = replace(query_of(memory._user_store, question.text, now=question.now), off=frozenset(off))
        return search.context(memory._user_store, query, Filters(), MAX_TOKENS).text

    return ablated if off else lambda question: memory.context(question.text, MAX_TOKENS, now=question.now).text


def by_augment(memory: Memory) -> Callable[[Question], str]:
    """What `augment` adds to a chat of one message, in its default budget."""

    def added(question: Question) -> str:
        *system, _ = memory.augment([{"role": "user", "content": question.text}], now=question.now)
        return system[0]["content"] if system else ""

    return added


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
    noise: list[str] = []
    kept_back = (UNRELATED + UNRELATED_REQUESTS)[1::2]
    for conversation, opening in zip(conversations, memories, strict=True):
        measure(conversation, by_bm25(conversation), rows["BM25"])
        with opening as memory:
            measure(conversation, by_keepsay(memory), rows["Keepsay"])
            if ablate:
                for name, off in ABLATIONS.items():
                    measure(conversation, by_keepsay(memory, off), rows[name])
                measure(conversation, by_relevance(memory), rows["only what bears"])
            if title == "PrefEval":
                measure(conversation, by_augment(memory), rows["augment"])
            if ablate or title == "PrefEval":
                noise += (by_augment(memory)(Question(text, "")) for text in kept_back)
    print_table(title, rows)
    if noise:
        size, quoting = mean(map(len, noise)), mean("\n[" in text for text in noise)
        print(
            f"\nTo an unrelated message, augment adds {size:,.0f} characters, and a passage {quoting:.0%} of the time."
        )


def report_notes(stores: Sequence[Conversation], folder: Path, embedder: str | None) -> None:
    scores: Scores = defaultdict(list)
    for store in stores:
        with remembered(store, folder, embedder) as memory:
            for question in store.questions:
                first = [hit.text for hit in memory.search(question.text, 1)]
                scores["all"].append(first == [store.messages[question.evidence[0]]["text"]])
    print_table("Notes asked in other words: the right one is first", {"Keepsay": scores})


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
    for name in ("locomo", "beam", "longmemeval", "locomo-plus", "prefeval"):
        reader = getattr(datasets, name.replace("-", "_"))
        parser.add_argument(f"--{name}", type=Path, metavar="PATH", help=reader.__doc__)
    parser.add_argument("--sample", type=int, help="Only this many of LongMemEval's questions, of both parts together.")
    parser.add_argument("--sessions", type=int, help="Cut each LongMemEval history to this many. It is easier so.")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="Keep the stores here, and use them again.")
    return parser


def half(items: Sequence[Item], part: str) -> list[Item]:
    """The first half, with the middle item, is for development. The rest is kept back."""
    middle = (len(items) + 1) // 2
    return list({"development": items[:middle], "kept-back": items[middle:]}.get(part, items))


def notes(part: str) -> list[Conversation]:
    return [store for fold in half(range(NOTE_FOLDS), part) for store in shapes.notes(fold, NOTE_FOLDS)]


def data_sets(options: argparse.Namespace, part: str) -> dict[str, list[Conversation]]:
    found = {}
    if options.locomo:
        hosts = datasets.locomo(options.locomo)
        found["LoCoMo"] = half(hosts, part)
        found["LoCoMo in bursts"] = [datasets.in_bursts(each) for each in found["LoCoMo"]]
        if options.locomo_plus:
            names = {each.name for each in found["LoCoMo"]}
            planted = datasets.locomo_plus(options.locomo_plus, hosts)
            found["LoCoMo-Plus"] = [each for each in planted if each.name.partition("-plus-")[0] in names]
    elif options.locomo_plus:
        raise SystemExit("LoCoMo-Plus's cues are planted in LoCoMo's conversations, so give --locomo too.")
    if options.beam:
        found["BEAM"] = half(datasets.beam(options.beam), part)
    if options.prefeval:
        found["PrefEval"] = half(datasets.prefeval(options.prefeval), part)
    if options.longmemeval:
        every = datasets.longmemeval(options.longmemeval)
        answerable = [each for each in every if each.questions[0].evidence and not each.name.endswith("_abs")]
        answerable.sort(key=lambda each: (each.questions[0].category, each.name))
        chosen = {"development": answerable[::2], "kept-back": answerable[1::2]}.get(part, answerable)
        drawn = {
            each.name for each in samples.stratified(every, options.sample, lambda each: each.questions[0].category)
        }
        found["LongMemEval"] = [
            samples.shortened(each, options.sessions) if options.sessions else each
            for each in chosen
            if each.name in drawn
        ]
    if not all(found.values()):
        raise SystemExit("A path holds no data set, or none of the part that was asked for. See --help.")
    return found


def main(argv: Sequence[str] | None = None) -> None:
    parser = arguments(__doc__)
    parser.add_argument("--part", choices=PARTS, help="Only this half of each data set.")
    parser.add_argument("--notes", action="store_true", help="Also the project's own notes, asked in other words.")
    parser.add_argument("--ablate", action="store_true", help="Also with each graph, and the intent policy, off.")
    parser.add_argument("--embedder", help='Another embedder, or "none" for words alone.')
    options = parser.parse_args(argv)
    data = data_sets(options, options.part)
    if not data and not options.notes:
        raise SystemExit("Give the path of at least one data set. See --help.")
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch)
        open_one = partial(remembered, folder=folder, embedder=options.embedder)
        for title, conversations in data.items():
            report(title, conversations, map(open_one, conversations), options.ablate)
        if options.notes:
            report_notes(notes(options.part), folder, options.embedder)


if __name__ == "__main__":
    main()
