"""Users and their keys, for an administrator."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter, Query, Request
from pydantic import Field, StrictFloat, StrictInt

from keepsay import InputError, Limits, Page, User
from keepsay._adapters.web.access import Administrator, Reader, Writer, require
from keepsay._adapters.web.fields import After, Body, Forgotten, Limit
from keepsay._api.host import keys
from keepsay._api.host.keys import Access, ApiKey, Scope

router = APIRouter(prefix="/v1", tags=["users"])


class LimitsChange(Body):
    """An empty one puts the store's back in force."""

    retention: dict[str, StrictInt | StrictFloat | None] | None = None
    quota: dict[str, StrictInt | None] | None = None


class KeyRequest(Body):
    """Give `user` or `admin`. `shared` names the shared memories that the key may read, or read and write."""

    user: str | None = None
    admin: bool = False
    scopes: list[Scope] = Field(["read", "write"], min_length=1, max_length=3)
    label: str | None = None
    shared: dict[str, Access] = Field({})


@dataclass(frozen=True, kw_only=True)
class NewKey(ApiKey):
    """Its token is shown this once."""

    token: str


@router.get("/users")
def users(request: Request, memory: Administrator, limit: Limit = 100, after: After = None) -> Page[User]:
    require(request, "read")
    return memory.users(limit=limit, after=after)


@router.delete("/users/{user:path}")
def delete_user(user: str, request: Request, memory: Administrator) -> Forgotten:
    require(request, "write")
    return Forgotten(memory.delete_user(user))


@router.get("/limits")
def limits(memory: Reader) -> Limits:
    return memory.limits()


@router.patch("/limits")
def change_limits(body: LimitsChange, _: Administrator, memory: Writer) -> Limits:
    """Only an administrator sets them, for the user named by `user`."""
    return memory.limits(**body.given())


@router.get("/keys")
def list_keys(
    request: Request, memory: Administrator, user: Annotated[str | None, Query(description="Only theirs.")] = None
) -> list[ApiKey]:
    require(request, "read")
    return [key for key in keys.listed(memory) if user in (None, key.user)]


@router.post("/keys")
def create_key(body: KeyRequest, request: Request, memory: Administrator) -> NewKey:
    """The new key can have no scope that the caller's lacks."""
    require(request, "write", *body.scopes)
    if body.admin == (body.user is not None):
        raise InputError("Give either the key's `user`, or `admin`.")
    owner = memory if body.user is None else memory.for_user(body.user)
    key, token = keys.create(owner, body.scopes, admin=body.admin, label=body.label, shared=body.shared)
    return NewKey(**vars(key), token=token)


@router.delete("/keys/{id}", status_code=204)
def revoke_key(id: str, request: Request, memory: Administrator) -> None:
    require(request, "write")
    keys.revoke(memory, id)
