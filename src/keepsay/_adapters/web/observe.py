"""Metrics, spans and the request log. They name a route by its template, so none can hold remembered text."""

import logging
import time
import traceback

from prometheus_client import CollectorRegistry, Counter, Histogram, ProcessCollector
from starlette.datastructures import Headers
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from keepsay._adapters.web.errors import response_to
from keepsay._api.host.monitoring import Tracer

logger = logging.getLogger("keepsay.requests")

_METHODS = ("GET", "HEAD", "POST", "PUT", "PATCH", "DELETE")


class Observer:
    def __init__(self, app: ASGIApp, registry: CollectorRegistry, tracer: Tracer) -> None:
        self._app, self._tracer = app, tracer
        ProcessCollector(registry=registry)
        self._requests = Counter("keepsay_requests", "Requests.", ("method", "route", "status"), registry=registry)
        self._seconds = Histogram("keepsay_request_seconds", "Time to answer.", ("method", "route"), registry=registry)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        started = time.perf_counter()
        with self._tracer.span("request", traceparent=Headers(scope=scope).get("traceparent", "")) as span:
            status = await self._answer(scope, receive, send)
            method = scope["method"] if scope["method"] in _METHODS else "other"
            route = getattr(scope.get("route"), "path", "other")
            answered = {"http.request.method": method, "http.route": route, "http.response.status_code": status}
            span.note(answered, name=f"{method} {route}")
        seconds = time.perf_counter() - started
        self._requests.labels(method, route, status).inc()
        self._seconds.labels(method, route).observe(seconds)
        logger.info("%s %s %d %.0f ms", method, route, status, seconds * 1000)
        return None

    async def _answer(self, scope: Scope, receive: Receive, send: Send) -> int:
        status = 0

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
        return status
