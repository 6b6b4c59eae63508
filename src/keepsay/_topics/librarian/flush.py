"""Files the records that wait in the buffer: when there are many, when writing has paused, or when asked to."""

import logging
from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta
from typing import TYPE_CHECKING, NamedTuple

from keepsay._base.entries import PACK_SOURCE
from keepsay._base.errors import ModelError
from keepsay._records.statements import PACK
from keepsay._records.store import records
from keepsay._records.store.records import Statement
from keepsay._runtime.user_store import UserStore
from keepsay._store import log
from keepsay._store.users import Tx
from keepsay._topics import filing, replay
from keepsay._topics.areas import OTHER
from keepsay._topics.filing import MAX_TITLE_CHARACTERS, PACK_TITLE, PLAIN_HEADINGS, Place, one_line
from keepsay._topics.store import topics as topic_store

if TYPE_CHECKING:
    from keepsay._topics.librarian.model import Advice

# The buffer is due at this many records, which is also how many a model is shown at once.
FULL = 40
BUILT_IN_BATCH = 400
IDLE = timedelta(minutes=10)

logger = logging.getLogger("keepsay")


class Plan(NamedTuple):
    """A built-in place for every record, by its id, and what a model would have instead."""

    places: Mapping[str, Place]
    advice: "Advice | None" = None


def upkeep(user_store: UserStore, thorough: bool) -> datetime | None:
    """Gives the time when the records that it left waiting are due."""
    with_model = user_store.runtime.llm is not None
    while not user_store.runtime.closing.is_set():
        _tidy_up(user_store)
        with user_store.read() as tx:
            epoch = tx.version().epoch
            waiting = records.after(tx, topic_store.flushed_through(tx), FULL if with_model else BUILT_IN_BATCH)
            if not waiting:
                break
            if not thorough and len(waiting) < FULL and (idle_at := _idle_at(user_store, tx, waiting[-1])):
                return idle_at
            new, left_over = _unfiled(tx, waiting), _left_over(tx, waiting)
        try:
            plan = _plan(user_store, [row for row in new if row.trust != PACK], left_over, with_model)
        except ModelError as error:
            logger.warning("Filing topics without the language model. %s", error)
            with_model = False
            continue
        with user_store.write() as tx:
            # If something was forgotten meanwhile the plan may quote it, and another worker may have been quicker.
            if tx.version().epoch == epoch and topic_store.flushed_through(tx) < waiting[0].key:
                _carry_out(tx, plan, waiting)
    return None


def catch_up(user_store: UserStore) -> None:
    """Before a reading. With no model to wait for, a buffer that is not yet due is filed at once."""
    with user_store.read() as tx:
        waiting = len(records.after(tx, topic_store.flushed_through(tx), BUILT_IN_BATCH))
    if user_store.runtime.llm is None and waiting < BUILT_IN_BATCH:
        upkeep(user_store, thorough=True)
    else:
        _tidy_up(user_store)


def _tidy_up(user_store: UserStore) -> None:
    """One topic a transaction. The marks are stored, so work that was cut short is taken up again."""
    with user_store.read() as tx:
        topic = topic_store.next_untidy(tx)
    while topic and not user_store.runtime.closing.is_set():
        from keepsay._topics.librarian.tidy import tidy

        with user_store.write() as tx:
            if topic := topic_store.next_untidy(tx):
                tidy(tx, topic)


def _idle_at(user_store: UserStore, tx: Tx, newest: Statement) -> datetime | None:
    """None if the user is idle already, or the time is far ahead, as when the clock has stepped back."""
    learned_at = log.by_keys(tx, [newest.event_key])[newest.event_key].learned_at
    return learned_at + IDLE if abs(user_store.now() - learned_at) < IDLE else None


def _unfiled(tx: Tx, rows: Sequence[Statement]) -> list[Statement]:
    filed = {each.record_id for each in topic_store.filings_by(tx, "record_id", (row.id for row in rows))}
    return [row for row in rows if row.id not in filed]


def _left_over(tx: Tx, rows: Sequence[Statement]) -> list[Statement]:
    """Those in Other notes. A record that has been made anew may have an area now, so they get another chance."""
    other = filing.titled(tx, OTHER)
    filed = topic_store.filings_by(tx, "record_id", (row.id for row in rows))
    ids = {each.record_id for each in filed if other and each.topic_key == other.key and each.heading in PLAIN_HEADINGS}
    return [row for row in rows if row.id in ids and row.matter]


def _plan(user_store: UserStore, new: Sequence[Statement], left_over: Sequence[Statement], with_model: bool) -> Plan:
    if not new and not left_over:
        return Plan({})
    from keepsay._topics.librarian import builtin

    places = builtin.place(user_store, [*new, *left_over])
    if with_model and new:
        from keepsay._topics.librarian import model

        return Plan(places, model.advise(user_store, new, places))
    return Plan(places)


def _carry_out(tx: Tx, plan: Plan, waiting: Sequence[Statement]) -> None:
    pinned = replay.follow_pins(tx, {row.event_key for row in waiting})
    new = _unfiled(tx, waiting)
    new += (row for row in _left_over(tx, waiting) if row.id in plan.places and row.id not in pinned)
    places = {**plan.places, **_of_packs(tx, new)}
    own = [row for row in new if row.trust != PACK]
    if plan.advice:
        bound = _with_their_history(tx, own, places)
        places |= plan.advice.placed(tx, [row for row in own if row.id not in bound])
    places |= _with_their_history(tx, own, places)
    groups = defaultdict(list)
    for row in new:
        groups[places[row.id]._replace(heading="")].append((row, places[row.id].heading))
    for place, placed in groups.items():
        filing.put(tx, filing.open_topic(tx, place, placed[0][0].id), placed)
    keys = {row.id: row.key for row in waiting}
    topic_store.file(
        tx, [each._replace(flushed=keys[each.record_id]) for each in topic_store.filings_by(tx, "record_id", keys)]
    )
    if plan.advice:
        plan.advice.settle(tx)


def _of_packs(tx: Tx, rows: Sequence[Statement]) -> dict[str, Place]:
    """Each pack has topics of its own."""
    entries = log.by_keys(tx, {row.event_key for row in rows if row.trust == PACK})
    titles = {
        key: one_line(f"{PACK_TITLE}{(entry.source or '').removeprefix(PACK_SOURCE)}") for key, entry in entries.items()
    }
    return {row.id: Place(titles[row.event_key][:MAX_TITLE_CHARACTERS], "", True) for row in rows if row.trust == PACK}


def _with_their_history(tx: Tx, rows: Sequence[Statement], places: Mapping[str, Place]) -> dict[str, Place]:
    """A record shares its topic with what it replaced, and with what has replaced it."""
    by_id = {row.id: row for row in rows}
    pairs = [(row.id, row.ended_by) for row in rows if row.ended_by]
    pairs += ((old.ended_by, old.id) for old in records.by(tx, "ended_by", by_id) if old.ended_by in by_id)
    filed = topic_store.filings_by(tx, "record_id", (other for _, other in pairs))
    homes = topic_store.by_keys(tx, (each.topic_key for each in filed))
    own = (each for each in filed if not homes[each.topic_key].from_pack)
    known = {each.record_id: Place(homes[each.topic_key].title, each.heading) for each in own}
    found = {id: known[other] for id, other in pairs if other in known}
    for row in sorted(rows, key=lambda row: row.order, reverse=True):
        if row.id not in found and row.ended_by in by_id:
            found[row.id] = found.get(row.ended_by) or places[row.ended_by]
    return found
