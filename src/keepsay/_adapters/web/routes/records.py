"""Records, their revision, and core memory."""

from typing import Annotated, Any

from fastapi import APIRouter, Query

from keepsay import CoreBlock, DroppedProposal, Event, Page, Record
from keepsay._adapters.web.access import Editor, EditorOnce, Reader
from keepsay._adapters.web.fields import READ_ONLY, After, Body, FiltersInQuery, Limit, Listing, Text
from keepsay._api.host.basics import Block, RecordKind, parsed_json

router = APIRouter(prefix="/v1", tags=["records"])


class Fact(Body):
    text: str
    kind: RecordKind | None = None
    at: str | None = None
    scope: str | None = None
    ref: str | None = None
    metadata: dict[str, Any] | None = None
    expires_at: str | None = None


class FindRecords(Listing):
    type: str | None = None
    data: dict[str, Any] | None = None
    kind: RecordKind | None = None
    outdated: bool = False


class CoreText(Text):
    version: str | None = None


@router.post("/remember")
def remember(body: Fact, memory: EditorOnce) -> Record:
    return memory.remember(**body.given())


@router.get("/records")
def records(
    memory: Reader,
    where: FiltersInQuery,
    kind: RecordKind | None = None,
    type: str | None = None,
    data: Annotated[str | None, Query(description="Conditions on a record type's fields, as JSON.")] = None,
    outdated: bool = False,
    limit: Limit = 100,
    after: After = None,
) -> Page[Record]:
    wanted = None if data is None else parsed_json("data", data)
    return memory.records(kind, type=type, data=wanted, outdated=outdated, limit=limit, after=after, **where)


@router.get("/dropped-proposals")
def dropped_proposals(memory: Reader, limit: Limit = 100) -> list[DroppedProposal]:
    return memory.dropped_proposals(limit)


@router.post("/records/find", openapi_extra=READ_ONLY)
def find_records(body: FindRecords, memory: Reader) -> Page[Record]:
    """The same listing, for filters that do not fit an address or should stay out of one."""
    return memory.records(**body.given())


@router.get("/memories/{id}/history")
def history(id: str, memory: Reader) -> list[Event | Record]:
    return memory.history(id)


@router.post("/memories/{id}/correct")
def correct(id: str, body: Text, memory: EditorOnce) -> Record:
    return memory.correct(id, body.text)


@router.post("/memories/{id}/restore")
def restore(id: str, memory: Editor) -> Event | Record:
    return memory.restore(id)


@router.get("/core/{block}")
def get_core(block: Block, memory: Reader) -> CoreBlock:
    return memory.core.read(block)


@router.put("/core/{block}")
def set_core(block: Block, body: CoreText, memory: Editor) -> CoreBlock:
    """With the `version` that was read, what has changed since is left alone."""
    memory.core.set(block, body.text, version=body.version)
    return memory.core.read(block)
