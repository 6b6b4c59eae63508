"""Keeps the slow path from holding the interpreter while a caller waits."""

import time
from collections.abc import Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")


def giving_way(items: Iterable[T]) -> Iterator[T]:
    """Other threads may run before each item. Otherwise each call of theirs to the database costs them up to 5 ms."""
    for item in items:
        time.sleep(0)
        yield item
