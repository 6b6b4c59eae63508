"""An event in its place: the conversation around it, and the records that were made of it."""

from dataclasses import dataclass

from keepsay._entries import SAID, Entry
from keepsay._errors import InputError
from keepsay._lookup import find, shown, unexpired, zone_of
from keepsay._space import Space
from keepsay._store import log, record_views, records
from keepsay._store.log import Selection
from keepsay._store.users import Tx
from keepsay._types import Event, Record


@dataclass(frozen=True, kw_only=True)
class Surroundings:
    """`before` and `after` are its neighbours in its session, oldest first."""

    before: list[Event]
    event: Event
    after: list[Event]
    records: list[Record]


def surroundings(space: Space, reference: str, reach: int) -> Surroundings:
    with space.read() as tx:
        entry = unexpired(space, find(tx, reference))
        if not isinstance(entry, Entry):
            raise InputError("That id names a record. Ask for the conversation of one of its `sources`.")
        event = shown(space, tx, entry)
        assert isinstance(event, Event)
        made = record_views.heads(tx, records.by(tx, "event_key", [entry.key]))
        return Surroundings(
            before=_neighbours(space, tx, entry, reach, earlier=True)[::-1],
            event=event,
            after=_neighbours(space, tx, entry, reach, earlier=False),
            records=record_views.as_records(tx, made, zone_of(space, tx)),
        )


def _neighbours(space: Space, tx: Tx, entry: Entry, reach: int, *, earlier: bool) -> list[Event]:
    if entry.session is None:
        return []
    session = Selection(session=entry.session, types=SAID)
    found = log.in_time_order(tx, session, limit=reach, beyond=entry, newest_first=earlier)
    return [each.as_event() for each in found if not each.has_expired(space.now())]
