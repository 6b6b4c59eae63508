"""The MCP server."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import click

from keepsay import MissingExtraError
from keepsay._adapters.cli.options import llm_option, shared_option, shared_write_option, store_option, user_option
from keepsay._adapters.cli.serve import run_app
from keepsay._api.host.basics import project_of, repository_of

DEFAULT_PORT = 8766


@click.command("mcp")
@click.option("--http", is_flag=True, help="Serve streamable HTTP at /mcp, in place of the standard streams.")
@click.option("--host", default="127.0.0.1", show_default=True, help="With --http, the address to listen on.")
@click.option("--port", type=click.IntRange(0, 65535), default=DEFAULT_PORT, show_default=True)
@click.option("--allow-host", "hosts", multiple=True, help="A further name that clients reach it by. Repeatable.")
@click.option("--allow-reveal", is_flag=True, help="Let the model reveal vault values.")
@click.option(
    "--project",
    metavar="FOLDER",
    help="The project of calls that name no scope. [default: the repository here]",
)
@store_option
@user_option
@shared_option
@shared_write_option
@llm_option
def mcp_command(
    http: bool,
    host: str,
    port: int,
    hosts: tuple[str, ...],
    allow_reveal: bool,
    project: str | None,
    store: str | None,
    user: str | None,
    shared: tuple[str, ...] | None,
    writable: tuple[str, ...],
    llm: str | None,
) -> None:
    """Serve memory over the Model Context Protocol. With --http, each API key gets its own user's."""
    with _output_diverted():
        try:
            from keepsay._adapters.mcp.http import PATH, http_app
            from keepsay._adapters.mcp.server import build
        except ImportError as error:
            raise MissingExtraError("server", "The MCP server") from error
        from keepsay import Memory
        from keepsay._api.host import keys

        opened = Memory(store, user, llm, shared=shared)
        memory = opened.for_user(opened.user, shared=[*keys.shared_of(opened), *writable])
        project, others = _project(project, http), [memory.for_user(name) for name in writable]
        server = build(memory, may_reveal=allow_reveal, project=project, writable=others)
    with opened:
        if not http:
            return server.run()
        app = partial(http_app, memory, may_reveal=allow_reveal, project=project, writable=writable)
        return run_app(memory, app, host=host, port=port, hosts=hosts, path=PATH)


def _project(named: str | None, http: bool) -> str | None:
    """A client starts its own server where it works. Where an HTTP server was started says nothing of its clients."""
    if named is None and http:
        return None
    if named is None and not (named := os.environ.get("CLAUDE_PROJECT_DIR")):
        return repository_of(str(Path.cwd()))
    # An editor with no folder open names none, or the home folder.
    folder = Path(named).expanduser().absolute()
    return project_of(str(folder)) if named and folder.is_dir() and folder != Path.home() else None


@contextmanager
def _output_diverted() -> Iterator[None]:
    """Until the SDK guards standard output, whatever a library prints must not get into the protocol."""
    kept = os.dup(1)
    os.dup2(2, 1)
    try:
        yield
    finally:
        sys.stdout.flush()
        os.dup2(kept, 1)
        os.close(kept)
