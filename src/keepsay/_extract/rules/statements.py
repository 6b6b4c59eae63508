"""Divides a clause into its subject and what is said of it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from keepsay._extract.rules import lexicon as lex
from keepsay._extract.rules.clauses import Clause
from keepsay._extract.rules.lexicon import either
from keepsay._extract.rules.verbs import PRESENT, STEMS, Predicate, is_past, read_predicate, third_person

MAX_SUBJECT_WORDS = 20

_SELF = re.compile(r"(I|[Ww]e) (?=[a-z])")
_RELATIVE = lex.words("where that which who whom whose when")
_MODIFIERS = lex.ADVERBS | lex.words("never no longer")
_NEXT_VERB = either({*lex.STATE_VERBS, *map(third_person, lex.STATE_VERBS - {"do not", "don't"}), "does not"})
_NEXT_CHANGE = either(lex.words("started joined moved quit left became switched stopped bought went_back"))
_AND_ALSO = re.compile(
    rf",? and (?=(?:{either(lex.ADVERBS)} )?(?:{_NEXT_VERB}|{_NEXT_CHANGE}) (?!I |of |for me|that |from |is "
    r"|are |and ))"
)
_APPOSITION = re.compile(
    r"(am (?:(?:Dr\.? )?[A-Z][\w-]+(?: [A-Z][\w-]+)?|\d+(?: years old)?))(?:, (?=an? |\d)| and (?=an? |\w+ing ))"
)
_GOVERNS = re.compile(
    rf"\b(?:to {either(STEMS)}|(?:\w+ing|want|plan|hope|need) to "
    rf"|{either(lex.MODALS | _RELATIVE | lex.SUBORDINATORS - {'as'})})"
)


@dataclass(frozen=True)
class Statement:
    """`subject` and `said` are words of the clause; `predicate` is `said`, understood."""

    clause: Clause
    subject: str
    said: str

    @cached_property
    def predicate(self) -> Predicate:
        predicate = read_predicate(self.said)
        announced = self.clause.corrects or self.clause.lead.lower() in lex.CHANGE_MARKS
        return replace(predicate, changed=predicate.changed or announced, uncased=self.clause.uncased)

    @property
    def text(self) -> str:
        if not self.clause.lead:
            return f"{self.subject} {self.said}"
        return f"{self.clause.lead}, {self.subject} {self.said}"


def statements(clause: Clause) -> Iterator[Statement]:
    """One statement for each verb that shares the subject: "I live in Rome and work at Acme" makes two."""
    subject, said = _divide(clause.text)
    if not said:
        return
    if described := _APPOSITION.match(said):
        yield Statement(clause, subject, described[1])
        said = f"am {said[described.end() :]}"
    joint = _AND_ALSO.search(said)
    if joint and not _GOVERNS.search(said, 0, joint.start()):
        yield Statement(clause, subject, said[: joint.start()])
        yield from statements(replace(clause, text=f"{subject} {said[joint.end() :]}"))
    else:
        yield Statement(clause, subject, said)


def _divide(text: str) -> tuple[str, str]:
    if speaker := _SELF.match(text):
        return speaker[1], text[speaker.end() :]
    tokens = text.split(" ")
    at = _finite_verb(tokens[: MAX_SUBJECT_WORDS + 2])
    while at > 1 and tokens[at - 1] in _MODIFIERS:
        at -= 1
    return (" ".join(tokens[:at]), " ".join(tokens[at:])) if at else ("", "")


def _finite_verb(tokens: list[str]) -> int:
    """The place of the main clause's verb, or 0."""
    for at in range(1, len(tokens)):
        before, word, after = tokens[at - 1], tokens[at], "".join(tokens[at + 1 : at + 2])
        if word in _RELATIVE:
            return _after_relative(tokens, at)
        if word in lex.AUXILIARIES:
            return at
        is_noun = before.lower() in lex.DETERMINERS or before in lex.PREPOSITIONS or before.endswith("'s")
        plural = word in lex.STATE_VERBS and (
            before.endswith("s") or before in ("I", "children") or "and" in tokens[:at]
        )
        if (word in PRESENT or is_past(word) or plural) and not (is_noun or after in lex.AUXILIARIES or after == "of"):
            return at
    return 0


def _after_relative(tokens: list[str], start: int) -> int:
    """The place of the "is" in "The school where Bo studied is Eton": the first that has a verb before it."""
    verbs = (at for at in range(start + 1, len(tokens)) if tokens[at] in PRESENT or is_past(tokens[at]))
    inner = next(verbs, len(tokens))
    return next((at for at in range(inner + 1, len(tokens)) if tokens[at] in lex.COPULAS), 0)
