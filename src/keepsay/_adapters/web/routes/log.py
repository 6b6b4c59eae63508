"""Adding, listing and forgetting events."""

from typing import Any

from fastapi import APIRouter, Request

from keepsay import Event, Forgetting, Page, Record
from keepsay._adapters.web.access import Reader, Writer, WriterOnce, require
from keepsay._adapters.web.fields import READ_ONLY, After, Body, Filtered, FiltersInQuery, Forgotten, Limit, Listing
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


class FindEvents(Listing):
    newest_first: bool = False


class ForgetRequest(Filtered):
    id: str | None = None
    everything: bool = False
    repeats: bool = False


@router.post("/add")
def add(body: Message, memory: WriterOnce) -> Event:
    return memory.add(**body.given())


@router.post("/add-many")
def add_many(body: Messages, memory: WriterOnce) -> list[Event]:
    return memory.add_many(**body.given())


@router.get("/events")
def events(
    memory: Reader, where: FiltersInQuery, newest_first: bool = False, limit: Limit = 100, after: After = None
) -> Page[Event]:
    return memory.events(**where, newest_first=newest_first, limit=limit, after=after)


@router.post("/events/find", openapi_extra=READ_ONLY)
def find_events(body: FindEvents, memory: Reader) -> Page[Event]:
    """The same listing, for filters that do not fit an address or should stay out of one."""
    return memory.events(**body.given())


@router.get("/memories")
def get_by_ref(ref: str, memory: Reader, source: str | None = None) -> Event | Record:
    return memory.get(ref=ref, source=source)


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
def forget(body: ForgetRequest, request: Request, memory: Writer) -> Forgotten:
    """Forgetting by metadata needs the scope `read` too, since the count tells what the metadata holds."""
    if body.metadata:
        require(request, "read")
    return Forgotten(memory.forget(**body.given()))
