"""Picks one line of talk from a conversation that edits and retries have made a tree."""

from collections.abc import Callable, Mapping
from datetime import datetime

ABANDONED = "message that was edited or retried"


def branch(parents: Mapping[str, str], leaf: str) -> list[str]:
    """The keys from the root down to a leaf. A loop ends the walk."""
    path: dict[str, None] = {}
    while leaf in parents and leaf not in path:
        path[leaf] = None
        leaf = parents[leaf]
    return list(reversed(path))


def newest_leaf(parents: Mapping[str, str], time_of: Callable[[str], datetime | None]) -> str:
    """Of leaves that are equally new, the last in the file."""
    inner = set(parents.values())
    leaves = [key for key in parents if key not in inner] or list(parents)
    return max(reversed(leaves), key=lambda key: at.timestamp() if (at := time_of(key)) else 0, default="")
