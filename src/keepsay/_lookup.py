"""Finds what an id or a short reference names, to show it or to forget it."""

import re

from keepsay._entries import ID_LENGTH, Entry
from keepsay._errors import InputError, NotFoundError
from keepsay._log.forget import forget_entries
from keepsay._space import Space
from keepsay._store import log
from keepsay._store.users import Tx
from keepsay._types import Event, Record

SHORTEST_REFERENCE = 4

_REFERENCE = re.compile(rf"\[?([a-z]{{{SHORTEST_REFERENCE},{ID_LENGTH}}})\]?")


def find(tx: Tx, reference: str) -> Entry:
    if not isinstance(reference, str):
        raise InputError(f"An id must be a string, not {type(reference).__name__}.")
    spelled = _REFERENCE.fullmatch(reference.strip().lower())
    found = log.by_prefix(tx, spelled[1], 2) if spelled else []
    if not found:
        raise NotFoundError(f"Nothing in this user's memory has the id {reference[:60]!r}.")
    if len(found) > 1:
        raise InputError(f"More than one id starts with {reference!r}. Give more of it.")
    return found[0]


def get(space: Space, reference: str) -> Event | Record:
    with space.read() as tx:
        return find(tx, reference).as_event()


def forget(space: Space, reference: str) -> int:
    with space.write() as tx:
        count = forget_entries(space, tx, [find(tx, reference)])
    space.runtime.wake(space.user)
    return count
