"""Carries out the arrangements in the log, whether they were made in this store or came by an import or a sync."""

from collections import defaultdict
from collections.abc import Collection, Sequence

from keepsay._records.store import records
from keepsay._records.store.anchors import Anchor
from keepsay._records.store.records import Statement
from keepsay._store import log
from keepsay._store.users import Tx
from keepsay._topics import filing
from keepsay._topics.areas import OTHER
from keepsay._topics.store import edits as edit_store
from keepsay._topics.store import topics as topic_store
from keepsay._topics.store.edits import Edit, Pin
from keepsay._topics.store.topics import TopicRow


def apply(tx: Tx, edit: Edit) -> None:
    topic = _topic_of(tx, edit)
    edit_store.add(tx, edit._replace(topic_key=topic.key))
    merged = topic_store.named(tx, [edit.merges]).get(edit.merges) if edit.merges else None
    if merged and merged.key != topic.key and not merged.from_pack:
        filing.merge(tx, merged, topic)
    if edit.title and (title := given_title(tx, topic)) not in ("", topic.title):
        other = filing.titled(tx, title)
        # An empty topic is not listed, so it must not keep its title from being used.
        if other and other.key != topic.key and not topic_store.filings_by(tx, "topic_key", [other.key]):
            filing.merge(tx, other, topic)
        filing.rename(tx, topic, title)
    follow_pins(tx, [entry.key for entry in log.by_ids(tx, {pin.event_id for pin in edit.pins}).values()])


def given_title(tx: Tx, topic: TopicRow) -> str:
    """The user's latest title for a topic, if any. Those of a topic that was merged into it do not count."""
    edits = edit_store.of_topic(tx, topic.key)
    merged = {edit.merges for edit in edits} - {topic.id}
    return next((edit.title for edit in reversed(edits) if edit.title and edit.topic_id not in merged), "")


def follow_pins(tx: Tx, event_keys: Collection[int]) -> set[str]:
    """Puts these events' records where the user wants them, and gives the ids of those that are pinned."""
    wanted = pinned(tx, event_keys)
    now = {each.record_id: each for each in topic_store.filings_by(tx, "record_id", wanted)}
    topics, moving = topic_store.by_keys(tx, {edit.topic_key for _, edit in wanted.values()}), defaultdict(list)
    for id, (row, edit) in wanted.items():
        heading = filing.heading_for(row, topics[edit.topic_key], edit.heading)
        if id not in now or (now[id].topic_key, now[id].heading) != (edit.topic_key, heading):
            moving[edit.topic_key].append((row, heading))
    for key, placed in moving.items():
        filing.put(tx, topics[key], placed)
    left = [(now[row.id].topic_key, row) for placed in moving.values() for row, _ in placed if row.id in now]
    for topic in topic_store.by_keys(tx, {key for key, _ in left}).values():
        filing.after_leaving(tx, topic, filing.words_of(row for key, row in left if key == topic.key))
    return set(wanted)


def pinned(tx: Tx, event_keys: Collection[int]) -> dict[str, tuple[Statement, Edit]]:
    """By id, these events' records that the user has placed, each with the latest edit that does so."""
    if not edit_store.last_turn(tx):
        return {}
    by_event = defaultdict(list)
    for row in records.by(tx, "event_key", event_keys):
        by_event[row.event_id].append(row)
    return {
        row.id: (row, edit)
        for edit in edit_store.pinning(tx, by_event)
        for pin in edit.pins
        for row in _meant_by(pin, by_event.get(pin.event_id, ()))
        if not row.repeats
    }


def _meant_by(pin: Pin, rows: Sequence[Statement]) -> Sequence[Statement]:
    """Among its event's records. An explicit write takes along the facts that were read from it."""
    heirs = Anchor(pin.record_id, 0, pin.start, pin.stop, pin.kind).heirs(rows)
    return rows if any(row.maker == "write" for row in heirs) else heirs


def _topic_of(tx: Tx, edit: Edit) -> TopicRow:
    """A topic of another store is the one with its title here, or else a new one."""
    topic = topic_store.named(tx, [edit.topic_id]).get(edit.topic_id)
    if topic and not topic.from_pack:
        return topic
    topic = filing.titled(tx, edit.title)
    if topic and not topic.from_pack:
        topic_store.link(tx, topic.key, [edit.topic_id], is_id=True)
        return topic
    return filing.new_topic(tx, filing.Place(edit.title or OTHER), edit.topic_id)
