"""Forgets the events that have expired, and those that are older than the retention for their source."""

from dataclasses import replace
from datetime import datetime, timedelta

from keepsay._log import limits
from keepsay._log.forget import forget_selection
from keepsay._runtime.user_store import UserStore
from keepsay._store import log
from keepsay._store.log import Selection


def expire(user_store: UserStore, thorough: bool) -> datetime | None:
    """Gives the time when the next event is due."""
    now = user_store.now()
    with user_store.read() as tx:
        retention = limits.in_force(user_store, tx).retention
        times = {Selection(expired_by=now): log.next_expiry(tx)}
        for source, days in retention.items():
            if days:
                named = Selection(source=source)
                aged = Selection(other_sources_than=tuple(retention)) if source == limits.ANY_SOURCE else named
                oldest = log.oldest(tx, aged)
                # Adding the days to a time in the far future would overflow.
                times[replace(aged, until=now - timedelta(days))] = oldest and min(oldest, now) + timedelta(days)
    for selection, time in times.items():
        # Whoever reads a shared memory may have other settings than its owner, so their retention must not apply.
        if time and time <= now and (selection.expired_by or not user_store.is_shared):
            forget_selection(user_store, selection)
    return min(filter(None, times.values()), default=None)
