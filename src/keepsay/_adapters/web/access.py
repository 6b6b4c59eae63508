"""Gives a route the memory that the request's key may use."""

from collections.abc import Awaitable, Callable
from typing import Annotated

from fastapi import Depends, Header, HTTPException, Query, Request

from keepsay import Memory
from keepsay._adapters.web.gate import SERVER_KEY
from keepsay._adapters.web.grants import grant_for
from keepsay._api.host import keys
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
