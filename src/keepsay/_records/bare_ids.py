"""Finds the span behind a statement's id when nothing came with it, as in an export of the first release.

Such an id is a hash of an event's id and a span, so trying the likely spans of each event finds it, with no grammar.
"""

import re
from bisect import bisect_right
from collections.abc import Collection, Iterator, Sequence
from itertools import islice

from keepsay._base.entries import SAID, Entry, derived_id
from keepsay._records.store.anchors import Anchor
from keepsay._store import log, properties
from keepsay._store.users import Tx
from keepsay._text.passages import Span, sentences

# What the first release made: statements of a whole text, of a list, or of a clause that no assistant had said.
READ_CHARACTERS = 100_000
PASTE_CHARACTERS = 3_000
LIST_ENDS = 200
CLAUSE_CHARACTERS = 700
PER_SPAN = 3

# A look-up tries this many ids, so a shorter prefix could match one by chance.
MAX_TRIES = 100_000
SHORTEST_PREFIX = 8
PAGE = 50

_TOKEN = re.compile(r"\w+|\S")
_LINE = re.compile(r"[^\n]+")
_QUOTATION_MARK = re.compile(r"""["“”]|(?<!\w)['‘]|['’](?!\w)""")


def find(entry: Entry, ids: Collection[str]) -> list[Anchor]:
    """The anchors of those ids that were made of this event."""
    return [_anchor(entry, id, span) for id, span in _possible(entry) if id in ids]


def look_up(tx: Tx, prefix: str) -> list[Anchor]:
    """An id that was handed out by the store that this one was filled from. A caller waits, so the search is short."""
    if len(prefix) < SHORTEST_PREFIX:
        return []
    possible = ((entry, id, span) for entry in _first_imported(tx) for id, span in _possible(entry))
    found = (_anchor(entry, id, span) for entry, id, span in islice(possible, MAX_TRIES) if id.startswith(prefix))
    return list(islice(found, 1))


def _first_imported(tx: Tx) -> Iterator[Entry]:
    key, here = 0, properties.get(tx.connection, properties.STORE_ID)
    while imported := [entry for entry in log.after(tx, key, PAGE) if entry.origin != here]:
        yield from (entry for entry in imported if entry.type in SAID)
        key = imported[-1].key


def _possible(entry: Entry) -> Iterator[tuple[str, tuple[int, int]]]:
    return ((derived_id(entry.id, "rule", *span, place), span) for span in _spans(entry) for place in range(PER_SPAN))


def _anchor(entry: Entry, id: str, span: tuple[int, int]) -> Anchor:
    has_resource = entry.type in ("document", "frame") or len(entry.text) >= PASTE_CHARACTERS
    return Anchor(id, entry.key, *span, "resource" if has_resource and span == (0, len(entry.text)) else "semantic")


def _spans(entry: Entry) -> Iterator[tuple[int, int]]:
    yield 0, len(entry.text)
    if entry.type == "frame":
        return
    text = entry.text[:READ_CHARACTERS]
    said = sentences(text)
    edges = [*said, *(Span(*line.span()) for line in _LINE.finditer(text))]
    ends = sorted({span.end for span in edges})
    for start in {span.start for span in edges}:
        first = bisect_right(ends, start)
        yield from ((start, end) for end in ends[first : first + LIST_ENDS])
    for sentence in _mended(text, said) if entry.role == "user" else ():
        tokens = [each.span() for each in _TOKEN.finditer(text, *sentence)]
        ends = [end for _, end in tokens]
        for place, (start, _) in enumerate(tokens):
            yield from ((start, end) for end in ends[place : bisect_right(ends, start + CLAUSE_CHARACTERS)])


def _mended(text: str, said: Sequence[Span]) -> list[Span]:
    """A clause could run on past a mark within a quotation or a name."""
    mended: list[Span] = []
    is_quoting = False
    for sentence in said:
        if mended and text[mended[-1].end] == " " and (is_quoting or text[sentence.start].islower()):
            mended[-1] = Span(mended[-1].start, sentence.end)
        else:
            mended.append(sentence)
        is_quoting ^= len(_QUOTATION_MARK.findall(sentence.of(text))) % 2 == 1
    return mended
