"""The server, and its API keys."""

from __future__ import annotations

import signal
import threading
import webbrowser
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

import click

from keepsay import _checks as checks
from keepsay._cli.common import json_option, llm_option, show, store_option, user_option, with_memory
from keepsay._errors import MissingExtraError, NotFoundError

if TYPE_CHECKING:
    from starlette.types import ASGIApp

    from keepsay._memory import Memory
    from keepsay._web.gate import Rules

DEFAULT_PORT = 8765
DEFAULT_RATE = 200


@click.command("serve")
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--port", type=click.IntRange(0, 65535), default=DEFAULT_PORT, show_default=True)
@click.option("--allow-host", "hosts", multiple=True, help="A further name that clients reach it by. Repeatable.")
@click.option(
    "--rate",
    type=click.FloatRange(0.01),
    default=DEFAULT_RATE,
    show_default=True,
    help="Requests a second for each key.",
)
@click.option("--no-worker", is_flag=True, help="Leave the slow path to `keepsay worker`.")
@click.option("--open", "opens", is_flag=True, help="Open the web app, signed in.")
@store_option
@user_option
@llm_option
def serve_command(store: str | None, user: str | None, llm: str | None, no_worker: bool, **options: Any) -> None:
    """Serve the REST API and the web app. The token is KEEPSAY_TOKEN, or a new one that is printed."""
    from keepsay._memory import Memory

    with Memory(store, user, llm, background=not no_worker) as memory:
        run_server(memory, **options)


def run_server(memory: Memory, **options: Any) -> None:
    try:
        from keepsay._web.app import create_app
    except ImportError as error:
        raise MissingExtraError("server", "Serving") from error
    run_app(memory, lambda rules: create_app(memory, rules), **options)


def run_app(
    memory: Memory,
    make: Callable[[Rules], ASGIApp],
    *,
    host: str = "127.0.0.1",
    port: int = 0,
    hosts: Sequence[str] = (),
    rate: float = DEFAULT_RATE,
    path: str = "/",
    opens: bool = False,
) -> None:
    from keepsay._store.api_keys import new_token
    from keepsay._web.gate import LOOPBACK, Rules
    from keepsay._web.server import serve

    chosen = str(memory._space.runtime.settings.get("token") or "").strip()
    rules = Rules(token=chosen or new_token(), hosts={*LOOPBACK, host, *map(str.lower, hosts)}, rate=rate)

    def announce(address: str) -> None:
        click.echo(f"Serving at {address}{path}. Stop with Ctrl-C.", err=True)
        if not chosen:
            click.echo(f"Token: {rules.token}", err=True)
        if opens:
            # A browser never sends what follows the "#". Some hold up their caller until they are closed.
            signed_in = f"{address}/#token={quote(rules.token, safe='')}"
            threading.Thread(target=webbrowser.open, args=(signed_in,), daemon=True).start()

    # Uvicorn raises the signal again when it has stopped; as an interrupt, it lets the store close.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        serve(make(rules), host, port, announce)


@click.group("keys")
def keys_command() -> None:
    """Make, list and revoke API keys for `keepsay serve`."""


@keys_command.command("create")
@click.option("--admin", is_flag=True, help="Let it act for any user, not only for --user.")
@click.option(
    "--scope",
    "scopes",
    type=click.Choice(["read", "write", "reveal"]),
    multiple=True,
    default=("read", "write"),
    show_default=True,
    help="Repeatable.",
)
@click.option("--label", help="What it is for.")
@json_option
@with_memory
def create(memory: Memory, admin: bool, scopes: tuple[Any, ...], label: str | None, as_json: bool) -> None:
    """Print a new key. It is stored hashed, so this is the only time that it is shown."""
    from keepsay._store import api_keys

    space, label = memory._space, checks.optional_label("label", label)
    with space.runtime.database.write() as connection:
        key, token = api_keys.create(
            connection, user=None if admin else space.user, scopes=scopes, label=label, now=space.now()
        )
    show(vars(key) | {"token": token}, as_json, lambda: token)


@keys_command.command("list")
@json_option
@with_memory
def list_keys(memory: Memory, as_json: bool) -> None:
    """List the store's keys."""
    from keepsay._store import api_keys

    with memory._space.runtime.database.read() as connection:
        keys = api_keys.listed(connection)
    lines = (
        f"{key.id}  {key.user or '(administrator)':<20}{','.join(key.scopes):<19}{key.label or ''}" for key in keys
    )
    show(keys, as_json, lambda: "\n".join(lines) or "There are no keys. Make one with `keepsay keys create`.")


@keys_command.command("revoke")
@click.argument("id")
@with_memory
def revoke(memory: Memory, id: str) -> None:
    """End a key, at once and on every server."""
    from keepsay._store import api_keys

    with memory._space.runtime.database.write() as connection:
        if not api_keys.revoke(connection, checks.label("id", id)):
            raise NotFoundError(f"There is no key {id!r}. `keepsay keys list` shows their ids.")
