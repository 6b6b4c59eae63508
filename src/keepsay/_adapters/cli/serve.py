"""The server of the REST API and the web app."""

from __future__ import annotations

import signal
import threading
import webbrowser
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

import click

from keepsay import MissingExtraError
from keepsay._adapters.cli.options import llm_option, store_option, user_option
from keepsay._adapters.cli.printing import say

if TYPE_CHECKING:
    from starlette.types import ASGIApp

    from keepsay import Memory
    from keepsay._adapters.web.gate import Rules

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
    from keepsay import Memory
    from keepsay._api.host import work

    with Memory(store, user, llm, background=not no_worker) as memory:
        work.serve_all_users(memory)
        run_server(memory, **options)


def run_server(memory: Memory, **options: Any) -> None:
    try:
        from keepsay._adapters.web.app import create_app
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
    from keepsay._adapters.web.gate import LOOPBACK, Rules
    from keepsay._adapters.web.server import serve
    from keepsay._api.host import keys, setup

    chosen = str(setup.setting(memory, "token") or "").strip()
    rules = Rules(token=chosen or keys.new_token(), hosts={*LOOPBACK, host, *map(str.lower, hosts)}, rate=rate)

    def announce(address: str) -> None:
        say(f"Serving at {address}{path}. Stop with Ctrl-C.")
        if not chosen:
            say(f"Token: {rules.token}")
        if opens:
            # A browser never sends what follows the "#". Some hold up their caller until they are closed.
            signed_in = f"{address}/#token={quote(rules.token, safe='')}"
            threading.Thread(target=webbrowser.open, args=(signed_in,), daemon=True).start()

    # Uvicorn raises the signal again when it has stopped; as an interrupt, it lets the store close.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        serve(make(rules), host, port, announce)
