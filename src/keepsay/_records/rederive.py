"""Queues events for the rederive stage: when the extractor has changed, and when an edit's span is found."""

from collections.abc import Iterator
from datetime import datetime

from keepsay._base.entries import SAID, Entry
from keepsay._records import bare_ids
from keepsay._records.store import anchors, edits, extractions
from keepsay._runtime.pacing import giving_way
from keepsay._runtime.user_store import UserStore
from keepsay._store import jobs, log
from keepsay._store.log import Selection
from keepsay._store.tables import chunks
from keepsay._store.users import Tx

PAGE = 50


def upkeep(user_store: UserStore) -> datetime | None:
    follow_extractor(user_store)
    return None if _seek_bare_ids(user_store) else user_store.now()


def follow_extractor(user_store: UserStore) -> None:
    """Queues all of a user's events if another extractor made their records, which serve until each is made anew."""
    with user_store.read() as tx:
        if _is_current(user_store, tx):
            return
    with user_store.write() as tx:
        if not _is_current(user_store, tx):
            jobs.add_again(tx, log.keys(tx, Selection(types=SAID)), ("rederive",))
            extractions.set_version(tx, user_store.runtime.extraction_version)


def _is_current(user_store: UserStore, tx: Tx) -> bool:
    """A process that has the trained models switched off leaves their records alone."""
    state = extractions.get(tx) if user_store.runtime.understanding else None
    return state is None or state.version == user_store.runtime.extraction_version


def _seek_bare_ids(user_store: UserStore) -> bool:
    """Looks for each edit's targets once: those of a forgotten event are never found. False if it must wait."""
    with user_store.read() as tx:
        state = extractions.get(tx)
        made = edits.after(tx, state.sought_through) if state else []
        # An event that is yet to be derived may still give a statement with such an id.
        if not made or any(job.error is None for job in jobs.first(tx, "derive", 1)):
            return not made
        unplaced = edits.unplaced(tx, made)
        naming = log.by_keys(tx, (edit.event_key for edit in made if edit.target in unplaced))
    editors = {key: entry for key, entry in naming.items() if _names_bare_ids(user_store, entry)}
    sought = unplaced & {edit.target for edit in made if edit.event_key in editors}
    for page in _likeliest_first(user_store, list(editors.values())):
        if found := [each for entry in giving_way(page) for each in bare_ids.find(entry, sought)]:
            with user_store.write() as tx:
                held = log.by_keys(tx, (each.event_key for each in found))
                anchors.add(tx, (each for each in found if each.event_key in held))
                jobs.add_again(tx, held, ("rederive",))
            sought -= {each.id for each in found}
        if user_store.runtime.closing.is_set():
            return False
        if not sought:
            break
    with user_store.write() as tx:
        if state := extractions.get(tx):
            extractions.put(tx, state._replace(sought_through=max(edit.event_key for edit in made)))
    return True


def _names_bare_ids(user_store: UserStore, entry: Entry) -> bool:
    """A correction of the first release does, and so does a language model's proposal from another store."""
    return "anchors" not in entry.payload if entry.type == "correction" else entry.origin != user_store.runtime.store_id


def _likeliest_first(user_store: UserStore, editors: list[Entry]) -> Iterator[list[Entry]]:
    """A correction names one event that it acts on. Any other is in the log before its edit."""
    if not editors:
        return
    with user_store.read() as tx:
        named = log.by_ids(tx, (entry.target for entry in editors if entry.target))
        last = max(entry.key for entry in editors)
        earlier = [key for key in log.keys(tx, Selection(types=SAID)) if key < last]
    for keys in chunks([*(entry.key for entry in named.values()), *reversed(earlier)], PAGE):
        with user_store.read() as tx:
            page = list(log.by_keys(tx, keys).values())
        yield page
