"""Decides whose memory a key opens for a request, and what it may do there. REST and MCP both ask here."""

from difflib import get_close_matches
from typing import NamedTuple

from starlette.datastructures import QueryParams
from starlette.exceptions import HTTPException

from keepsay import Memory
from keepsay._api.host import keys
from keepsay._api.host.keys import ApiKey, Scope

_MEANT_AS_USER = ("user", "user_id", "username")


class Grant(NamedTuple):
    """`is_guest` means that `user` is one of the key's shared memories. `shared` are read together with `user`'s."""

    user: str
    shared: tuple[str, ...]
    scopes: tuple[Scope, ...]
    is_guest: bool = False


def grant_for(key: ApiKey, served: Memory, query: QueryParams) -> Grant:
    """The query may name a `user`, and `shared` memories. An empty name among those names none."""
    user = query.get("user")
    named = tuple(filter(None, query.getlist("shared"))) if "shared" in query else None
    if user is None and (key.user is None or key.shared):
        _refuse_misspelled_user(query)
    if key.user is None:
        usual = keys.shared_of(served) if user in (None, served.user) else ()
        return Grant(served.user if user is None else user, tuple(usual) if named is None else named, key.scopes)
    if user not in (None, key.user, *key.shared):
        raise HTTPException(403, "This key belongs to another user.")
    if any(name not in (key.user, *key.shared) for name in named or ()):
        raise HTTPException(403, "This key does not open that shared memory.")
    if user is None or user == key.user:
        return Grant(key.user, tuple(key.shared) if named is None else named, key.scopes)
    allowed = ("read", key.shared[user])
    return Grant(user, named or (), tuple(scope for scope in key.scopes if scope in allowed), is_guest=True)


def _refuse_misspelled_user(query: QueryParams) -> None:
    """It would act on the wrong memory. Other unknown parameters are ignored, as programs have come to expect."""
    for name in query:
        if get_close_matches(name.lower(), _MEANT_AS_USER, cutoff=0.75):
            raise HTTPException(400, f"There is no parameter {name!r}, so nothing was done. Name the user as ?user=.")
