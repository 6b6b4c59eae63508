"""Whether the clause that holds a date looks back or ahead. The verbs of other clauses count only if it has none."""

import re
from collections.abc import Callable
from enum import IntEnum

from keepsay._text.lazy import regex


class Tense(IntEnum):
    BACK = -2
    LIKELY_BACK = -1
    NONE = 0
    LIKELY_AHEAD = 1
    AHEAD = 2

    @property
    def is_certain(self) -> bool:
        return abs(self) == Tense.AHEAD

    @property
    def leaning(self) -> "Tense":
        return Tense(max(-1, min(self, 1)))


_SUBJECT = r"(?:i|we|he|she|they)\b"
_CLAUSE_END = regex(
    r"[,;:(]|\s[-–—]\s|\b(?:and|but|because|although|though|while|whereas|when|if|which|where)\b"
    rf"|(?<!\bdid )(?<!\bwas )(?<!\bwere )(?<!\bwill )(?<!\bare )(?<!\bam )\b(?={_SUBJECT})"
    r"|\b(?:so|that|as)(?= (?:the|my|our|his|her|their|it|there|you)\b)"
)
_HAS_SUBJECT = regex(_SUBJECT)
_ONLY_LEADS = regex(r"(?:\W|\b(?:on|in|at|by|the|then|so|now|also|early|mid|late)\b)*")
_OPENING = regex(rf"\A,? ?(?:{_SUBJECT})?")
_BE = r"(?:\b(?:am|is|are|be|isn't|aren't)|'m|'re|\b(?:it|that|he|she|there|what|when)'s)"
_ADVERBS = r"(?: (?:not|so|too|very|quite|pretty|kinda|sorta|a bit|also|all|now|still|just|already|never|\w+ly)\b)*"
_DETERMINERS = ("the", "a", "an", "my", "our", "your", "his", "her", "their", "another")
_DETERMINER = rf"(?:\b(?:{'|'.join(_DETERMINERS)})|\w's)"
_NO_DETERMINER_BEFORE = "".join(rf"(?<!\b{each} )" for each in _DETERMINERS)
_VERB = regex(
    r"(?P<ahead>\b(?:will|won't|shall|gonna|going to|plan(?:s|ning)?|upcoming|due|deadline|schedule[ds]?|can't wait|"
    r"looking forward|see you|hoping|happening|thinking (?:of|about)|(?:have|has|need|want)s? to)\b|'ll\b)|"
    # The present tense of a timetable: "the party is on Friday", "I'm flying on Friday", "we leave on Friday".
    rf"(?P<planned>{_BE}{_ADVERBS}(?: \w+ing\b|(?= (?:on |in |the )*\Z))|\blet's\b|"
    rf"(?<!\bto )(?:\bha(?:ve|s)(?: got)?|'ve got)(?= {_DETERMINER} )|(?<!\bto )(?<!\bthe )(?<!\ba )\b"
    r"(?:(?:start|begin|open|fly|flie|leave|arrive|return|come|expire|move|meet|take)s?|ends|closes|starting)\b)|"
    rf"(?P<present>{_BE}{_ADVERBS}(?: \w+ed\b|\b))|"
    r"(?P<past>\b(?:(?:was|were|did|had)(?:n't)?|been|went|got|took|taken|made|saw|met|came|ran|won|lost|left|began|"
    r"bought|said|told|gave|found|built|wrote|sold|spent|flew|drove|ate|drank|broke|fell|felt|paid|sent|spoke|sang|"
    r"swam|rode|slept|taught|caught|brought|heard|held|kept|threw|wore|woke|became|chose|forgot|born|since|back in)\b)|"
    rf"(?P<regular>\b(?<!-){_NO_DETERMINER_BEFORE}\w{{2,20}}[^e\W]ed\b)"
)
_ASKS = regex(r"\b(?:did|was|were)\b")
_ARRANGES = regex(
    r"\b(?:(?:pre)?booked|reserved|planned|arranged|rescheduled|postponed|invited|registered|signed up|tickets?)\b"
)
_INTENDS = regex(r"\b(?:decided|agreed|promised|offered|planned|arranged|expected|supposed|invited \w+) to\b")
_TOWARDS = regex(r"\b(?:for|to) (?:the |early |mid[ -]|late )?\Z")
_SOURCE = regex(r"\b(?:from|of|about) (?:the )?\Z")
# The perfect takes no date of its own: in "I've accepted the call on 3 May", the date is the call's.
_PERFECT = regex(rf"(?:\bha(?:ve|s)(?:n't)?|'ve){_ADVERBS}(?: been{_ADVERBS})? \Z")
# In "the 3 May meeting" the date is the noun's, and no verb's.
_OF_A_NOUN = regex(rf"{_DETERMINER} \Z")
# Between a past verb and the date, these bring in something else that the date may belong to.
_OTHER_MATTER = regex(
    rf"\bto \w+ (?:it|them|those|{_DETERMINER}|\w+'s) |\b(?:for|about|between|like|by|until|through) "
)
# A verb that no list has shows by its object: "and see the dentist".
_VERB_AND_OBJECT = regex(rf" ?(?!(?:then|also|later|[aio]n|at|to|with|from) )\w+ {_DETERMINER} ")


def english(before: str, after: str) -> Tense:
    """`before` and `after` are the rest of the date's sentence, in lower case."""
    tense = _of_sentence(before, after)
    return tense.leaning if _OF_A_NOUN.search(before) else tense


def _of_sentence(before: str, after: str) -> Tense:
    *earlier, own = _CLAUSE_END.split(before)
    if (tense := _of_verb_before(own)) is not None:
        return tense
    if _ONLY_LEADS.fullmatch(own):  # "On Friday, we went"
        after = _OPENING.sub("", after)
        if verb := _VERB.search(_CLAUSE_END.split(after)[0]):
            return _of_verb(verb)
    elif verb := _VERB.search(_CLAUSE_END.split(after)[0]):
        return Tense.NONE if verb["planned"] else _of_verb(verb)
    # A clause with no subject of its own goes on the one before: "I saw Rome in May and Paris in June".
    is_apart = _VERB_AND_OBJECT.match(own) or _OTHER_MATTER.search(own)
    for clause in reversed(earlier):
        if _HAS_SUBJECT.match(own):
            break
        own = clause
        if (tense := _of_verb_before(clause)) is not None:
            if tense < 0 and _TOWARDS.search(before):
                return Tense.LIKELY_AHEAD
            return tense.leaning if tense < 0 and is_apart else tense
    return Tense.NONE


def is_arranged_for(before: str) -> bool:
    return before.endswith(" for ") and bool(_ARRANGES.search(before))


def _of_verb_before(clause: str) -> Tense | None:
    verbs = list(_VERB.finditer(clause))
    if any(verb["ahead"] for verb in verbs):  # "I will get married"
        verbs = [verb for verb in verbs if verb["ahead"] or verb["past"]]
    elif _ASKS.search(clause):  # "did we leave" and "was starting" hold no present tense
        verbs = [verb for verb in verbs if not verb["planned"] or re.match(_BE, verb[0])]
    if not verbs:
        return None
    verb = verbs[-1]
    tense = _of_verb(verb)
    if tense == Tense.LIKELY_AHEAD and _SOURCE.search(clause):  # "I'm reading the notes from Friday"
        return Tense.NONE
    if tense == Tense.AHEAD and _SOURCE.search(clause):
        return Tense.LIKELY_AHEAD
    return _after_past_verb(clause, verb) if tense == Tense.BACK else tense


def _after_past_verb(clause: str, verb: re.Match[str]) -> Tense:
    """The date of what was booked, promised or prepared for is not the date of doing so."""
    if _INTENDS.search(clause) or (_TOWARDS.search(clause) and " from " not in clause and not _ASKS.search(clause)):
        return Tense.LIKELY_AHEAD
    if arranged := _ARRANGES.search(clause):
        is_for = re.search(r"\b(?:for|until|till)\b", clause[arranged.end() :])
        return Tense.LIKELY_AHEAD if is_for else Tense.LIKELY_BACK
    is_apart = _PERFECT.search(clause, 0, verb.start()) or _OTHER_MATTER.search(clause[verb.end() :])
    return Tense.LIKELY_BACK if is_apart else Tense.BACK


def _of_verb(verb: re.Match[str]) -> Tense:
    if verb["present"]:
        return Tense.NONE
    return Tense.AHEAD if verb["ahead"] else Tense.LIKELY_AHEAD if verb["planned"] else Tense.BACK


def by_verbs(*, clause_end: str, ahead: str, past: str, towards: str) -> Callable[[str, str], Tense]:
    """For languages whose verb may stand on either side of the date. Their present tense also tells of plans."""
    ends, purpose = regex(clause_end), regex(rf"(?:{towards})\Z")
    verbs = regex(f"(?P<ahead>{ahead})|{past}")

    def tense(before: str, after: str) -> Tense:
        if purpose.search(before):
            return Tense.LIKELY_AHEAD
        own = ends.split(before)[-1]
        if len(own.split()) < 2:  # "El viernes, fuimos"
            after = after.lstrip(",，、")
        found = [*reversed(list(verbs.finditer(own))), *verbs.finditer(ends.split(after)[0])]
        if not found:
            return Tense.NONE
        return Tense.LIKELY_AHEAD if found[0]["ahead"] else Tense.BACK

    return tense
