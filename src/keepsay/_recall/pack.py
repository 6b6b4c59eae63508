"""Chooses the evidence that is worth its tokens, and lays it out as a context."""

import math
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime

from keepsay._base.entries import ID_LENGTH
from keepsay._base.types import Context
from keepsay._recall import quote
from keepsay._recall.evidence import Evidence, Query, Scored, hits_of
from keepsay._records.core_lines import CoreLine, Importance
from keepsay._runtime.snapshot import Snapshot
from keepsay._text.passages import Span, count_words
from keepsay._text.tokens import estimate_tokens, fractional_tokens, truncate

OPENING, CLOSING = "<memory>", "</memory>"
CORE_HEADING = "# Core"
# Core memory may take the first share of the budget. Its ordinary lines get only the second ahead of the hits.
CORE_SHARE, ORDINARY_CORE_SHARE = 1 / 5, 1 / 50
# A count or a survey is wrong without all of its items, so core memory gets only this part of its share ahead of them.
BROAD_CORE_PART = 1 / 2
# The best few go in first and uncut, whatever their length, except in a survey.
LEADING = 3
# Each of the others may take this share of the budget, so that a few long passages cannot fill it.
HIT_SHARE = 1 / 20
LEAST_HIT_TOKENS = 40
# The usual cost of a line's reference and speaker, and of a word.
LINE_TOKENS, WORD_TOKENS = 8, 1.3
# In a smaller budget, today's date would take the room of the best hit.
LEAST_TOKENS_FOR_TODAY = 100
# Passages for 1.4 budgets are read, and at least 12, since repeats merge and what has expired drops out.
OVERREAD, ALWAYS_READ = 1.4, 12
# A further passage of an event that is already quoted loses this much score, which leaves a seventh of its odds.
SAME_EVENT_DISCOUNT = 2.0
# A reference is the start of an id, long enough that the chance of another id starting alike stays below this.
AMBIGUITY = 2e-4

_MONTHS = "January February March April May June July August September October November December".split()  # noqa: SIM905
_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")


@dataclass(frozen=True)
class _Item:
    evidence: Evidence
    span: Span
    line: str


@dataclass(frozen=True)
class _CoreItem:
    said: CoreLine
    line: str
    cost: float


def pack(
    query: Query,
    evidence: Sequence[Evidence],
    core: Sequence[CoreLine],
    max_tokens: int,
    *,
    passages: int,
    marked: bool,
    title: str,
) -> Context:
    """`core` lines come first, most important first. `passages` is the store's size; `marked` shows kinds."""
    reference_length = min(ID_LENGTH, max(5, math.ceil(math.log(max(passages, 1) / AMBIGUITY, 26))))
    opening = [OPENING, title] if title else [OPENING]
    closing = [_today(query.now), CLOSING] if max_tokens >= LEAST_TOKENS_FOR_TODAY else [CLOSING]
    room, core_room = max_tokens - _cost(*opening, *closing), int(max_tokens * CORE_SHARE)
    core_items = list(map(_core_item, core))
    is_broad = query.question.purpose == "survey" or query.question.intent == "count"
    ahead_of_hits = core_room * BROAD_CORE_PART if is_broad else core_room
    reserved = _reserved_for(core_items, ahead_of_hits, max_tokens * ORDINARY_CORE_SHARE)
    chooser = _Chooser(query, room - reserved, _hit_tokens(max_tokens), reference_length, marked)
    items = chooser.choose(evidence)
    # What the hits leave of the room goes to core memory, first to the lines that they do not already quote.
    core_items.sort(key=lambda each: each.said.importance == Importance.ORDINARY and _is_quoted(each.said, items))
    core_lines, _ = _core_lines(core_items, min(core_room, reserved + chooser.room))
    while core_lines[1:] or items:
        text = "\n".join([*opening, *core_lines, *_laid_out(items), *closing])
        if (tokens := estimate_tokens(text)) <= max_tokens:
            chosen = {item.evidence for item in items}
            return Context(text=text, hits=hits_of(each for each in evidence if each in chosen), tokens=tokens)
        (items or core_lines).pop()  # Speakers in different time zones can repeat a day's heading.
    return Context(text="", hits=[], tokens=0)


def worth_reading(query: Query, snapshot: Snapshot, ranked: Sequence[Scored], max_tokens: int) -> list[Scored]:
    """Those that have a chance of a place, in their order. Reading passages costs more than ranking them."""
    rows = snapshot.rows([each.key for each in ranked])
    # A request's lines are mostly cut to one sentence.
    most = LEAST_HIT_TOKENS if query.question.purpose == "request" else _hit_tokens(max_tokens)
    costs = [_likely_tokens(words, most) for words in snapshot["words"][rows].tolist()]
    events = snapshot["event"][rows].tolist()
    kept, room = [], OVERREAD * max_tokens
    for place in _by_worth([each.score for each in ranked], costs, events):
        if room > 0 or place < ALWAYS_READ:
            kept.append(place)
            room -= costs[place]
    return [ranked[place] for place in sorted(kept)]


class _Chooser:
    """Fills the room with the lines that are worth most for their tokens."""

    def __init__(self, query: Query, room: float, hit_tokens: float, reference_length: int, marked: bool) -> None:
        self._asked = query.question.terms
        self._purpose = query.question.purpose
        self._hit_tokens = hit_tokens
        self.room = room
        self._reference_length = reference_length
        self._marked = marked
        self._headings: set[str] = set()

    def choose(self, evidence: Sequence[Evidence]) -> list[_Item]:
        items: list[_Item] = []
        scores = [each.hit.score for each in evidence]
        facts = [_core_span(each) if self._purpose == "request" else None for each in evidence]
        costs = [
            _likely_tokens(count_words(fact.of(each.hit.text)) if fact else each.passage.words, self._hit_tokens)
            for each, fact in zip(evidence, facts, strict=True)
        ]
        for place in _by_worth(scores, costs, [each.hit.id for each in evidence]):
            each = evidence[place]
            if items and costs[place] > 1.2 * self.room:
                continue
            whole = Span(0, len(each.hit.text))
            item = self._take(each, whole) if place < LEADING and self._purpose != "survey" else None
            most = min(self._hit_tokens, self.room - LINE_TOKENS)
            item = item or self._take(each, facts[place] or self._excerpt(each.hit.text, most))
            if item := item or (self._take_start(each) if place == 0 else None):
                items.append(item)
        return [self._uncut(item) for item in items]

    def _excerpt(self, text: str, max_tokens: float) -> Span:
        """A survey's line runs on into the next sentence, rather than leave its small share unused."""
        span = quote.excerpt(text, self._asked, max_tokens)
        if self._purpose != "survey" or max_tokens < LEAST_HIT_TOKENS:
            return span
        return Span(span.start, span.start + len(truncate(text[span.start :], int(max_tokens)).removesuffix("…")))

    def _item(self, evidence: Evidence, span: Span) -> _Item:
        return _Item(evidence, span, quote.line(evidence, span, self._reference_length, marked=self._marked))

    def _take(self, evidence: Evidence, span: Span) -> _Item | None:
        item, heading = self._item(evidence, span), _heading(evidence.hit.at)
        cost = _cost(item.line) if heading in self._headings else _cost(item.line, heading)
        if cost > self.room:
            return None
        self.room -= cost
        self._headings.add(heading)
        return item

    def _take_start(self, evidence: Evidence) -> _Item | None:
        """In a small budget, the start of the best hit says more than the whole of a worse one."""
        text = evidence.hit.text
        for tokens in range(min(int(self.room), estimate_tokens(text)), LINE_TOKENS, -LINE_TOKENS):
            if item := self._take(evidence, Span(0, len(truncate(text, tokens).removesuffix("…")))):
                return item
        return None

    def _uncut(self, item: _Item) -> _Item:
        """Room that is left goes to what excerpts left out."""
        text = item.evidence.hit.text
        if item.span == (0, len(text)) or self.room < LINE_TOKENS:
            return item
        whole = self._item(item.evidence, Span(0, len(text)))
        if (more := _cost(whole.line) - _cost(item.line)) > self.room:
            return item
        self.room -= more
        return whole


def _by_worth(scores: Sequence[float], costs: Sequence[float], events: Sequence[Hashable]) -> list[int]:
    """The places of the leading few, then of the rest by their odds of mattering for each token."""
    firsts = {event: place for place, event in reversed(list(enumerate(events)))}

    def worth(place: int) -> float:
        return scores[place] - math.log(costs[place]) - SAME_EVENT_DISCOUNT * (firsts[events[place]] != place)

    places = range(len(scores))
    return [*places[:LEADING], *sorted(places[LEADING:], key=worth, reverse=True)]


def _core_span(evidence: Evidence) -> Span | None:
    """Where the hit's text tells of the user. That is what a request needs of it, whatever words the rest shares."""
    start, text = evidence.passage.start, evidence.hit.text
    rows = [
        row for row in evidence.statements if row.kind == "core" and start <= row.start < row.stop <= start + len(text)
    ]
    if not rows or text != evidence.entry.text[start : start + len(text)]:
        return None
    return Span(min(row.start for row in rows) - start, max(row.stop for row in rows) - start)


def _hit_tokens(max_tokens: int) -> float:
    return max(LEAST_HIT_TOKENS, HIT_SHARE * max_tokens)


def _likely_tokens(words: int, hit_tokens: float) -> float:
    return LINE_TOKENS + min(WORD_TOKENS * words, hit_tokens)


def _core_item(said: CoreLine) -> _CoreItem:
    line = quote.as_data(f"- {said.text}")
    return _CoreItem(said, line, _cost(line))


def _reserved_for(core: Sequence[_CoreItem], core_room: float, ordinary_room: float) -> float:
    """The tokens that core memory gets ahead of the hits."""
    _, always = _core_lines([each for each in core if each.said.importance > Importance.ORDINARY], core_room)
    # Rounded up, so that the same lines fit again when their costs are summed in another order.
    return math.ceil(_core_lines(core, min(core_room, always + ordinary_room))[1])


def _is_quoted(line: CoreLine, items: Sequence[_Item]) -> bool:
    return any(
        item.span.start <= line.start - item.evidence.passage.start < item.span.end
        for item in items
        if item.evidence.entry.key == line.event_key
    )


def _core_lines(core: Sequence[_CoreItem], room: float) -> tuple[list[str], float]:
    """Those that fit, under their heading, and their cost."""
    lines, spent = [], _cost(CORE_HEADING)
    for each in core:
        if spent + each.cost <= room:
            lines.append(each.line)
            spent += each.cost
    return ([CORE_HEADING, *lines], spent) if lines else ([], 0)


def _laid_out(items: Sequence[_Item]) -> Iterator[str]:
    heading = None
    for item in sorted(items, key=lambda item: _place_in_time(item.evidence)):
        if heading != (heading := _heading(item.evidence.hit.at)):
            yield heading
        yield item.line


def _place_in_time(evidence: Evidence) -> tuple[datetime, int, int]:
    return evidence.hit.at, evidence.entry.key, evidence.passage.start


def _heading(at: datetime) -> str:
    return f"# {_day(at)}"


def _today(now: datetime) -> str:
    return f"# Today is {_WEEKDAYS[now.weekday()]} {_day(now)}"


def _day(at: datetime) -> str:
    return f"{at.day} {_MONTHS[at.month - 1]} {at.year}"


def _cost(*lines: str) -> float:
    return sum(fractional_tokens(f"{line}\n") for line in lines)
