"""Forgets the events that have expired, and those that are older than the retention for their source."""

from datetime import timedelta

from keepsay._log import limits
from keepsay._log.forget import forget_selection
from keepsay._runtime.user_store import UserStore
from keepsay._store import log
from keepsay._store.log import Selection


def expire(user_store: UserStore, thorough: bool) -> None:
    now = user_store.now()
    with user_store.read() as tx:
        retention = limits.in_force(user_store, tx).retention
        selections = [Selection(expired_by=now)]
        for source, days in retention.items():
            if days and source == limits.ANY_SOURCE:
                selections.append(Selection(other_sources_than=tuple(retention), until=now - timedelta(days)))
            elif days:
                selections.append(Selection(source=source, until=now - timedelta(days)))
        due = [selection for selection in selections if log.keys(tx, selection)]
    for selection in due:
        forget_selection(user_store, selection)
