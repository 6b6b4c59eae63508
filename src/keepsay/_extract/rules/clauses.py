"""Finds the clauses that a text asserts, leaving out questions, suppositions, jokes, quotations and code."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from keepsay._extract.rules import lexicon as lex
from keepsay._extract.rules.lexicon import either
from keepsay._extract.rules.patterns import CAPITAL, QUOTED, outside_quotes
from keepsay._text.passages import Span, sentences
from keepsay._text.secrets import PLACEHOLDER

MAX_SENTENCE_CHARACTERS = 2000
MAX_CLAUSE_CHARACTERS = 400

_PLAIN_MARKS = str.maketrans("’‘“”\t\xa0", "''\"\"  ")
_NOT_PROSE = re.compile(r"```.*?(?:```|\Z)|^ {0,3}>[^\n]*|^ {4}[^\n]*", re.DOTALL | re.MULTILINE)
_QUOTATION = re.compile(rf"{QUOTED}|(?<!\w)'(?=\w)(?:[^'\n]|'(?=\w)){{1,300}}'(?!\w)")
_HANDS_OVER = re.compile(rf"\b{either(lex.QUOTING)}[^:.!?\n]{{0,60}}[:?](?:\s*\n|(?<=:) )", re.IGNORECASE)
_MAKE_BELIEVE = re.compile(
    rf"(?:(?:ok|okay|now|so|just|please|let's),? )?{either(lex.MAKE_BELIEVE)}|write an? [\w ]{{0,20}}"
    r"(?:story|poem|song)|(?:write|draft) an? [\w ]{0,20}(?:profile|bio|cv|resume|letter) for (?:my|a) "
    + either(lex.RELATIONS),
    re.IGNORECASE,
)
_JOKE = re.compile(rf"(?<![\w/])(?<!no )(?<!not )(?<!you ){either(lex.JOKES)}", re.IGNORECASE)
_UNREAL = re.compile(
    rf"\b(?:{either({*lex.UNREAL, *map(str.capitalize, lex.UNREAL)})}|(?i:I|we|he|she|they)(?:'d| may)\b)"
)
_CONDITION = re.compile(r"\b(?:if|If|[Uu]nless|suppose|imagine|pretend|[Aa]ssuming|wish)\b")
_ASKS = rf"{either(lex.QUESTION_WORDS)}|{either(lex.AUXILIARIES)} (?:I|you|we|it|that|this|there)\b"
_QUESTION = re.compile(
    rf"{_ASKS}|(?:{either(lex.AUXILIARIES)}|(?:wh\w+) {either(lex.AUXILIARIES)}|who|which) .*\?", re.IGNORECASE
)
_ANNOUNCES = re.compile(r"\b(?:(?:changed|switched) \w+|new job)$")
_REPORTS = re.compile(r"\b(?:said|says|wrote|thinks?|thought|claims?|told \w+|asked|was like)\b", re.IGNORECASE)

_SUBJECT = (
    r"(?:I|i|[Ww]e|[Ii]t|they|he|she|that's|there's)\b|my \w+ and I\b|(?:my|our|the|her|his) (?:[\w'-]+ ){1,4}"
    r"(?:is|are|was|has)\b|[A-Z]\w+(?:'s| is) my (?!\w+,)|(?:my|our|the) \w+'s (?:an?|at|on|in|now) "
)
_LEAD_IN = rf"(?i:{either(lex.LEAD_WORDS)})(?: (?!is |was )[\w']+){{0,4}}?"
_DASH = r"(?:(?<=[a-z]{2})| )[-–]+ | ?— ?|(?<=[a-z])--(?=[a-z])"
_JOINT = re.compile(
    rf"{_DASH}|; |: (?=I\b|[Mm]y |[Tt]he |[Ww]e )|,? (?:but,?|so(?=(?: now)? (?:I|we|my|can)\b)) |, (?:and |so )?"
    rf"(?={_SUBJECT}|{_ASKS})"
    rf"|(?<=[\w.]) and (?=(?:now )?(?:{_SUBJECT}))|, (?=which |considering |especially |like |given |always |never "
    r"|you know|check |life's |take a look|speaking of|to be honest|cheers |thanks for )"
    rf"|(?<=[a-z\d]) (?=(?:because|since|'cause) (?:it|they|he|she|that)\b)"
    # A reason that points elsewhere cannot be kept, but what it explains can.
    r"|(?<=[a-z\d]),? (?=(?:because|since|'cause) [^.!?,;]{0,80}\b(?:t?here|your?|this|it)\b)"
)
# What stands before the "and" of "my wife and I", where it joins two people and not two clauses.
_PAIR = re.compile(
    rf"(?:^(?:{_LEAD_IN} )?|\b{either(lex.SUBORDINATORS - {'as'})} )(?:[Mm]y(?: \w+){{1,3}}|{CAPITAL}\w+)$"
)
_DASH_IN_NAME = re.compile(rf"{CAPITAL}\w+ [-–] (?!(?i:{either(lex.NOT_SUBJECTS | {'i', 'we'})})|\w+'){CAPITAL}")
_OPENER = re.compile(
    rf"(?:(?i:hey|hi|hello|thanks|wow|yeah|yes|oh|sure),? {CAPITAL}\w+[,!] +|[-*•] +"
    rf"|(?i:(?!update my )(?P<correcting>{either(lex.CORRECTING_OPENERS)})|{either(lex.OPENERS)})(?:[,:!.]+ *| +|$)"
    rf"|(?i:{either(lex.EXCLAMATIONS)})(?:[,:!.]+ *| (?=I\b|my )|$))"
)
_LEAD = re.compile(either(lex.LEAD_WORDS | lex.SUBORDINATORS), re.IGNORECASE)
_LEAD_WITHOUT_COMMA = re.compile(rf"{_LEAD_IN}(?= (?:I|we|my \w+ and I)\b)")
_SINCE_WE_SPOKE = re.compile(r"(?i)since (?:we|our)\b|in the meantime|on (?:a|another) .*note")
_HAS_VERB = re.compile(rf"\b(?:{either(lex.AUXILIARIES)}|I\b|we\b)|'s ")
_SUBORDINATE = re.compile(either(lex.SUBORDINATORS), re.IGNORECASE)
_END = re.compile(r"(?:[\s.!,:…\u2600-\u27bf\ufe0f\U0001f300-\U0001faff]|[:;]-?[)(D]|(?<= )and\b)++$")

_CONTRACTION = (
    r"\b(?:(?P<stem>\w+)(?P<ending>n't|'m|'re|'ve|'ll)|(?P<whole>i|[Ii]m|[Ii]ve|dont|gotta|gonna|wanna"
    r"|cannot)(?![.'-]\w)"
    r"|(?P<pronoun>[Ii]t|[Hh]e|[Ss]he|[Tt]hat|name|birthday|number|\w+(?='s (?:been|moved|changed|now) \w))'s"
    r"(?P<perfect> (?=been|got|moved|changed|made|had|given))?)\b"
)
_ENDINGS = {"n't": " not", "'m": " am", "'re": " are", "'ve": " have", "'ll": " will"}
_SPELLED_OUT = {
    "i": "I", "im": "I am", "ive": "I have", "dont": "do not", "gotta": "have to", "gonna": "going to",
    "wanna": "want to", "cannot": "can not", "can't": "can not", "won't": "will not",
}  # fmt: skip


@dataclass(frozen=True, kw_only=True)
class Clause:
    """An assertion with its contractions spelled out. `lead` is what sets its scene: "Last week", "When I travel"."""

    text: str
    span: Span
    lead: str = ""
    corrects: bool = False
    uncased: bool = False


def assertions(text: str) -> Iterator[Clause]:
    plain = text.translate(_PLAIN_MARKS)
    masked = _mask(plain)
    spans = list(_sentences(masked))
    jokes = _JOKE.search(masked)
    for span, following in zip(spans, [*spans[1:], Span(0, 0)], strict=False):
        sentence = span.of(masked)
        if _MAKE_BELIEVE.match(sentence):
            return
        taken_back = jokes and (_JOKE.search(sentence) or _JOKE.search(following.of(masked)[:30]))
        if len(sentence) <= MAX_SENTENCE_CHARACTERS and not taken_back and not PLACEHOLDER.search(span.of(plain)):
            yield from _clauses(plain, masked, span)


def without_code(text: str) -> str:
    """The text with its fenced code blanked, and every offset kept."""
    return re.sub(r"```.*?(?:```|\Z)", lambda match: " " * len(match[0]), text, flags=re.DOTALL)


def _mask(text: str) -> str:
    """The writer's own words, at their offsets. A quotation becomes one long word."""
    prose = _NOT_PROSE.sub(lambda match: "\n" * len(match[0]), text)
    masked = _QUOTATION.sub(lambda match: "Q" * len(match[0]), prose)
    pasted = _HANDS_OVER.search(masked) if ":" in masked or "\n" in masked else None
    return masked[: pasted.end()] if pasted else masked


def _sentences(text: str) -> Iterator[Span]:
    """Sentences, mended where a name holds a mark: "Yahoo! was founded in 1994"."""
    held: Span | None = None
    for span in sentences(text):
        if (
            held
            and text[held.end : span.start] == " "
            and re.match(r"(?:is|was|in|of) (?!it|that)[^?]*$", span.of(text))
        ):
            held = Span(held.start, span.end)
            continue
        if held:
            yield held
        held = span
    if held:
        yield held


def _clauses(plain: str, masked: str, sentence: Span) -> Iterator[Clause]:
    lead: Span | None = None
    corrects = False
    for piece in _pieces(masked, sentence):
        start, correcting = _after_openers(masked, piece)
        corrects |= correcting
        words = masked[start : piece.end]
        if (
            _QUESTION.match(masked, start, sentence.end)
            or words.rstrip("!").endswith("?")
            or _MAKE_BELIEVE.match(words)
        ):
            return
        if _is_lead(words) and piece.end < sentence.end and not _UNREAL.search(words):
            lead = None if _SINCE_WE_SPOKE.match(words) else Span(start, piece.end)
            continue
        if not lead and not _SINCE_WE_SPOKE.match(words) and (scene := _LEAD_WITHOUT_COMMA.match(words)):
            lead, start = Span(start, start + scene.end()), start + scene.end() + 1
        if " " in words and len(words) <= MAX_CLAUSE_CHARACTERS and not _UNREAL.search(words):
            yield Clause(
                text=_tidy(plain[start : piece.end]),
                span=Span(lead.start if lead else start, piece.end),
                lead=_tidy(lead.of(plain)) if lead else "",
                corrects=corrects,
                uncased=sentence.of(plain).islower(),
            )
        if _REPORTS.search(words) or _CONDITION.search(words):
            return
        lead, corrects = None, corrects or bool(_ANNOUNCES.search(words))


def _pieces(masked: str, sentence: Span) -> Iterator[Span]:
    start = sentence.start
    for joint in _JOINT.finditer(masked, *sentence):
        opened, _ = _after_openers(masked, Span(start, joint.start()))
        before = masked[opened : joint.start()]
        pair = joint[0] == " and " and (people := _PAIR.search(before)) and not _HAS_VERB.search(people[0])
        if not pair and not _DASH_IN_NAME.match(masked, joint.start() - len(before.rpartition(" ")[2])):
            yield Span(start, joint.start())
            start = joint.end()
    yield Span(start, sentence.end)


def _after_openers(text: str, piece: Span) -> tuple[int, bool]:
    """Where the words proper start, and whether what came before them announces a correction."""
    start, corrects = piece.start, False
    while opener := _OPENER.match(text, start, piece.end):
        start, corrects = opener.end(), corrects or bool(opener["correcting"])
    return start, corrects


def _is_lead(words: str) -> bool:
    return bool(_SUBORDINATE.match(words) or (_LEAD.match(words) and not _HAS_VERB.search(words)))


def _tidy(words: str) -> str:
    return outside_quotes(_CONTRACTION, _spell_out, _END.sub("", " ".join(words.split())))


def _spell_out(match: re.Match[str]) -> str:
    if match["pronoun"]:
        return f"{match['pronoun']} {'has ' if match['perfect'] else 'is'}"
    if (
        re.search(rf"{CAPITAL}\w* $", match.string[: match.start()])
        and match[0] in ("i", "im")
        and match.string[match.end() + 1 :][:1].isupper()
    ):
        return match[0]  # Part of a name, as in "Frankfurt im Taunus".
    if spelled := _SPELLED_OUT.get(match[0].lower()):
        return spelled
    return ("I" if match["stem"] == "i" else match["stem"]) + _ENDINGS[match["ending"]]
