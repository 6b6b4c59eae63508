"""Follows current facts and relations from what a question names: one step's value is the next one's subject."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from keepsay._extract.claims import OWNER
from keepsay._graph.store import entities
from keepsay._recall.chain_steps import SHARED_LETTERS, Step, StepReader
from keepsay._recall.evidence import Query
from keepsay._recall.named import Entities, Phrases, longest
from keepsay._recall.question import MAX_READ_CHARACTERS
from keepsay._runtime.snapshot import Snapshot
from keepsay._text.words import terms

MAX_HOPS = 4
BEAM = 12
MAX_FACTS = 8
# How much likelier a step is when the question has a word of it, and how unlikely a chain may get.
SPELLED_OUT = 4.0
LEAST_CHANCE = 0.02

_MINE = re.compile(r"\b(?:my|our|i|we)\b", re.IGNORECASE)
# What makes one description out of another: "the capital of", "Bo's", "the firm that". A clause adds a verb.
_NESTING = re.compile(r"(?<=\w )(?:of|by|with|(who|whose|where|that|which))\b|['’]s\b|\b(?:[Mm]y|[Oo]ur)\b")


@dataclass(frozen=True)
class Chain:
    """`unused` are the question's terms that no step has accounted for, and `guesses` the steps that had none."""

    end: str
    unused: frozenset[str]
    chance: float = 1.0
    guesses: int = 0
    steps: tuple[Step, ...] = ()


@dataclass(frozen=True)
class Follower:
    snapshot: Snapshot
    query: Query
    phrases: Phrases
    fit: NDArray[np.float32]
    allowed: NDArray[np.bool_]
    anchors: Sequence[int]

    def follow(self, named: Entities) -> list[Chain]:
        """The chains of two steps or more that the question may mean, the likeliest first."""
        asked = frozenset(terms(self.query.text[-MAX_READ_CHARACTERS:]))
        if len(asked) < 2:
            return []
        starts = {*self.phrases.every, *([OWNER] if _MINE.search(self.query.text) else [])}
        anchors = self.anchors if self._nesting else None
        reader = StepReader(self.snapshot, self.query, self.phrases, self.allowed, anchors)
        known = reader.steps_from(starts, named)
        beam = [
            Chain(
                start,
                asked.difference(terms(start) if start[0] != "@" else ()),
                1 if start in self.phrases.proper or start == OWNER else 0.3,
            )
            for start in longest(known)
        ]
        found: list[Chain] = []
        for hop in range(MAX_HOPS):
            if hop:
                ends = {chain.end for chain in beam}
                known = reader.steps_from(ends, entities.meant_by(self.snapshot.tx, ends))
            longer = [each for chain in beam for each in self._extended(chain, known.get(chain.end, ()))]
            longer = sorted((each for each in longer if each.chance >= LEAST_CHANCE), key=_promise)[:BEAM]
            found += longer if hop else []
            if not (beam := [chain for chain in longer if len(chain.unused) > chain.guesses]):
                break
        return sorted(filter(self._is_asked_for, found), key=_promise)

    @cached_property
    def _nesting(self) -> int:
        return sum(2 if clause else 1 for clause in _NESTING.findall(self.query.text[-MAX_READ_CHARACTERS:]))

    def _extended(self, chain: Chain, choices: Sequence[Step]) -> Iterator[Chain]:
        choices = [step for step in choices if step not in chain.steps]
        used = [frozenset(term for term in chain.unused if term[:SHARED_LETTERS] in step.wording) for step in choices]
        odds = [
            (SPELLED_OUT if words else 1) * (1 + self.fit[step.row]) for step, words in zip(choices, used, strict=True)
        ]
        total = sum(odds)
        for step, words, odd in zip(choices, used, odds, strict=True):
            chance, guesses = chain.chance * float(odd / total), chain.guesses + (not words)
            if words or step.may_be_guessed:
                yield Chain(step.value, chain.unused - words, chance, guesses, (*chain.steps, step))

    def _is_asked_for(self, chain: Chain) -> bool:
        """Each guess needs the room for it in the question: a step that it does spell out, or a nested description."""
        spelled_out = len(chain.steps) - chain.guesses
        return chain.guesses <= min(spelled_out + self._nesting, len(chain.unused))


def _promise(chain: Chain) -> float:
    return -chain.chance * float(SPELLED_OUT ** (len(chain.steps) - chain.guesses))


def answer_in(chains: Sequence[Chain]) -> int | None:
    """The row that ends the likeliest chain, if that is all of the question and needs no guess."""
    return chains[0].steps[-1].row if chains and not (chains[0].unused or chains[0].guesses) else None


def rows_on(chains: Sequence[Chain]) -> dict[int, tuple[str, ...]]:
    """In order, each with the facts that led to it."""
    paths: dict[int, tuple[str, ...]] = {}
    for chain in chains:
        for length, step in enumerate(chain.steps, 1):
            if len(paths) < MAX_FACTS:
                paths.setdefault(step.row, tuple(f"fact: {each.text}" for each in chain.steps[:length]))
    return paths
