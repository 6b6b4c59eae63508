"""Takes the words of forgotten events out of titles, headings and summaries, and out of the edits that gave them."""

from collections import defaultdict
from collections.abc import Collection, Mapping

from keepsay._base.entries import Entry
from keepsay._log.derived import Retraction
from keepsay._records.store import records
from keepsay._store import log
from keepsay._store.users import Tx
from keepsay._text.words import terms
from keepsay._topics import filing, replay
from keepsay._topics.store import edits as edit_store
from keepsay._topics.store import topics as topic_store
from keepsay._topics.store.edits import Edit
from keepsay._topics.store.topics import TopicRow


def retract(tx: Tx, retraction: Retraction) -> None:
    """Runs while the events and their records are still there."""
    before = log.by_keys(tx, retraction.keys)
    # What each event's text becomes. A version that is only replaced keeps its text.
    after = dict.fromkeys(retraction.deleted, "") | {entry.key: entry.text for entry in retraction.redone}
    lost = topic_store.filings_by(tx, "event_key", retraction.keys)
    rows = {row.id: row for row in records.by(tx, "id", (each.record_id for each in lost))}
    topic_store.unfile(tx, (each.record_id for each in lost))

    events_by_topic: defaultdict[int, set[int]] = defaultdict(set)
    keys = {entry.id: key for key, entry in before.items()}
    for each in lost:
        events_by_topic[each.topic_key].add(each.event_key)
    for edit in edit_store.pinning(tx, keys):
        events_by_topic[edit.topic_key].update(keys[pin.event_id] for pin in edit.pins if pin.event_id in keys)
    deleted_edits = edit_store.by_keys(tx, retraction.deleted)

    for key in sorted({*events_by_topic, *(edit.topic_key for edit in deleted_edits)}):
        topic, events = topic_store.by_keys(tx, [key])[key], [before[each] for each in events_by_topic[key]]
        own_edits = [edit for edit in deleted_edits if edit.topic_key == key]
        _withdraw(tx, topic, [*own_edits, *_quoting_edits(tx, topic, events, after)])
        topic = topic_store.by_keys(tx, [key])[key]
        own = [rows.get(each.record_id) for each in lost if each.topic_key == key]
        # Midway through a rebuild the lost words are unknown, so then any word may be one.
        words = filing.words_of(filter(None, own)) if all(own) else filing.words_in_names(tx, topic)
        if filing.after_leaving(tx, topic, words):
            filing.drop_former_names(tx, key)
            topic_store.change(tx, [key], summary="", untidy=True)


def _quoting_edits(tx: Tx, topic: TopicRow, events: Collection[Entry], after: Mapping[int, str]) -> list[Edit]:
    """The edits whose title or heading has a word that only forgotten facts had. All, if the topic has no fact left."""
    edits = edit_store.of_topic(tx, topic.key)
    forgotten = [entry for entry in events if after.get(entry.key, entry.text) != entry.text]
    if not edits or not forgotten:
        return []
    # Pinned words count whether or not they have a record just now.
    pins = {pin for edit in edits for pin in edit.pins}
    pinned = log.by_ids(tx, {pin.event_id for pin in pins})
    texts = {id: after.get(entry.key, entry.text) for id, entry in pinned.items()}
    kept = {word for pin in pins for word in terms(texts.get(pin.event_id, "")[pin.start : pin.stop])}
    kept |= filing.words_of(each.row for each in topic_store.contents(tx, topic.key))
    if not kept:
        return edits
    said = {word for entry in forgotten for word in terms(f"{entry.speaker or ''} {entry.text}")}
    said |= filing.words_of(records.by(tx, "event_key", [entry.key for entry in forgotten]))
    gone = said - kept - {word for entry in forgotten for word in terms(after[entry.key])}
    return [edit for edit in edits if gone.intersection(filing.quoted_words(edit.title or edit.heading, topic))]


def _withdraw(tx: Tx, topic: TopicRow, edits: Collection[Edit]) -> None:
    """The topic goes back to the user's title before, or to a general one. Its facts stay in it."""
    edit_store.withdraw(tx, edits)
    titles = {edit.title for edit in edits if edit.title}
    filing.drop_headings(tx, topic, titles | {edit.heading for edit in edits})
    if any(topic.title.startswith(title) for title in titles):  # A title that was taken has a number after it.
        filing.rename(tx, topic, replay.given_title(tx, topic) or filing.general_title(tx, topic))
