"""Works out which of the memories that a model was shown its reply drew on.

Linking all that was shown would let one forgotten core fact destroy every reply, since core is in every prompt.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property

from keepsay._ask.quoting import only_asks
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
class Shown:
    """Text in a prompt, and the part of an event that it stands for.

    `hit` is set if it was recalled for this turn. In an earlier reply, `taken` are the terms that came from memory.
    """

    text: str
    entry: Entry
    start: int
    stop: int
    hit: str | None = None
    is_answered: bool = False
    taken: frozenset[str] | None = None

    @cached_property
    def terms(self) -> frozenset[str]:
        return frozenset(terms(self.text))

    @property
    def is_aside(self) -> bool:
        """Whether a reply added this sentence itself. A closing courtesy must not chain a session's replies."""
        return self.taken is not None and self.terms.isdisjoint(self.taken)

    @property
    def is_verbatim(self) -> bool:
        return self.entry.text[self.start : self.stop] == self.text


def quoted(text: str, entry: Entry, *, hit: str | None = None, is_answered: bool = False) -> list[Shown]:
    """Each sentence of a quotation from an event. Text that is not in the event word for word stands for all of it."""
    if (at := entry.text.find(text)) < 0:
        return [Shown(text, entry, 0, len(entry.text), hit, is_answered)]
    return [Shown(each.of(text), entry, at + each.start, at + each.end, hit, is_answered) for each in sentences(text)]


def recalled(tx: Tx, hits: Sequence[Hit], now: datetime) -> list[Shown]:
    """What a context with these hits holds: they, and core memory."""
    core = fitting(tx, CONTEXT_LINES, microseconds(now))
    entries = log.by_ids(tx, [*(row.event_id for row in core), *(id for hit in hits for id in hit.sources)])
    shown = [Shown(row.text, entries[row.event_id], row.start, row.stop) for row in core if row.event_id in entries]
    for hit in hits:
        sources = [entries[id] for id in hit.sources if id in entries]
        for entry in [each for each in sources if hit.text in each.text] or sources:
            shown += quoted(hit.text, entry, hit=hit.id)
    return shown


def with_taken(tx: Tx, shown: Sequence[Shown]) -> list[Shown]:
    """Notes which words the earlier replies among these took from memory."""
    replies = {each.entry.id: each.entry for each in shown if links_of(each.entry)}
    sources = log.by_ids(tx, (id for reply in replies.values() for id, _, _ in links_of(reply)))
    taken = {}
    for reply in replies.values():
        parts = (sources[id].text[start:stop] for id, start, stop in links_of(reply) if id in sources)
        words = {term for part in parts for term in terms(part)}.intersection(terms(reply.text))
        # With no word in common, a reply that drew on more than its message is a paraphrase throughout.
        if words or len({id for id, _, _ in links_of(reply)}) == 1:
            taken[reply.id] = frozenset(words)
    return [replace(each, taken=taken.get(each.entry.id)) for each in shown]


def drawn_on(reply: str, cited: Collection[str], shown: Sequence[Shown]) -> list[Shown]:
    """What gave the reply its words, the hits that it cites, and the message that it answers."""
    said = frozenset(terms(reply))
    phrasing = _phrasing(reply, shown)
    share = [each.terms & (said if each.taken is None else said - (phrasing - each.taken)) for each in shown]
    shares = {shared for each, shared in zip(shown, share, strict=True) if not each.is_aside}
    asked = {term for each in shown if each.is_answered for term in each.terms}

    def gave_words(each: Shown, shared: frozenset[str]) -> bool:
        if 2 * len(shared) > len(each.terms):
            return True
        # A few shared words are chance if the message has them too, or if another sentence has them and more.
        return bool(shared) and (each.is_answered or not shared <= asked) and not any(shared < more for more in shares)

    drawn = [each for each, shared in zip(shown, share, strict=True) if not each.is_aside and gave_words(each, shared)]
    used_hits = {each.hit for each in drawn if each.hit and not only_asks(each.text)}
    # A reply with no sign of any hit may have put any of them in other words, or in another language.
    unseen = (
        set(cited) - used_hits if cited or used_hits else {each.hit for each in shown if each.hit and not each.is_aside}
    )
    answered = {each.entry.id for each in drawn if each.is_answered}
    return drawn + [
        each for each in shown if each.hit in unseen or (each.is_answered and each.entry.id not in answered)
    ]


def _phrasing(reply: str, shown: Sequence[Shown]) -> frozenset[str]:
    """The terms that occur only in sentences which restate something other than an earlier reply.

    If an earlier reply has them too, as in "Thanks for telling me that ...", that is the model's habit and no memory.
    """
    stated = [each.terms for each in shown if not links_of(each.entry) and not only_asks(each.text)]
    parts = [frozenset(terms(span.of(reply))) for span in sentences(reply)]
    others = (part for part in parts if not any(2 * len(part & each) > len(each) for each in stated))
    return frozenset(terms(reply)).difference(*others)


def links(reply: str, drawn: Sequence[Shown]) -> list[Link]:
    """Packs are left out: they do not travel with the log, and an update replaces their events."""
    said = frozenset(terms(reply))
    return sorted({(each.entry.id, *span) for each in drawn if not each.entry.from_pack for span in _spans(each, said)})


def _spans(shown: Shown, said: frozenset[str]) -> Iterator[tuple[int, int]]:
    """The words that the reply shares, since one sentence can state two facts; or else all that is not blanked."""
    text = shown.entry.text
    if shown.is_verbatim and not said.isdisjoint(shown.terms):
        words = _WORD.finditer(text, shown.start, shown.stop)
        return (word.span() for word in words if not said.isdisjoint(terms(word[0])))
    return (run.span() for run in _UNBLANKED.finditer(text, shown.start, shown.stop))
