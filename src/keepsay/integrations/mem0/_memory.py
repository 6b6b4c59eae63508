"""mem0's verbs. A memory is one message, kept word for word."""

import math
from collections import defaultdict
from collections.abc import Mapping
from datetime import UTC, date, datetime
from typing import Any, Self
from uuid import uuid4

import keepsay
from keepsay import Event, InputError
from keepsay.integrations._exact import FILLER, MOST_RESULTS, add_version, all_events, blocking
from keepsay.integrations.mem0 import _items as items
from keepsay.integrations.mem0._config import options_of
from keepsay.integrations.mem0._directory import current, directory_of
from keepsay.integrations.mem0._filters import where_of
from keepsay.integrations.mem0._importing import messages_in
from keepsay.integrations.mem0._items import OWN, Item

Results = dict[str, list[Item]]

_UNCHANGED: Any = object()
_REPEATS_LOOKED_AT = 10
_IMPORTED_AT_ONCE = 500
# Keepsay's scores have no bounds, and an unrelated hit lies about this far below a good one.
_SCORE_SPREAD = 10


class Memory:
    """Takes mem0's config, and any argument of `keepsay.Memory`, such as `store`. Or give an open one as `memory`."""

    def __init__(self, config: Any = None, *, memory: keepsay.Memory | None = None, **options: Any) -> None:
        if memory is not None and (config or options):
            raise InputError("Give either an open memory, or a config and options to open one with.")
        self._owns_memory = memory is None
        self._memory = blocking(memory or keepsay.Memory(**options_of(config or {}) | options))
        self._directory = directory_of(self._memory)

    @classmethod
    def from_config(cls, config_dict: Mapping[str, Any], **options: Any) -> Self:
        return cls(config_dict, **options)

    def add(
        self,
        messages: Any,
        *,
        user_id: str | None = None,
        agent_id: str | None = None,
        run_id: str | None = None,
        metadata: Mapping[str, Any] | None = None,
        timestamp: datetime | str | float | None = None,
        expiration_date: date | str | None = None,
        infer: bool = True,
        memory_type: str | None = None,
        prompt: str | None = None,
    ) -> Results:
        """Keeps each message as a memory. With `infer`, one that is already held is not added again."""
        if not (ids := items.checked_ids(user_id, agent_id, run_id)):
            raise InputError("Give at least one of user_id, agent_id and run_id.")
        if memory_type not in (None, "procedural_memory"):
            raise InputError("The only memory_type is 'procedural_memory'.")
        shared = items.own_metadata(metadata) | ids
        optional = {"expiration_date": items.day(expiration_date), "memory_type": memory_type}
        shared |= {name: value for name, value in optional.items() if value}
        at = _moment(timestamp or shared.pop("created_at", None) or items.now())
        memory, new = self._directory.memory_of(ids.get("user_id")), list[dict[str, Any]]()
        for text, speaker in items.said(messages):
            held = shared | speaker
            if not (infer and _said_again(memory, text, held, at)):
                details = items.details(held, str(uuid4()), at.isoformat(), at.isoformat())
                new.append({"text": text, "at": at, **details})
        added = map(items.item_of, self._directory.add(ids.get("user_id"), new))
        names = ("id", "memory") if infer else ("id", "memory", "actor_id", "role")
        return {"results": [{name: item.get(name) for name in names} | {"event": "ADD"} for item in added]}

    def get(self, memory_id: str) -> Item | None:
        found = self._directory.find(memory_id)
        return items.item_of(found[1]) | {"score": None} if found else None

    def get_all(
        self,
        *,
        filters: Mapping[str, Any] | None = None,
        top_k: int | None = None,
        show_expired: bool = False,
        user_id: str | None = None,
        agent_id: str | None = None,
        run_id: str | None = None,
        limit: int | None = None,
    ) -> Results:
        """Newest first."""
        ids = items.checked_ids(user_id, agent_id, run_id)
        most, (memories, where) = _most(top_k, limit, ids), self._select(filters, ids, show_expired)
        events = [each for memory in memories if most for each in memory.events(newest_first=True, limit=most, **where)]
        events.sort(key=lambda event: event.at, reverse=True)
        return {"results": [items.item_of(event) for event in events[:most]]}

    def search(
        self,
        query: str,
        *,
        filters: Mapping[str, Any] | None = None,
        top_k: int | None = None,
        threshold: float | None = None,
        rerank: bool = False,
        explain: bool = False,
        reference_date: datetime | str | float | None = None,
        show_expired: bool = False,
        user_id: str | None = None,
        agent_id: str | None = None,
        run_id: str | None = None,
        limit: int | None = None,
    ) -> Results:
        """Best first. A score is relative to the best hit, which has 1."""
        ids = items.checked_ids(user_id, agent_id, run_id)
        most, (memories, where) = _most(top_k, limit, ids), self._select(filters, ids, show_expired)
        where["now"] = None if reference_date is None else _moment(reference_date)
        hits = [(hit, each) for each in memories if most for hit in each.search(query, most, explain=explain, **where)]
        hits.sort(key=lambda pair: pair[0].score, reverse=True)
        results: dict[str, Item] = {}
        for hit, memory in hits[:most]:
            score = math.exp((hit.score - hits[0][0].score) / _SCORE_SPREAD)
            if score >= (threshold or 0) and (event := current(memory, hit.ref)):
                why = {"score_details": dict(hit.explanation.signals)} if hit.explanation else {}
                results.setdefault(event.id, items.item_of(event) | {"score": score} | why)
        return {"results": list(results.values())}

    def update(
        self,
        memory_id: str,
        text: str | None = None,
        metadata: Mapping[str, Any] | None = None,
        expiration_date: date | str | None = _UNCHANGED,
        data: str | None = None,
    ) -> dict[str, str]:
        """Changes what is given. Metadata is merged into what the memory has."""
        text = data if text is None else text
        if text is None and metadata is None and expiration_date is _UNCHANGED:
            raise InputError("Give at least one of text, metadata and expiration_date.")
        memory, event = self._existing(memory_id)
        held = {**event.metadata, **items.own_metadata(metadata)}
        if expiration_date is not _UNCHANGED:
            held["expiration_date"] = items.day(expiration_date)
        details = items.revised(event, held, items.now())
        if text is None:
            text, details["at"] = event.text.removesuffix(FILLER), event.at
        add_version(memory, event, text, **details)
        return {"message": "Memory updated successfully!"}

    def delete(self, memory_id: str) -> dict[str, str]:
        """Forgets a memory for good, with its history."""
        memory, event = self._existing(memory_id)
        self._directory.forget(memory, [event])
        return {"message": "Memory deleted successfully!"}

    def delete_all(
        self, user_id: str | None = None, agent_id: str | None = None, run_id: str | None = None
    ) -> dict[str, str]:
        memories, where = self._select(None, items.checked_ids(user_id, agent_id, run_id), show_expired=True)
        for memory in memories:
            self._directory.forget(memory, all_events(memory, **where))
        return {"message": "Memories deleted successfully!"}

    def history(self, memory_id: str) -> list[Item]:
        if not (found := self._directory.find(memory_id)):
            return []
        memory, current = found
        earlier = [each for each in memory.history(current.id) if isinstance(each, Event) and each.ref == current.ref]
        rows: list[Item] = []
        for event in earlier or [current]:
            item, old = items.item_of(event), rows[-1]["new_memory"] if rows else None
            change = {"old_memory": old, "new_memory": item["memory"], "event": "UPDATE" if rows else "ADD"}
            about = {name: item.get(name) for name in ("created_at", "updated_at", "actor_id", "role")}
            rows.append({"id": event.id, "memory_id": item["id"], "is_deleted": False} | change | about)
        return rows

    def reset(self) -> None:
        """Forgets every memory that came through this class, and nothing else in the store."""
        self._directory.forget_everything()

    def import_memories(self, source: Any) -> int:
        """Copies memories from mem0 with their ids, dates and metadata, and counts those that are new here.

        `source` is an open `mem0.Memory`, a result of its `get_all`, or the path of such a result saved as JSON.
        """
        by_id, by_user = {each["metadata"][OWN]["id"]: each for each in messages_in(source)}, defaultdict(list)
        held = self._directory.held(by_id)
        for id, message in by_id.items():
            if id not in held:
                by_user[message["metadata"].get("user_id")].append(message)
        for user_id in by_user:  # A user who is out of reach is refused before anything is stored.
            self._directory.memory_of(user_id)
        return sum(
            len(self._directory.add(user_id, messages[start : start + _IMPORTED_AT_ONCE]))
            for user_id, messages in by_user.items()
            for start in range(0, len(messages), _IMPORTED_AT_ONCE)
        )

    def close(self) -> None:
        if self._owns_memory:
            self._memory.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _existing(self, memory_id: str) -> tuple[keepsay.Memory, Event]:
        if found := self._directory.find(memory_id):
            return found
        raise InputError(f"Memory with id {memory_id} not found.")

    def _select(
        self, filters: Mapping[str, Any] | None, ids: dict[str, str], show_expired: bool
    ) -> tuple[list[keepsay.Memory], dict[str, Any]]:
        """The users to read, and the filters for each."""
        user_id, where = where_of(filters, ids, show_expired=show_expired)
        return [self._directory.memory_of(user_id)] if user_id else self._directory.everyone(), where


def _most(top_k: int | None, limit: int | None, ids: Mapping[str, str]) -> int:
    """Ids as arguments are 1.x's form, whose default is 100. That of 2.x is 20."""
    most = next(each for each in (top_k, limit, 100 if ids else 20) if each is not None)
    if not isinstance(most, int) or not 0 <= most <= MOST_RESULTS:
        raise InputError(f"top_k must be a whole number from 0 to {MOST_RESULTS:,}.")
    return most


def _moment(value: datetime | str | float) -> datetime:
    try:
        moment = datetime.fromtimestamp(value, UTC) if isinstance(value, int | float) else value
        moment = moment if isinstance(moment, datetime) else datetime.fromisoformat(str(moment))
    except (ValueError, OverflowError, OSError):
        raise InputError(f"Cannot read {str(value)[:60]!r} as a time. Use ISO form, or seconds since 1970.") from None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def _said_again(memory: keepsay.Memory, text: str, held: Mapping[str, Any], at: datetime) -> bool:
    """Whether this very memory is held. If so it is dated anew, since saying it again can undo a change."""
    where: dict[str, Any] = {"scope": [held.get("agent_id")], "session": [held.get("run_id")], "metadata": {OWN: "*"}}
    for hit in memory.search(text.strip()[:1000], _REPEATS_LOOKED_AT, **where):
        event = current(memory, hit.ref) if {**hit.metadata, OWN: None} == {**held, OWN: None} else None
        if event and event.text.removesuffix(FILLER) == text:
            if at > event.at:
                add_version(memory, event, text, at=at, **items.revised(event, held, at.isoformat()))
            return True
    return False
