"""Puts the server together."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from anyio import to_thread
from fastapi import FastAPI, Response, Security
from fastapi.responses import PlainTextResponse
from fastapi.security import HTTPBearer
from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, generate_latest

from keepsay import Memory, __version__
from keepsay._adapters.web import errors, pages
from keepsay._adapters.web.access import Administrator
from keepsay._adapters.web.gate import LOOPBACK, Gate, Rules
from keepsay._adapters.web.observe import Observer
from keepsay._adapters.web.routes import (
    files,
    graph,
    log,
    models,
    recall,
    records,
    review,
    store,
    tasks,
    topics,
    users,
    vault,
    watch,
)
from keepsay._adapters.web.store_metrics import StoreMetrics
from keepsay._api.host import health, monitoring, setup, watching
from keepsay._api.host.models import ModelChooser

ROUTES = (log, recall, records, review, topics, graph, tasks, vault, files, watch, store, users, models)


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    yield
    await to_thread.run_sync(app.state.watcher.stop)


def create_app(memory: Memory, rules: Rules) -> FastAPI:
    app = FastAPI(
        title="Keepsay",
        version=__version__,
        lifespan=_lifespan,
        # FastAPI's documentation pages load their scripts from a CDN.
        docs_url=None,
        redoc_url=None,
        # With OpenTelemetry's variables set, FastAPI would send traces that can quote memory.
        telemetry={
            "tracing": False,
            "metrics": False,
            "logs": False,
            "operation_spans": False,
            "auto_configure": False,
        },
        responses={span: {"model": errors.Failed} for span in ("4XX", "5XX")},
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.memory, app.state.watcher = memory, watching.screen_watcher(memory)
    registry = CollectorRegistry()
    registry.register(StoreMetrics(memory))
    # A server that answers to any name but loopback's can be reached by other people, if only through a proxy.
    app.state.is_personal = setup.is_file(memory) and set(rules.hosts) <= set(LOOPBACK)
    app.state.models = ModelChooser(memory)
    errors.install(app)
    pages.install(app)
    app.add_middleware(Gate, rules=rules, memory=memory)
    app.add_middleware(Observer, registry=registry, tracer=monitoring.tracer(memory))
    # The gate checks the token; this only tells OpenAPI about it.
    bearer = [Security(HTTPBearer(auto_error=False))]
    for module in ROUTES:
        app.include_router(module.router, dependencies=bearer)

    @app.get("/healthz", tags=["operations"])
    async def alive() -> dict[str, bool]:
        return {"ok": True}

    @app.get("/readyz", tags=["operations"])
    def ready() -> dict[str, bool]:
        """It answers 503 while the store cannot be reached."""
        return {"ok": health.is_ready(memory)}

    @app.get("/metrics", tags=["operations"], dependencies=bearer, response_class=PlainTextResponse)
    def metrics(_: Administrator) -> Response:
        return Response(generate_latest(registry), media_type=CONTENT_TYPE_LATEST)

    return app
