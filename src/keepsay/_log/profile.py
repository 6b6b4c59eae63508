"""Changes to the user's profile."""

from collections.abc import Sequence
from typing import Any
from zoneinfo import ZoneInfo

from keepsay._base import checks
from keepsay._base.errors import InputError
from keepsay._base.record_types import checked_types
from keepsay._base.settings import Settings
from keepsay._base.types import Profile
from keepsay._runtime.user_store import UserStore
from keepsay._store import users
from keepsay._store.users import Tx

MAX_NAMES = 100
MAX_INSTRUCTION_CHARACTERS = 4000


def change(
    user_store: UserStore,
    *,
    names: Sequence[str] | None = None,
    timezone: str | None = None,
    instructions: str | None = None,
    record_types: Sequence[Any] | None = None,
) -> Profile:
    changes = _steering(instructions, record_types)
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


def steering_in(settings: Settings) -> dict[str, object]:
    """The instructions and record types that the settings give, checked."""
    types = settings.get("record_types")
    listed = checks.parsed_json("list of record types", types) if isinstance(types, str) else types
    return _steering(settings.get("instructions"), listed)


def store_steering(user_store: UserStore, tx: Tx) -> None:
    """Keeps what the store was opened with in the user's profile, so that a worker applies it too."""
    if changed := _with_steering(user_store, tx):
        users.save_profile(tx, changed)


def renew_steering(user_store: UserStore) -> None:
    """The same for a user who is only being opened. It does not bring a new user into being."""
    if user_store.runtime.steering:
        with user_store.read() as tx:
            is_due = tx.user_id != users.NOBODY and _with_steering(user_store, tx)
        if is_due:
            with user_store.write() as tx:
                store_steering(user_store, tx)


def _with_steering(user_store: UserStore, tx: Tx) -> dict[str, Any] | None:
    """The changed profile, or None if it would be the same."""
    if not (steering := user_store.runtime.steering):
        return None
    chosen = users.profile(tx)
    stored = chosen.get(users.OPENED_WITH, {})
    return chosen | {users.OPENED_WITH: stored | steering} if stored | steering != stored else None


def _steering(instructions: object, record_types: object) -> dict[str, object]:
    given: dict[str, object] = {}
    if instructions is not None:
        if not isinstance(instructions, str) or len(instructions) > MAX_INSTRUCTION_CHARACTERS:
            raise InputError(f"The instructions must be text of at most {MAX_INSTRUCTION_CHARACTERS:,} characters.")
        given["instructions"] = checks.storable(instructions).strip()
    if record_types is not None:
        given["record_types"] = checked_types(record_types)
    return given
