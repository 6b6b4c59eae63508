"""Retention and quotas. The settings give the store's, and a user's own take their place. Both are off unless set."""

import reprlib
from typing import Any

from keepsay._base import checks
from keepsay._base.errors import InputError, QuotaError
from keepsay._base.settings import Settings
from keepsay._base.types import Limits
from keepsay._runtime.user_store import UserStore
from keepsay._store import users
from keepsay._store.users import Tx

ANY_SOURCE = "*"
MAX_RETENTION_DAYS = 36_500
_UNITS = {"events": "events", "size": "bytes"}


def of_store(settings: Settings) -> Limits:
    return Limits(retention=_retention(settings.json("retention")), quota=_quota(settings.json("quota")))


def in_force(user_store: UserStore, tx: Tx) -> Limits:
    return Limits(**{**vars(of_store(user_store.runtime.settings)), **(tx.account().limits or {})})


def change(user_store: UserStore, retention: object, quota: object) -> Limits:
    """Sets those that are given. An empty one puts the store's back in force."""
    changes: dict[str, Any] = {}
    if retention is not None:
        changes["retention"] = _retention(checks.json_object("retention", retention))
    if quota is not None:
        changes["quota"] = _quota(checks.json_object("quota", quota))
    if changes:
        with user_store.write() as tx:
            chosen = {**(tx.account().limits or {}), **changes}
            users.save_limits(tx, {name: each for name, each in chosen.items() if each})
        user_store.runtime.wake(user_store.user)
    with user_store.read() as tx:
        return in_force(user_store, tx)


def check_quota(user_store: UserStore, tx: Tx) -> None:
    """Call it after adding. The error undoes the transaction."""
    account = tx.account()
    quota = (account.limits or {}).get("quota") or _quota(user_store.runtime.settings.json("quota"))
    for name, most in quota.items():
        if most is not None and getattr(account, name) > most:
            raise QuotaError(
                f"This would take {user_store.user!r} past their quota ({_UNITS[name]}: {most:,}), so it was not"
                " stored. Forget something, or have the quota raised with `keepsay users limits`."
            )


def _retention(days: dict[str, Any]) -> dict[str, Any]:
    if not all(
        each is None or (type(each) in (int, float) and 0 < each <= MAX_RETENTION_DAYS) for each in days.values()
    ):
        raise InputError(
            f'The retention must give days by source, such as {{"screen": 30, "*": 365}}; not {reprlib.repr(days)}.'
        )
    return days


def _quota(most: dict[str, Any]) -> dict[str, Any]:
    if not all(name in _UNITS and (each is None or (type(each) is int and each >= 0)) for name, each in most.items()):
        raise InputError(
            'The quota must give whole numbers for "events" or "size", in bytes, such as {"events": 10000};'
            f" not {reprlib.repr(most)}."
        )
    return most
