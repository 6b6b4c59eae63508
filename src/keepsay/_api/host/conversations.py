"""Storing and recalling conversations that a host brings in itself, such as a coding agent's."""

from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING

from keepsay._api.memory import Memory
from keepsay._ask import turns
from keepsay._ask.turns import Chat, ChatMessage
from keepsay._base.entries import Draft
from keepsay._base.projects import scopes_of
from keepsay._base.types import Event, Page
from keepsay._log.append import append
from keepsay._recall.augment import recall
from keepsay._recall.brief import brief
from keepsay._recall.filters import Filters
from keepsay._records import surroundings
from keepsay._records.surroundings import Surroundings
from keepsay._sources.chats.claude_code import clean
from keepsay._sources.chats.claude_code_turns import HOOK, hook_ref, imported_turn
from keepsay._store import log
from keepsay._store.filters import stored_scopes

if TYPE_CHECKING:
    from keepsay._tasks.task import Task

__all__ = [
    "Chat",
    "ChatMessage",
    "Surroundings",
    "add_agent_turn",
    "add_drafts",
    "all_scopes",
    "around",
    "chat_messages",
    "chats",
    "earlier_context",
    "project_brief",
    "project_scopes",
    "start_task",
]


def add_drafts(memory: Memory, drafts: Iterable[Draft]) -> list[Event]:
    """Like `add_many`, but a draft can name its source."""
    return [outcome.entry.as_event() for outcome in append(memory._user_store, drafts)]


def add_agent_turn(memory: Memory, draft: Draft, prompt_id: str, call_id: str) -> Event | None:
    """Stores a turn of Claude Code without the program's own markup, unless an import has brought it in already.

    With the id of its prompt, or else of this call of the hook, a repeat adds nothing.
    """
    if not (said := clean(draft.text)):
        return None
    ref = hook_ref(prompt_id or call_id, draft.role, said) if prompt_id or call_id else None
    turn = replace(draft, text=said, source=HOOK, ref=ref)
    with memory._user_store.read() as tx:
        imported = imported_turn(tx, turn, prompt_id)
    return imported.as_event() if imported else add_drafts(memory, [turn])[0]


def project_scopes(memory: Memory, project: str) -> list[str]:
    """Every scope under which something of this project may be stored."""
    return scopes_of(project, all_scopes(memory))


def all_scopes(memory: Memory) -> list[str]:
    """Those of the user's own memory, and then those of the shared ones."""
    scopes: list[str] = []
    for each in (memory._user_store, *memory._user_store.shared):
        with each.read() as tx:
            scopes += stored_scopes(tx)
    return list(dict.fromkeys(scopes))


def project_brief(memory: Memory, project: str, max_tokens: int) -> str:
    return brief(memory._user_store, project_scopes(memory, project), max_tokens)


def earlier_context(memory: Memory, turn: Event, project: str, max_tokens: int) -> str:
    """What was stored before a turn and bears on it, from this project and from no scope. Empty if nothing does."""
    with memory._user_store.read() as tx:
        stored = log.by_ids(tx, [turn.id]).get(turn.id)
    filters = Filters(scope=(*project_scopes(memory, project), None), before_key=stored.key if stored else None)
    found = recall(memory._user_store, [{"content": turn.text}], filters, max_tokens)
    return found.text if found.hits else ""


def start_task(memory: Memory, goal: str, project: str | None) -> "Task":
    from keepsay._tasks.task import open_task

    return open_task(memory._user_store, goal, scope=project)


def chats(memory: Memory, limit: int, after: str | None) -> Page[Chat]:
    return turns.chats(memory._user_store, limit=limit, after=after)


def chat_messages(memory: Memory, session: str, limit: int, after: str | None) -> Page[ChatMessage]:
    return turns.messages(memory._user_store, session, limit=limit, after=after)


def around(memory: Memory, id: str, reach: int) -> Surroundings:
    return memory._user_store.first_to_find(lambda each: surroundings.surroundings(each, id, reach))
