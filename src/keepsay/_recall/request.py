"""Checks the arguments of a read, and turns them into a query and its filters."""

from dataclasses import replace
from datetime import date, datetime, time
from functools import cache
from typing import Any
from zoneinfo import ZoneInfo

from keepsay._base import checks
from keepsay._base.conditions import ANY_VALUE, Condition, condition_of
from keepsay._base.errors import InputError
from keepsay._base.types import Kind, Time, Where
from keepsay._recall.evidence import Query
from keepsay._runtime.user_store import UserStore
from keepsay._store.filters import Filters, Labels, stored_values
from keepsay._text.dates import parse_time
from keepsay._text.secrets import mask_secrets
from keepsay._vault.known_values import spellings

MAX_LABELS = 200


def query_of(
    user_store: UserStore,
    text: str,
    *,
    kind: Kind | None = None,
    as_of: Time | None = None,
    now: Time | None = None,
    explain: bool = False,
) -> Query:
    profile = user_store.profile()
    zone = ZoneInfo(profile.timezone)
    until = None if as_of is None else _last_moment(as_of, zone)
    return Query(
        text=mask_secrets(checks.query(text)),
        now=(until or user_store.now().astimezone(zone)) if now is None else parse_time(now, zone),
        profile=profile,
        kind=None if kind is None else checks.choice("kind", kind, Kind),
        as_of=until,
        explain=explain,
    )


def filters_of(user_store: UserStore, where: Where) -> Filters:
    checks.known_filters(where)
    metadata = checks.json_object("metadata", where.get("metadata"))
    speaker = _labels(user_store, "speaker", where.get("speaker"))
    return Filters(
        since=user_store.time(where.get("since")),
        until=user_store.time(where.get("until")),
        session=_labels(user_store, "session", where.get("session")),
        speaker=speaker,
        own_names=_own_names(user_store, speaker),
        scope=_labels(user_store, "scope", where.get("scope")),
        source=_labels(user_store, "source", where.get("source")),
        metadata=_condition(user_store, metadata) if metadata else None,
        metadata_strings={name: each for name, each in metadata.items() if isinstance(each, str) and each != ANY_VALUE},
        metadata_given=metadata,
    )


def in_each_memory(user_store: UserStore, filters: Filters) -> list[tuple[UserStore, Filters]]:
    """The user's own memory and then the shared ones, each with the filters as they apply there."""
    return [(user_store, filters), *((each, _in_shared(each, filters)) for each in user_store.shared)]


def _in_shared(shared: UserStore, filters: Filters) -> Filters:
    metadata = _condition(shared, dict(filters.metadata_given)) if filters.metadata_given else None
    return replace(filters, before_key=None, metadata=metadata, own_names=_own_names(shared, filters.speaker))


def _own_names(user_store: UserStore, speakers: Labels | None) -> tuple[str, ...]:
    """The names that mean this user, if one of them is among the speakers."""
    names = (user_store.user, *user_store.profile().names) if speakers else ()
    return names if any(map(Filters(speaker=speakers).has_speaker, names)) else ()


def _last_moment(given: Time, zone: ZoneInfo) -> datetime:
    """A date without a time of day includes all of that day."""
    moment = parse_time(given, zone)
    try:
        return datetime.combine(date.fromisoformat(str(given).strip().upper()), time.max, zone)
    except ValueError:
        return moment


def _labels(user_store: UserStore, name: str, given: object) -> Labels | None:
    """Each label in all of its spellings: one that holds a credential is stored with a placeholder."""
    if given is None:
        return None
    listed = list(given) if isinstance(given, list | tuple | set | frozenset) else [given]
    if not 1 <= len(listed) <= MAX_LABELS:
        raise InputError(f"Give from 1 to {MAX_LABELS} values for the {name}, not {len(listed):,}; or leave it out.")
    if name == "source":  # It is never sealed, so it needs no key.
        return tuple(checks.optional_label(name, each) for each in listed)
    return tuple(form for each in listed for form in spellings(user_store, name, each) or (None,))


def _condition(user_store: UserStore, metadata: dict[str, Any]) -> Condition:
    with user_store.read() as tx:
        return condition_of(metadata, cache(lambda name, start: list(stored_values(tx, name, start))))
