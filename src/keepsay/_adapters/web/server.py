"""Runs the app on a socket."""

import logging
import socket
from collections.abc import Callable

import uvicorn
from starlette.types import ASGIApp

from keepsay import InputError

SHUTDOWN_SECONDS = 10


def serve(app: ASGIApp, host: str, port: int, announce: Callable[[str], object]) -> None:
    """Serves until interrupted. `announce` is given the address once connections to it are accepted."""
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise InputError(f"Cannot listen on {host}:{port} ({error.strerror}). Choose another with --port.") from error
    with listener:
        # asyncio sets this only on sockets that it made; without it, small answers wait 40 ms.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        shown = "localhost" if host in ("0.0.0.0", "::") else f"[{host}]" if ":" in host else host
        announce(f"http://{shown}:{listener.getsockname()[1]}")
        logging.getLogger("keepsay.requests").setLevel(logging.INFO)
        # Uvicorn's own access log would show query strings.
        config = uvicorn.Config(app, access_log=False, log_level="warning", timeout_graceful_shutdown=SHUTDOWN_SECONDS)
        uvicorn.Server(config).run([listener])
