"""MCP over streamable HTTP. Each request goes to a server that holds only what its key opens."""

from functools import lru_cache

from anyio import to_thread
from mcp.server import MCPServer
from mcp.server.transport_security import TransportSecuritySettings
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from keepsay import KeepsayError, Memory
from keepsay._adapters.mcp.server import build
from keepsay._adapters.web.errors import response_to
from keepsay._adapters.web.gate import Gate, Rules
from keepsay._adapters.web.grants import Grant, grant_for
from keepsay._api.host import keys
from keepsay._api.host.keys import ApiKey

PATH = "/mcp"
CACHED_SERVERS = 200
# The gate checks Host and Origin.
_UNCHECKED = TransportSecuritySettings(enable_dns_rebinding_protection=False)


def http_app(
    memory: Memory, rules: Rules, *, may_reveal: bool, project: str | None, writable: tuple[str, ...]
) -> ASGIApp:
    """`writable` are the shared memories that an administrator may write to as this memory's user."""
    return Gate(Starlette(routes=[Route(PATH, _ByKey(memory, may_reveal, project, writable))]), rules, memory)


class _ByKey:
    def __init__(self, memory: Memory, may_reveal: bool, project: str | None, writable: tuple[str, ...]) -> None:
        self._memory, self._may_reveal, self._project, self._writable = memory, may_reveal, project, writable
        self._server = lru_cache(CACHED_SERVERS)(self._build)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        key = scope["state"]["key"]
        try:
            grant = grant_for(key, self._memory, Request(scope).query_params)
            server = await to_thread.run_sync(self._server, key, grant)
        except (HTTPException, KeepsayError) as error:
            return await response_to(error)(scope, receive, send)
        # No session outlives its request, so each request can have a transport of its own.
        app = server.streamable_http_app(stateless_http=True, json_response=True, transport_security=_UNCHECKED)
        async with server.session_manager.run():
            return await app(scope, receive, send)

    def _build(self, key: ApiKey, grant: Grant) -> MCPServer:
        def opened(user: str, shared: tuple[str, ...] = ()) -> Memory:
            return keys.memory_for(self._memory, user, key, shared, brief=False)

        if key.user is None:
            writable = self._writable if grant.user == self._memory.user else ()
        else:
            writable = tuple(name for name, access in key.shared.items() if access == "write")
        return build(
            opened(grant.user, grant.shared),
            may_reveal=self._may_reveal,
            key_scopes=grant.scopes,
            project=self._project,
            writable=[opened(name) for name in writable if name in grant.shared],
        )
