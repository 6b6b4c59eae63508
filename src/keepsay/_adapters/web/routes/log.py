"""Adding, listing and forgetting events."""

from dataclasses import dataclass
from typing import Any

from fastapi import APIRouter

from keepsay import Event, Forgetting, Page, Record
from keepsay._adapters.web.access import After, Body, Limit, Reader, Writer, WriterOnce
from keepsay._api.host import conversations
from keepsay._api.host.basics import Role

router = APIRouter(prefix="/v1", tags=["log"])


class Message(Body):
    text: str
    speaker: str | None = None
    role: Role = "user"
    at: str | None = None
    session: str | None = None
    scope: str | None = None
    ref: str | None = None
    metadata: dict[str, Any] | None = None
    expires_at: str | None = None


class Messages(Body):
    messages: list[dict[str, Any]]
    session: str | None = None
    scope: str | None = None


class Which(Body):
    id: str | None = None
    session: str | None = None
    scope: str | None = None
    source: str | None = None
    since: str | None = None
    until: str | None = None
    everything: bool = False
    repeats: bool = False


@dataclass(frozen=True)
class Forgotten:
    forgotten: int


@router.post("/add")
def add(body: Message, memory: WriterOnce) -> Event:
    return memory.add(**body.given())


@router.post("/add-many")
def add_many(body: Messages, memory: WriterOnce) -> list[Event]:
    return memory.add_many(**body.given())


@router.get("/events")
def events(
    memory: Reader,
    session: str | None = None,
    scope: str | None = None,
    source: str | None = None,
    since: str | None = None,
    until: str | None = None,
    newest_first: bool = False,
    limit: Limit = 100,
    after: After = None,
) -> Page[Event]:
    where: dict[str, Any] = {"session": session, "scope": scope, "source": source, "since": since, "until": until}
    return memory.events(**where, newest_first=newest_first, limit=limit, after=after)


@router.get("/memories/{id}")
def get(id: str, memory: Reader) -> Event | Record:
    return memory.get(id)


@router.get("/memories/{id}/conversation")
def conversation(id: str, memory: Reader, reach: Limit = 3) -> conversations.Surroundings:
    """An event, up to `reach` of its session's on either side, and the records that were made of it."""
    return conversations.around(memory, id, reach)


@router.get("/memories/{id}/preview-forget")
def preview_forget(id: str, memory: Reader) -> Forgetting:
    return memory.preview_forget(id)


@router.post("/forget")
def forget(body: Which, memory: Writer) -> Forgotten:
    return Forgotten(memory.forget(**body.given()))
