"""The steps that a chain can take from a subject: its current last-value facts, and the relations asked about."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from keepsay._base.entries import stable_hash
from keepsay._extract.claims import OWNER
from keepsay._graph.relations import Period, periods
from keepsay._graph.store import entities, facts, relations
from keepsay._graph.store.entities import Name, Sort
from keepsay._graph.store.facts import Fact
from keepsay._graph.vocabulary import relations_asked_for, terms_for
from keepsay._recall.evidence import Query
from keepsay._recall.named import Entities, Phrases
from keepsay._runtime.snapshot import Snapshot
from keepsay._text.words import terms

# A subject with more mentions than this is asked only for the facts that the question points to.
HUB_MENTIONS, HUB_SPEAKER_MENTIONS = 1_000, 60
# The start of a term is enough to match, since stemming leaves "citizen" and "citizenship" apart.
SHARED_LETTERS = 5

# Of these relations, only the last one stated is followed.
_ONE_AT_A_TIME = ("lives_in", "works_at", "boss_of", "partner_of")
# A step's value starts with this where it is an entity's key, which tells namesakes apart as words cannot.
_KEY = "#key "


class Step(NamedTuple):
    """`row` is the passage that states it, and `wording` the starts of the terms by which a question asks for it."""

    row: int
    value: str
    text: str
    wording: frozenset[str]
    may_be_guessed: bool


class StepReader:
    def __init__(
        self,
        snapshot: Snapshot,
        query: Query,
        phrases: Phrases,
        allowed: NDArray[np.bool_],
        anchors: Sequence[int] | None,
    ) -> None:
        """A hub's facts are sought in the `anchors`, the rows that match best. With None, hubs have no facts."""
        self.snapshot, self.at, self.phrases = snapshot, query.at, phrases
        self.allowed, self.anchors = allowed, anchors
        self.types = relations_asked_for(query.question.terms)

    def steps_from(self, subjects: Collection[str], meant: Entities) -> dict[str, list[Step]]:
        """By subject, under any of its names. `meant` has the names of the subjects that are words."""
        names = {subject: list(meant.get(subject, ())) for subject in subjects}
        keys = [int(subject.removeprefix(_KEY)) for subject in subjects if subject.startswith(_KEY)]
        for name in entities.find(self.snapshot.tx, "entity", keys):
            names[f"{_KEY}{name.entity}"].append(name)
        if self.types and OWNER in names and not names[OWNER]:
            names[OWNER] = entities.find(self.snapshot.tx, "words", [OWNER])
        exact, related = self._facts(names), self._relations(names)
        if not any([*exact.values(), *related.values()]):
            return {}
        passages = [fact.passage for own in exact.values() for fact in own]
        rows = self.snapshot.rows(passages + [each.stated.passage_key for own in related.values() for each in own])
        rows = rows[self.allowed[rows]]
        row_of = dict(zip(self.snapshot["key"][rows].tolist(), rows.tolist(), strict=True))
        found = {subject: list(_current(exact[subject], related[subject], row_of)) for subject in {*exact, *related}}
        return {subject: steps for subject, steps in found.items() if steps}

    def _facts(self, names: Mapping[str, Sequence[Name]]) -> defaultdict[str, list[Fact]]:
        tx, stands_for, hubs = self.snapshot.tx, defaultdict(set), {OWNER}
        for subject, own in names.items():
            for words in (subject, *(name.words for name in own)):
                stands_for[words].add(subject)
            hubs |= {name.words for name in own if _is_hub(name)}
        found = facts.holding(tx, "subject", stands_for.keys() - hubs, self.at)
        if self.anchors is not None and (hubs := hubs & stands_for.keys()):
            attributes = self.phrases.every - self.phrases.proper
            slots = {stable_hash(False, "", hub, each) for hub in hubs for each in attributes}
            found += facts.holding(tx, "slot", slots, self.at)
            found += facts.holding(tx, "event_key", self.snapshot["event"][self.anchors].tolist(), self.at)
        by_subject = defaultdict(list)
        for fact in sorted(set(found)):
            for subject in stands_for.get(fact.subject, ()):
                by_subject[subject].append(fact)
        return by_subject

    def _relations(self, names: Mapping[str, Sequence[Name]]) -> defaultdict[str, list[Period]]:
        subjects_of = defaultdict(list)
        for subject, own in names.items():
            for name in own:
                subjects_of[name.key].append(subject)
        by_subject: defaultdict[str, list[Period]] = defaultdict(list)
        rows = relations.held_by(self.snapshot.tx, subjects_of, [*self.types, "left"]) if self.types else []
        for period in periods(self.snapshot.tx, rows):
            if period.since <= self.at < period.until and period.stated.type in self.types:
                for subject in subjects_of[period.holder.key]:
                    by_subject[subject].append(period)
        return by_subject


def _is_hub(name: Name) -> bool:
    return name.mentions > (HUB_SPEAKER_MENTIONS if name.sort == Sort.SPEAKER else HUB_MENTIONS)


def _current(exact: Sequence[Fact], related: Sequence[Period], row_of: Mapping[int, int]) -> Iterator[Step]:
    """Both are oldest first. Where there may be only one value, the last word counts.

    A fact and a relation that come from the same words are one step, which is dropped if either has a later value.
    """
    exact = [fact for fact in exact if fact.passage in row_of]
    related = [each for each in related if each.stated.passage_key in row_of]
    last_facts = {(fact.attribute, fact.value if fact.single_valued == "no" else ""): fact for fact in exact}
    last_relations = {_slot(each): each for each in related}
    twins = {(each.stated.passage_key, each.name.words): each for each in related}
    for fact in last_facts.values():
        wording = _wording(fact.text, f"{fact.subject} {fact.value}")
        if (twin := twins.get((fact.passage, fact.value))) is None:
            yield Step(row_of[fact.passage], fact.value, fact.text, wording, may_be_guessed=True)
        elif last_relations[_slot(twin)].name.entity == twin.name.entity:
            step = _step(twin, row_of)
            yield step._replace(text=fact.text, wording=wording | step.wording, may_be_guessed=True)
    stated = {(fact.passage, fact.value) for fact in exact}
    for each in last_relations.values():
        if (each.stated.passage_key, each.name.words) not in stated:
            yield _step(each, row_of)


def _slot(period: Period) -> tuple[int, str, int | None]:
    is_single = period.stated.type in _ONE_AT_A_TIME
    return period.holder.entity, period.stated.type, None if is_single else period.name.entity


def _step(period: Period, row_of: Mapping[int, int]) -> Step:
    wording = frozenset(term[:SHARED_LETTERS] for term in terms_for(period.stated.type, period.stated.role))
    value = f"{_KEY}{period.name.entity}"
    return Step(row_of[period.stated.passage_key], value, period.evidence, wording, may_be_guessed=False)


@lru_cache(maxsize=4096)
def _wording(text: str, ends: str) -> frozenset[str]:
    """A fact's terms, without those of its subject and its value."""
    return frozenset(term[:SHARED_LETTERS] for term in {*terms(text)} - {*terms(ends)})
