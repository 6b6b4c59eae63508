"""Status and upkeep."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from fastapi import APIRouter, Request

from keepsay import Profile, Status
from keepsay._adapters.web.access import Editor, Reader, is_at_the_screen, key_of
from keepsay._adapters.web.fields import Body
from keepsay._api.host import setup
from keepsay._api.host.keys import Access, Scope

router = APIRouter(prefix="/v1", tags=["store"])


class ProfileChange(Body):
    names: list[str] | None = None
    timezone: str | None = None
    instructions: str | None = None
    record_types: list[dict[str, Any]] | None = None


@dataclass(frozen=True, kw_only=True)
class Caller:
    """Whose memory a key opens, and what it can do there. `llm` is None if no language model is named."""

    user: str
    scopes: tuple[Scope, ...]
    profile: Profile
    llm: str | None
    can_watch: bool
    admin: bool
    shared: Mapping[str, Access]


@router.get("/me")
def me(request: Request, memory: Reader) -> Caller:
    return Caller(
        user=memory.user,
        scopes=tuple(key_of(request).scopes),
        profile=memory.profile(),
        llm=setup.llm_name(memory),
        can_watch=is_at_the_screen(request, memory),
        admin=key_of(request).user is None,
        shared=key_of(request).shared,
    )


@router.get("/status")
def status(request: Request, memory: Reader) -> Status:
    return _shown(request, memory.status())


@router.post("/consolidate")
def consolidate(request: Request, memory: Editor) -> Status:
    return _shown(request, memory.consolidate())


@router.post("/rebuild")
def rebuild(request: Request, memory: Editor) -> Status:
    return _shown(request, memory.rebuild())


@router.get("/profile")
def profile(memory: Reader) -> Profile:
    return memory.profile()


@router.patch("/profile")
def change_profile(body: ProfileChange, memory: Editor) -> Profile:
    return memory.profile(**body.given())


def _shown(request: Request, status: Status) -> Status:
    """Only an administrator is told where the store is."""
    if key_of(request).user is None:
        return status
    return replace(status, store="PostgreSQL" if status.store.startswith("postgresql://") else "SQLite")
