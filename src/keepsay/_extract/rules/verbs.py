"""Reads a verb phrase down to its main verb, so that "have been living" and "no longer lives" both give "live"."""

import re
from dataclasses import dataclass, replace
from typing import Literal

from keepsay._extract.rules import lexicon as lex
from keepsay._extract.rules.lexicon import either
from keepsay._extract.rules.patterns import unquoted

Tense = Literal["present", "ongoing", "past", "future"]


def third_person(verb: str) -> str:
    if irregular := {"am": "is", "be": "is", "have": "has"}.get(verb):
        return irregular
    if verb.endswith(("s", "sh", "ch", "x", "z", "o")):
        return f"{verb}es"
    return re.sub(r"(?<=[^aeiou])y$", "ie", verb) + "s"


def _suffixed(verb: str, suffix: str) -> set[str]:
    """Every way in which the suffix might be joined on. The wrong ones never occur, so they do no harm."""
    stems = {verb.removesuffix("e"), verb, verb + verb[-1]}
    return {stem + suffix for stem in stems} | ({verb[:-1] + "ied"} if suffix == "ed" and verb[-1] == "y" else set())


_IRREGULAR = [forms.split("/") for forms in sorted(lex.IRREGULAR_VERBS)]
STEMS = lex.REGULAR_VERBS | {forms[0] for forms in _IRREGULAR}
PRESENT = {third_person(verb): verb for verb in STEMS} | {"am": "be", "are": "be"}
PAST = {form: verb for verb in sorted(lex.REGULAR_VERBS | {"learn", "spell"}) for form in _suffixed(verb, "ed")} | {
    form: forms[0] for forms in _IRREGULAR for form in forms[1:]
}
_GERUNDS = {form: verb for verb in sorted(STEMS) for form in _suffixed(verb, "ing")}

_PREFIX = re.compile(r"^(?:re|over|under|out|mis)(?=\w{4})")
_MODIFIER = re.compile(rf"(?:({either(lex.NEGATIONS)})|{either(lex.ADVERBS)}|since(?= [a-z]+ed )) ")
_CHANGE = re.compile(rf"\b(?<!right )(?<!for ){either(lex.CHANGE_MARKS)}|, not [A-Z\d]")
_ENDED = re.compile(r"(?:used to|(?:stopped|quit|gave up|given up|had to (?:stop|quit|give up))(?= \w+ing\b)) ")
_BEGUN = re.compile(
    r"(?:started|began|begun|taken up|took up|(?:am|are|is|went|gone) back to) (?=\w+ing\b)"
    r"|(?:c[oa]me|gr[eo]wn?) to (?=l[io][kv]e|enjoy|hate)"
)
_INTENDED = re.compile(rf"(?:will|(?:going|about|planning|aiming|plans?|intends?) to(?= {either(STEMS)})|planning on) ")


@dataclass(frozen=True, kw_only=True)
class Predicate:
    """`verb` is a stem and `rest` what follows it. A passive keeps "be" as its verb.

    `uncased` means that the writer uses no capitals, so that any word may be a name.
    """

    verb: str = ""
    rest: str = ""
    tense: Tense = "present"
    negated: bool = False
    changed: bool = False
    uncased: bool = False

    @property
    def words(self) -> str:
        return f"{self.verb} {self.rest}".strip()


def is_past(word: str) -> bool:
    return (
        word in PAST
        or _PREFIX.sub("", word) in PAST
        or (word.endswith("ed") and not word.endswith("eed") and len(word) > 4 and word.islower())
    )


def read_predicate(words: str) -> Predicate:
    return _read(Predicate(rest=words, changed=bool(_CHANGE.search(unquoted(words)))))


def _read(so_far: Predicate) -> Predicate:
    """Take one auxiliary off the front, and go on until the main verb."""
    so_far = _without_modifiers(so_far)
    if ended := _ENDED.match(so_far.rest):
        return _main(
            replace(so_far, rest=so_far.rest[ended.end() :], negated=not so_far.negated, changed=True), "present"
        )
    if begun := _BEGUN.match(so_far.rest):
        return _main(replace(so_far, rest=so_far.rest[begun.end() :], changed=True), "present")
    if intended := _INTENDED.match(so_far.rest):
        return replace(_read(replace(so_far, rest=so_far.rest[intended.end() :])), tense="future")
    first, _, rest = so_far.rest.partition(" ")
    after = _without_modifiers(replace(so_far, rest=rest))
    second = after.rest.partition(" ")[0]
    if first in ("do", "does", "did") and (second in STEMS or after.negated != so_far.negated):
        return _main(after, "past" if first == "did" else "present")
    if first in ("have", "has", "had") and (is_past(second) or second in lex.STEM_PARTICIPLES):
        return _after_have(after, first)
    if first in lex.COPULAS or first in ("be", "been"):
        return _after_be(after, "past" if first in ("was", "were") else "present")
    return _main(so_far, "past" if is_past(first) else "ongoing" if first in _GERUNDS else "present")


def _after_have(after: Predicate, have: str) -> Predicate:
    if have != "had" and re.match(r"got (?!to |married|engaged)", after.rest):
        return replace(after, verb="have", rest=after.rest.removeprefix("got "))
    read = _read(after)
    if after.rest.partition(" ")[0] in lex.STEM_PARTICIPLES and not _BEGUN.match(after.rest):
        return replace(read, tense="past")
    lasting = read.verb in ("live", "work", *lex.LIKING) and re.search(r"\b(?:for|since)\b", read.rest)
    return replace(read, tense="past" if have == "had" else "present" if lasting else read.tense)


def _after_be(after: Predicate, tense: Tense) -> Predicate:
    word = after.rest.partition(" ")[0]
    if not (word in _GERUNDS or _INTENDED.match(after.rest) or re.fullmatch(r"[a-z]{3,}(?<!th)ing", word)):
        return replace(after, verb="be", tense=tense)
    read = _read(after)
    return replace(read, tense="future" if read.tense == "future" else "past" if tense == "past" else "ongoing")


def _main(so_far: Predicate, tense: Tense) -> Predicate:
    word, _, rest = _without_modifiers(so_far).rest.partition(" ")
    word = word.removesuffix(",")
    stem = word if word in STEMS else PAST.get(word) or PRESENT.get(word) or _GERUNDS.get(word) or word
    return replace(so_far, verb=stem, rest=rest, tense=tense)


def _without_modifiers(so_far: Predicate) -> Predicate:
    while modifier := _MODIFIER.match(so_far.rest):
        so_far = replace(so_far, rest=so_far.rest[modifier.end() :], negated=so_far.negated or bool(modifier[1]))
    return so_far
