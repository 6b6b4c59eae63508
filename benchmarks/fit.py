"""Fits the ranker's weights, and reports evidence recall cross-validated by conversation.

python -m benchmarks.fit --locomo PATH --beam PATH [--write] [--ablate] [--keep FOLDER]
"""

import math
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from unittest.mock import patch

import numpy as np

from benchmarks import recall, shapes
from benchmarks.datasets import Conversation
from keepsay import Memory
from keepsay._recall import search, weights
from keepsay._recall.candidates import find_candidates
from keepsay._recall.request import query_of
from keepsay._recall.signals import signals
from keepsay._store import log

FOLDS = 5
SHRINKAGE = 2e-4
ROUNDS = 12
CANDIDATES = recall.MAX_TOKENS // search.TOKENS_PER_CANDIDATE

# Each shape's part in the fit, however many questions it has.
PARTS = {
    "LoCoMo": 1.0,
    "LoCoMo in bursts": 0.5,
    "bursts typed in haste": 0.5,
    "BEAM": 0.6,
    "LongMemEval": 0.02,
    "small stores": 0.4,
    "look-ups": 0.4,
    "notes": 0.6,
}
WORDS_ALONE_PART = 0.15

# What the ranker promises whatever the data says. A signal that is not named here can only help a passage.
BOUNDS = {
    **dict.fromkeys(("asks", "second person", "assistant"), (-math.inf, 0)),
    "words, for a list": (-1.5, 0),
    "own words": (0, 0.7),
    "before or after": (1.5, math.inf),
    "speaks of window": (1, math.inf),
    "cause": (6, math.inf),
    "entity graph": (1, math.inf),
    "meaning": (1, math.inf),
    "crowded sitting": (-math.inf, -1),
    "only the time is asked": (16, math.inf),
    "bare question": (-math.inf, -4),
    "earlier asking": (-math.inf, -8),
    "newer": (0.5, math.inf),
    "repeats": (-math.inf, -2),
}


@dataclass(frozen=True)
class Example:
    """One question: a row of signals for each candidate, and each candidate's share of the evidence."""

    shape: str
    fold: int
    has_vector: bool
    signals: np.ndarray
    evidence: np.ndarray


def examples_of(shape: str, fold: int, conversation: Conversation, folder: Path) -> Iterator[Example]:
    with recall.remembered(conversation, folder) as memory:
        user_store = memory._user_store
        for number, question in enumerate(question for question in conversation.questions if question.evidence):
            query = query_of(user_store, question.text, now=question.now)
            embedded = search.embed_question(user_store, query)
            texts = {conversation.messages[position]["text"].strip() for position in question.evidence}
            for vector in (embedded,) if number % 4 else (embedded, None):
                with user_store.read() as tx:
                    snapshot = user_store.snapshot(tx)
                    found = find_candidates(snapshot, query, vector, np.ones(snapshot.size, bool), CANDIDATES)
                    rows = found.rows
                    # A label names a message, so only its best passage is judged.
                    order = np.argsort(-found.match.overall(rows), kind="stable")
                    keys, firsts = np.unique(snapshot["event"][rows[order]], return_index=True)
                    entries = log.by_keys(tx, keys.tolist())
                evidence = np.array([entries[key].text.strip() in texts for key in keys.tolist()]) / len(texts)
                if evidence.any():
                    values = signals(found)
                    table = np.array([values.get(name, 0 * rows) for name in weights.WEIGHTS], np.float32).T
                    yield Example(shape, fold, vector is not None, table[order[firsts]], evidence)


def fit(examples: Sequence[Example]) -> dict[str, float]:
    """Makes the evidence likely under a softmax over each question's candidates: Newton's method, within BOUNDS."""
    counts: dict[tuple[str, bool], int] = defaultdict(int)
    for each in examples:
        counts[each.shape, each.has_vector] += 1
    parts = [
        PARTS[each.shape] * (1 if each.has_vector else WORDS_ALONE_PART) / counts[each.shape, each.has_vector]
        for each in examples
    ]
    low, high = np.array([BOUNDS.get(name, (0, math.inf)) for name in weights.WEIGHTS], float).T
    found = np.zeros(len(low)).clip(low, high)
    for number in range(ROUNDS):
        slope, curve = SHRINKAGE * 2 * found, SHRINKAGE * 2 * np.eye(len(found))
        for each, part in zip(examples, parts, strict=True):
            scores = each.signals @ found.astype(np.float32)
            chances = np.exp(scores - scores.max())
            chances /= chances.sum()
            centred = each.signals - chances @ each.signals
            slope -= part * (each.evidence @ centred)
            curve += part * each.evidence.sum() * ((centred.T * chances) @ centred)
        moving = ~(((found <= low) & (slope > 0)) | ((found >= high) & (slope < 0)))
        step = np.linalg.solve(curve[np.ix_(moving, moving)], slope[moving])
        found[moving] -= step * min(1, 0.1 * 1.6**number)  # Full steps overshoot while the fit is far off.
        found = found.clip(low, high)
    return {name: round(float(weight), 2) for name, weight in zip(weights.WEIGHTS, found, strict=True)}


def in_all_shapes(data: dict[str, list[Conversation]]) -> Iterator[tuple[str, int, Conversation]]:
    """Whatever is made from a conversation stays in its fold."""
    yield from (("notes", fold, store) for fold in range(FOLDS) for store in shapes.notes(fold, FOLDS))
    for title, conversations in data.items():
        for number, conversation in enumerate(conversations):
            made = [(title, conversation), ("look-ups", shapes.look_ups(conversation, 25))]
            if title == "LoCoMo":
                made += [("small stores", store) for store in shapes.small_stores(conversation, 14)]
            if title == "LoCoMo in bursts":
                made.append(("bursts typed in haste", shapes.typed_in_haste(conversation)))
            yield from ((shape, number % FOLDS, each) for shape, each in made)


def first_hits(examples: Sequence[Example], folds: Sequence[dict[str, float]]) -> dict[str, recall.Scores]:
    found: dict[str, recall.Scores] = {"with vectors": defaultdict(list), "by words alone": defaultdict(list)}
    for each in examples:
        first = (each.signals @ np.array(list(folds[each.fold].values()))).argmax()
        found["with vectors" if each.has_vector else "by words alone"][each.shape].append(
            float(each.evidence[first] > 0)
        )
    return found


def write(module: ModuleType, found: dict[str, float]) -> None:
    lines = "".join(f'    "{name}": {weight + 0.0},\n' for name, weight in found.items())
    Path(module.__file__).write_text(f'"""{module.__doc__}"""\n\nWEIGHTS = {{\n{lines}}}\n', encoding="utf-8")


@contextmanager
def held_out(conversation: Conversation, folder: Path, fitted: dict[str, float]) -> Iterator[Memory]:
    with patch.dict(weights.WEIGHTS, fitted), recall.remembered(conversation, folder) as memory:
        yield memory


def main(argv: Sequence[str] | None = None) -> None:
    parser = recall.arguments(__doc__)
    parser.add_argument("--write", action="store_true", help="Save the weights, fitted on all data, in the package.")
    options = parser.parse_args(argv)
    with tempfile.TemporaryDirectory() as scratch:
        folder, data = options.keep or Path(scratch), recall.data_sets(options)
        examples = [each for made in in_all_shapes(data) for each in examples_of(*made, folder)]
        if options.write:
            write(weights, fit(examples))
        folds = [fit([each for each in examples if each.fold != fold]) for fold in range(FOLDS)]
        recall.print_table("Evidence is the first hit, where it is a candidate", first_hits(examples, folds))
        for title, conversations in data.items():
            memories = (held_out(each, folder, folds[number % FOLDS]) for number, each in enumerate(conversations))
            recall.report(f"{title}, cross-validated", conversations, memories, options.ablate)


if __name__ == "__main__":
    main()
