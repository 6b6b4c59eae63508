"""Cuts entries into passages and makes them findable by their words."""

from collections.abc import Sequence

from keepsay._base.entries import Entry
from keepsay._store import passages
from keepsay._store.passages import Passage
from keepsay._store.users import Tx
from keepsay._text import passages as cutting
from keepsay._text.passages import Span
from keepsay._text.traits import traits
from keepsay._text.words import terms


def index_entries(tx: Tx, entries: Sequence[Entry]) -> None:
    cut = [(entry, span) for entry in entries for span in cutting.passages(entry.text)]
    keys = tx.new_keys(len(cut))
    passages.add(
        tx, [_passage(key, entry, span, span.of(entry.text)) for key, (entry, span) in zip(keys, cut, strict=True)]
    )


def index_wording(tx: Tx, entry: Entry, span: Span, record_key: int, wording: str) -> None:
    """Lets a record's own words find the span that it came from. Queue the event for `embed` again afterwards."""
    (key,) = tx.new_keys(1)
    passages.add(tx, [_passage(key, entry, span, wording)._replace(record_key=record_key, wording=wording)])


def _passage(key: int, entry: Entry, span: Span, text: str) -> Passage:
    return Passage(key, entry.key, *span, cutting.count_words(text), *traits(text, entry.at), " ".join(terms(text)))
