"""Fits the ranker's weights on the development part of each data set, and reports on the part that was kept back.

python -m benchmarks.fit --locomo PATH --beam PATH --longmemeval PATH --locomo-plus PATH --prefeval PATH [--write]
"""

import math
import re
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from unittest.mock import patch

import numpy as np

from benchmarks import recall, shapes, walks
from benchmarks.datasets import Conversation
from keepsay._recall import search, weights
from keepsay._recall.candidates import find_candidates
from keepsay._recall.request import query_of
from keepsay._recall.signals import signals
from keepsay._store import log

SHRINKAGE = 2e-4
ROUNDS = 12
CANDIDATES = recall.MAX_TOKENS // search.TOKENS_PER_CANDIDATE

# Each shape's part in the fit, however many questions it has.
PARTS = {
    "LoCoMo": 1.0,
    "LoCoMo in bursts": 0.5,
    "bursts typed in haste": 0.5,
    "BEAM": 0.6,
    "LongMemEval": 0.25,
    "PrefEval": 0.4,
    "LoCoMo-Plus": 0.25,
    "walks": 0.15,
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
    "named person, among many": (1.5, math.inf),
    "already came up": (-math.inf, -1.1),
    "only the time is asked": (16, math.inf),
    "bare question": (-math.inf, -4),
    "earlier asking": (-math.inf, -8),
    "newer": (0.5, math.inf),
    "repeats": (-math.inf, -2),
    "closeness, in a small store": (12, math.inf),
    "semantic graph, for a survey": (4, math.inf),
    "already came up, for a survey": (-math.inf, -0.9),
    "continues a message": (-math.inf, -2),
    "assistant, for an order": (-math.inf, -3),
    "words before, for a request": (-3, 0),
    "assistant, for a request": (-1.5, 0),
    # A request or a remark may still name the very thing, so its words always count for something.
    **{
        f"{name}, for a {purpose}": (least, 0)
        for purpose in ("request", "remark")
        for name, least in {
            "words": -2.5,
            "words or meaning": -2.5,
            "best in sitting": -3,
            "meaning nearby": -1.5,
            "commonplace": -2.5,
        }.items()
    },
}


@dataclass(frozen=True)
class Example:
    """One question: a row of signals for each candidate, and each candidate's share of the evidence."""

    shape: str
    has_vector: bool
    signals: np.ndarray
    evidence: np.ndarray


def examples_of(shape: str, conversation: Conversation, folder: Path) -> Iterator[Example]:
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
                    yield Example(shape, vector is not None, table[order[firsts]], evidence)


def fit(examples: Sequence[Example], held: Mapping[str, float]) -> dict[str, float]:
    """Makes the evidence likely under a softmax over each question's candidates: Newton's method, within BOUNDS."""
    counts: dict[tuple[str, bool], int] = defaultdict(int)
    for each in examples:
        counts[each.shape, each.has_vector] += 1
    parts = [
        PARTS[each.shape] * (1 if each.has_vector else WORDS_ALONE_PART) / counts[each.shape, each.has_vector]
        for each in examples
    ]
    bounds = BOUNDS | {name: (weight, weight) for name, weight in held.items()}
    low, high = np.array([bounds.get(name, (0, math.inf)) for name in weights.WEIGHTS], float).T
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


def in_all_shapes(data: dict[str, list[Conversation]]) -> Iterator[tuple[str, Conversation]]:
    yield from (("notes", store) for store in recall.notes("development"))
    yield from (("walks", walks.planted(host, "development")) for host in data.get("LoCoMo", [])[:1])
    for title, conversations in data.items():
        for conversation in conversations:
            yield title, conversation
            if title in ("LoCoMo", "LoCoMo in bursts", "BEAM"):
                yield "look-ups", shapes.look_ups(conversation, 25)
            if title == "LoCoMo":
                yield from (("small stores", store) for store in shapes.small_stores(conversation, 14))
            if title == "LoCoMo in bursts":
                yield "bursts typed in haste", shapes.typed_in_haste(conversation)


def write(module: ModuleType, found: dict[str, float]) -> None:
    lines = "".join(f'    "{name}": {weight + 0.0},\n' for name, weight in found.items())
    Path(module.__file__).write_text(f'"""{module.__doc__}"""\n\nWEIGHTS = {{\n{lines}}}\n', encoding="utf-8")


def main(argv: Sequence[str] | None = None) -> None:
    parser = recall.arguments(__doc__)
    parser.add_argument(
        "--only", default="", metavar="PATTERN", help="Fit the signals whose names match; hold the rest."
    )
    parser.add_argument("--write", action="store_true", help="Save the weights in the package.")
    options = parser.parse_args(argv)
    held = {name: weight for name, weight in weights.WEIGHTS.items() if not re.search(options.only, name)}
    with tempfile.TemporaryDirectory() as scratch:
        folder, data = options.keep or Path(scratch), recall.data_sets(options, "development")
        fitted = fit([each for made in in_all_shapes(data) for each in examples_of(*made, folder)], held)
        if options.write:
            write(weights, fitted)
        with patch.dict(weights.WEIGHTS, fitted):
            for title, conversations in recall.data_sets(options, "kept-back").items():
                memories = (recall.remembered(each, folder) for each in conversations)
                recall.report(f"{title}, kept back", conversations, memories, ablate=False)


if __name__ == "__main__":
    main()
