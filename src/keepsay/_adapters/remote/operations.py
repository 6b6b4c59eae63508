"""Calls the operations that a server's OpenAPI document describes, with arguments given by name."""

import json
import secrets
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from datetime import date
from typing import Any, Self
from urllib.parse import quote

import httpx

from keepsay import InputError, NotFoundError, StoreError
from keepsay._adapters.remote.connection import Connection
from keepsay._api.host.basics import MAX_REQUEST_NESTING, storable, too_deep

_IDEMPOTENCY_KEY = "idempotency-key"
# Memory takes a whole number as its digits in these, where the routes take only text.
_LABELS = ("session", "speaker", "scope", "source", "ref")
# These hold the caller's own JSON, so a value that JSON lacks is refused and not converted.
_VERBATIM = ("metadata", "checkpoint")
# `forget` destroys more only for True itself, where a route would also take "yes" or 1.
_ONLY_IF_TRUE = ("everything", "repeats")
_IDS = ("id", "boundary")
# These bring or read what the language model is steered on, or concern the profile that holds the steering.
_STEERED = ("add", "add_many", "chat", "import_file", "consolidate", "profile", "change_profile")


@dataclass(frozen=True, kw_only=True)
class Operation:
    """`places` says where each argument goes: "path", "query", "header" or "body"."""

    method: str
    path: str
    places: Mapping[str, str]
    only_reads: bool


def operations_in(document: Mapping[str, Any]) -> dict[str, Operation]:
    found = {}
    for path, methods in document["paths"].items():
        for method, described in methods.items():
            places = {each["name"]: each["in"] for each in described.get("parameters", ())}
            body = described.get("requestBody", {}).get("content", {}).get("application/json", {}).get("schema", {})
            for option in body.get("anyOf", [body]):
                if name := option.get("$ref", "").rpartition("/")[2]:
                    places = dict.fromkeys(document["components"]["schemas"][name]["properties"], "body") | places
            only_reads = method == "get" or described.get("x-read-only", False)
            found[described["operationId"]] = Operation(
                method=method.upper(), path=path, places=places, only_reads=only_reads
            )
    return found


@dataclass(frozen=True)
class Api:
    """A server's operations. `whose` are the arguments that choose the memory, such as `user`, for every call.

    `steering` are the instructions and record types for each user's profile, and `steered` the users who have them.
    """

    connection: Connection
    operations: Mapping[str, Operation]
    whose: Mapping[str, Any] = field(default_factory=dict)
    steering: Mapping[str, Any] = field(default_factory=dict)
    steered: set[str | None] = field(default_factory=set)

    @classmethod
    def described_by(cls, connection: Connection, steering: Mapping[str, Any]) -> Self:
        try:
            document = connection.json_of(connection.send("GET", "/openapi.json", repeatable=True))
            if document["info"]["title"] == "Keepsay":
                return cls(connection, operations_in(document), steering=steering)
        except (LookupError, TypeError):
            pass
        raise StoreError(f"{connection.url} is not a Keepsay server. Give the address that `keepsay serve` prints.")

    def on_behalf_of(self, **whose: Any) -> Self:
        return replace(self, whose=whose)

    def operation(self, name: str) -> Operation:
        if name not in self.operations:
            raise StoreError(f"The server at {self.connection.url} has no operation {name}. Upgrade its Keepsay.")
        return self.operations[name]

    def call(self, name: str, /, **arguments: Any) -> Any:
        return self.connection.json_of(self.send(name, arguments))

    def send(
        self, name: str, arguments: Mapping[str, Any], *, upload: Iterable[bytes] | None = None, stream: bool = False
    ) -> httpx.Response:
        operation = self.operation(name)
        if self.steering:
            self._steer_before(name, arguments)
        placed: dict[str, dict[str, Any]] = {"path": {}, "query": {}, "header": {}, "body": {}}
        whose = {key: value for key, value in self.whose.items() if operation.places.get(key) == "query"}
        for key, value in {**whose, **arguments}.items():
            if key not in operation.places:
                raise InputError(f"The argument {key} cannot be sent to a server. Use it where the store is.")
            placed[operation.places[key]][key] = _plain(key, value)
        headers = {key: _header(key, value) for key, value in placed["header"].items()}
        if is_keyed := _IDEMPOTENCY_KEY in operation.places:
            headers[_IDEMPOTENCY_KEY] = secrets.token_urlsafe(16)
        if has_body := "body" in operation.places.values():
            headers["content-type"] = "application/json"
        return self.connection.send(
            operation.method,
            operation.path.format_map({key: _segment(key, value) for key, value in placed["path"].items()}),
            repeatable=operation.only_reads or is_keyed,
            stream=stream,
            # An address cannot hold an empty list, and leaving it out would ask for the default.
            params={key: "" if value == [] else value for key, value in placed["query"].items() if value is not None},
            headers=headers,
            content=_json(placed["body"]) if has_body else upload,
        )

    def _steer_before(self, name: str, arguments: Mapping[str, Any]) -> None:
        """It waits until it is needed, since a profile brings its user into being."""
        if name in _STEERED and (user := self.whose.get("user")) not in self.steered:
            replace(self, steering={}).call("change_profile", **self.steering)
            self.steered.add(user)
        elif name == "delete_user" or arguments.get("everything"):  # The profile goes too.
            self.steered.clear()


def _plain(name: object, value: Any, depth: int = 0) -> Any:
    """An argument as JSON holds it: times as text, and any collection as a list."""
    if depth > MAX_REQUEST_NESTING:
        raise too_deep("request", MAX_REQUEST_NESTING)
    if name in _ONLY_IF_TRUE:
        return value is True
    if name in _VERBATIM:
        return dict(value) if isinstance(value, Mapping) else value
    if isinstance(value, str):
        return storable(value)
    if isinstance(value, type) and hasattr(value, "model_json_schema"):  # It is one of the user's record types.
        return value.__name__ if name == "type" else value.model_json_schema()
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, Mapping):
        return {key: _plain(key if key in _VERBATIM else None, each, depth + 1) for key, each in value.items()}
    if isinstance(value, Iterable) and not isinstance(value, bytes):
        return [_plain(name, each, depth + 1) for each in value]
    return str(value) if name in _LABELS and type(value) is int else value


def _json(body: Mapping[str, Any]) -> bytes:
    try:
        return storable(json.dumps(body, allow_nan=False, ensure_ascii=False)).encode()
    except (TypeError, ValueError, RecursionError) as error:
        raise InputError(f"The arguments must hold JSON values only: {error}.") from error


def _segment(name: str, value: object) -> str:
    """Text for one place in a path, which cannot lead to another route."""
    if not isinstance(value, str) or not value.strip():
        raise InputError(f"The {name} must be a string that is not empty.")
    if name in _IDS and "/" in value:  # A server reads an escaped slash as a slash, and no id has one.
        raise NotFoundError(f"Nothing has the id {value[:40]!r}.")
    return quote(value, safe="").replace(".", "%2E")


def _header(name: str, value: object) -> str:
    if not (isinstance(value, str) and value.isascii() and value.isprintable()):
        raise InputError(f"The {name} must be printable ASCII to be sent to a server.")
    return value.strip()
