"""Task memory."""

from typing import Any

from fastapi import APIRouter

from keepsay import Boundary, Page, Revision, Step, TaskInfo, TaskNode, TaskState, Verdict
from keepsay._adapters.web.access import Editor, EditorOnce, Reader
from keepsay._adapters.web.fields import After, Body, Limit
from keepsay._api.host.basics import RAW_TOKENS

router = APIRouter(prefix="/v1/tasks", tags=["tasks"])


class Goal(Body):
    goal: str
    checkpoint: Any = None
    raw_tokens: int = RAW_TOKENS


class Grow(Body):
    action: str
    observation: str = ""
    failed: bool | None = None
    side_effects: bool = False


class Compress(Body):
    summary: str | None = None
    checkpoint: Any = None


class Revise(Body):
    to: str | None = None
    reason: str


class Finish(Body):
    success: bool = True
    lesson: str | None = None


@router.post("")
def start_task(body: Goal, memory: EditorOnce) -> TaskInfo:
    return memory.task(**body.given()).info()


@router.get("")
def tasks(memory: Reader, limit: Limit = 50, after: After = None) -> Page[TaskInfo]:
    return memory.tasks(limit=limit, after=after)


@router.get("/{id}")
def task(id: str, memory: Reader) -> TaskInfo:
    return memory.task(id=id).info()


@router.get("/{id}/state")
def state(id: str, memory: Reader, max_tokens: int = 2000) -> TaskState:
    return memory.task(id=id).state(max_tokens)


@router.get("/{id}/tree")
def tree(id: str, memory: Reader) -> list[TaskNode]:
    return memory.task(id=id).tree()


@router.get("/{id}/expand/{boundary}")
def expand(id: str, boundary: str, memory: Reader) -> list[Step]:
    return memory.task(id=id).expand(boundary)


@router.post("/{id}/grow")
def grow(id: str, body: Grow, memory: EditorOnce) -> Step:
    return memory.task(id=id).grow(**body.given())


@router.post("/{id}/compress")
def compress(id: str, body: Compress, memory: Editor) -> Boundary:
    return memory.task(id=id).compress(**body.given())


@router.post("/{id}/maintain")
def maintain(id: str, memory: Editor) -> Verdict:
    return memory.task(id=id).maintain()


@router.post("/{id}/revise")
def revise(id: str, body: Revise, memory: Editor) -> Revision:
    return memory.task(id=id).revise(**body.given())


@router.post("/{id}/finish")
def finish(id: str, body: Finish, memory: Editor) -> TaskInfo:
    finished = memory.task(id=id)
    finished.finish(**body.given())
    return finished.info()
