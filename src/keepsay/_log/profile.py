"""Changes to the user's profile."""

from collections.abc import Sequence
from zoneinfo import ZoneInfo

from keepsay._base import checks
from keepsay._base.errors import InputError
from keepsay._base.types import Profile
from keepsay._runtime.user_store import UserStore
from keepsay._store import users

MAX_NAMES = 100


def change(user_store: UserStore, *, names: Sequence[str] | None = None, timezone: str | None = None) -> Profile:
    changes: dict[str, object] = {}
    if names is not None:
        listed = [names] if isinstance(names, str) else names
        if not isinstance(listed, Sequence) or len(listed) > MAX_NAMES:
            raise InputError(f"The names must be a list of at most {MAX_NAMES}.")
        changes["names"] = list(dict.fromkeys(checks.label("name", name).strip() for name in listed))
    if timezone is not None:
        try:
            changes["timezone"] = ZoneInfo(checks.label("timezone", timezone)).key
        except (LookupError, ValueError, OSError) as error:
            raise InputError(f"{timezone!r} is not a time zone. Give an IANA name, such as Europe/Oslo.") from error
    if changes:
        with user_store.write() as tx:
            users.save_profile(tx, users.profile(tx) | changes)
    return user_store.profile()
