"""The few steps by which topics change. Each leaves every record in exactly one section."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from itertools import chain, count
from typing import NamedTuple

from keepsay._base.entries import derived_id
from keepsay._records.store.records import Statement
from keepsay._store.users import Tx
from keepsay._text.words import fold, terms
from keepsay._topics.areas import AREA_TITLES, GENERAL_TITLES, OTHER
from keepsay._topics.store import edits as edit_store
from keepsay._topics.store import topics as topic_store
from keepsay._topics.store.topics import Filed, Filing, TopicRow

MAX_TITLE_CHARACTERS = 80
# The headings of records that are given none.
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


def subtitle(title: str, words: str) -> str:
    return f"{title[: MAX_TITLE_CHARACTERS // 2].partition(': ')[0]}: {words}"[:MAX_TITLE_CHARACTERS].strip()


def heading_for(row: Statement, topic: TopicRow, wanted: str) -> str:
    return wanted if wanted and fold(wanted) != fold(topic.title) else BY_KIND.get(row.kind, OVERVIEW)


def titled(tx: Tx, title: str) -> TopicRow | None:
    """The topic that has this title now."""
    topic = topic_store.named(tx, [title]).get(title)
    return topic if topic and fold(topic.title) == fold(title) else None


def open_topic(tx: Tx, place: Place, founder: str, parent: int | None = None) -> TopicRow:
    """The topic with this title, made if there is none. Its id comes from a record's, and so betrays no word."""
    topic = titled(tx, place.title)
    if topic and topic.from_pack == place.from_pack:
        return topic
    return new_topic(tx, place, derived_id("topic", founder, 0), parent)


def new_topic(tx: Tx, place: Place, wanted_id: str, parent: int | None = None) -> TopicRow:
    ids = chain([wanted_id], (derived_id("topic", wanted_id, attempt) for attempt in count()))
    id = next(id for id in ids if not topic_store.named(tx, [id]))
    topic = TopicRow(tx.new_keys(1)[0], id, free_title(tx, place.title), parent=parent, from_pack=place.from_pack)
    topic_store.add(tx, topic)
    return topic


def free_title(tx: Tx, title: str, own_key: int = 0) -> str:
    """The title, with a number if another topic has it."""
    numbered = (f"{title} ({number})" if number > 1 else title for number in count(1))
    return next(each for each in numbered if (other := titled(tx, each)) is None or other.key == own_key)


def put(tx: Tx, topic: TopicRow, placed: Sequence[tuple[Statement, str]]) -> None:
    """Files records under headings of a topic, wherever they were before."""
    before = {each.record_id: each for each in topic_store.filings_by(tx, "record_id", (row.id for row, _ in placed))}
    new = []
    for key, (row, heading) in zip(tx.new_keys(len(placed)), placed, strict=True):
        flushed = before[row.id].flushed if row.id in before else 0
        new.append(Filing(row.id, row.event_key, topic.key, heading_for(row, topic, heading), key, flushed))
    topic_store.file(tx, new)
    _link_headings(tx, topic, new)
    topic_store.change(tx, [topic.key, *(each.topic_key for each in before.values())], summary="", untidy=True)


def merge(tx: Tx, topic: TopicRow, into: TopicRow) -> None:
    """The topic becomes a section of the other, to which its links then lead."""
    held = topic_store.filings_by(tx, "topic_key", [topic.key])
    moved = (
        each._replace(topic_key=into.key, filed=key) for each, key in zip(held, tx.new_keys(len(held)), strict=True)
    )
    topic_store.file(
        tx, [each._replace(heading=topic.title) if each.heading in PLAIN_HEADINGS else each for each in moved]
    )
    edit_store.hand_over(tx, topic.key, into.key)
    topic_store.remove(tx, topic.key, heir=into.key)
    topic_store.change(tx, [into.key], summary="", untidy=True)


def rename(tx: Tx, topic: TopicRow, wanted: str) -> None:
    title = free_title(tx, wanted, topic.key)
    topic_store.change(tx, [topic.key], title=title, named=tx.new_keys(1)[0])
    topic_store.link(tx, topic.key, [title], take=True)


def general_title(tx: Tx, topic: TopicRow) -> str:
    """A title that quotes nothing: that of its pack, or of the area that most of its records have."""
    if topic.from_pack:
        return topic.title.partition(": ")[0]
    areas = Counter(str(each.row.fields.get("area")) for each in topic_store.contents(tx, topic.key))
    return next((AREA_TITLES[area] for area, _ in areas.most_common() if area in AREA_TITLES), OTHER)


def words_of(rows: Iterable[Statement]) -> set[str]:
    return {word for row in rows for word in terms(f"{row.text} {row.fields.get('name') or ''}")}


def words_in_names(tx: Tx, topic: TopicRow) -> set[str]:
    headings = {each.heading for each in topic_store.filings_by(tx, "topic_key", [topic.key])}
    return set(terms(" ".join([topic.title, *headings])))


def sections(held: Iterable[Filed]) -> dict[str, list[Statement]]:
    found = defaultdict(list)
    for each in held:
        found[each.filing.heading].append(each.row)
    return found


def after_leaving(tx: Tx, topic: TopicRow, lost: set[str]) -> bool:
    """Mends a topic that records with these words have left. Says whether it is still there."""
    if topic_store.contents(tx, topic.key) or edit_store.of_topic(tx, topic.key):
        drop_words(tx, topic, lost)
        return True
    topic_store.remove(tx, topic.key)
    return False


def drop_words(tx: Tx, topic: TopicRow, lost: set[str]) -> None:
    """Replaces a title or a heading of the librarian's, if one of its words came only from what has left the topic."""
    names = {topic.title, *(each.heading for each in topic_store.filings_by(tx, "topic_key", [topic.key]))}
    quoted = {name: words for name in names if (words := lost.intersection(quoted_words(name, topic)))}
    if not quoted:
        return
    kept = words_of(each.row for each in topic_store.contents(tx, topic.key))
    given = {edit.title or edit.heading for edit in edit_store.of_topic(tx, topic.key)}
    stale = {name for name, words in quoted.items() if words - kept} - given
    drop_headings(tx, topic, stale)
    if topic.title in stale:
        rename(tx, topic, general_title(tx, topic))


def drop_headings(tx: Tx, topic: TopicRow, headings: Collection[str]) -> None:
    if held := [each for each in topic_store.filings_by(tx, "topic_key", [topic.key]) if each.heading in headings]:
        (key,) = tx.new_keys(1)
        topic_store.file(tx, [each._replace(heading=OVERVIEW, filed=key) for each in held])


def drop_former_names(tx: Tx, key: int) -> None:
    """Leaves only ids, general titles, the user's titles, and its present title and headings leading to a topic."""
    topic = topic_store.by_keys(tx, [key])[key]
    topic_store.unlink_words(tx, key, GENERAL_TITLES)
    topic_store.link(tx, key, [topic.title], take=True)
    topic_store.link(tx, key, filter(None, (edit.title for edit in edit_store.of_topic(tx, key))))
    _link_headings(tx, topic, topic_store.filings_by(tx, "topic_key", [key]))


def quoted_words(name: str, topic: TopicRow) -> list[str]:
    """The words of a title or a heading that may have come from records."""
    parts = name.split(": ")[topic.from_pack :]
    own = (part for part in parts if part not in GENERAL_TITLES and part not in PLAIN_HEADINGS)
    return terms(" ".join(part for part in own if not _DATED.match(part)))


def _link_headings(tx: Tx, topic: TopicRow, held: Iterable[Filing]) -> None:
    """A heading such as "Travel" must not draw that whole area to its topic."""
    if not topic.from_pack:
        general = {fold(name) for name in (*PLAIN_HEADINGS, *GENERAL_TITLES)}
        topic_store.link(tx, topic.key, {each.heading for each in held if fold(each.heading) not in general})
