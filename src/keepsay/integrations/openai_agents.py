"""A session of the OpenAI Agents SDK, kept in Keepsay. What is said in it also becomes long-term memory."""

import asyncio
import json
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

from keepsay import Event, InputError, Memory, MissingExtraError, NotFoundError
from keepsay.integrations._exact import MOST_RESULTS, all_events, blocking, escape, from_json, restore, to_json

try:
    from agents import SessionSettings, TResponseInputItem
    from agents.memory.session_settings import resolve_session_limit
except ImportError as error:
    raise MissingExtraError("openai-agents", "The Agents SDK session") from error

__all__ = ["KeepsaySession"]

# The metadata that says where an event holds its item: "words" and "label" events have the rest under "item".
_FORM = "agents_form"
_MOST_METADATA_BYTES = 60_000


class KeepsaySession:
    """Pass it as `session=` to `Runner.run`. Its id is the `session` of its events."""

    def __init__(self, memory: Memory, session_id: str, *, session_settings: SessionSettings | None = None) -> None:
        self._memory = blocking(memory)
        self.session_id = session_id
        self.session_settings = session_settings

    async def get_items(self, limit: int | None = None) -> list[TResponseInputItem]:
        """The latest items, oldest first."""
        return await asyncio.to_thread(self._get, resolve_session_limit(limit, self.session_settings))

    async def add_items(self, items: list[TResponseInputItem]) -> None:
        """Stores all of the items or none."""
        await asyncio.to_thread(self._add, items)

    async def pop_item(self) -> TResponseInputItem | None:
        """Forgets the newest item, with all that was learned from it, and returns it."""
        return await asyncio.to_thread(self._pop)

    async def clear_session(self) -> None:
        """Forgets the items, with all that was learned from them."""
        await asyncio.to_thread(lambda: self._memory.forget(**self._own))

    @property
    def _own(self) -> dict[str, Any]:
        return {"session": self.session_id, "metadata": {_FORM: {"in": ["words", "label", "whole"]}}}

    def _latest(self, limit: int) -> list[Event]:
        return self._memory.events(newest_first=True, limit=limit, **self._own).items[::-1]

    def _get(self, limit: int | None) -> list[TResponseInputItem]:
        if limit is None or limit < 0:  # As in the SDK's own sessions, a negative limit is none.
            events = all_events(self._memory, **self._own)
        elif limit > MOST_RESULTS:
            events = all_events(self._memory, **self._own)[-limit:]
        else:
            events = self._latest(limit) if limit else []
        return [item for event in events if (item := self._item(event)) is not None]

    def _add(self, items: list[TResponseInputItem]) -> None:
        if items:
            # The log is in order of time, so a clock that was set back must not put these first.
            at = max([datetime.now(UTC), *(event.at for event in self._latest(1))])
            self._memory.add_many([_message(item) | {"at": at} for item in items], session=self.session_id)

    def _pop(self) -> TResponseInputItem | None:
        while latest := self._latest(1):
            item: TResponseInputItem | None = self._item(latest[0])
            with suppress(NotFoundError):  # Another caller took this one.
                self._memory.forget(latest[0].id)
                if item is not None:
                    return item
        return None

    def _item(self, event: Event) -> Any:
        form = event.metadata[_FORM]
        item = from_json(restore(self._memory, event.text if form == "whole" else event.metadata["item"]))
        if item is not None and form == "words":
            holder, name = _places(item)[0]
            holder[name] = restore(self._memory, event.text)
        return item


def _message(item: Any) -> dict[str, Any]:
    """Words are kept once, as the text, so that forgetting them leaves no copy. Tool traffic is not searched."""
    if not isinstance(item, dict):
        raise InputError(f"A session's item is a dict, not {type(item).__name__}.")
    rest = from_json(whole := to_json(item))
    form, role, text = "label", "system", f"({rest.get('type') or 'message'})"
    if rest.get("role") in ("user", "assistant") and (places := _places(rest)):
        holder, name = places[0]
        if "<memory" not in holder[name]:  # Memory must not learn from a context of its own.
            form, role, text, holder[name] = "words", rest["role"], holder[name], ""
    spelled = escape(to_json(rest))
    if len(json.dumps(spelled)) > _MOST_METADATA_BYTES:
        return {"role": "system", "text": escape(whole), "metadata": {_FORM: "whole"}}
    return {"role": role, "text": escape(text), "metadata": {_FORM: form, "item": spelled}}


def _places(item: dict[str, Any]) -> list[tuple[dict[str, Any], str]]:
    """Where a message holds text."""
    content = item.get("content")
    if isinstance(content, str):
        return [(item, "content")]
    parts = content if isinstance(content, list) else []
    return [(part, "text") for part in parts if isinstance(part, dict) and isinstance(part.get("text"), str)]
