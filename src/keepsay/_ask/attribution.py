"""Works out which memories a chat reply drew on, so that forgetting one of them also forgets the reply.

Core memory is in every prompt. If a reply were linked to its whole prompt, forgetting one core fact would destroy
every reply.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property

from keepsay._ask.questions import only_asks
from keepsay._ask.replies import Link, links_of
from keepsay._base.entries import BLANK, Entry
from keepsay._base.types import Hit
from keepsay._records.core_lines import CONTEXT_LINES, fitting
from keepsay._store import log
from keepsay._store.tables import microseconds
from keepsay._store.users import Tx
from keepsay._text.passages import sentences
from keepsay._text.words import terms

_UNBLANKED = re.compile(f"[^{BLANK}]+")
_WORD = re.compile(rf"[^\s{BLANK}]+")


@dataclass(frozen=True)
class PromptPart:
    """Text in a prompt, and the part of an event that it stands for.

    `hit` is the id of the hit, if the text was recalled for this turn. `is_this_turn` marks what the reply answers.
    If the text is from an earlier reply, `from_memory` holds the terms that that reply took from memory.
    """

    text: str
    entry: Entry
    start: int
    stop: int
    hit: str | None = None
    is_this_turn: bool = False
    from_memory: frozenset[str] | None = None

    @cached_property
    def terms(self) -> frozenset[str]:
        return frozenset(terms(self.text))

    @property
    def is_filler(self) -> bool:
        """Whether an earlier reply made this sentence up. "Anything else?" must not link each reply to the last."""
        return self.from_memory is not None and self.terms.isdisjoint(self.from_memory)

    @property
    def is_verbatim(self) -> bool:
        return self.entry.text[self.start : self.stop] == self.text


def quoted_parts(text: str, entry: Entry, *, hit: str | None = None, is_this_turn: bool = False) -> list[PromptPart]:
    """Each sentence of a quotation from an event. Text that is not in the event word for word stands for all of it."""
    if (at := entry.text.find(text)) < 0:
        return [PromptPart(text, entry, 0, len(entry.text), hit, is_this_turn)]
    return [
        PromptPart(each.of(text), entry, at + each.start, at + each.end, hit, is_this_turn) for each in sentences(text)
    ]


def recalled_parts(tx: Tx, hits: Sequence[Hit], now: datetime) -> list[PromptPart]:
    """The parts of a prompt that a context gave: core memory and these hits."""
    core = fitting(tx, CONTEXT_LINES, microseconds(now))
    entries = log.by_ids(tx, [*(row.event_id for row in core), *(id for hit in hits for id in hit.sources)])
    shown = [
        PromptPart(row.text, entries[row.event_id], row.start, row.stop) for row in core if row.event_id in entries
    ]
    for hit in hits:
        sources = [entries[id] for id in hit.sources if id in entries]
        for entry in [each for each in sources if hit.text in each.text] or sources:
            shown += quoted_parts(hit.text, entry, hit=hit.id)
    return shown


def with_memory_terms(tx: Tx, shown: Sequence[PromptPart]) -> list[PromptPart]:
    """Notes which words the earlier replies among these took from memory."""
    replies = {each.entry.id: each.entry for each in shown if links_of(each.entry)}
    sources = log.by_ids(tx, (id for reply in replies.values() for id, _, _ in links_of(reply)))
    from_memory = {}
    for reply in replies.values():
        parts = (sources[id].text[start:stop] for id, start, stop in links_of(reply) if id in sources)
        words = {term for part in parts for term in terms(part)}.intersection(terms(reply.text))
        # A reply that drew on memory but shares no word with it is a paraphrase, so none of it counts as filler.
        if words or len({id for id, _, _ in links_of(reply)}) == 1:
            from_memory[reply.id] = frozenset(words)
    return [replace(each, from_memory=from_memory.get(each.entry.id)) for each in shown]


def drawn_on(reply: str, cited: Collection[str], shown: Sequence[PromptPart]) -> list[PromptPart]:
    """The parts whose words the reply uses, the hits that it cites, and the message that it answers."""
    said = frozenset(terms(reply))
    phrasing = _phrasing(reply, shown)
    overlaps = [
        each.terms & (said if each.from_memory is None else said - (phrasing - each.from_memory)) for each in shown
    ]
    distinct_overlaps = {shared for each, shared in zip(shown, overlaps, strict=True) if not each.is_filler}
    asked = {term for each in shown if each.is_this_turn for term in each.terms}

    def gave_words(each: PromptPart, shared: frozenset[str]) -> bool:
        if 2 * len(shared) > len(each.terms):
            return True
        # A few shared words are chance if the message has them too, or if another sentence has them and more.
        return (
            bool(shared)
            and (each.is_this_turn or not shared <= asked)
            and not any(shared < more for more in distinct_overlaps)
        )

    drawn = [
        each for each, shared in zip(shown, overlaps, strict=True) if not each.is_filler and gave_words(each, shared)
    ]
    used_hits = {each.hit for each in drawn if each.hit and not only_asks(each.text)}
    # A reply that neither cites nor echoes a hit may have paraphrased or translated any, so all of them count.
    assumed = (
        set(cited) - used_hits
        if cited or used_hits
        else {each.hit for each in shown if each.hit and not each.is_filler}
    )
    answered = {each.entry.id for each in drawn if each.is_this_turn}
    return drawn + [
        each for each in shown if each.hit in assumed or (each.is_this_turn and each.entry.id not in answered)
    ]


def _phrasing(reply: str, shown: Sequence[PromptPart]) -> frozenset[str]:
    """The reply's terms that occur only where it restates a message or a memory.

    An earlier reply may have them too, as in "Thanks for telling me that ...". That is the model's habit of phrasing,
    and does not show that this reply drew on the earlier one.
    """
    stated = [each.terms for each in shown if not links_of(each.entry) and not only_asks(each.text)]
    parts = [frozenset(terms(span.of(reply))) for span in sentences(reply)]
    others = (part for part in parts if not any(2 * len(part & each) > len(each) for each in stated))
    return frozenset(terms(reply)).difference(*others)


def links(reply: str, drawn: Sequence[PromptPart]) -> list[Link]:
    """The spans of events to store with the reply. A pack's events are left out: they are not exported or synced."""
    said = frozenset(terms(reply))
    return sorted({(each.entry.id, *span) for each in drawn if not each.entry.from_pack for span in _spans(each, said)})


def _spans(shown: PromptPart, said: frozenset[str]) -> Iterator[tuple[int, int]]:
    """Just the words that the reply shares, since a sentence can state two facts. With none shared, the whole part."""
    text = shown.entry.text
    if shown.is_verbatim and not said.isdisjoint(shown.terms):
        words = _WORD.finditer(text, shown.start, shown.stop)
        return (word.span() for word in words if not said.isdisjoint(terms(word[0])))
    return (run.span() for run in _UNBLANKED.finditer(text, shown.start, shown.stop))
