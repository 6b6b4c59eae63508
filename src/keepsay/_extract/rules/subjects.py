"""Works out who or what a statement is about."""

import re
from dataclasses import dataclass
from typing import Literal

from keepsay._extract.claims import OWNER, Batch, key_of
from keepsay._extract.rules import lexicon as lex
from keepsay._extract.rules.lexicon import either
from keepsay._extract.rules.patterns import CAPITAL, NAME, plain_words
from keepsay._extract.rules.verbs import is_past

MAX_NOUN_WORDS = 6

Sort = Literal["speaker", "relative", "named", "thing"]

_RELATION = rf"(?:(?!of |and )[a-z-]+ ){{0,2}}?(?P<relation>{either(lex.RELATIONS)})"
_PERSON = rf"(?!I\b){CAPITAL}[\w-]*+(?:\.? (?!I\b){CAPITAL}[\w-]*+){{0,2}}"
INTRODUCTION = re.compile(
    r"\b(?:[Mm]y|[Oo]ur|(?:I|[Ww]e) (?:(?:have|just|got|adopted) )+an?(?=[a-z ]* (?:named|called) )) "
    rf"(?P<role>{_RELATION}),? (?:named |called )?(?P<name>{_PERSON})(?!')"
)
_WITH_SPEAKER = re.compile(rf"(?:[Mm]y [\w ]+|{_PERSON}) and I")
_MINE = re.compile(r"(?:[Mm]y|[Oo]ur) (?P<noun>[^,]{1,60})")
_THEIRS = re.compile(r"(?P<holder>.+?)(?:'s|(?<=s)') (?P<noun>(?:[a-z]|[A-Z]{2})[a-zA-Z -]*)")
_DESCRIPTION = re.compile(
    r"[Tt]he (?:name of the )?(?P<noun>[a-z][a-z -]*?) (?P<article>the )?"
    rf"(?P<name>(?:[a-z]{{0,2}}{CAPITAL}|\d).*?)(?P<tail>(?: [a-z]+)*)"
)
_OFFICE = re.compile(rf"[Tt]he (?:new |current )?(?P<title>(?i:{either(lex.OFFICES)})) of (?:the )?(?P<name>{NAME})")
_PART_OF = re.compile(r"(?P<part>[a-z ]+?) (?:of|for) (?:the |my |our )?(?P<whole>[a-z ]+)")
_TITLED = re.compile(
    rf"\S*?(?:{CAPITAL}|\d)\S* (?:{either(lex.NAME_LINKS | lex.PREPOSITIONS | {'and', 'a', 'i'})} )*"
    rf"(?:\w')?[(\"]?(?:{CAPITAL}|\d)"
)
_NO_NOUN_PHRASE = re.compile(
    rf"^(?:\d+[.)] |(?i:{either(lex.SUBORDINATORS | lex.ADVERBS | lex.NEGATIONS)}) (?:I\b|[a-z]))|, I\b"
    r"|\b[a-z]+ I$|ing I$|[=*\\\[]|Error:|[a-z]: [a-z]"
    rf"|^(?i:{either(lex.INSTRUCTING)}) {either(lex.DETERMINERS)}"
    r"|\b(?:me|my|we|so|there|please|Please(?= [a-z]))\b"
)
_FILLER = re.compile(r"^(?:(?:new|current|main|actual|real|correct|updated|all-time|absolute) )+")
_FORMER = re.compile(r"\b(?:ex|former|old|late|previous|first|last|future)\b")
_LINK = re.compile(rf" {either(lex.PREPOSITIONS | {'where', 'that', 'which', 'who'})}$")


@dataclass(frozen=True, kw_only=True)
class Subject:
    """`aspect` is the side of the subject that the words pick out: "capital" in "The capital of Peru"."""

    key: str
    name: str
    sort: Sort
    aspect: str = ""


@dataclass(frozen=True, kw_only=True)
class Voice:
    """Who is speaking. `key` is empty when "I" is nobody that we know, as in a document."""

    key: str
    name: str
    batch: Batch

    @property
    def subject(self) -> Subject:
        return Subject(key=self.key, name=self.name, sort="speaker")


def read_subject(words: str, voice: Voice) -> Subject | None:
    if words in ("I", "We", "we") or _WITH_SPEAKER.fullmatch(words):
        return voice.subject if voice.key else None
    if introduced := INTRODUCTION.fullmatch(words.removesuffix(",")):
        return Subject(key=voice.batch.subject_of(introduced["name"]), name=introduced["name"], sort="relative")
    if (theirs := _THEIRS.fullmatch(words)) and (holder := read_subject(theirs["holder"], voice)):
        return belonging(_whole(holder), theirs["noun"])
    if mine := _MINE.fullmatch(words):
        return belonging(voice.subject, mine["noun"]) if voice.key else None
    if office := _OFFICE.fullmatch(words):
        return Subject(key=key_of(office["name"]), name=office["name"], sort="named", aspect=key_of(office["title"]))
    if described := _DESCRIPTION.fullmatch(words):
        return _described(described, voice)
    if voice.batch.subject_of(words) == OWNER:
        return Subject(key=OWNER, name=voice.batch.owner_name, sort="named")
    return _unowned(words)


def as_individual(subject: Subject) -> Subject:
    """The person behind a role: Ana's aspect "sister" becomes the subject "Ana's sister"."""
    if subject.aspect in lex.RELATIONS or subject.aspect in lex.GROUPS:
        return Subject(
            key=f"{subject.key} {subject.aspect}", name=f"{subject.name}'s {subject.aspect}", sort="relative"
        )
    return subject


def _whole(subject: Subject) -> Subject:
    if not subject.aspect or subject.aspect in lex.RELATIONS:
        return subject
    return Subject(key=f"{subject.key} {subject.aspect}", name=f"{subject.name}'s {subject.aspect}", sort="thing")


def belonging(holder: Subject, words: str) -> Subject:
    """What "my X" or "Dana's X" is: a side of its holder, or a thing of its own."""
    noun = _FILLER.sub("", words)
    if noun.lower() in lex.RELATIONS:  # "My Mum", "my GP".
        noun = noun.lower()
    noun = lex.SAME_THINGS.get(noun.lower(), noun)
    if noun.startswith(("fav", "go-to ")):
        noun = " ".join(lex.SAME_WORDS.get(word, word) for word in noun.split())
    if noun == "name" and holder.aspect:
        return holder
    holder = as_individual(holder)
    aspect = lex.TRAITS.get(noun) or relation_of(noun)
    if aspect or holder.key != OWNER or noun in lex.GROUPS or noun.startswith(("favorite", "preferred")):
        return Subject(key=holder.key, name=holder.name, sort=holder.sort, aspect=aspect or key_of(noun))
    # The owner calls one thing "my flight" and "the flight" by turns.
    return Subject(key=_thing_key(noun), name=f"{holder.name}'s {noun}", sort="thing")


def relation_of(role: str) -> str:
    """The relation that "little sis" or "new boss" is. "Old boss" and "eye doctor" are other people, and give none."""
    found = re.fullmatch(_RELATION, _FILLER.sub("", role))
    if not found:
        return ""
    relation, kind = lex.RELATIONS[found["relation"]], found.string[: found.start("relation")]
    is_former = relation not in lex.CROWD and _FORMER.search(kind)
    return "" if is_former or (kind and relation in lex.SPECIALISTS) else relation


def _described(described: re.Match[str], voice: Voice) -> Subject:
    noun, name, tail = described["noun"], described["name"], described["tail"]
    relative = re.search(r" (?:where|that|which|who)\b", noun)
    if not relative and not _LINK.search(noun):
        return Subject(key=_thing_key(described[0][4:]), name=described[0], sort="thing")
    if not relative and not described["article"]:
        name, tail = name + tail, ""
    aspect = key_of(_FILLER.sub("", _LINK.sub("", noun)) + tail)
    return Subject(key=voice.batch.subject_of(name), name=name, sort="named", aspect=lex.TRAITS.get(aspect, aspect))


def _unowned(words: str) -> Subject | None:
    first, *others = plain_words(words) or [""]
    if not first or is_past(first) or _NO_NOUN_PHRASE.search(words):
        return None
    if (
        others
        and _TITLED.match(words)
        and not re.match(r"The \d+ [a-z]", words)
        and first not in ("While", "When", "Since", "Because", "Glad", "Hope", "Sounds")
    ):
        return Subject(key=key_of(words), name=words, sort="named")
    if first.lower() in lex.NOT_SUBJECTS - {"the"} or len(others) > MAX_NOUN_WORDS or "," in words:
        return None
    if words.lower() in lex.ADVERBS:  # "Already sold the car" leaves its subject out.
        return None
    if first.lower() == "the":
        return Subject(key=_thing_key(words[4:]), name=words, sort="thing") if others else None
    named = re.fullmatch(NAME, words) and not first.endswith("ing") and first.lower() not in lex.COMMON_NOUNS
    return Subject(key=_thing_key(words), name=words, sort="named" if named else "thing")


def _thing_key(noun: str) -> str:
    """One key for "the deadline for the report" and "the new report deadline"."""
    noun = re.sub(r"(?<!daily) dos(?:e|age)$", "", _FILLER.sub("", noun))
    part = _PART_OF.fullmatch(noun)
    return key_of(f"{part['whole']} {part['part']}" if part else noun)
