"""Follows current facts from what a question names: one fact's value is the next one's subject."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray

from keepsay._base.entries import stable_hash
from keepsay._extract.claims import OWNER
from keepsay._extract.rules.lexicon import RELATIONS, TRAITS
from keepsay._graph.store import entities, facts
from keepsay._graph.store.entities import Sort
from keepsay._graph.store.facts import Fact
from keepsay._recall.evidence import Query
from keepsay._recall.named import Entities, Phrases, longest
from keepsay._recall.question import MAX_READ_CHARACTERS
from keepsay._records.store.records import FOREVER
from keepsay._runtime.index import Snapshot
from keepsay._store.tables import microseconds
from keepsay._text.words import terms

MAX_HOPS = 4
BEAM = 12
MAX_FACTS = 8
# A subject with more mentions than this is asked only for the facts that the question points to.
HUB_MENTIONS, HUB_SPEAKER_MENTIONS = 1_000, 60
# How much likelier a step is when the question has a word of it, and how unlikely a chain may get.
SPELLED_OUT = 4.0
LEAST_CHANCE = 0.02
SHARED_LETTERS = 5
ASKED_WITH = {"home": "home live", "employer": "employer work", "occupation": "occupation work job"}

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
    steps: tuple[tuple[int, Fact], ...] = ()


@dataclass(frozen=True)
class Follower:
    snapshot: Snapshot
    query: Query
    phrases: Phrases
    fit: NDArray[np.float32]
    allowed: NDArray[np.bool_]
    anchors: Sequence[int]

    def follow(self, named: Entities) -> list[Chain]:
        """The chains of two facts or more that the question may mean, the likeliest first."""
        asked = frozenset(terms(self.query.text[-MAX_READ_CHARACTERS:]))
        if len(asked) < 2:
            return []
        starts = {*self.phrases.every, *([OWNER] if _MINE.search(self.query.text) else [])}
        known = self._facts_of(starts, named)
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
                known = self._facts_of(ends, entities.meant_by(self.snapshot.tx, ends))
            longer = [each for chain in beam for each in self._extended(chain, known.get(chain.end, ()))]
            longer = sorted((each for each in longer if each.chance >= LEAST_CHANCE), key=_promise)[:BEAM]
            found += longer if hop else []
            if not (beam := [chain for chain in longer if len(chain.unused) > chain.guesses]):
                break
        return sorted(filter(self._is_asked_for, found), key=_promise)

    @cached_property
    def _nesting(self) -> int:
        return sum(2 if clause else 1 for clause in _NESTING.findall(self.query.text[-MAX_READ_CHARACTERS:]))

    def _extended(self, chain: Chain, choices: Sequence[tuple[int, Fact]]) -> Iterator[Chain]:
        choices = [choice for choice in choices if choice not in chain.steps]
        used = [_accounted_for(chain.unused, fact) for _, fact in choices]
        odds = [
            (SPELLED_OUT if words else 1) * (1 + self.fit[row]) for (row, _), words in zip(choices, used, strict=True)
        ]
        total = sum(odds)
        for (row, fact), words, odd in zip(choices, used, odds, strict=True):
            chance, guesses = chain.chance * float(odd / total), chain.guesses + (not words)
            yield Chain(fact.value, chain.unused - words, chance, guesses, (*chain.steps, (row, fact)))

    def _is_asked_for(self, chain: Chain) -> bool:
        """Each guess needs the room for it in the question: a step that it does spell out, or a nested description."""
        spelled_out = len(chain.steps) - chain.guesses
        return chain.guesses <= min(spelled_out + self._nesting, len(chain.unused))

    def _facts_of(self, subjects: set[str], meant: Entities) -> dict[str, list[tuple[int, Fact]]]:
        """The current facts of each subject, under any of its names, with their rows."""
        stands_for = defaultdict(set)
        hubs = {OWNER}
        for subject in subjects:
            stands_for[subject].add(subject)
            for name in meant.get(subject, ()):
                stands_for[name.words].add(subject)
                if name.mentions > (HUB_SPEAKER_MENTIONS if name.sort == Sort.SPEAKER else HUB_MENTIONS):
                    hubs.add(name.words)
        at = microseconds(self.query.as_of) if self.query.as_of else FOREVER - 1
        found = facts.holding(self.snapshot.tx, "subject", stands_for.keys() - hubs, at)
        if self._nesting and (hubs := hubs & stands_for.keys()):
            attributes = {
                RELATIONS.get(each) or TRAITS.get(each, each) for each in self.phrases.every - self.phrases.proper
            }
            found += facts.holding(
                self.snapshot.tx, "slot", {stable_hash(False, "", hub, each) for hub in hubs for each in attributes}, at
            )
            found += facts.holding(self.snapshot.tx, "event_key", self.snapshot["event"][self.anchors].tolist(), at)
        rows = self.snapshot.rows([fact.passage for fact in found])
        rows = rows[self.allowed[rows]]
        row_of = dict(zip(self.snapshot["key"][rows].tolist(), rows.tolist(), strict=True))
        # Where a slot may hold only one value, the last word of the best authority counts.
        latest = {
            (subject, fact.attribute, fact.value if fact.single_valued == "no" else ""): (row_of[fact.passage], fact)
            for fact in sorted(found)
            for subject in sorted(stands_for.get(fact.subject, ()))
            if fact.passage in row_of
        }
        known = defaultdict(list)
        for (subject, *_), (row, fact) in latest.items():
            known[subject].append((row, fact))
        return known


def _promise(chain: Chain) -> float:
    return -chain.chance * float(SPELLED_OUT ** (len(chain.steps) - chain.guesses))


def answer_in(chains: Sequence[Chain]) -> int | None:
    """The row that ends the likeliest chain, if that is all of the question and needs no guess."""
    return chains[0].steps[-1][0] if chains and not (chains[0].unused or chains[0].guesses) else None


def rows_on(chains: Sequence[Chain]) -> dict[int, tuple[str, ...]]:
    """In order, each with the facts that led to it."""
    paths: dict[int, tuple[str, ...]] = {}
    for chain in chains:
        for length, (row, _) in enumerate(chain.steps, 1):
            if len(paths) < MAX_FACTS:
                paths.setdefault(row, tuple(f"fact: {fact.text}" for _, fact in chain.steps[:length]))
    return paths


def _accounted_for(unused: frozenset[str], fact: Fact) -> frozenset[str]:
    """The start of a word is enough, since stemming leaves "citizen" and "citizenship" apart."""
    wording = _wording(fact.attribute, fact.text, f"{fact.subject} {fact.value}")
    return frozenset(term for term in unused if term[:SHARED_LETTERS] in wording)


@lru_cache(maxsize=4096)
def _wording(attribute: str, text: str, ends: str) -> frozenset[str]:
    """How a fact puts its relation."""
    return frozenset(
        term[:SHARED_LETTERS]
        for term in {*terms(text)} - {*terms(ends)} | {*terms(ASKED_WITH.get(attribute, attribute))}
    )
