"""Splits a topic that has grown, merges one that has shrunk, and renews its summary. It looks at that topic alone."""

from collections.abc import Iterator, Sequence

from keepsay._store.tables import moment
from keepsay._store.users import Tx
from keepsay._text.words import terms
from keepsay._topics import store as topic_store
from keepsay._topics.librarian import shelves
from keepsay._topics.librarian.areas import OTHER, areas, general_names
from keepsay._topics.librarian.phrases import actor, capitalised, key_phrases, summary
from keepsay._topics.librarian.shelves import MAX_TITLE_CHARACTERS, PLAIN_HEADINGS, Place
from keepsay._topics.store import Filed, Shelf

# Over the first size, a topic gives up what shares a name or a phrase. Over the second, it splits in any case.
MANY_FACTS, MAX_FACTS = 30, 60
# A section of an area becomes a topic at this size, and goes back below the next.
OWN_TOPIC_FACTS = 6
MIN_FACTS = 3

Part = tuple[str, list[Filed]]


def tidy(tx: Tx, shelf: Shelf) -> None:
    held = topic_store.contents(tx, shelf.key)
    parent = topic_store.by_keys(tx, [shelf.parent]).get(shelf.parent) if shelf.parent else None
    if parent and size(tx, shelf) < MIN_FACTS and size(tx, parent) + MIN_FACTS <= MAX_FACTS:
        shelves.merge(tx, shelf, parent)
    elif parts := list(_parts(tx, shelf, held)):
        _split(tx, shelf, held, parts)
    else:
        current = [each.row for each in held if not each.row.is_outdated()]
        topic_store.change(tx, [shelf.key], summary=shelf.summary or summary(shelf.title, current), untidy=False)


def size(tx: Tx, shelf: Shelf) -> int:
    return len(topic_store.filings_by(tx, "topic_key", [shelf.key]))


def _split(tx: Tx, shelf: Shelf, held: Sequence[Filed], parts: Sequence[Part]) -> None:
    heirs = []
    for title, part in parts:
        heirs.append(shelves.open_topic(tx, Place(title, from_pack=shelf.from_pack), part[0].row.id, shelf.key))
        shelves.put(tx, heirs[-1], [(row, filing.heading) for filing, row in part])
    moved = {each.row.id for _, part in parts for each in part}
    kept = [each for each in held if each.row.id not in moved]
    # Forgetting looks only at a record's own topic, so no name may rest on records elsewhere.
    everything = shelves.words_of(each.row for each in held)
    for heir in {heir.key: heir for heir in heirs}.values():
        shelves.drop_words(tx, heir, topic_store.contents(tx, heir.key), everything)
    if kept:
        shelves.drop_words(tx, shelf, kept, everything)
    else:
        shelves.merge(tx, shelf, topic_store.by_keys(tx, [heirs[0].key])[heirs[0].key])


def _parts(tx: Tx, shelf: Shelf, held: Sequence[Filed]) -> Iterator[Part]:
    """What should leave: whole sections, then records that share a phrase, then the oldest."""
    rest = {each.row.id: each for each in held}
    is_area = shelf.title in areas()

    def take(title: str, ids: Sequence[str], least: int) -> Iterator[Part]:
        present = [id for id in ids if id in rest]
        if len(present) >= least and (is_area or len(present) < len(rest)) and _has_room(tx, shelf, title, present):
            yield title, [rest.pop(id) for id in present]

    is_large = len(held) > MAX_FACTS
    for heading, rows in sorted(shelves.sections(held).items(), key=lambda section: -len(section[1])):
        if heading not in PLAIN_HEADINGS and (is_area or len(rest) > MAX_FACTS):
            stands_alone = is_area or heading in general_names()
            title = heading if stands_alone else _subtitle(shelf, heading)
            yield from take(title, [row.id for row in rows], OWN_TOPIC_FACTS)
    if shelf.title == OTHER or len(rest) > MANY_FACTS:
        known = set(terms(" ".join([shelf.title, *(actor(each.row) for each in held)])))
        for phrase in key_phrases([each.row for each in rest.values()]):
            is_telling = phrase.is_name or " " in phrase.words or is_large
            if is_telling and not known.issuperset(terms(phrase.words)) and (is_area or len(rest) > MANY_FACTS):
                least = MIN_FACTS if shelf.title == OTHER and not is_large else OWN_TOPIC_FACTS
                title = capitalised(phrase.words)
                if shelf.from_pack or not (is_area or phrase.is_name):
                    title = _subtitle(shelf, phrase.words)
                yield from take(title, [row.id for row in phrase.holders], least)
    dated = set[str]()
    while len(rest) > MAX_FACTS:
        oldest = [rest.pop(id) for id in list(rest)[: MAX_FACTS * 2 // 3]]
        title = _subtitle(shelf, f"up to {moment(oldest[-1].row.said_at).date()}")
        # One day of a large import may fill many parts.
        yield f"{title} ({oldest[0].row.id[:6]})" if shelves.titled(tx, title) or title in dated else title, oldest
        dated.add(title)


def _has_room(tx: Tx, shelf: Shelf, title: str, ids: Sequence[str]) -> bool:
    """A part joins a topic of the same title only if that need not split in turn, so tidying always ends."""
    other = shelves.titled(tx, title)
    if other is None:
        return title not in areas()
    is_alike = other.key != shelf.key and other.from_pack == shelf.from_pack and other.title not in areas()
    return is_alike and size(tx, other) + len(ids) <= MANY_FACTS


def _subtitle(shelf: Shelf, words: str) -> str:
    return f"{shelf.title[: MAX_TITLE_CHARACTERS // 2].partition(': ')[0]}: {words}"[:MAX_TITLE_CHARACTERS].strip()
