"""Entities, timelines and neighbourhoods. `of` is an entity's id or name, or a memory's id."""

from fastapi import APIRouter

from keepsay import Entity, Event, Neighbourhood, Page
from keepsay._adapters.web.access import Editor, Reader
from keepsay._adapters.web.fields import After, Body, Limit
from keepsay._api.host.basics import EntityType

router = APIRouter(prefix="/v1/graph", tags=["graph"])


class Merge(Body):
    entity: str
    into: str


class Rename(Body):
    entity: str
    to: str


class Split(Body):
    name: str
    memories: tuple[str, ...] | str = ()


@router.get("/entities")
def entities(
    memory: Reader,
    containing: str | None = None,
    type: EntityType | None = None,
    limit: Limit = 50,
    after: After = None,
) -> Page[Entity]:
    return memory.graph.entities(containing, type=type, limit=limit, after=after)


@router.get("/entities/{name:path}")
def entity(name: str, memory: Reader) -> Entity:
    return memory.graph.entity(name)


@router.post("/merge")
def merge(body: Merge, memory: Editor) -> Entity:
    return memory.graph.merge(**body.given())


@router.post("/rename")
def rename(body: Rename, memory: Editor) -> Entity:
    return memory.graph.rename(**body.given())


@router.post("/split")
def split(body: Split, memory: Editor) -> Entity:
    return memory.graph.split(**body.given())


@router.get("/timeline")
def timeline(
    memory: Reader,
    of: str | None = None,
    since: str | None = None,
    until: str | None = None,
    newest_first: bool = False,
    limit: Limit = 50,
    after: After = None,
) -> Page[Event]:
    return memory.graph.timeline(of, since=since, until=until, newest_first=newest_first, limit=limit, after=after)


@router.get("/neighbourhood")
def neighbourhood(of: str, memory: Reader, depth: int = 1, limit: Limit = 50) -> Neighbourhood:
    return memory.graph.neighbourhood(of, depth=depth, limit=limit)
