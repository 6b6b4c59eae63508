"""Expiry of single events, and retention by source. Both are off unless set."""

from datetime import timedelta

from keepsay._base.errors import InputError
from keepsay._base.settings import Settings
from keepsay._log.forget import forget_selection
from keepsay._runtime.user_store import UserStore
from keepsay._store import log
from keepsay._store.log import Selection

MAX_RETENTION_DAYS = 36_500


def retention(settings: Settings) -> dict[str, timedelta]:
    """How long each source's events are kept."""
    days = settings.json("retention")
    if not all(isinstance(count, int | float) and 0 < count <= MAX_RETENTION_DAYS for count in days.values()):
        raise InputError(f'The retention setting must give days by source, such as {{"screen": 30}}; not {days}.')
    return {source: timedelta(days=count) for source, count in days.items()}


def expire(user_store: UserStore, thorough: bool) -> None:
    now = user_store.now()
    aged = (
        Selection(source=source, until=now - kept) for source, kept in retention(user_store.runtime.settings).items()
    )
    for selection in (Selection(expired_by=now), *aged):
        with user_store.read() as tx:
            due = log.keys(tx, selection)
        if due:
            forget_selection(user_store, selection)
