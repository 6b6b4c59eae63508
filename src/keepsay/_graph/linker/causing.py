"""The built-in reading of causes. It links only what the words themselves link."""

import re
from collections.abc import Iterator, Sequence
from datetime import timedelta

from keepsay._base.entries import BLANK, Entry
from keepsay._graph.linker.links import Causing, Words
from keepsay._text.passages import Span, sentences

LONGEST_PAUSE = timedelta(hours=12)
ANSWER_CONFIDENCE = 0.7
# A bare "Why?" or "How come?" asks about what was said before it.
BARE_QUESTION_WORDS = 4

_SUBJECT = r"(?=(?:i|we|he|she|they|it|my|our|the|now)\b)"
_MOVES = r"(?:inspired|motivated|prompted|forced|pushed|led|convinced|encouraged|drove)"
# "Since I moved" tells a time, and "since I never rode it" a reason.
_STATE = r"(?:i|we|it|he|she|they)(?:['’](?:m|re|s(?! been))| never| (?:do|does|did|ca|is|was)n['’]t| am| is)"
# Each marker, whether the cause follows it, and how surely it states one.
_MARKERS = [
    (r"(?:because(?: of)?|cuz|'cause|due to(?! (?:be|start|arrive|leave|end)\b)|owing to|as a result of)", True, 0.9),
    (r"(?:(?:was|were|is) (?:caused|triggered) by|the reason (?:is|was)(?: that)?)", True, 0.9),
    (rf"(?<!\d )(?:co[sz]|bc) {_SUBJECT}", True, 0.9),
    (r"(?<=\w )thanks to", True, 0.7),
    (rf"since(?= {_STATE} )", True, 0.7),
    (r"(?:(?:that|this|which)(?:['’]?s| is| was) why|therefore|as a result|consequently|for that reason)", False, 0.85),
    (rf"(?<=\w[\w,] )(?<!think )(?<!hope )(?<!do )so(?= ) ?{_SUBJECT}", False, 0.7),
    (r"(?<![\w,] )so(?= (?:i|we) (?!think|guess|was|have|am)\w)", False, 0.5),
    (rf"(?:(?:that|this|it|which) )?(?:led to|resulted in|caused|{_MOVES} (?:me|us|him|her|them) to)", False, 0.7),
    (r"(?:(?:that|this|it|which) )?made (?:me|us)(?= \w+ \w)", False, 0.6),
]
_MARKER = re.compile(r"(?<!not )(?<!\w)(?:" + "|".join(f"({each[0]})" for each in _MARKERS) + r")(?:(?<= )|(?![^\W_]))")
_THE_REASON = re.compile(
    r"the (?:\w+ )?reason (?:why |that )?(?P<effect>(?:i|we|he|she|they) .{1,200}?) (?:is|was) (?:that |because )?"
)
_CUE = re.compile(
    r"cause|cuz|co[sz] |bc |since |why|how come|due to|owing|result|reason|\bso |therefore|consequently|thanks to"
    r"|ed (?:to|by|me|us|h|them)|made |drove "
)
_ASKS_WHY = re.compile(
    r"\b(?:why(?! (?:not|don['’]?t (?:you|we)))|how come"
    r"|what (?:made|led|caused|inspired|motivated|prompted|got) you)\b"
)
_NO_ANSWER = re.compile(r"\b(?:no idea|(?:don['’]?t|do not) know|dunno|not sure|rather not)\b")
_FILLER = re.compile(
    r"(?:\W|\b(?:and|but|so|well|oh|yeah|mostly|just|really|partly|mainly|it['’]?s|that['’]?s|it is|it was)\b)*+"
)
_EDGES = " ,;:-–—.!" + BLANK


def read_causes(entry: Entry, before: Sequence[Entry]) -> Iterator[Causing]:
    """`before` are the turns that led up to the entry, oldest first."""
    if entry.type == "frame" or entry.role == "system":
        return
    recent = [each for each in before if entry.type == "message" and timedelta() <= entry.at - each.at <= LONGEST_PAUSE]
    asked = _asked_why(entry, recent)
    lowered = _lower(entry.text)
    if not asked and not _CUE.search(lowered):
        return
    spans = sentences(entry.text)
    previous = asked or (_last_statement(recent[-1]) if recent else None)
    if asked and (answer := _answer(entry, lowered, spans)):
        yield Causing(answer, asked, ANSWER_CONFIDENCE if "because" not in answer.span.of(lowered) else 0.9)
        previous = None
    for span in spans:
        is_statement = not span.of(lowered).endswith("?")
        if is_statement and (stated := _stated(entry, lowered, span, previous)):
            yield stated
        previous = Words(entry.key, span) if is_statement else None


def _stated(entry: Entry, lowered: str, sentence: Span, previous: Words | None) -> Causing | None:
    if told := _THE_REASON.match(lowered, *sentence):
        cause, effect = _words(entry, told.end(), sentence.end), _words(entry, *told.span("effect"))
        return Causing(cause, effect, 0.9) if cause and effect else None
    marker = _MARKER.search(lowered, *sentence)
    if marker is None or marker.lastindex is None:
        return None
    _, cause_follows, confidence = _MARKERS[marker.lastindex - 1]
    first, second = _words(entry, sentence.start, marker.start()), _words(entry, marker.end(), sentence.end)
    if _FILLER.fullmatch(lowered, sentence.start, marker.start()):
        comma = lowered.find(", ", marker.end(), sentence.end)
        if cause_follows and comma > 0:  # "Because it rained, we stayed in."
            first, second = _words(entry, comma, sentence.end), _words(entry, marker.end(), comma)
        else:
            first = previous
    if not first or not second:
        return None
    return Causing(second, first, confidence) if cause_follows else Causing(first, second, confidence)


def _asked_why(entry: Entry, recent: Sequence[Entry]) -> Words | None:
    """What the other party has just asked the reason for."""
    if not recent or _voice(recent[-1]) == _voice(entry) or entry.role != "user":
        return None
    asker = recent[-1]
    if not _ASKS_WHY.search(lowered := _lower(asker.text)):
        return None
    for span in sentences(asker.text)[-2:]:
        question = span.of(lowered)
        if _ASKS_WHY.search(question) and (question.endswith("?") or _ASKS_WHY.match(question)):
            own = [each for each in recent if _voice(each) == _voice(entry)]
            if own and len(question.split()) <= BARE_QUESTION_WORDS:
                return _last_statement(own[-1])
            return Words(asker.key, span)
    return None


def _answer(entry: Entry, lowered: str, spans: Sequence[Span]) -> Words | None:
    """The first sentence that says something, after any "Thanks!" or "Good question"."""
    statements = [span for span in spans[:3] if not span.of(lowered).endswith("?")]
    if not statements or _NO_ANSWER.search(lowered, 0, statements[0].end):
        return None
    chosen = next((span for span in statements if span.of(lowered).count(" ") >= 3), statements[-1])
    return _words(entry, *chosen)


def _last_statement(entry: Entry) -> Words | None:
    spans = sentences(entry.text)
    return _words(entry, *spans[-1]) if spans and not spans[-1].of(entry.text).endswith("?") else None


def _words(entry: Entry, start: int, end: int) -> Words | None:
    piece = entry.text[start:end]
    kept = piece.strip(_EDGES)
    start += len(piece) - len(piece.lstrip(_EDGES))
    return Words(entry.key, Span(start, start + len(kept))) if re.search(r"\w\w", kept) else None


def _voice(entry: Entry) -> tuple[str, str | None]:
    return entry.role, entry.speaker


def _lower(text: str) -> str:
    """Every character stays in its place, which `str.lower` alone does not promise."""
    return text.replace("İ", "I").lower()
