"""What a person needs to look their memory over: what has changed, what is in doubt, and who is who."""

from keepsay._api.memory import Memory
from keepsay._base.types import Page
from keepsay._graph import portrait
from keepsay._graph.portrait import Portrait
from keepsay._records import changes
from keepsay._records.changes import Change, Doubt

__all__ = ["Change", "Doubt", "Portrait", "answer_doubt", "latest_changes", "open_doubts", "portrait_of"]


def latest_changes(memory: Memory, limit: int, after: str | None) -> Page[Change]:
    return changes.changes(memory._user_store, limit=limit, after=after)


def open_doubts(memory: Memory, limit: int) -> list[Doubt]:
    return changes.doubts(memory._user_store, limit)


def answer_doubt(memory: Memory, earlier: str, later: str, *, replaces: bool) -> None:
    changes.answer(memory._user_store, earlier, later, replaces=replaces)


def portrait_of(memory: Memory, entity: str, depth: int, limit: int) -> Portrait:
    return portrait.portrait(memory._user_store, entity, depth, limit)
