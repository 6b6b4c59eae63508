"""A batch as a model sees it: numbered events and numbered records, in a bounded size."""

import json
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from keepsay._base.entries import Entry
from keepsay._extract.claims import Batch, Claim
from keepsay._text.tokens import estimate_tokens, truncate

MAX_EVENTS = 40
MAX_SHEET_TOKENS = 4000
MAX_EVENT_TOKENS = 2000
MAX_REPLY_TOKENS = 500
MAX_CANDIDATES = 20
MAX_LINE_TOKENS = 60
MAX_KNOWN_TOKENS = 50
MAX_NAME_TOKENS = 15
LEAD_IN_EVENTS = 2


@dataclass(frozen=True)
class Sheet:
    """`events` are numbered from 1. `before` holds the turns that led up to each, by its key.

    `likeness` gives the cosine of a text with the nearest of some others.
    """

    batch: Batch
    events: Mapping[int, Entry]
    before: Mapping[int, Sequence[Entry]]
    likeness: Callable[[str, Sequence[str]], float] = lambda text, others: 0.0

    def author(self, entry: Entry) -> str:
        if self.batch.is_owners(entry):
            return self.batch.owner_name
        return entry.speaker or ("The assistant" if entry.role == "assistant" else "Unknown")

    def prompt(self, numbers: Iterable[int], known: Sequence[Claim] = ()) -> str:
        """One JSON object a line, so that no text can pose as another event."""
        lines = [f"The owner of this memory is {_json(self.batch.owner_name, MAX_NAME_TOKENS)}."]
        if known:
            on_sheet = {entry.key: number for number, entry in self.events.items()}
            lines += ["", "Known records:"]
            lines += (_known_line(n, claim, on_sheet.get(claim.event_key)) for n, claim in enumerate(known, 1))
        lines += ["", "Events:"]
        shown: set[int] = set()
        for number in numbers:
            entry = self.events[number]
            lines += self.lines(number, entry, shown)
            shown.add(entry.key)
        return "\n".join(lines)

    def lines(self, number: int, entry: Entry, shown: Container[int] = ()) -> Iterator[str]:
        for earlier in self.before[entry.key][-1:]:
            if earlier.key not in shown:
                yield f'{{"context": {self._by(earlier)}, "text": {_json(_ending(earlier), MAX_LINE_TOKENS)}}}'
        type = f' "type": "{entry.type}",' if entry.type != "message" else ""
        day = f' "on": "{entry.at:%A %Y-%m-%d}",' if self.batch.profile.record_types else ""
        yield f'{{"event": {number},{type}{day} "by": {self._by(entry)}, "text": {shown_of(entry)}}}'

    def _by(self, entry: Entry) -> str:
        return _json(self.author(entry), MAX_NAME_TOKENS)


def shown_of(entry: Entry) -> str:
    """An assistant's replies are long and rarely hold anything about the owner's life."""
    return _json(entry.text, MAX_REPLY_TOKENS if entry.role == "assistant" else MAX_EVENT_TOKENS)


def is_readable(entry: Entry) -> bool:
    """System prompts are nobody's words, and no model may reword an explicit write or a correction."""
    return entry.type in ("message", "document", "frame") and entry.role != "system" and bool(entry.text.strip())


def first_sheet(
    batch: Batch, skips: Callable[[Entry, Batch, Mapping[int, Sequence[Entry]]], bool] = lambda *_: False
) -> Sheet:
    """As many of the batch's first readable entries as fit. The sheet's own batch ends where the next would start."""
    events: dict[int, Entry] = {}
    sheet, filled = Sheet(batch, events, _lead_ins(batch)), 0
    for place, entry in enumerate(batch.entries):
        if is_readable(entry) and not skips(entry, batch, sheet.before):
            number = len(events) + 1
            filled += sum(map(estimate_tokens, sheet.lines(number, entry, {each.key for each in events.values()})))
            if events and (filled > MAX_SHEET_TOKENS or number > MAX_EVENTS):
                return replace(sheet, batch=replace(batch, entries=batch.entries[:place]))
            events[number] = entry
    return sheet


def _ending(entry: Entry) -> str:
    """An assistant's reply ends with the question that the next message answers."""
    return entry.text[-3 * MAX_LINE_TOKENS :] if entry.role == "assistant" else entry.text


def _lead_ins(batch: Batch) -> dict[int, Sequence[Entry]]:
    before: dict[int, Sequence[Entry]] = {}
    latest: dict[tuple[str | None, str | None], list[Entry]] = {}
    for entry in filter(is_readable, [*batch.earlier, *batch.entries]):
        thread = (entry.source, entry.session)
        before[entry.key] = latest.get(thread, [])
        latest[thread] = [*before[entry.key], entry][-LEAD_IN_EVENTS:]
    return before


def _known_line(number: int, claim: Claim, event: int | None) -> str:
    origin = f' "from": {event},' if event else ""
    attribute = f' "attribute": {_json(claim.attribute, MAX_NAME_TOKENS)},' if claim.attribute else ""
    return f'{{"known": {number},{origin}{attribute} "text": {_json(claim.text, MAX_KNOWN_TOKENS)}}}'


def _json(text: str, max_tokens: int) -> str:
    """The start of the text as a JSON string. Escapes take tokens too, so it may have to be cut further."""
    for share in (1, 0.8, 0.5, 0.25, 0.1):
        written = json.dumps(truncate(text, int(max_tokens * share)), ensure_ascii=False)
        if estimate_tokens(written) <= max_tokens + 2:
            break
    return written
