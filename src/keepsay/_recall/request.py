"""Checks the arguments of a read, and turns them into a query and its filters."""

from collections.abc import Mapping
from typing import Any, TypedDict
from zoneinfo import ZoneInfo

from keepsay._base import checks
from keepsay._base.errors import InputError
from keepsay._base.types import Kind, Time
from keepsay._recall.evidence import Query
from keepsay._recall.filters import Filters
from keepsay._runtime.user_store import UserStore
from keepsay._text.dates import parse_time
from keepsay._text.secrets import mask_secrets
from keepsay._vault.known import spellings


class Where(TypedDict, total=False):
    """The filters of a read. Every given one must match; `until` is exclusive."""

    since: Time | None
    until: Time | None
    session: str | None
    speaker: str | None
    scope: str | None
    metadata: Mapping[str, Any] | None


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
    anchor = as_of if now is None else now
    return Query(
        text=mask_secrets(checks.query(text)),
        now=user_store.now().astimezone(zone) if anchor is None else parse_time(anchor, zone),
        profile=profile,
        kind=None if kind is None else checks.choice("kind", kind, Kind),
        as_of=None if as_of is None else parse_time(as_of, zone),
        explain=explain,
    )


def filters_of(user_store: UserStore, where: Where) -> Filters:
    if unknown := sorted(where.keys() - Where.__annotations__.keys()):
        raise InputError(f"There is no filter {unknown[0]!r}. The filters are {', '.join(Where.__annotations__)}.")
    return Filters(
        since=user_store.time(where.get("since")),
        until=user_store.time(where.get("until")),
        session=spellings(user_store, "session", where.get("session")),
        speaker=spellings(user_store, "speaker", where.get("speaker")),
        scope=spellings(user_store, "scope", where.get("scope")),
        metadata=checks.json_object("metadata", where.get("metadata")),
    )
