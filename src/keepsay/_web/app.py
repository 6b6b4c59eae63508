"""Puts the server together."""

from importlib.metadata import version

from fastapi import FastAPI, Response, Security
from fastapi.responses import PlainTextResponse
from fastapi.security import HTTPBearer
from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, generate_latest

from keepsay._errors import StoreError
from keepsay._memory import Memory
from keepsay._store import properties
from keepsay._web import errors
from keepsay._web.access import Administrator
from keepsay._web.gate import Gate, Rules
from keepsay._web.observe import Observer
from keepsay._web.routes import files, graph, log, recall, records, store, tasks, vault

ROUTES = (log, recall, records, graph, tasks, vault, files, store)


def create_app(memory: Memory, rules: Rules) -> FastAPI:
    app = FastAPI(
        title="Keepsay",
        version=version("keepsay"),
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
    app.state.memory = memory
    database, registry = memory._space.runtime.database, CollectorRegistry()
    errors.install(app)
    app.add_middleware(Gate, rules=rules, database=database)
    app.add_middleware(Observer, registry=registry)
    # The gate checks the token; this only tells OpenAPI about it.
    bearer = [Security(HTTPBearer(auto_error=False))]
    for module in ROUTES:
        app.include_router(module.router, prefix="/v1", dependencies=bearer)

    @app.get("/healthz", tags=["operations"])
    async def alive() -> dict[str, bool]:
        return {"ok": True}

    @app.get("/readyz", tags=["operations"])
    def ready() -> dict[str, bool]:
        """It answers 503 while the store cannot be reached."""
        try:
            with database.read() as connection:
                return {"ok": bool(properties.get(connection, properties.STORE_ID))}
        except StoreError as error:
            raise StoreError("The store cannot be reached.") from error

    @app.get("/metrics", tags=["operations"], dependencies=bearer, response_class=PlainTextResponse)
    def metrics(_: Administrator) -> Response:
        return Response(generate_latest(registry), media_type=CONTENT_TYPE_LATEST)

    return app
