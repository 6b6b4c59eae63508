"""Any program's messages, from rows of JSON or of a table. Fields are found by their usual names."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime
from functools import lru_cache
from typing import Any

from keepsay._base.entries import Draft, derived_id
from keepsay._base.errors import InputError
from keepsay._base.types import Role
from keepsay._sources.files import File
from keepsay._sources.reading import Caveat, ContentRefs, Item, Skipped, as_dict, as_text, each, record_of, text_blocks
from keepsay._sources.times import date_order, moment

SOURCE = "messages"
TEXT = ("text", "content", "message", "body", "msg")
SPEAKER = ("speaker", "sender", "sendername", "author", "from", "username", "user", "name")
TIME = ("at", "timestamp", "datetime", "createdat", "sentat", "date", "time", "created", "ts", "timestampms")
SESSION = ("session", "sessionid", "conversation", "conversationid", "thread", "threadid", "chat", "chatid", "channel")
_ROLES: dict[str, Role] = {
    **dict.fromkeys(("user", "human"), "user"),
    **dict.fromkeys(("assistant", "ai", "bot", "model"), "assistant"),
    **dict.fromkeys(("system", "developer", "tool", "function"), "system"),
}


def read_rows(file: File, rows: Callable[[], Iterable[Any]], unit: str) -> Iterator[Item]:
    order = date_order(_times(rows()), file.options)
    refs = ContentRefs()

    def message(fields: dict[str, Any]) -> Iterator[Item]:
        if fields.keys().isdisjoint(TEXT):
            raise InputError(f"has none of the fields {', '.join(TEXT)}")
        text = _text(fields)
        speaker, role = _who(fields)
        if role == "system" or not text:
            yield Skipped("system, tool or reasoning message" if text else "message without text")
            return
        when, session = time_of(fields), as_text(first_of(fields, SESSION))
        at = moment(when, file.zone, order)
        if when and not at:
            raise InputError("its time cannot be read: write it as 2026-03-04 19:05")
        if not at:
            yield Caveat("message without a time, dated at the import")
        yield Draft(
            text=text,
            at=at,
            speaker=speaker,
            role=role,
            session=session or file.path.stem,
            source=SOURCE,
            ref=ref_of(fields, at, refs),
            metadata=as_dict(fields.get("metadata")),
        )

    yield from each(rows(), lambda row: message(fields_of(record_of(row))), unit)


def ref_of(fields: dict[str, Any], at: datetime | None, refs: ContentRefs) -> str:
    """Many files number their rows from 1, so an id stands for a message only together with its time."""
    identity = (as_text(first_of(fields, SESSION)), at and at.timestamp(), *_who(fields))
    key = as_text(first_of(fields, ("id", "messageid", "uuid")))
    return as_text(fields.get("ref")) or (derived_id(*identity, key) if key and at else refs(*identity, _text(fields)))


def _text(fields: dict[str, Any]) -> str:
    return "\n".join(text_blocks(first_of(fields, TEXT)))


def _times(rows: Iterable[Any]) -> Iterator[str]:
    try:
        yield from (time_of(fields_of(as_dict(row))) for row in rows)
    except InputError:
        return  # The second pass meets the same fault, after giving the messages before it.


@lru_cache(maxsize=256)
def keyword(name: str) -> str:
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", name).casefold())


def fields_of(record: dict[str, Any]) -> dict[str, Any]:
    return {keyword(name): value for name, value in record.items()}


def first_of(fields: dict[str, Any], names: Iterable[str]) -> Any:
    return next((fields[name] for name in names if fields.get(name) not in (None, "")), None)


def time_of(fields: dict[str, Any]) -> str:
    day, clock = as_text(fields.get("date")), as_text(fields.get("time"))
    apart = day and ":" not in day and re.match(r"\d\d?:\d\d", clock)
    return f"{day} {clock}" if apart else as_text(first_of(fields, TIME))


def _who(fields: dict[str, Any]) -> tuple[str | None, Role]:
    who = first_of(fields, SPEAKER)
    speaker = as_text(first_of(fields_of(who), ("name", "username", "role", "id")) if isinstance(who, dict) else who)
    role = as_text(fields.get("role"))
    if not role and speaker.casefold() in ("user", "human", "assistant", "system"):
        return None, _ROLES[speaker.casefold()]
    if keyword(role) in _ROLES:
        return speaker or None, _ROLES[keyword(role)]
    # Where messages name their speakers, one that names none must not pass for the owner's.
    return speaker or role or (
        "unknown" if any(fields.get(name, 0) is None for name in ("from", "author")) else None
    ), "user"
