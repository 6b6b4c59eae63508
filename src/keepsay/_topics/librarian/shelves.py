"""The few moves by which a library changes. Each leaves every record in exactly one section."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import count
from typing import NamedTuple

from keepsay._base.entries import derived_id
from keepsay._records.store.records import Statement
from keepsay._store.users import Tx
from keepsay._text.words import fold, terms
from keepsay._topics import store as topic_store
from keepsay._topics.librarian.areas import OTHER, general_names
from keepsay._topics.store import Filed, Filing, Shelf

MAX_TITLE_CHARACTERS = 80
# Sections of a topic that has a single theme.
BY_KIND = {"episodic": "Timeline", "procedural": "How-to", "resource": "Sources"}
OVERVIEW = "Overview"
PLAIN_HEADINGS = (OVERVIEW, *BY_KIND.values())
PACK_TITLE = "From the pack "

_DATED = re.compile(r"up to \d{4}-\d\d-\d\d(?: \([a-z]+\))?\Z")


class Place(NamedTuple):
    """Where a record should go. With no heading, it goes under the one for its kind."""

    title: str
    heading: str = ""
    from_pack: bool = False


def one_line(text: str) -> str:
    return " ".join("".join(each if each.isprintable() else " " for each in text).split())


def titled(tx: Tx, title: str) -> Shelf | None:
    """The topic that has this title now."""
    shelf = topic_store.named(tx, [title]).get(title)
    return shelf if shelf and fold(shelf.title) == fold(title) else None


def open_topic(tx: Tx, place: Place, founder: str, parent: int | None = None) -> Shelf:
    """The topic with this title, made if there is none. Its id comes from a record's, and so betrays no word."""
    shelf = titled(tx, place.title)
    if shelf and shelf.from_pack == place.from_pack:
        return shelf
    ids = (derived_id("topic", founder, attempt) for attempt in count())
    id = next(id for id in ids if not topic_store.named(tx, [id]))
    shelf = Shelf(tx.new_keys(1)[0], id, free_title(tx, place.title), parent=parent, from_pack=place.from_pack)
    topic_store.add(tx, shelf)
    return shelf


def free_title(tx: Tx, title: str) -> str:
    numbered = (f"{title} ({number})" if number > 1 else title for number in count(1))
    return next(each for each in numbered if not titled(tx, each))


def put(tx: Tx, shelf: Shelf, placed: Sequence[tuple[Statement, str]]) -> None:
    """Files records under headings of a topic, wherever they were before."""
    before = {each.record_id: each for each in topic_store.filings_by(tx, "record_id", (row.id for row, _ in placed))}
    new = []
    for key, (row, heading) in zip(tx.new_keys(len(placed)), placed, strict=True):
        own = heading if heading and fold(heading) != fold(shelf.title) else BY_KIND.get(row.kind, OVERVIEW)
        flushed = before[row.id].flushed if row.id in before else 0
        new.append(Filing(row.id, row.event_key, shelf.key, own, key, flushed))
    topic_store.file(tx, new)
    _link_headings(tx, shelf, new)
    topic_store.change(tx, [shelf.key, *(each.topic_key for each in before.values())], summary="", untidy=True)


def merge(tx: Tx, shelf: Shelf, into: Shelf) -> None:
    """The topic becomes a section of the other, to which its links then lead."""
    held = topic_store.filings_by(tx, "topic_key", [shelf.key])
    moved = (
        each._replace(topic_key=into.key, filed=key) for each, key in zip(held, tx.new_keys(len(held)), strict=True)
    )
    topic_store.file(
        tx, [each._replace(heading=shelf.title) if each.heading in PLAIN_HEADINGS else each for each in moved]
    )
    topic_store.remove(tx, shelf.key, heir=into.key)
    topic_store.change(tx, [into.key], summary="", untidy=True)


def rename(tx: Tx, shelf: Shelf, title: str) -> Shelf:
    topic_store.change(tx, [shelf.key], title=title, named=tx.new_keys(1)[0])
    topic_store.link(tx, shelf.key, [title], take=True)
    return shelf._replace(title=title)


def words_of(rows: Iterable[Statement]) -> set[str]:
    return {word for row in rows for word in terms(f"{row.text} {row.fields.get('name') or ''}")}


def words_in_names(tx: Tx, shelf: Shelf) -> set[str]:
    headings = {each.heading for each in topic_store.filings_by(tx, "topic_key", [shelf.key])}
    return set(terms(" ".join([shelf.title, *headings])))


def sections(held: Iterable[Filed]) -> dict[str, list[Statement]]:
    found = defaultdict(list)
    for filing, row in held:
        found[filing.heading].append(row)
    return found


def drop_words(tx: Tx, shelf: Shelf, kept: Sequence[Filed], lost: set[str]) -> None:
    """Replaces a title or a heading that has a word which came only from what has left the topic."""
    from keepsay._topics.librarian.phrases import capitalised, key_phrases

    held = topic_store.filings_by(tx, "topic_key", [shelf.key])
    names = {shelf.title, *(each.heading for each in held)}
    quoted = {name: lost.intersection(_quoted(name, shelf)) for name in names}
    own = words_of(each.row for each in kept) if any(quoted.values()) else set()
    stale = {name for name in names if quoted[name] - own}
    (key,) = tx.new_keys(1)
    topic_store.file(tx, [each._replace(heading=OVERVIEW, filed=key) for each in held if each.heading in stale])
    if shelf.title in stale:
        phrases = key_phrases([each.row for each in kept])
        title = capitalised(phrases[0].words) if phrases else OTHER
        rename(tx, shelf, free_title(tx, shelf.title.partition(": ")[0] if shelf.from_pack else title))


def relink(tx: Tx, key: int) -> None:
    """Leaves only ids, the title and the headings leading to a topic."""
    shelf = topic_store.by_keys(tx, [key])[key]
    topic_store.unlink_words(tx, key)
    topic_store.link(tx, key, [shelf.title], take=True)
    _link_headings(tx, shelf, topic_store.filings_by(tx, "topic_key", [key]))


def _quoted(name: str, shelf: Shelf) -> list[str]:
    """The words of a title or a heading that may have come from records."""
    parts = name.split(": ")[shelf.from_pack :]
    own = (part for part in parts if part not in general_names() and part not in PLAIN_HEADINGS)
    return terms(" ".join(part for part in own if not _DATED.match(part)))


def _link_headings(tx: Tx, shelf: Shelf, held: Iterable[Filing]) -> None:
    if not shelf.from_pack:
        topic_store.link(tx, shelf.key, {each.heading for each in held}.difference(PLAIN_HEADINGS))
