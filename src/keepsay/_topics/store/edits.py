"""The index of the user's arrangements: which entries of the log arrange each topic, and which facts they pin."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from sqlalchemy import BigInteger, Boolean, Column, ColumnElement, Index, Table, func, insert, select, true, update

from keepsay._base.entries import Entry
from keepsay._store import log
from keepsay._store.log import Id
from keepsay._store.tables import Key, chunks, metadata, reference, user_column
from keepsay._store.users import Tx

# The key of an arrangement in an entry's payload.
ARRANGES = "arranges"

# A `withdrawn` edit holds a forgotten word. It has no effect, and is itself forgotten in the same transaction.
topic_edits = Table(
    "topic_edits",
    metadata,
    user_column(primary_key=True),
    reference("edit_key", "events", primary_key=True, index=True),
    Column("topic_key", Key, nullable=False, index=True),
    Column("turn", BigInteger, nullable=False),
    Column("withdrawn", Boolean, nullable=False),
)
# An event is named by its id, since a sync may bring it later than the edit.
topic_pins = Table(
    "topic_pins",
    metadata,
    user_column(primary_key=True),
    Column("event_id", Id, primary_key=True),
    reference("edit_key", "events", primary_key=True),
    Index(None, "edit_key"),
)


class Pin(NamedTuple):
    """A record that the user has placed. Its span finds the records that take over from it under other ids."""

    record_id: str
    event_id: str
    start: int
    stop: int
    kind: str


class Edit(NamedTuple):
    """One entry's arrangement of a topic: it gives a title, pins facts under a heading, or merges another topic in.

    Of two edits, the one with the higher `turn` wins, in every store.
    """

    topic_id: str
    title: str = ""
    heading: str = ""
    pins: Sequence[Pin] = ()
    merges: str = ""
    turn: int = 0
    key: int = 0
    topic_key: int = 0

    def to_payload(self) -> dict[str, object]:
        fields = self._asdict() | {"pins": [list(pin) for pin in self.pins]}
        return {ARRANGES: {name: value for name, value in fields.items() if value}}


def edit_in(entry: Entry) -> Edit | None:
    if entry.type != "correction" or entry.from_pack or ARRANGES not in entry.payload:
        return None
    edit = Edit(**entry.payload[ARRANGES])
    return edit._replace(pins=[Pin(*pin) for pin in edit.pins], key=entry.key)


def add(tx: Tx, edit: Edit) -> None:
    row = {"user_id": tx.user_id, "edit_key": edit.key}
    tx.connection.execute(
        insert(topic_edits), row | {"topic_key": edit.topic_key, "turn": edit.turn, "withdrawn": False}
    )
    if event_ids := {pin.event_id for pin in edit.pins}:
        tx.connection.execute(insert(topic_pins), [row | {"event_id": id} for id in event_ids])


def of_topic(tx: Tx, topic_key: int) -> list[Edit]:
    return _edits(tx, [topic_edits.c.topic_key == topic_key])


def by_keys(tx: Tx, keys: Iterable[int]) -> list[Edit]:
    return _edits(tx, (topic_edits.c.edit_key.in_(chunk) for chunk in chunks(keys)))


def pinning(tx: Tx, event_ids: Iterable[str]) -> list[Edit]:
    """The edits that pin a record of any of these events."""
    pinned = select(topic_pins.c.edit_key).where(topic_pins.c.user_id == tx.user_id)
    return _edits(
        tx, (topic_edits.c.edit_key.in_(pinned.where(topic_pins.c.event_id.in_(chunk))) for chunk in chunks(event_ids))
    )


def last_turn(tx: Tx) -> int:
    return tx.connection.scalar(select(func.max(topic_edits.c.turn)).where(topic_edits.c.user_id == tx.user_id)) or 0


def hand_over(tx: Tx, topic_key: int, heir: int) -> None:
    tx.connection.execute(update(topic_edits).where(topic_edits.c.topic_key == topic_key).values(topic_key=heir))


def withdraw(tx: Tx, edits: Iterable[Edit]) -> None:
    for chunk in chunks(edit.key for edit in edits):
        tx.connection.execute(update(topic_edits).where(topic_edits.c.edit_key.in_(chunk)).values(withdrawn=True))


def withdrawn(tx: Tx) -> list[Entry]:
    keys = select(topic_edits.c.edit_key).where(topic_edits.c.user_id == tx.user_id, topic_edits.c.withdrawn == true())
    return list(log.by_keys(tx, tx.connection.scalars(keys).all()).values())


def _edits(tx: Tx, conditions: Iterable[ColumnElement[bool]]) -> list[Edit]:
    """Those in force that meet any of the conditions, the oldest first."""
    in_force = select(*topic_edits.c["edit_key", "topic_key"]).where(
        topic_edits.c.user_id == tx.user_id, ~topic_edits.c.withdrawn
    )
    topics = {key: topic for each in conditions for key, topic in tx.connection.execute(in_force.where(each))}
    found = [(edit, entry.id) for entry in log.by_keys(tx, topics).values() if (edit := edit_in(entry))]
    return [
        edit._replace(topic_key=topics[edit.key]) for edit, _ in sorted(found, key=lambda each: (each[0].turn, each[1]))
    ]
