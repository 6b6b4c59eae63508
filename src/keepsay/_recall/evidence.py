"""The values that pass between the steps of a read."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property

from keepsay._base.entries import Entry
from keepsay._base.types import Hit, Kind, Profile
from keepsay._recall.question import Question, read_question
from keepsay._records.store.records import NOW, Statement
from keepsay._store.passages import Passage
from keepsay._store.tables import microseconds


@dataclass(frozen=True, kw_only=True)
class Query:
    """The checked arguments of a read. `now` is in the user's zone; `off` names graphs to leave out, or "intent"."""

    text: str
    now: datetime
    profile: Profile
    kind: Kind | None = None
    as_of: datetime | None = None
    explain: bool = False
    off: frozenset[str] = frozenset()

    @cached_property
    def question(self) -> Question:
        """The text as read, once for all steps."""
        question = read_question(self.text, self.now)
        if "intent" in self.off:
            return replace(question, intent="related", purpose="look-up", seeks_place=False, landmark=None)
        return question

    @property
    def at(self) -> int:
        """The time, in microseconds, at which statements count as current or outdated."""
        return microseconds(self.as_of) if self.as_of else NOW


@dataclass(frozen=True, kw_only=True)
class Scored:
    """A passage, by its key, before its text is read. `relevant` does not depend on how well others match."""

    key: int
    score: float = 0.0
    relevant: bool = False
    signals: Mapping[str, float] = field(default_factory=dict)
    path: tuple[str, ...] = ()


@dataclass(kw_only=True, eq=False)
class Evidence:
    """A hit, with the passage that it quotes, the entry that holds it and the statements in its words."""

    hit: Hit
    entry: Entry
    passage: Passage
    relevant: bool
    statements: Sequence[Statement] = ()
    # The id of the correction, if the user corrected the whole entry.
    corrected_by: str | None = None
    # Remarks that follow the quotation in a context.
    notes: tuple[str, ...] = ()
    is_shared: bool = False


def with_signal(hit: Hit, name: str, value: float) -> Hit:
    """The one way to change a score, so that the explanation always adds up to it."""
    if (explanation := hit.explanation) is not None:
        signals = {**explanation.signals, name: explanation.signals.get(name, 0.0) + value}
        explanation = replace(explanation, signals=dict(sorted(signals.items(), key=lambda item: -abs(item[1]))))
    return replace(hit, score=hit.score + value, explanation=explanation)


def hits_of(evidence: Iterable[Evidence]) -> list[Hit]:
    """One hit for each id: the first."""
    hits: dict[str, Hit] = {}
    for each in evidence:
        hits.setdefault(each.hit.id, each.hit)
    return list(hits.values())
