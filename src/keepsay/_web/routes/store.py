"""Status and upkeep."""

from fastapi import APIRouter

from keepsay._status import Status
from keepsay._types import Profile
from keepsay._web.access import Body, Editor, Reader

router = APIRouter(tags=["store"])


class ProfileChange(Body):
    names: list[str] | None = None
    timezone: str | None = None


@router.get("/status")
def status(memory: Reader) -> Status:
    return memory.status()


@router.post("/consolidate")
def consolidate(memory: Editor) -> Status:
    return memory.consolidate()


@router.post("/rebuild")
def rebuild(memory: Editor) -> Status:
    return memory.rebuild()


@router.get("/profile")
def profile(memory: Reader) -> Profile:
    return memory.profile()


@router.patch("/profile")
def change_profile(body: ProfileChange, memory: Editor) -> Profile:
    return memory.profile(**body.given())
