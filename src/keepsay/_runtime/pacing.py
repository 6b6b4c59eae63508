"""Keeps the slow path from holding the interpreter while a caller waits."""

import time
from collections.abc import Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")


def giving_way(items: Iterable[T]) -> Iterator[T]:
    """Lets other threads run before each item. Else they wait up to 5 ms for the GIL after each database call."""
    for item in items:
        time.sleep(0)
        yield item
