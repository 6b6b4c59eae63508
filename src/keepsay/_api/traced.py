"""Gives a method of `Memory` a span."""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

Method = TypeVar("Method", bound=Callable[..., Any])


def traced(method: Method) -> Method:
    @wraps(method)
    def in_span(self: Any, /, *arguments: Any, **options: Any) -> Any:
        with self._user_store.runtime.tracer.span(f"keepsay.{method.__name__}"):
            return method(self, *arguments, **options)

    return cast(Method, in_span)
