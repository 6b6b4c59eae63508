"""An event in its place: the conversation around it, and the records that were made of it."""

from dataclasses import dataclass

from keepsay._base.entries import SAID, Entry
from keepsay._base.errors import InputError
from keepsay._base.types import Event, Record
from keepsay._records.lookup import find, shown, unexpired
from keepsay._records.store import record_views, records
from keepsay._runtime.user_store import UserStore
from keepsay._store import log
from keepsay._store.log import Selection
from keepsay._store.users import Tx


@dataclass(frozen=True, kw_only=True)
class Surroundings:
    """`before` and `after` are its neighbours in its session, oldest first."""

    before: list[Event]
    event: Event
    after: list[Event]
    records: list[Record]


def surroundings(user_store: UserStore, reference: str, reach: int) -> Surroundings:
    with user_store.read() as tx:
        entry = unexpired(user_store, find(tx, reference))
        if not isinstance(entry, Entry):
            raise InputError("That id names a record. Ask for the conversation of one of its `sources`.")
        event = shown(user_store, tx, entry)
        assert isinstance(event, Event)
        made = record_views.heads(tx, records.by(tx, "event_key", [entry.key]))
        return Surroundings(
            before=_neighbours(user_store, tx, entry, reach, earlier=True)[::-1],
            event=event,
            after=_neighbours(user_store, tx, entry, reach, earlier=False),
            records=record_views.as_records(tx, made, user_store.zone(tx)),
        )


def _neighbours(user_store: UserStore, tx: Tx, entry: Entry, reach: int, *, earlier: bool) -> list[Event]:
    if entry.session is None:
        return []
    session = Selection(session=entry.session, types=SAID)
    found = log.in_time_order(tx, session, limit=reach, beyond=entry, newest_first=earlier)
    return [each.as_event() for each in found if not each.has_expired(user_store.now())]
