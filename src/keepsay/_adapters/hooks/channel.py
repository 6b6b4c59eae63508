"""The socket between a hook and its helper: where it is, and what passes over it."""

import hashlib
import json
import os
import socket
import stat
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any, TypedDict

# A helper that has not greeted by then is taken for stuck, while the hook still has time to do the work itself.
GREETING_SECONDS = 2.0
GREETING = b"+"

# The variables that choose a store, a model or the way to either. The host's own differ in each session.
_PREFIXES = ("KEEPSAY_", "PG", "HF_", "OTEL_", "SSL_", "AWS_", "AZURE_", "GOOGLE_", "OLLAMA_", "OPENAI_")
_SUFFIXES = ("_API_KEY", "_BASE_URL", "_PROXY")
_NAMES = ("HOME", "XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "TZ", "PYTHONPATH")


class Call(TypedDict):
    # The host's JSON, unread.
    event: str
    # More than one process may try to store a call's turn. The id makes that one event.
    id: str
    folder: str


class Reply(TypedDict):
    output: str
    error: str


def ask(environment: Mapping[str, str], call: Call) -> Reply | None:
    """None if no helper answers."""
    with suppress(OSError, ValueError):
        path = address(environment)
        with socket.socket(socket.AF_UNIX) as helper:
            helper.settimeout(GREETING_SECONDS)
            helper.connect(path)
            if helper.recv(1) == GREETING:
                helper.settimeout(None)
                send(helper, call)
                reply: Reply = receive(helper)
                return reply
    return None


def send(connection: socket.socket, message: Call | Reply) -> None:
    connection.sendall(json.dumps(message).encode() + b"\n")


def receive(connection: socket.socket) -> Any:
    with connection.makefile("rb") as lines:
        return json.loads(lines.readline())


def address(environment: Mapping[str, str]) -> str:
    """One for each installation, store, user and settings. Raises OSError where no socket would be private."""
    if sys.platform == "win32":
        raise OSError("Python has no Unix sockets on Windows.")
    parent = environment.get("XDG_RUNTIME_DIR") or environment.get("TMPDIR") or "/tmp"
    folder = os.path.join(parent, f"keepsay-{os.getuid()}")
    with suppress(FileExistsError):
        os.mkdir(folder, 0o700)
    found = os.lstat(folder)
    if not stat.S_ISDIR(found.st_mode) or found.st_uid != os.getuid() or found.st_mode & 0o077:
        raise PermissionError(f"{folder} is not this user's alone.")
    settings = sorted(
        # The same path means another file in another working folder, or once a link in it has been changed.
        (name, value, (os.path.isabs(value) or os.path.exists(value)) and os.path.realpath(value))
        for name, value in environment.items()
        if name.startswith(_PREFIXES) or name.upper().endswith(_SUFFIXES) or name in _NAMES
    )
    return os.path.join(folder, hashlib.sha256(ascii((sys.prefix, __file__, settings)).encode()).hexdigest()[:24])


class Listener:
    """The helper's end. Raises OSError if it cannot listen, or if another helper does already."""

    def __init__(self, environment: Mapping[str, str]) -> None:
        self._path = address(environment)
        self._socket = socket.socket(socket.AF_UNIX)
        try:
            with self._one_at_a_time():
                with socket.socket(socket.AF_UNIX) as probe:
                    probe.settimeout(GREETING_SECONDS)
                    with suppress(ConnectionRefusedError, FileNotFoundError):
                        probe.connect(self._path)
                        raise FileExistsError("Another helper is listening.")
                with suppress(FileNotFoundError):  # A helper that was killed has left its socket.
                    os.unlink(self._path)
                self._socket.bind(self._path)
                self._socket.listen()
                self._file = os.stat(self._path)
        except OSError:
            self._socket.close()
            raise

    def accept(self, seconds: float) -> socket.socket | None:
        self._socket.settimeout(seconds)
        with suppress(TimeoutError, ConnectionError):
            return self._socket.accept()[0]
        return None

    def is_reachable(self) -> bool:
        with suppress(OSError):
            return self._socket.fileno() >= 0 and os.path.samestat(self._file, os.stat(self._path))
        return False

    def close(self) -> None:
        with suppress(OSError), self._one_at_a_time():
            if self.is_reachable():
                os.unlink(self._path)
        self._socket.close()

    @contextmanager
    def _one_at_a_time(self) -> Iterator[None]:
        import fcntl

        folder = os.open(os.path.dirname(self._path), os.O_RDONLY)
        try:
            fcntl.flock(folder, fcntl.LOCK_EX)
            yield
        finally:
            os.close(folder)
