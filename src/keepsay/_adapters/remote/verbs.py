"""Makes the remote form of a class from its own signatures and return types."""

import functools
import inspect
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeVar, get_type_hints

from pydantic import TypeAdapter, ValidationError

import keepsay
from keepsay import InputError, StoreError
from keepsay._adapters.remote.operations import Api
from keepsay._api.host.basics import known_filters

T = TypeVar("T")
Method = Callable[..., Any]


class Remote:
    """`_subject` are the arguments that every call of this object has, such as a task's id."""

    def __init__(self, api: Api, **subject: Any) -> None:
        self._api, self._subject = api, subject

    def _call(self, method: Method, route: "Route", arguments: Mapping[str, Any]) -> Any:
        sent = self._subject | route.arguments(self._api, method, arguments)
        return value_of(_returns(method), self._api.call(route.operation, **sent))


@dataclass(frozen=True)
class Route:
    """The operation behind a verb. `renamed` gives the operation's name for an argument, where it has another."""

    operation: str
    renamed: Mapping[str, str] = field(default_factory=dict)

    def arguments(self, api: Api, method: Method, given: Mapping[str, Any]) -> dict[str, Any]:
        """What to send. An argument that the operation lacks is no fault while it has its default."""
        parameters, places = _signature(method).parameters, api.operation(self.operation).places
        sent = {}
        for name, value in given.items():
            there, default = self.renamed.get(name, name), parameters[name].default if name in parameters else None
            is_default = type(value) is type(default) and value == default
            if not is_default or (value is not None and there in places):
                sent[there] = value
        return sent


def derived(
    *, routes: Mapping[str, Route] | None = None, local_only: Collection[str] = (), inherited: Collection[str] = ()
) -> Callable[[type[T]], type[T]]:
    """Gives a subclass of `Remote` and of a local class each public method that it does not write itself.

    A method calls the operation of its own name, unless `routes` names another. `inherited` ones only call others.
    """

    def complete(remote: type[T]) -> type[T]:
        local = remote.__bases__[-1]
        for name, method in inspect.getmembers(local, inspect.isfunction):
            if name[0] != "_" and name not in vars(remote) and name not in inherited:
                route = (routes or {}).get(name, Route(name))
                setattr(remote, name, _refusing(method) if name in local_only else _calling(method, route))
        return remote

    return complete


def named(method: Method, /, *args: Any, **kwargs: Any) -> dict[str, Any]:
    """The arguments of a call to a method, by name and with their defaults."""
    bound = _signature(method).bind(None, *args, **kwargs)
    bound.apply_defaults()
    arguments: dict[str, Any] = {}
    for name, value in list(bound.arguments.items())[1:]:
        is_filters = bound.signature.parameters[name].kind is inspect.Parameter.VAR_KEYWORD
        arguments |= known_filters(value) if is_filters else {name: value}
    return arguments


def value_of(kind: Any, answer: Any) -> Any:
    """An answer as the type that the local verb returns. A route wraps a lone number or text in an object."""
    if kind is type(None):
        return None
    if kind in (int, str) and isinstance(answer, dict):
        answer = next(iter(answer.values()), None)
    try:
        return _reader(kind).validate_python(answer)
    except ValidationError as error:
        fault = error.errors()[0]
        raise StoreError(
            f"The server's answer cannot be read ({'.'.join(map(str, fault['loc']))}: {fault['msg']})."
            " Install the server's version of Keepsay here."
        ) from None


def _calling(method: Method, route: Route) -> Method:
    @functools.wraps(method)
    def call(self: Remote, /, *args: Any, **kwargs: Any) -> Any:
        return self._call(method, route, named(method, *args, **kwargs))

    call.route = route  # type: ignore[attr-defined]
    return call


def _refusing(method: Method) -> Method:
    @functools.wraps(method)
    def refuse(*_: Any, **__: Any) -> Any:
        raise InputError(f"{method.__qualname__} cannot be done through a server. Run it where the store is.")

    return refuse


_signature = functools.cache(inspect.signature)


@functools.cache
def _reader(kind: Any) -> TypeAdapter[Any]:
    return TypeAdapter(kind)


@functools.cache
def _returns(method: Method) -> Any:
    return get_type_hints(method, localns={name: getattr(keepsay, name) for name in keepsay.__all__})["return"]
