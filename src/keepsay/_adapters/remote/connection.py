"""Sends requests to one server, repeats those that are safe to repeat, and turns its answers into Keepsay's errors."""

import json
import random
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import httpx

from keepsay import InputError, KeepsayError, MissingExtraError, StoreError
from keepsay._adapters.error_codes import ERROR_CODES

CONNECT_SECONDS = 10
FIRST_PAUSE_SECONDS = 0.25
LONGEST_PAUSE_SECONDS = 30
# The server drops an idle connection after five seconds. A request that raced with that would be lost.
IDLE_SECONDS = 2

_ERRORS = {code: kind for kind, _, code in ERROR_CODES} | {"too_large": InputError}
_NEVER_SENT = (httpx.ConnectError, httpx.ConnectTimeout, httpx.PoolTimeout)
_LOOPBACK = ("localhost", "127.0.0.1", "::1")


class UnknownTokenError(StoreError, PermissionError):
    """The token is wrong or was revoked."""


class ForbiddenError(StoreError, PermissionError):
    """The key does not reach that user, or lacks a scope."""


class _BusyError(StoreError):
    """The server turned the request away before doing any of it."""


class _OutageError(StoreError):
    """The server or its store failed at an unknown point of the request."""


_BY_STATUS = {403: ForbiddenError, 429: _BusyError} | dict.fromkeys((502, 503, 504), _OutageError)


class Connection:
    def __init__(self, url: str, token: str, *, timeout: float | None, retries: int) -> None:
        address = _address(url)
        if not (isinstance(token, str) and (token := token.strip()) and token.isascii() and token.isprintable()):
            raise InputError("Give the server's token or an API key, as token= or in KEEPSAY_TOKEN.")
        if not isinstance(retries, int) or retries < 0:
            raise InputError("retries must be a whole number, 0 or more.")
        if not (timeout is None or (isinstance(timeout, int | float) and timeout > 0)):
            raise InputError("timeout must be a number of seconds above 0, or None to wait without end.")
        self.url, self._retries = str(address).rstrip("/"), retries
        self._client = httpx.Client(
            base_url=address,
            headers={"Authorization": f"Bearer {token}"},
            timeout=httpx.Timeout(timeout, connect=min(timeout or CONNECT_SECONDS, CONNECT_SECONDS)),
            limits=httpx.Limits(max_connections=100, keepalive_expiry=IDLE_SECONDS),
            # A proxy that the environment names is for other machines, and must not see the token of this one.
            trust_env=address.host not in _LOOPBACK,
        )

    def send(self, method: str, path: str, *, repeatable: bool, stream: bool = False, **parts: Any) -> httpx.Response:
        """A successful answer. Unless it is `repeatable`, a request is sent again only if it cannot have been done."""
        attempt = 0
        while True:
            asked_pause = ""
            try:
                response = self._attempt(method, path, stream, parts)
                if response.is_success:
                    return response
                asked_pause = response.headers.get("retry-after", "")
                raise self._error_in(response)
            except (_BusyError, _OutageError) as error:
                if isinstance(error, _OutageError) and not repeatable:
                    raise StoreError(f"{error} It may have been done or not, so check before repeating it.") from error
                if attempt == self._retries:
                    raise StoreError(str(error)) from error
            backoff = FIRST_PAUSE_SECONDS * 2 ** min(attempt, 10) * random.uniform(1, 1.5)
            time.sleep(min(int(asked_pause) if asked_pause.isdecimal() else backoff, LONGEST_PAUSE_SECONDS))
            attempt += 1

    def json_of(self, response: httpx.Response) -> Any:
        return self._parsed(response.content) if response.content else None

    def lines(self, response: httpx.Response) -> Iterator[bytes]:
        """The lines of a streamed answer. httpx's own would also break at U+2028, which JSON leaves in its strings."""
        rest = bytearray()
        with self._reading(response):
            for piece in response.iter_bytes():
                *ends, start = piece.split(b"\n")
                for end in ends:
                    yield bytes(rest + end + b"\n")
                    rest.clear()
                rest += start

    def parts(self, response: httpx.Response) -> Iterator[dict[str, Any]]:
        """The objects of a streamed answer. A failure after its start comes as its last line."""
        for part in map(self._parsed, self.lines(response)):
            if "error" in part:
                raise _error_of(part["error"]["code"], part["error"]["message"])
            yield part

    def close(self) -> None:
        self._client.close()

    def _attempt(self, method: str, path: str, stream: bool, parts: dict[str, Any]) -> httpx.Response:
        if self._client.is_closed:
            raise StoreError("This memory is closed. Connect again.")
        try:
            response = self._client.send(self._client.build_request(method, path, **parts), stream=stream)
            if not response.is_success:
                response.read()
        except httpx.InvalidURL as error:
            raise InputError(f"The arguments cannot be sent: {error}.") from error
        except _NEVER_SENT as error:
            raise _BusyError(f"Cannot reach {self.url} ({error}). Check that `keepsay serve` runs there.") from error
        except httpx.ReadTimeout as error:  # The server may still be at work, and a repeat would add to its load.
            raise StoreError(f"{self.url} did not answer within the timeout. It may still finish the work.") from error
        except httpx.RequestError as error:
            raise _OutageError(f"The connection to {self.url} broke ({type(error).__name__}).") from error
        return response

    def _error_in(self, response: httpx.Response) -> KeepsayError:
        status, code = response.status_code, ""
        message = f"{self.url} answered {status} {response.reason_phrase}. Check that it is a Keepsay server's address."
        with suppress(ValueError, LookupError, TypeError):
            problem = response.json()["error"]
            code, message = str(problem["code"]), str(problem["message"])
        if status == 401:
            return UnknownTokenError(f"{self.url} does not know this token. Give its KEEPSAY_TOKEN or an API key.")
        if code in _ERRORS and status != 503:
            return _error_of(code, message)
        return _BY_STATUS.get(status, StoreError)(message)

    def _parsed(self, content: bytes) -> Any:
        try:
            return json.loads(content)
        except ValueError as error:
            raise StoreError(f"{self.url} did not answer in JSON. Check that it is a Keepsay server.") from error

    @contextmanager
    def _reading(self, response: httpx.Response) -> Iterator[None]:
        try:
            yield
        except httpx.RequestError as error:
            raise StoreError(f"The answer from {self.url} broke off ({type(error).__name__}).") from error
        finally:
            response.close()


def _error_of(code: str, message: str) -> KeepsayError:
    kind = _ERRORS.get(code, StoreError)
    if kind is MissingExtraError:  # Its constructor would write advice for this machine, and not for the server.
        return kind.__new__(kind, f"On the server: {message}")
    return kind(message)


def _address(url: str) -> httpx.URL:
    with suppress(httpx.InvalidURL, TypeError, UnicodeError):
        address = httpx.URL(url)
        is_bare = not (address.userinfo or address.query or address.fragment)
        if address.scheme in ("http", "https") and address.host and is_bare and (address.port or 0) < 1 << 16:
            return address
    # It may hold a password, so it is not repeated.
    raise InputError("Give the server's address, such as http://localhost:8765, and its token apart as token=.")
