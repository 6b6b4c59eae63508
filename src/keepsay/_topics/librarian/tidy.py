"""Splits a topic that has grown, merges one that has shrunk, and renews its summary. It looks at that topic alone.

Facts that the user has placed stay where they are, and a topic that the user has arranged is never merged away.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from keepsay._store.tables import moment
from keepsay._store.users import Tx
from keepsay._text.words import terms
from keepsay._topics import filing, replay
from keepsay._topics.areas import GENERAL_TITLES
from keepsay._topics.filing import Place, subtitle
from keepsay._topics.keywords import keywords, subject_name, summary
from keepsay._topics.store import edits as edit_store
from keepsay._topics.store import topics as topic_store
from keepsay._topics.store.topics import Filed, TopicRow

# Over the first size, a topic gives up facts that share a keyword. Over the second, it splits in any case.
MANY_FACTS, MAX_FACTS = 30, 60
# A part becomes a topic at this size, and goes back below the next.
OWN_TOPIC_FACTS = 6
MIN_FACTS = 3

Part = tuple[str, list[Filed]]


def tidy(tx: Tx, topic: TopicRow) -> None:
    held = topic_store.contents(tx, topic.key)
    parent = topic_store.by_keys(tx, [topic.parent]).get(topic.parent) if topic.parent else None
    pinned = replay.pinned(tx, {each.row.event_key for each in held})
    if parent and size(tx, topic) < MIN_FACTS and may_merge(tx, topic, parent):
        filing.merge(tx, topic, parent)
    elif parts := list(_parts(tx, topic, [each for each in held if each.row.id not in pinned])):
        _split(tx, topic, held, parts)
    else:
        current = [each.row for each in held if not each.row.is_outdated()]
        topic_store.change(tx, [topic.key], summary=topic.summary or summary(topic.title, current), untidy=False)


def size(tx: Tx, topic: TopicRow) -> int:
    return len(topic_store.filings_by(tx, "topic_key", [topic.key]))


def may_merge(tx: Tx, topic: TopicRow, into: TopicRow) -> bool:
    """The first release logged no edits, so a topic that has been renamed may be the user's too."""
    is_users = topic.named or edit_store.of_topic(tx, topic.key)
    return not is_users and size(tx, topic) + size(tx, into) <= MAX_FACTS


def _split(tx: Tx, topic: TopicRow, held: Sequence[Filed], parts: Sequence[Part]) -> None:
    heirs = []
    for title, part in parts:
        heirs.append(filing.open_topic(tx, Place(title, from_pack=topic.from_pack), part[0].row.id, topic.key))
        filing.put(tx, heirs[-1], [(each.row, each.filing.heading) for each in part])
    # Forgetting looks only at a record's own topic, so no name may rest on records elsewhere.
    everything = filing.words_of(each.row for each in held)
    for each in {each.key: each for each in (*heirs, topic)}.values():
        if topic_store.filings_by(tx, "topic_key", [each.key]):
            filing.drop_words(tx, each, everything)
        elif each.title not in GENERAL_TITLES and not edit_store.of_topic(tx, each.key):
            filing.merge(tx, each, topic_store.by_keys(tx, [heirs[0].key])[heirs[0].key])


def _parts(tx: Tx, topic: TopicRow, movable: Sequence[Filed]) -> Iterator[Part]:
    """What should leave: the facts about one named subject, those that share a keyword or a speaker, the oldest."""
    rest = {each.row.id: each for each in movable}

    def take(title: str, ids: Sequence[str], *, may_be_all: bool = False) -> Iterator[Part]:
        present = [id for id in ids if id in rest]
        is_enough = len(present) >= OWN_TOPIC_FACTS and (may_be_all or len(present) < len(rest))
        if is_enough and _has_room(tx, topic, title, len(present)):
            yield title, [rest.pop(id) for id in present]

    by_subject, sections = defaultdict(list), filing.sections(movable)
    for each in movable:
        by_subject[subject_name(each.row)].append(each.row.id)
    for name in by_subject if topic.title in GENERAL_TITLES else ():
        yield from take(name, [row.id for row in sections.get(name, ())], may_be_all=True)
    if len(rest) > MANY_FACTS:
        shared = [
            (each.words, [row.id for row in each.holders]) for each in keywords([row for _, row in rest.values()])
        ]
        for words, ids in [*shared, *by_subject.items()]:
            if len(rest) > MANY_FACTS and not set(terms(topic.title)).issuperset(terms(words)):
                yield from take(subtitle(topic.title, words), ids)
    dated = set[str]()
    while len(rest) > MAX_FACTS:
        oldest = [rest.pop(id) for id in list(rest)[: MAX_FACTS * 2 // 3]]
        title = subtitle(topic.title, f"up to {moment(oldest[-1].row.said_at).date()}")
        # One day of a large import may fill many parts.
        yield f"{title} ({oldest[0].row.id[:6]})" if filing.titled(tx, title) or title in dated else title, oldest
        dated.add(title)


def _has_room(tx: Tx, topic: TopicRow, title: str, facts: int) -> bool:
    """A part joins a topic of the same title only if that need not split in turn, so tidying always ends.

    A title that the user has changed or merged away does not come back.
    """
    other = topic_store.named(tx, [title]).get(title)
    if title in GENERAL_TITLES or other is None:
        return title not in GENERAL_TITLES
    if filing.titled(tx, title):
        return other.key != topic.key and other.from_pack == topic.from_pack and size(tx, other) + facts <= MANY_FACTS
    return title not in {edit.title for edit in edit_store.of_topic(tx, other.key)}
