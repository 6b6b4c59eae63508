"""Gives a route the memory that the request's key may use."""

from collections.abc import Awaitable, Callable
from typing import Annotated, Any

from fastapi import Depends, Header, HTTPException, Query, Request
from pydantic import BaseModel, ConfigDict, model_validator

from keepsay import Memory
from keepsay._adapters.web.gate import SERVER_KEY
from keepsay._adapters.web.grants import grant_for
from keepsay._api.host import keys
from keepsay._api.host.basics import MAX_REQUEST_NESTING, nesting, parsed_json
from keepsay._api.host.keys import ApiKey, Scope

# An export carries sealed values, which an import into the caller's own memory would open.
_OWNERS_ONLY = ("/v1/vault", "/v1/export")

User = Annotated[
    str | None, Query(description="Whose memory: any for an administrator's key, else one of the key's shared ones.")
]
Shared = Annotated[
    list[str] | None,
    Query(description="The shared memories to search too. Repeat it for several. By default, all of the key's."),
]
Limit = Annotated[int, Query(ge=1, le=1000)]
After = Annotated[str | None, Query(description="The `next` of the page before.")]
Repeatable = Annotated[list[str] | str | None, Query(description="Repeat it to match any of several.")]
AnyOf = str | list[str | None] | None
# Marks a POST that changes nothing, so that a client knows that it may repeat it.
READ_ONLY = {"x-read-only": True}


class Body(BaseModel):
    """A misspelled field is refused, not ignored."""

    model_config = ConfigDict(extra="forbid")

    @model_validator(mode="before")
    @classmethod
    def _within_nesting_limit(cls, sent: Any) -> Any:
        nesting("request", sent, MAX_REQUEST_NESTING)
        return sent

    def given(self) -> dict[str, Any]:
        """The fields that were sent, so that Memory's own defaults apply to the rest."""
        return self.model_dump(exclude_unset=True)


class Filtered(Body):
    """A label may be a list, to match any of several. `metadata` takes operators such as {"gte": 10}."""

    since: str | None = None
    until: str | None = None
    session: AnyOf = None
    speaker: AnyOf = None
    scope: AnyOf = None
    source: AnyOf = None
    metadata: dict[str, Any] | None = None


class Listing(Filtered):
    limit: int = 100
    after: str | None = None


async def _filters_in_query(
    since: str | None = None,
    until: str | None = None,
    session: Repeatable = None,
    speaker: Repeatable = None,
    scope: Repeatable = None,
    source: Repeatable = None,
    metadata: Annotated[str | None, Query(description="A JSON object.")] = None,
) -> dict[str, Any]:
    labels = {"session": session, "speaker": speaker, "scope": scope, "source": source}
    wanted = None if metadata is None else parsed_json("metadata", metadata)
    return {"since": since, "until": until, "metadata": wanted, **labels}


FiltersInQuery = Annotated[dict[str, Any], Depends(_filters_in_query)]


def key_of(request: Request) -> ApiKey:
    key: ApiKey = request.state.key
    return key


def is_at_the_screen(request: Request, memory: Memory) -> bool:
    """Whether the request is from the person who runs this server, on their own machine, about their own memory."""
    state = request.app.state
    return bool(state.is_personal) and key_of(request) is SERVER_KEY and memory.user == state.memory.user


def require(request: Request, *scopes: Scope) -> None:
    if missing := [scope for scope in scopes if scope not in key_of(request).scopes]:
        raise HTTPException(403, f"This key lacks the scope {missing[0]}.")


def _needing(*scopes: Scope) -> Callable[..., Awaitable[Memory]]:
    # `user` and `shared` are declared for OpenAPI's sake.
    async def memory_of(request: Request, user: User = None, shared: Shared = None) -> Memory:
        key, served = key_of(request), request.app.state.memory
        require(request, *scopes)
        grant = grant_for(key, served, request.query_params)
        if missing := [scope for scope in scopes if scope not in grant.scopes]:
            raise HTTPException(403, f"This key lacks the scope {missing[0]} in that shared memory.")
        if grant.is_guest and request.scope["route"].path.startswith(_OWNERS_ONLY):
            raise HTTPException(403, "A shared memory's vault and export are open only to its own keys.")
        return keys.memory_for(served, grant.user, key, grant.shared)

    return memory_of


Reader = Annotated[Memory, Depends(_needing("read"))]
Writer = Annotated[Memory, Depends(_needing("write"))]
# An edit answers with what is stored, so it reads as well.
Editor = Annotated[Memory, Depends(_needing("read", "write"))]
Revealer = Annotated[Memory, Depends(_needing("reveal"))]
IdempotencyKey = Annotated[
    str | None, Header(max_length=200, description="Repeating a request with the same key stores nothing more.")
]


def _once(memory: Memory, request: Request, key: str | None) -> Memory:
    if key:
        keys.store_once(memory, request.url.path, key)
    return memory


async def _writes_once(memory: Writer, request: Request, idempotency_key: IdempotencyKey = None) -> Memory:
    return _once(memory, request, idempotency_key)


async def _edits_once(memory: Editor, request: Request, idempotency_key: IdempotencyKey = None) -> Memory:
    return _once(memory, request, idempotency_key)


async def _administrator(request: Request) -> Memory:
    if key_of(request).user is not None:
        raise HTTPException(403, "This needs an administrator's key.")
    served: Memory = request.app.state.memory
    return served


WriterOnce = Annotated[Memory, Depends(_writes_once)]
EditorOnce = Annotated[Memory, Depends(_edits_once)]
Administrator = Annotated[Memory, Depends(_administrator)]
