"""The work that belongs to no one event, such as expiry and filing topics.

A write makes it due, and each run notes when it is due again, so a user who does nothing costs nothing.
"""

from __future__ import annotations

import zlib
from datetime import datetime, timedelta
from typing import TYPE_CHECKING

from keepsay._log import limits
from keepsay._log.expiry import expire
from keepsay._runtime.user_store import Runtime, UserStore
from keepsay._store import users

if TYPE_CHECKING:
    from sqlalchemy import Connection

LONGEST_WAIT = timedelta(days=1)


def keep_up(user_store: UserStore, *, thorough: bool) -> datetime:
    """Gives the time when it is due again, unless something is written before."""
    steps = (expire, *(kind.upkeep for kind in user_store.runtime.derived))
    return min(filter(None, [user_store.now() + LONGEST_WAIT, *(step(user_store, thorough) for step in steps)]))


def due_users(runtime: Runtime, connection: Connection, shard: str) -> list[str]:
    return users.due_for_upkeep(connection, shard, _schedule(runtime))


def run_if_due(user_store: UserStore) -> None:
    """Another worker may have done it meanwhile."""
    schedule = _schedule(user_store.runtime)
    with user_store.read() as tx:
        if not users.is_due_for_upkeep(tx, schedule):
            return
        before = tx.user_row()
    again_at = keep_up(user_store, thorough=False)
    if not user_store.runtime.closing.is_set():
        with user_store.write() as tx:
            if tx.user_row() == before:
                tx.change_user(upkeep_at=again_at.timestamp(), upkeep_terms=schedule.terms)


def _schedule(runtime: Runtime) -> users.Schedule:
    now = runtime.clock()
    terms = f"{runtime.extraction_version} {sorted(limits.of_store(runtime.settings).retention.items())}"
    latest = now + LONGEST_WAIT + timedelta(minutes=1)
    return users.Schedule(now.timestamp(), latest.timestamp(), f"{zlib.crc32(terms.encode()):08x}")
