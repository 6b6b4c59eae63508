"""What every request passes before its body is read: Host, Origin, token, rate and size."""

import hmac
import math
import time
from collections.abc import Collection
from dataclasses import dataclass
from typing import get_args
from urllib.parse import urlsplit

from anyio import to_thread
from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from keepsay import KeepsayError, Memory
from keepsay._adapters.web.errors import response_to
from keepsay._api.host import keys
from keepsay._api.host.keys import ApiKey

LOOPBACK = ("localhost", "127.0.0.1", "::1")
MAX_BODY_BYTES = 64 << 20
MAX_UPLOAD_BYTES = 4 << 30
UPLOADS = "/v1/imports"
BURST_SECONDS = 5

_GUARDED = ("/v1", "/metrics", "/mcp")
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; font-src 'self'; img-src 'self' data:;"
        " connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none';"
        " require-trusted-types-for 'script'; trusted-types 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
}
SERVER_KEY = ApiKey(id="token", user=None, scopes=get_args(keys.Scope))


@dataclass(frozen=True, kw_only=True)
class Rules:
    """`token` is an administrator's. `rate` is in requests a second, for each key in this process."""

    token: str
    hosts: Collection[str] = LOOPBACK
    rate: float = math.inf


class Gate:
    """The server's own token passes, and so do the API keys in the store of `memory`."""

    def __init__(self, app: ASGIApp, rules: Rules, memory: Memory) -> None:
        self._app = app
        self._rules = rules
        self._memory = memory
        self._busy_until: dict[str, float] = {}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)

        async def send_hardened(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        headers, most = Headers(scope=scope), MAX_UPLOAD_BYTES if scope["path"] == UPLOADS else MAX_BODY_BYTES
        try:
            # A load balancer's probe sends an IP address as its Host. These two routes reveal nothing.
            if scope["path"] not in ("/healthz", "/readyz"):
                self._check_sender(headers)
            if scope["path"].startswith(_GUARDED):
                scope.setdefault("state", {})["key"] = key = await self._key(headers)
                self._check_rate(key)
            _check_size(int(headers.get("content-length", 0)), most)
        except (HTTPException, KeepsayError) as error:
            return await response_to(error)(scope, receive, send_hardened)
        return await self._app(scope, _limited(receive, most), send_hardened)

    def _check_sender(self, headers: Headers) -> None:
        """A web page elsewhere must not reach this server, whether directly or by pointing its own name at it."""
        host = headers.get("host", "").lower()
        try:
            name, origin = urlsplit(f"//{host}").hostname, urlsplit(headers.get("origin", f"//{host}")).netloc
        except ValueError:
            name = origin = None
        if name not in self._rules.hosts:
            raise HTTPException(403, "This server does not answer to that Host. Allow a name with --allow-host.")
        if (origin or "").lower() != host:
            raise HTTPException(403, "Requests from another Origin are refused.")

    async def _key(self, headers: Headers) -> ApiKey:
        scheme, _, token = headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer" and (token := token.strip()):
            if hmac.compare_digest(token.encode("latin-1"), self._rules.token.encode()):
                return SERVER_KEY
            if key := await to_thread.run_sync(keys.find, self._memory, token):
                return key
        raise HTTPException(401, "Send a valid token as `Authorization: Bearer TOKEN`.", {"WWW-Authenticate": "Bearer"})

    def _check_rate(self, key: ApiKey) -> None:
        """Each request books 1/rate seconds of its key's time. A key that is booked too far ahead is refused."""
        now = time.monotonic()
        booked = max(self._busy_until.get(key.id, now), now)
        if booked - now >= BURST_SECONDS:
            limit = f"This key is limited to {self._rules.rate:g} requests a second."
            raise HTTPException(429, limit, {"Retry-After": str(int(booked - now - BURST_SECONDS) + 1)})
        self._busy_until[key.id] = booked + 1 / self._rules.rate


def _check_size(size: int, most: int) -> None:
    if size > most:
        raise HTTPException(413, f"The request's body is over the limit of {most >> 20:,} MB.")


def _limited(receive: Receive, most: int) -> Receive:
    received = 0

    async def counting() -> Message:
        nonlocal received
        message = await receive()
        received += len(message.get("body", b""))
        _check_size(received, most)
        return message

    return counting
