"""Finds where the log holds a value that was added before anything showed it to be a secret."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from keepsay._base.entries import Entry
from keepsay._log.erase import detail_text
from keepsay._store import log, passages
from keepsay._store.tables import compact_json
from keepsay._store.users import Tx
from keepsay._text.words import terms
from keepsay._vault.known_values import places

# What the word index lacks must be read entry by entry, which an ordinary write cannot do for a whole log.
RECENT_ENTRIES = 2_000
_TERMS_LOOKED_UP = 3

# The payload of a tombstone that blanks copies.
Spans = dict[str, list[list[int]]]


def earlier_copies(tx: Tx, values: Sequence[str], *, thorough: bool) -> dict[str, dict[str, Spans]]:
    """By value and then by entry id, the places to blank. `thorough` reads the whole log."""
    if not values:
        return {}
    keys = {value: set(_found_by_words(tx, value)) for value in values}
    in_json = {value: compact_json(value)[1:-1] for value in values}
    for key, text in log.unsearched_text(tx, None if thorough else RECENT_ENTRIES):
        for value in values:
            if value in text or in_json[value] in text:
                keys[value].add(key)
    copies: defaultdict[str, dict[str, Spans]] = defaultdict(dict)
    for value in values:
        for entry in log.by_keys(tx, keys[value]).values():
            if not entry.from_pack and any((spans := _spans(entry, value)).values()):
                copies[value][entry.id] = spans
    return copies


def _spans(entry: Entry, value: str) -> Spans:
    texts = {"spans": entry.text, "detail_spans": detail_text(entry)}
    return {name: [[each.start, each.end] for each in places(text, value)] for name, text in texts.items()}


def _found_by_words(tx: Tx, value: str) -> Iterator[int]:
    longest = sorted(set(terms(value)), key=len, reverse=True)[:_TERMS_LOOKED_UP]
    postings = [set(passages.postings(tx, term, tx.base_key, tx.end_key).tolist()) for term in longest]
    found = passages.by_keys(tx, set.intersection(*postings) if postings else ())
    return (passage.event_key for passage in found.values())
