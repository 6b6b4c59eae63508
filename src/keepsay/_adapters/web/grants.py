"""Decides whose memory a key opens for a request, and what it may do there. REST and MCP both ask here."""

from collections.abc import Sequence
from typing import NamedTuple

from starlette.exceptions import HTTPException

from keepsay import Memory
from keepsay._api.host import keys
from keepsay._api.host.keys import ApiKey, Scope


class Grant(NamedTuple):
    """`is_guest` means that `user` is one of the key's shared memories. `shared` are read together with `user`'s."""

    user: str
    shared: tuple[str, ...]
    scopes: tuple[Scope, ...]
    is_guest: bool = False


def grant_for(key: ApiKey, served: Memory, user: str | None, shared: Sequence[str] | None) -> Grant:
    """`user` and `shared` are what the request names, if anything. An empty name among `shared` names none."""
    named = None if shared is None else tuple(filter(None, shared))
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
