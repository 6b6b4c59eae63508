"""Metrics and the request log. Both name a route by its template, so neither can hold remembered text."""

import logging
import time
import traceback

from prometheus_client import CollectorRegistry, Counter, Histogram, ProcessCollector
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from keepsay._adapters.web.errors import response_to

logger = logging.getLogger("keepsay.requests")

_METHODS = ("GET", "HEAD", "POST", "PUT", "PATCH", "DELETE")


class Observer:
    def __init__(self, app: ASGIApp, registry: CollectorRegistry) -> None:
        self._app = app
        ProcessCollector(registry=registry)
        self._requests = Counter("keepsay_requests", "Requests.", ("method", "route", "status"), registry=registry)
        self._seconds = Histogram("keepsay_request_seconds", "Time to answer.", ("method", "route"), registry=registry)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        started, status = time.perf_counter(), 0

        async def send_noted(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        try:
            await self._app(scope, receive, send_noted)
        except ClientDisconnect:
            status = 499
        except Exception as error:  # noqa: BLE001 - the server would log its message, which may quote memory.
            logger.error("%s at:\n%s", type(error).__name__, "".join(traceback.format_tb(error.__traceback__)))
            if not status:
                await response_to(error)(scope, receive, send_noted)
        seconds = time.perf_counter() - started
        method = scope["method"] if scope["method"] in _METHODS else "other"
        route = getattr(scope.get("route"), "path", "other")
        self._requests.labels(method, route, status).inc()
        self._seconds.labels(method, route).observe(seconds)
        logger.info("%s %s %d %.0f ms", method, route, status, seconds * 1000)
        return None
