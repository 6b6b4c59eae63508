"""Chooses the evidence that is worth its tokens, and lays it out as a context."""

import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime

from keepsay._base.entries import ID_LENGTH
from keepsay._base.types import Context
from keepsay._recall import quote
from keepsay._recall.evidence import Evidence, Query, Ranked, hits_of
from keepsay._runtime.index import Snapshot
from keepsay._text.passages import Span
from keepsay._text.tokens import estimate_tokens, fractional_tokens, truncate
from keepsay._text.words import terms

OPENING, CLOSING = "<memory>", "</memory>"
CORE_HEADING = "# Core"
CORE_SHARE = 0.2
# The best few go in first and uncut, whatever their length.
LEADING = 3
LINE_TOKENS = 8
# More is read than can fit, since repeats merge and what has expired drops out.
OVERREAD, ALWAYS_READ = 1.4, 12
# A score is a logarithm of odds, and so is this: a further passage of a quoted event is worth about a seventh.
SAME_EVENT_DISCOUNT = 2.0
# The chance that a short reference also starts another id.
AMBIGUITY = 2e-4

_MONTHS = "January February March April May June July August September October November December".split()  # noqa: SIM905


@dataclass(frozen=True)
class _Item:
    evidence: Evidence
    span: Span
    line: str


def pack(
    query: Query,
    evidence: Sequence[Evidence],
    core: Sequence[str],
    max_tokens: int,
    *,
    passages: int,
    marked: bool,
    arrange: Callable[[Sequence[int]], Sequence[int]],
) -> Context:
    """`core` lines come first, most important first. `passages` is the store's size; `marked` shows kinds.

    `arrange` is given the chosen passages' keys in time order, and returns them in the order to show.
    """
    reference_length = min(ID_LENGTH, max(5, math.ceil(math.log(max(passages, 1) / AMBIGUITY, 26))))
    opening = [OPENING, *_core_lines(core, int(max_tokens * CORE_SHARE))]
    items = _Chooser(query, max_tokens - _cost(*opening, CLOSING), reference_length, marked).choose(evidence)
    while len(opening) > 1 or items:
        text = "\n".join([*opening, *_laid_out(items, arrange), CLOSING])
        if (tokens := estimate_tokens(text)) <= max_tokens:
            chosen = {id(item.evidence) for item in items}
            return Context(text=text, hits=hits_of(each for each in evidence if id(each) in chosen), tokens=tokens)
        (items or opening).pop()  # A cause that was moved up may have repeated a day's heading.
    return Context(text="", hits=[], tokens=0)


def worth_reading(snapshot: Snapshot, ranked: Sequence[Ranked], max_tokens: int) -> list[Ranked]:
    """Those that have a chance of a place, in their order. Reading passages costs more than ranking them."""
    rows = snapshot.rows([each.key for each in ranked])
    costs, events = (
        [_likely_tokens(words) for words in snapshot["words"][rows].tolist()],
        snapshot["event"][rows].tolist(),
    )
    kept, room = [], OVERREAD * max_tokens
    for place in _by_worth([each.score for each in ranked], costs, events):
        if room > 0 or place < ALWAYS_READ:
            kept.append(place)
            room -= costs[place]
    return [ranked[place] for place in sorted(kept)]


class _Chooser:
    def __init__(self, query: Query, room: float, reference_length: int, marked: bool) -> None:
        self._asked = set(terms(query.text))
        self._room = room
        self._reference_length = reference_length
        self._marked = marked
        self._headings: set[str] = set()

    def choose(self, evidence: Sequence[Evidence]) -> list[_Item]:
        items: list[_Item] = []
        # What records know may have reordered the evidence, so each place keeps its score.
        scores = sorted((each.hit.score for each in evidence), reverse=True)
        costs = [_likely_tokens(each.passage.words) for each in evidence]
        for place in _by_worth(scores, costs, [each.hit.id for each in evidence]):
            each = evidence[place]
            if items and costs[place] > 1.2 * self._room:
                continue
            whole = Span(0, len(each.hit.text))
            item = self._take(each, whole) if place < LEADING else None
            item = item or self._take(each, quote.excerpt(each.hit.text, self._asked))
            if item := item or (self._take_start(each) if place == 0 else None):
                items.append(item)
        return [self._restored(item) for item in items]

    def _item(self, evidence: Evidence, span: Span) -> _Item:
        return _Item(evidence, span, quote.line(evidence, span, self._reference_length, marked=self._marked))

    def _take(self, evidence: Evidence, span: Span) -> _Item | None:
        item, heading = self._item(evidence, span), _heading(evidence.hit.at)
        cost = _cost(item.line) if heading in self._headings else _cost(item.line, heading)
        if cost > self._room:
            return None
        self._room -= cost
        self._headings.add(heading)
        return item

    def _take_start(self, evidence: Evidence) -> _Item | None:
        """In a small budget, the start of the best hit says more than the whole of a worse one."""
        text = evidence.hit.text
        for tokens in range(min(int(self._room), estimate_tokens(text)), LINE_TOKENS, -LINE_TOKENS):
            if item := self._take(evidence, Span(0, len(truncate(text, tokens).removesuffix("…")))):
                return item
        return None

    def _restored(self, item: _Item) -> _Item:
        """Room that is left goes to what excerpts left out."""
        text = item.evidence.hit.text
        if item.span == (0, len(text)) or self._room < quote.SAVED_WORDS:
            return item
        whole = self._item(item.evidence, Span(0, len(text)))
        if (more := _cost(whole.line) - _cost(item.line)) > self._room:
            return item
        self._room -= more
        return whole


def _by_worth(scores: Sequence[float], costs: Sequence[float], events: Sequence[Hashable]) -> list[int]:
    """The places of the leading few, then of the rest by their odds of mattering for each token."""
    firsts = {event: place for place, event in reversed(list(enumerate(events)))}

    def worth(place: int) -> float:
        return scores[place] - math.log(costs[place]) - SAME_EVENT_DISCOUNT * (firsts[events[place]] != place)

    places = range(len(scores))
    return [*places[:LEADING], *sorted(places[LEADING:], key=worth, reverse=True)]


def _likely_tokens(words: int) -> float:
    return LINE_TOKENS + 1.3 * min(words, quote.EXCERPT_WORDS + quote.SAVED_WORDS)


def _core_lines(core: Sequence[str], room: float) -> list[str]:
    lines = []
    room -= _cost(CORE_HEADING)
    for each in core:
        line = quote.as_data(f"- {each}")
        if (cost := _cost(line)) <= room:
            lines.append(line)
            room -= cost
    return [CORE_HEADING, *lines] if lines else []


def _laid_out(items: Sequence[_Item], arrange: Callable[[Sequence[int]], Sequence[int]]) -> Iterator[str]:
    by_passage: dict[int, list[_Item]] = defaultdict(list)
    for item in sorted(items, key=lambda item: _place_in_time(item.evidence)):
        by_passage[item.evidence.passage.key].append(item)
    heading = None
    for item in (item for key in arrange(list(by_passage)) for item in by_passage[key]):
        if heading != (heading := _heading(item.evidence.hit.at)):
            yield heading
        yield item.line


def _place_in_time(evidence: Evidence) -> tuple[datetime, int, int]:
    return evidence.hit.at, evidence.entry.key, evidence.passage.start


def _heading(at: datetime) -> str:
    return f"# {at.day} {_MONTHS[at.month - 1]} {at.year}"


def _cost(*lines: str) -> float:
    return sum(fractional_tokens(f"{line}\n") for line in lines)
