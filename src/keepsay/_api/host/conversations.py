"""Storing and recalling conversations that a host brings in itself, such as a coding agent's."""

from collections.abc import Iterable
from dataclasses import replace

from keepsay._api.memory import Memory
from keepsay._base.entries import Draft, derived_id
from keepsay._base.types import Event
from keepsay._log.append import append
from keepsay._recall import search
from keepsay._recall.augment import recall
from keepsay._recall.filters import Filters
from keepsay._recall.request import query_of
from keepsay._records import surroundings
from keepsay._records.surroundings import Surroundings
from keepsay._sources.chats.claude_code import clean
from keepsay._store import log

__all__ = ["Surroundings", "add_agent_turn", "add_drafts", "around", "core_context", "earlier_context"]


def add_drafts(memory: Memory, drafts: Iterable[Draft]) -> list[Event]:
    """Like `add_many`, but a draft can name its source."""
    return [outcome.entry.as_event() for outcome in append(memory._user_store, drafts)]


def add_agent_turn(memory: Memory, draft: Draft, turn_id: str) -> Event | None:
    """Stores a turn of Claude Code without the program's own markup. With an id, a repeat adds nothing."""
    if not (said := clean(draft.text)):
        return None
    ref = derived_id(turn_id, draft.role, said) if turn_id else None
    return add_drafts(memory, [replace(draft, text=said, ref=ref)])[0]


def core_context(memory: Memory, scope: str, max_tokens: int) -> str:
    """Core memory alone, from this scope and from no scope."""
    filters = Filters(scope=(scope, None), before_key=0)
    return search.context(memory._user_store, query_of(memory._user_store, "?"), filters, max_tokens).text


def earlier_context(memory: Memory, turn: Event, scope: str, max_tokens: int) -> str:
    """What was stored before a turn and bears on it, from this scope and from no scope. Empty if nothing does."""
    with memory._user_store.read() as tx:
        stored = log.by_ids(tx, [turn.id]).get(turn.id)
    filters = Filters(scope=(scope, None), before_key=stored.key if stored else None)
    found = recall(memory._user_store, [{"content": turn.text}], filters, max_tokens)
    return found.text if found.hits else ""


def around(memory: Memory, id: str, reach: int) -> Surroundings:
    return surroundings.surroundings(memory._user_store, id, reach)
