"""What a store tells another in a sync or an export, beside the entries themselves."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime

from sqlalchemy import insert, select

from keepsay._sources.store import holdings, imports, is_on_record
from keepsay._store.log import events
from keepsay._store.tables import chunks
from keepsay._store.users import Tx


def keys_by_id(tx: Tx) -> dict[str, int]:
    """Every entry of the log, tombstones included."""
    return dict(tx.connection.execute(select(events.c.id, events.c.key).where(events.c.user_id == tx.user_id)).all())


def forgotten_ids(tx: Tx) -> set[str]:
    """The entries that were forgotten, whole or in part."""
    targets = select(events.c.target).where(events.c.user_id == tx.user_id, events.c.target.is_not(None))
    return set(tx.connection.scalars(targets.where(events.c.type == "tombstone")))


def holders(tx: Tx, event_keys: Iterable[int]) -> dict[int, list[tuple[str, int]]]:
    """For each of these events, the imports that held it and the places where they found it."""
    found = defaultdict(list)
    for chunk in chunks(event_keys):
        for row in tx.connection.execute(select(holdings).where(holdings.c.event_key.in_(chunk))):
            found[row.event_key].append((row.import_id, row.place))
    return found


def adopt_import(tx: Tx, id: str, at: datetime, paths: Sequence[str], finished: bool) -> None:
    """Puts another store's import on record here, unless it already is."""
    if not is_on_record(tx, id):
        tx.connection.execute(insert(imports).values(user_id=tx.user_id, id=id, at=at, paths=paths, finished=finished))
