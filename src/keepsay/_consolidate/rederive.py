"""Queues events for the rederive stage: when the extractor has changed, and when an edit's span is found."""

from collections.abc import Iterator

from keepsay._consolidate import bare_ids
from keepsay._consolidate.pacing import giving_way
from keepsay._entries import SAID, Entry
from keepsay._space import Space
from keepsay._store import anchors, edits, extractions, jobs, log
from keepsay._store.log import Selection
from keepsay._store.tables import chunks
from keepsay._store.users import Tx

PAGE = 50


def upkeep(space: Space, thorough: bool) -> None:
    follow_extractor(space)
    _seek_bare_ids(space)


def follow_extractor(space: Space) -> None:
    """Queues all of a user's events if another extractor made their records, which serve until each is made anew."""
    with space.read() as tx:
        if _is_current(space, tx):
            return
    with space.write() as tx:
        if not _is_current(space, tx):
            jobs.add_again(tx, log.keys(tx, Selection(types=SAID)), ("rederive",))
            extractions.set_version(tx, space.runtime.extractor.version)


def _is_current(space: Space, tx: Tx) -> bool:
    state = extractions.get(tx)
    return state is None or state.version == space.runtime.extractor.version


def _seek_bare_ids(space: Space) -> None:
    """Looks for each edit's targets once: those of a forgotten event are never found."""
    with space.read() as tx:
        state = extractions.get(tx)
        made = edits.after(tx, state.sought_through) if state else []
        # An event that is yet to be derived may still give a statement with such an id.
        if not made or any(job.error is None for job in jobs.first(tx, "derive", 1)):
            return
        unplaced = edits.unplaced(tx, made)
        naming = log.by_keys(tx, (edit.event_key for edit in made if edit.target in unplaced))
    editors = {key: entry for key, entry in naming.items() if _names_bare_ids(space, entry)}
    sought = unplaced & {edit.target for edit in made if edit.event_key in editors}
    for page in _likeliest_first(space, list(editors.values())):
        if found := [each for entry in giving_way(page) for each in bare_ids.find(entry, sought)]:
            with space.write() as tx:
                held = log.by_keys(tx, (each.event_key for each in found))
                anchors.add(tx, (each for each in found if each.event_key in held))
                jobs.add_again(tx, held, ("rederive",))
            sought -= {each.id for each in found}
        if space.runtime.closing.is_set():
            return
        if not sought:
            break
    with space.write() as tx:
        if state := extractions.get(tx):
            extractions.put(tx, state._replace(sought_through=max(edit.event_key for edit in made)))


def _names_bare_ids(space: Space, entry: Entry) -> bool:
    """A correction of the first release does, and so does a language model's proposal from another store."""
    return "anchors" not in entry.payload if entry.type == "correction" else entry.origin != space.runtime.store_id


def _likeliest_first(space: Space, editors: list[Entry]) -> Iterator[list[Entry]]:
    """A correction names one event that it acts on. Any other is in the log before its edit."""
    if not editors:
        return
    with space.read() as tx:
        named = log.by_ids(tx, (entry.target for entry in editors if entry.target))
        last = max(entry.key for entry in editors)
        earlier = [key for key in log.keys(tx, Selection(types=SAID)) if key < last]
    for keys in chunks([*(entry.key for entry in named.values()), *reversed(earlier)], PAGE):
        with space.read() as tx:
            page = list(log.by_keys(tx, keys).values())
        yield page
