"""The ids that two stores compare in a sync."""

from sqlalchemy import select

from keepsay._store.log import events
from keepsay._store.users import Tx


def keys_by_id(tx: Tx) -> dict[str, int]:
    """Every entry of the log, tombstones included."""
    return dict(tx.connection.execute(select(events.c.id, events.c.key).where(events.c.user_id == tx.user_id)).all())


def forgotten_ids(tx: Tx) -> set[str]:
    """The entries that were forgotten, whole or in part."""
    targets = select(events.c.target).where(events.c.user_id == tx.user_id, events.c.target.is_not(None))
    return set(tx.connection.scalars(targets.where(events.c.type == "tombstone")))
