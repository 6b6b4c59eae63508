"""The trained reader: which sentences of a text are worth keeping and as what, and whom or what the text names."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import Any

import numpy as np

from keepsay._extract.prose import SPEAKER
from keepsay._extract.reading import Finding, Name, Reading, likeness
from keepsay._models.encoder import Encoded, Encoder, Floats
from keepsay._text.passages import Span, sentences

WINDOW_TOKENS = 96
KEEP_ODDS, DOUBTFUL_ODDS = 0.5, 0.03
# A record is shown without its message, so a clause, or a sentence of a longer message, is read again by itself.
ALONE_ODDS = 0.8
JOIN_ODDS, CLAUSE_JOIN_ODDS, PART_ODDS = 0.8, 0.5, 0.6
# An instruction is put before every later prompt, so a doubtful one is kept as a plain fact.
RULE_ODDS = 0.7
NAME_ODDS = 0.6
RELATION_ODDS = 0.7
MAX_JOINED_SENTENCES = 3

# Where one sentence may hold two facts: at a comma or the like, or at "and" in the languages that were trained on.
_JOINT = re.compile(r"(?:[,;]| [-–—])\s+(?:(?:and|but) )?|[，、；]| (?:and|but|y|und|et|e) ")
# A longer sentence is a story rather than a list of facts, and its clauses lean on each other.
MAX_PARTED_CHARACTERS = 110
# In a message this short, every clause is likely to be the point. In a longer one, most are talk.
TERSE_CHARACTERS = 100
# Clauses whose matters are more alike than this may be one fact.
CLAUSE_LIKENESS = 0.4
# A sentence that opens so cannot be understood without the one before it.
_POINTS_BACK = re.compile(r"(?i)(?:it|its|he|his|she|her|they|their)\b")


class Reader:
    def __init__(self, encoder: Encoder) -> None:
        self._encoder, self._labels = encoder, encoder.about["labels"]

    def read(self, texts: Sequence[str], keep_all: Sequence[bool]) -> list[Reading]:
        """In a text with `keep_all`, every sentence is part of a finding: the user has said that it matters."""
        windows = [(place, spans) for place, text in enumerate(texts) for spans in self._windows(text)]
        encoded = self._encoder.encode([texts[place][spans[0].start : spans[-1].end] for place, spans in windows])
        readings = [Reading() for _ in texts]
        in_longer_texts: list[tuple[int, Finding]] = []
        for (place, spans), each in zip(windows, encoded, strict=True):
            tokens = each._replace(offsets=each.offsets + spans[0].start)
            text, reading = texts[place], readings[place]
            kept = self._kept(text, spans, tokens, keep_all[place])
            told = kept if keep_all[place] else [self._told(text, span, tokens) for span in kept]
            findings = [finding for span in told for finding in self._by_clause(text, span, tokens)]
            if keep_all[place] or len(text) <= TERSE_CHARACTERS:
                reading.findings += findings
                reading.doubtful += self._doubtful(
                    (each for each in spans if not any(map(each.overlaps, kept))), tokens
                )
            else:
                in_longer_texts += ((place, finding) for finding in findings)
            reading.names += self._names(text, tokens)
        alone = self._alone([finding.span.of(texts[place]) for place, finding in in_longer_texts])
        for (place, finding), state in zip(in_longer_texts, alone, strict=True):
            # A taste seldom leans on what came before it, and is often said only once, in passing.
            if self._encoder.odds("alone", state)[1] >= (KEEP_ODDS if finding.sort == "like" else ALONE_ODDS):
                readings[place].findings.append(finding)
        return readings

    def _windows(self, text: str) -> Iterator[list[Span]]:
        window: list[Span] = []
        filled = 0
        for span in sentences(text):
            tokens = self._encoder.count_tokens(span.of(text))
            if window and (filled + tokens > WINDOW_TOKENS or "\n\n" in text[window[-1].end : span.start]):
                yield window
                window, filled = [], 0
            window.append(span)
            filled += tokens
        if window:
            yield window

    def _kept(self, text: str, spans: Sequence[Span], tokens: Encoded, keep_all: bool) -> list[Span]:
        runs: list[list[Span]] = []
        previous = None
        for span in spans:
            state = _mean_state(tokens, span)
            if keep_all or self._keep_odds(state) >= KEEP_ODDS:
                follows = bool(runs) and runs[-1][-1] == previous and len(runs[-1]) < MAX_JOINED_SENTENCES
                leans_back = not keep_all and bool(previous and _POINTS_BACK.match(text, span.start))
                if follows and (leans_back or self._encoder.odds("joins", state)[1] >= JOIN_ODDS):
                    runs[-1].append(span)
                elif leans_back and previous and not (runs and runs[-1][-1] == previous):
                    runs.append([previous, span])
                else:
                    runs.append([span])
            previous = span
        return [Span(run[0].start, run[-1].end) for run in runs]

    def _told(self, text: str, span: Span, tokens: Encoded) -> Span:
        """Without the request or musing that it ends in: "I'm allergic to nuts, can you suggest a cake?"."""
        parts = clauses(text, span)
        while len(parts) > 1 and self._encoder.odds("part", _mean_state(tokens, parts[-1]))[1] < PART_ODDS:
            parts.pop()
        return Span(span.start, parts[-1].end) if parts else span

    def _by_clause(self, text: str, span: Span, tokens: Encoded) -> list[Finding]:
        """Parts "I live in Rome and I'm allergic to nuts", so that a move does not outdate the allergy."""
        whole, pieces = self._finding(span, _mean_state(tokens, span)), clauses(text, span)
        if whole.sort not in ("me", "like") or len(pieces) < 2 or span.end - span.start > MAX_PARTED_CHARACTERS:
            return [whole]
        parts: list[Finding] = []
        for piece, state in zip(pieces, self._alone([each.of(text) for each in pieces]), strict=True):
            part = self._finding(piece, state)
            is_fact = part.sort in ("me", "like") and self._keep_odds(state) >= ALONE_ODDS
            is_whole = len(text) <= TERSE_CHARACTERS or SPEAKER.search(piece.of(text))
            leans_back = self._encoder.odds("joins", _mean_state(tokens, piece))[1] >= CLAUSE_JOIN_ODDS
            if is_fact and is_whole and not leans_back and all(_differ(part, other) for other in parts):
                parts.append(part)
        if len(parts) < 2:
            return [whole]
        # The clauses between two facts stay with the first, whose sense they may limit.
        firsts = [span.start, *(part.span.start for part in parts[1:])]
        lasts = [*(pieces[pieces.index(part.span) - 1].end for part in parts[1:]), span.end]
        return [part._replace(span=Span(*bounds)) for part, *bounds in zip(parts, firsts, lasts, strict=True)]

    def _doubtful(self, spans: Iterable[Span], tokens: Encoded) -> list[Finding]:
        states = ((span, _mean_state(tokens, span)) for span in spans)
        return [self._finding(span, state) for span, state in states if self._keep_odds(state) >= DOUBTFUL_ODDS]

    def _alone(self, texts: Sequence[str]) -> list[Floats]:
        encoded = self._encoder.encode(texts)
        return [_mean_state(each, Span(0, len(text))) for text, each in zip(texts, encoded, strict=True)]

    def _keep_odds(self, state: Floats) -> float:
        return float(self._encoder.odds("keep", state)[1]) if state.any() else 0

    def _finding(self, span: Span, state: Floats) -> Finding:
        matter = self._encoder.scores("matter", state)
        small = np.rint(127 * matter / np.abs(matter).max()).astype(np.int8)
        sort = self._label("kind", state)
        if sort == "rule" and not self._label("kind", state, RULE_ODDS):
            sort = "fact"
        return Finding(span, sort, self._label("area", state), small.tobytes())

    def _names(self, text: str, tokens: Encoded) -> Iterator[Name]:
        """Neighbouring tokens of one type are one name. It must still seem one when widened to whole words."""
        types, reached = self._encoder.odds("name", tokens.states).argmax(axis=1), 0
        for type, run in groupby(np.flatnonzero(tokens.offsets[:, 1] > tokens.offsets[:, 0]), key=types.__getitem__):
            places = list(run)
            span = _whole_words(text, int(tokens.offsets[places[0], 0]), int(tokens.offsets[places[-1], 1]))
            if type and span.start >= reached and any(map(str.isalpha, span.of(text))):
                state = _mean_state(tokens, span)
                if sort := self._label("name", state, NAME_ODDS):
                    relation, reached = self._label("relation", state, RELATION_ODDS), span.end
                    yield Name(span, sort, relation, bool(relation and self._encoder.odds("of_other", state).argmax()))

    def _label(self, head: str, state: Floats, least_odds: float = 0) -> Any:
        odds = self._encoder.odds(head, state)
        return self._labels[head][odds.argmax()] if odds.max() >= least_odds else ""


def clauses(text: str, span: Span) -> list[Span]:
    joints = list(_JOINT.finditer(text, *span))
    starts, ends = [span.start, *(each.end() for each in joints)], [*(each.start() for each in joints), span.end]
    return [Span(start, end) for start, end in zip(starts, ends, strict=True) if start < end]


def _differ(first: Finding, second: Finding) -> bool:
    return first.area != second.area and likeness([first.matter], [second.matter]).item() < CLAUSE_LIKENESS


def _mean_state(tokens: Encoded, span: Span) -> Floats:
    inside = np.maximum(tokens.offsets[:, 0], span.start) < np.minimum(tokens.offsets[:, 1], span.end)
    return np.asarray(tokens.states[inside].sum(axis=0) / max(inside.sum(), 1), np.float32)


def _whole_words(text: str, start: int, end: int) -> Span:
    """Scripts without letter case are written without spaces too, so there a name ends where its tokens do."""

    def splits_a_word(place: int) -> bool:
        return 0 < place < len(text) and all(each.islower() or each.isupper() for each in text[place - 1 : place + 1])

    while start < end and not text[start].isalnum():
        start += 1
    while start < end and not text[end - 1].isalnum():
        end -= 1
    while splits_a_word(start):
        start -= 1
    while splits_a_word(end):
        end += 1
    return Span(start, end)
