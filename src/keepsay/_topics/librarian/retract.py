"""Takes the words of forgotten events out of titles, headings and summaries."""

from collections.abc import Sequence

from keepsay._records.store import records
from keepsay._store.users import Tx
from keepsay._topics import store as topic_store
from keepsay._topics.librarian import shelves


def retract(tx: Tx, event_keys: Sequence[int]) -> None:
    """Runs while the events' records are still there."""
    lost = topic_store.filings_by(tx, "event_key", event_keys)
    rows = {row.id: row for row in records.by(tx, "id", (each.record_id for each in lost))}
    topic_store.unfile(tx, (each.record_id for each in lost))
    for key in sorted({each.topic_key for each in lost}):
        shelf, kept = topic_store.by_keys(tx, [key])[key], topic_store.contents(tx, key)
        if not kept:
            topic_store.remove(tx, key)
            continue
        own = [rows.get(each.record_id) for each in lost if each.topic_key == key]
        # Midway through a rebuild the lost words are unknown, so then any word may be one.
        words = shelves.words_of(filter(None, own)) if all(own) else shelves.words_in_names(tx, shelf)
        shelves.drop_words(tx, shelf, kept, words)
        shelves.relink(tx, key)
        topic_store.change(tx, [key], summary="", untidy=True)
