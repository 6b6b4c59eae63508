"""Pausing, forgetting and exclusions. They are kept in the store, so that they reach a watcher in any process."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from keepsay._base import checks
from keepsay._base.errors import InputError
from keepsay._log.forget import forget_selection
from keepsay._runtime.user_store import UserStore
from keepsay._store import properties
from keepsay._store.log import Selection
from keepsay._store.users import Tx

SCREEN = "screen"
MAX_MINUTES = 365 * 24 * 60


@dataclass(frozen=True)
class Controls:
    paused: bool
    forgotten_at: datetime | None

    def wants(self, captured_at: datetime) -> bool:
        """Whatever was not yet stored at a request to forget is dropped."""
        return self.forgotten_at is None or captured_at > self.forgotten_at


def read(tx: Tx) -> Controls:
    paused, forgotten_at = (properties.get(tx.connection, _name(tx, each)) for each in ("paused", "forgotten"))
    return Controls(paused == "yes", datetime.fromisoformat(forgotten_at) if forgotten_at else None)


def set_paused(user_store: UserStore, paused: bool) -> None:
    with user_store.write() as tx:
        _put(tx, "paused", "yes" if paused else "no")


def saved_exclusions(user_store: UserStore) -> tuple[str, ...]:
    with user_store.read() as tx:
        return tuple(json.loads(properties.get(tx.connection, _name(tx, "exclude")) or "[]"))


def save_exclusions(user_store: UserStore, words: Sequence[str]) -> None:
    saved = json.dumps([checks.label("exclude", each) for each in words])
    with user_store.write() as tx:
        _put(tx, "exclude", saved)


def forget_recent(user_store: UserStore, minutes: float) -> int:
    """Forgets what the screen showed lately, stored or still queued, and counts the stored events."""
    if isinstance(minutes, bool) or not isinstance(minutes, int | float) or not 0 < minutes <= MAX_MINUTES:
        raise InputError(f"The minutes to forget must be a number above 0, up to {MAX_MINUTES:,}; not {minutes!r}.")
    with user_store.write() as tx:
        now = user_store.now()
        _put(tx, "forgotten", now.isoformat())
    return forget_selection(user_store, Selection(source=SCREEN, since=now - timedelta(minutes=minutes)))


def _put(tx: Tx, control: str, value: str) -> None:
    """A control must hold even for a user who has stored nothing yet."""
    properties.put(tx.connection, _name(tx, control), value)
    tx.keep_user()


def _name(tx: Tx, control: str) -> str:
    return f"{SCREEN} {control} {tx.user_id}"
