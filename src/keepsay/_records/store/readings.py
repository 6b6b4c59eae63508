"""What the trained reader made of each event. Keeping it lets records be made again without calling the model."""

import json
from collections.abc import Iterable, Mapping

from sqlalchemy import Column, Table, Text, bindparam, delete, insert, select

from keepsay._extract.reading import Reading
from keepsay._store.keyed import KEYS, rows_for
from keepsay._store.tables import chunks, compact_json, metadata, reference, user_column
from keepsay._store.users import Tx

readings = Table(
    "readings",
    metadata,
    reference("event_key", "events", primary_key=True),
    user_column(),
    Column("version", Text, nullable=False),
    Column("found", Text, nullable=False),
)

_THESE = (readings.c.user_id == bindparam("user"), readings.c.event_key.in_(KEYS))
_OF_EVENTS = select(readings.c.event_key, readings.c.version, readings.c.found).where(*_THESE)


def of_events(tx: Tx, event_keys: Iterable[int], version: str | None = None) -> dict[int, Reading]:
    """With `version`, only the readings of those models."""
    rows = rows_for(tx, _OF_EVENTS, set(event_keys))
    return {key: Reading.from_json(json.loads(found)) for key, made_by, found in rows if version in (None, made_by)}


def save(tx: Tx, by_event: Mapping[int, Reading], version: str) -> None:
    for chunk in chunks(by_event):
        tx.connection.execute(delete(readings).where(*_THESE), {"user": tx.user_id, "keys": chunk})
        shared = {"user_id": tx.user_id, "version": version}
        rows = [shared | {"event_key": key, "found": compact_json(by_event[key].to_json())} for key in chunk]
        tx.connection.execute(insert(readings), rows)


def clear(tx: Tx) -> None:
    tx.connection.execute(delete(readings).where(readings.c.event_key.between(tx.base_key, tx.end_key)))
