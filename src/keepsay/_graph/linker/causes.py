"""Finds causes that the words themselves state. A marker is listed only if it is right about nine times in ten."""

import re
from collections.abc import Iterator
from datetime import timedelta

from keepsay._base.entries import BLANK, Entry
from keepsay._graph.linker.links import CauseLink, Words
from keepsay._text.passages import Span, sentences
from keepsay._text.words import terms

LONGEST_PAUSE = timedelta(hours=12)
CONFIDENCE = 0.9
# Without a subject such as "I", a part needs this many words of substance, and one more if it is another sentence.
LEAST_TERMS = 2

_SUBJECT = r"(?:i|we|he|she|they|it|my|our|the)\b"
# "Since I moved" tells a time, and "since I never rode it" a reason.
_STATE = r"(?:i|we|it|he|she|they)(?:['’](?:m|re|s(?! been))| never| (?:do|does|did|ca|is|was)n['’]t| am| is)"
# "So I could help" tells a purpose, and "so I think" a conclusion.
_NO_EFFECT = (
    r"(?:['’](?:ll|d|m gonna)| (?:can|could|would|will|won|don|know|think|guess|hope|understand|get|was \w+ing))"
)
_CAUSE_FOLLOWS = (
    r"because(?: of)?|cuz|['’]cause|due to(?! (?:be|start|arrive|leave|end)\b)|owing to|as a result of"
    rf"|(?:was|were|is) (?:caused|triggered) by|(?<!\d )(?:co[sz]|bc)(?= {_SUBJECT})|since(?= {_STATE} )"
)
_EFFECT_FOLLOWS = (
    r"(?:that|this|which)(?:['’]?s| is| was) why|therefore|as a result|consequently|for that reason"
    rf"|(?<=, )so(?= (?:i|we)\b(?!{_NO_EFFECT}))"
)
# The cause is the subject of these verbs. "Made me" stays in the effect, which would be no phrase without it.
_VERB = (
    r"(?:which )?(?:led to|resulted in"
    r"|(?=(?:made (?:me|us)|(?:inspired|motivated|prompted|forced|pushed|led|convinced) (?:me|us) to) \w+ \w))"
)
_MARKER = re.compile(
    rf"(?<!not )(?<!\w)(?:(?:(?P<cause_follows>{_CAUSE_FOLLOWS})|{_EFFECT_FOLLOWS})\b|(?P<verb>{_VERB})\b)"
)
_THE_REASON = re.compile(
    r"the (?:\w+ )?reason (?:why |that )?(?P<effect>(?:i|we|he|she|they) .{1,200}?) (?:is|was) (?:that |because )?"
)
_FILLER = re.compile(
    r"(?:\W|\b(?:and|but|so|well|oh|yeah|mostly|just|partly|mainly|i think|it['’]?s|that['’]?s|it is)\b)*+"
)
_HAS_SUBJECT = re.compile(r"(?:i|we|my|our|the)\b")
_REFERS_BACK = re.compile(r"(?:it|its|that|this|they|those|these)\b")
# Words before a verb that are not its subject, but a clause of their own: "I saw the show and it really".
_NO_SUBJECT = re.compile(r"\b(?:and|but|it|that|this|they|what|how|you)(?:['’]\w+)?(?: \w+ly| just| always| has)*\W*\Z")
_EDGES = " ,;:-–—.!" + BLANK


def find_causes(entry: Entry, previous_turn: Entry | None) -> Iterator[CauseLink]:
    if entry.type == "frame":
        return
    lowered = _lower(entry.text)
    if "reason" not in lowered and not _MARKER.search(lowered):
        return
    previous = _last_statement(previous_turn) if previous_turn and _continues(previous_turn, entry) else None
    for span in sentences(entry.text):
        is_statement = not span.of(lowered).endswith("?")
        if is_statement and (link := _stated_in(entry, lowered, span, previous)):
            yield link
        previous = _telling(entry, *span, LEAST_TERMS + 1) if is_statement else None


def _stated_in(entry: Entry, lowered: str, sentence: Span, previous: Words | None) -> CauseLink | None:
    if told := _THE_REASON.match(lowered, *sentence):
        return _link(_trimmed(entry, told.end(), sentence.end), _trimmed(entry, *told.span("effect")))
    marker = _MARKER.search(lowered, *sentence)
    if marker is None:
        return None
    first, second = _telling(entry, sentence.start, marker.start()), _trimmed(entry, marker.end(), sentence.end)
    if marker["verb"] is not None:
        return None if _NO_SUBJECT.search(lowered[sentence.start : marker.start()][-80:]) else _link(first, second)
    if _FILLER.fullmatch(lowered, sentence.start, marker.start()):
        comma = lowered.find(", ", marker.end(), sentence.end)
        if marker["cause_follows"] and comma > 0:  # "Because it rained, we stayed in."
            return _link(_trimmed(entry, marker.end(), comma), _trimmed(entry, comma, sentence.end))
        first = previous
    return _link(second, first) if marker["cause_follows"] else _link(first, second)


def _link(cause: Words | None, effect: Words | None) -> CauseLink | None:
    return CauseLink(cause, effect, CONFIDENCE) if cause and effect else None


def _continues(earlier: Entry, entry: Entry) -> bool:
    same_voice = (earlier.role, earlier.speaker) == (entry.role, entry.speaker)
    return same_voice and timedelta() <= entry.at - earlier.at <= LONGEST_PAUSE


def _last_statement(entry: Entry) -> Words | None:
    spans = sentences(entry.text)
    return _telling(entry, *spans[-1], LEAST_TERMS + 1) if spans and entry.text[spans[-1].end - 1] != "?" else None


def _telling(entry: Entry, start: int, end: int, least_terms: int = LEAST_TERMS) -> Words | None:
    """The words, if they say something by themselves. "Will do" and "It was great" do not."""
    words = _trimmed(entry, start, end)
    text = words.span.of(entry.text).lower() if words else ""
    return (
        words
        if _HAS_SUBJECT.match(text) or (len(terms(text)) >= least_terms and not _REFERS_BACK.match(text))
        else None
    )


def _trimmed(entry: Entry, start: int, end: int) -> Words | None:
    piece = entry.text[start:end]
    kept = piece.strip(_EDGES)
    start += len(piece) - len(piece.lstrip(_EDGES))
    return Words(entry.key, Span(start, start + len(kept))) if terms(kept) else None


def _lower(text: str) -> str:
    """Every character stays in its place, which `str.lower` alone does not promise."""
    return text.replace("İ", "I").lower()
