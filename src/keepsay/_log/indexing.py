"""Keeps the word index, the job queue and every kind of derived data in step with the log."""

from collections.abc import Callable, Mapping, Sequence

from keepsay._base.entries import Entry, is_wordless
from keepsay._log.derived import Retraction
from keepsay._runtime.user_store import UserStore
from keepsay._store import jobs, passages
from keepsay._store.passages import Passage
from keepsay._store.users import Tx
from keepsay._text import passages as cutting
from keepsay._text.passages import Span
from keepsay._text.traits import traits
from keepsay._text.words import terms

_UNSEARCHED = ("task", "entity", "secret", "pack")
# A statement is said in passing if it is under this share of its passage.
IN_PASSING = 0.6


def add(user_store: UserStore, tx: Tx, entries: Sequence[Entry]) -> None:
    """Makes the current ones among these entries findable by their words, and starts deriving from them."""
    current = [entry for entry in entries if entry.type != "tombstone" and not entry.superseded]
    if not current:
        return
    searched = [entry for entry in current if entry.type not in _UNSEARCHED and not is_wordless(entry)]
    _index_words(tx, searched)
    jobs.add(tx, [entry.key for entry in searched], ("embed", "derive"))
    for kind in user_store.runtime.derived:
        kind.add(user_store, tx, current)


def retract(
    user_store: UserStore,
    tx: Tx,
    *,
    deleted: Sequence[int] = (),
    replaced: Sequence[int] = (),
    blanked: Sequence[Entry] = (),
) -> None:
    """Undoes `add`. Call it before the entries' rows change, and `add` the blanked ones again afterwards."""
    keys = [*deleted, *replaced, *(entry.key for entry in blanked)]
    if not keys:
        return
    kinds = user_store.runtime.derived
    # Other entries' derived data may quote these entries, so it is taken back and made again too.
    borrowers = list({entry.key: entry for kind in kinds for entry in kind.release(tx, keys)}.values())
    retraction = Retraction([*keys, *(entry.key for entry in borrowers)], deleted, [*blanked, *borrowers])
    for kind in reversed(kinds):
        kind.retract(user_store, tx, retraction)
    passages.remove_of_events(tx, retraction.keys)
    jobs.remove(tx, retraction.keys)
    add(user_store, tx, borrowers)
    tx.note_removal()


def clear(user_store: UserStore, tx: Tx) -> None:
    for kind in reversed(user_store.runtime.derived):
        kind.clear(user_store, tx)
    passages.clear(tx)
    jobs.clear(tx)


def _index_words(tx: Tx, entries: Sequence[Entry]) -> None:
    cut = [(entry, span) for entry in entries for span in cutting.passages(entry.text)]
    keys = tx.new_keys(len(cut))
    passages.add(
        tx, [_passage(key, entry, span, span.of(entry.text)) for key, (entry, span) in zip(keys, cut, strict=True)]
    )


def index_wording(tx: Tx, entry: Entry, span: Span, record_key: int, wording: str) -> None:
    """Lets a record's own words find the span that it came from. Queue the event for `embed` again afterwards."""
    (key,) = tx.new_keys(1)
    passages.add(tx, [_passage(key, entry, span, wording)._replace(record_key=record_key, wording=wording)])


def index_statements(tx: Tx, statements: Mapping[int, Mapping[Span, int]]) -> list[int]:
    """Lets a fact that was said in passing have a vector of its own, which the rest of its passage cannot drown.

    It takes records' keys by event and span, and gives the events to queue for `embed` again.
    """
    indexed = sorted(each for each in passages.of_events(tx, statements) if not each.wording)
    taken = {(each.event_key, each.start, each.stop) for each in indexed}
    new = [
        Passage(0, whole.event_key, *span, 0, 0, 0, 0, "", record_key)
        for whole in indexed
        for span, record_key in sorted(statements[whole.event_key].items())
        if not whole.record_key
        and whole.start <= span.start < whole.stop
        and span.end - span.start < IN_PASSING * (whole.stop - whole.start)
        and (whole.event_key, *span) not in taken
    ]
    if new:
        passages.add(tx, [each._replace(key=key) for key, each in zip(tx.new_keys(len(new)), new, strict=True)])
    return sorted({each.event_key for each in new})


def reindex(user_store: UserStore, entries: Sequence[Entry]) -> Callable[[Tx], None]:
    """Reads stored passages' words and dates again. They keep their keys, and so their vectors and edges.

    A release that changes `terms` or `traits` queues this stage in a migration.
    """
    by_key = {entry.key: entry for entry in entries}
    with user_store.read() as tx:
        stored = passages.of_events(tx, by_key)
    changed = []
    for old in (each for each in stored if each.wording or not each.record_key):
        entry, span = by_key[old.event_key], Span(old.start, old.stop)
        new = _passage(old.key, entry, span, old.wording or span.of(entry.text))
        if new._replace(record_key=old.record_key, wording=old.wording) != old:
            changed.append(new)

    def apply(tx: Tx) -> None:
        passages.replace_readings(tx, changed)
        tx.new_keys(1)  # This moves the user's version, so that every cache looks whether the stage has ended.

    return apply


def _passage(key: int, entry: Entry, span: Span, text: str) -> Passage:
    return Passage(key, entry.key, *span, cutting.count_words(text), *traits(text, entry.at), " ".join(terms(text)))
