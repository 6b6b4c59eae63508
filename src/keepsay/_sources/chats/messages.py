"""Any program's messages, as JSON, JSON Lines or CSV. Fields are found by their usual names."""

import csv
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from itertools import islice
from typing import Any

from keepsay._entries import Draft, derived_id
from keepsay._errors import InputError
from keepsay._sources.files import MAX_TEXT_BYTES, File
from keepsay._sources.json_records import records
from keepsay._sources.reading import (
    Caveat,
    ContentRefs,
    Failed,
    Item,
    Options,
    Skipped,
    as_dict,
    as_list,
    as_text,
    each,
    record_of,
    text_blocks,
)
from keepsay._sources.times import date_order, moment
from keepsay._types import Role

_TEXT = ("text", "content", "message", "body", "msg")
_SPEAKER = ("speaker", "sender", "sendername", "author", "from", "username", "user", "name")
_TIME = ("at", "timestamp", "datetime", "createdat", "sentat", "date", "time", "created", "ts", "timestampms")
_SESSION = ("session", "sessionid", "conversation", "conversationid", "thread", "threadid", "chat", "chatid", "channel")
_ROLES: dict[str, Role] = {
    **dict.fromkeys(("user", "human"), "user"),
    **dict.fromkeys(("assistant", "ai", "bot", "model"), "assistant"),
    **dict.fromkeys(("system", "developer", "tool", "function"), "system"),
}
_HEADER_WITHIN = 20


def recognises(record: dict[str, Any]) -> bool:
    first = next(iter(as_list(record.get("messages"))), record)
    fields = _fields(as_dict(first))
    has_text = any(isinstance(fields.get(name), str | list) for name in _TEXT)
    return has_text and not fields.keys().isdisjoint({"text", "role", *_SPEAKER, *_TIME} - {"name"})


def is_table(head: str) -> bool:
    return _header(head.split("\n")) is not None


def read_json(file: File, options: Options) -> Iterator[Item]:
    return _read(file, options, lambda: _flattened(records(file)), "message")


def read_csv(file: File, options: Options) -> Iterator[Item]:
    return _read(file, options, lambda: _rows(file), "row")


def _read(file: File, options: Options, rows: Callable[[], Iterable[Any]], unit: str) -> Iterator[Item]:
    order = date_order(_times(rows()), options)
    file.position = 0
    refs = ContentRefs()

    def message(fields: dict[str, Any]) -> Iterator[Item]:
        if fields.keys().isdisjoint(_TEXT):
            raise InputError(f"has none of the fields {', '.join(_TEXT)}")
        text = "\n".join(text_blocks(_first(fields, _TEXT)))
        speaker, role = _who(fields)
        if role == "system" or not text:
            yield Skipped("system, tool or reasoning message" if text else "message without text")
            return
        when, session = _time(fields), as_text(_first(fields, _SESSION))
        at = moment(when, options.zone, order)
        if when and not at:
            raise InputError("its time cannot be read: write it as 2026-03-04 19:05")
        if not at:
            yield Caveat("message without a time, dated at the import")
        # Many files number their rows from 1, so an id stands for a message only together with its time.
        identity = (session, at and at.timestamp(), speaker, role)
        key = as_text(_first(fields, ("id", "messageid", "uuid")))
        ref = as_text(fields.get("ref")) or (derived_id(*identity, key) if key and at else refs(*identity, text))
        yield Draft(
            text=text,
            at=at,
            speaker=speaker,
            role=role,
            session=session or file.path.stem,
            source="messages",
            ref=ref,
            metadata=as_dict(fields.get("metadata")),
        )

    yield from each(rows(), lambda row: message(_fields(record_of(row))), unit)


def _times(rows: Iterable[Any]) -> Iterator[str]:
    try:
        yield from (_time(_fields(as_dict(row))) for row in rows)
    except InputError:
        return  # The second pass meets the same fault, after giving the messages before it.


def _flattened(found: Iterable[Any]) -> Iterator[Any]:
    """A record with a list of messages is a conversation, and lends them its name and time."""
    for record in found:
        if messages := as_list(as_dict(record).get("messages")):
            outer = _fields(record)
            session = as_text(_first(outer, (*_SESSION, "id", "title"))) or derived_id(messages[0])
            for message in messages:
                time = _time(_fields(as_dict(message))) or _time(outer)
                yield {"session": session, **message, "at": time} if isinstance(message, dict) else message
        else:
            yield record


@lru_cache(maxsize=256)
def _keyword(name: str) -> str:
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", name).casefold())


def _fields(record: dict[str, Any]) -> dict[str, Any]:
    return {_keyword(name): value for name, value in record.items()}


def _first(fields: dict[str, Any], names: Iterable[str]) -> Any:
    return next((fields[name] for name in names if fields.get(name) not in (None, "")), None)


def _time(fields: dict[str, Any]) -> str:
    day, clock = as_text(fields.get("date")), as_text(fields.get("time"))
    apart = day and ":" not in day and re.match(r"\d\d?:\d\d", clock)
    return f"{day} {clock}" if apart else as_text(_first(fields, _TIME))


def _who(fields: dict[str, Any]) -> tuple[str | None, Role]:
    who = _first(fields, _SPEAKER)
    speaker = as_text(_first(_fields(who), ("name", "username", "role", "id")) if isinstance(who, dict) else who)
    role = as_text(fields.get("role"))
    if not role and speaker.casefold() in ("user", "human", "assistant", "system"):
        return None, _ROLES[speaker.casefold()]
    if _keyword(role) in _ROLES:
        return speaker or None, _ROLES[_keyword(role)]
    # Where messages name their speakers, one that names none must not pass for the owner's.
    return speaker or role or (
        "unknown" if any(fields.get(name, 0) is None for name in ("from", "author")) else None
    ), "user"


def _header(lines: Iterable[str]) -> tuple[int, str] | None:
    """The header's line and the separator. Titles and notes may stand above it."""
    for number, line in enumerate(islice(lines, _HEADER_WITHIN)):
        for separator in ",;\t|":
            names = {_keyword(name) for name in line[:10_000].split(separator)}
            if names.intersection(_TEXT) and names.intersection({"role", "id", "ref", *_SPEAKER, *_TIME, *_SESSION}):
                return number, separator
    return None


def _rows(file: File) -> Iterator[dict[str, str] | Failed]:
    header = _header(file.lines())
    if not header:
        raise InputError('no header row: a table of messages needs a "text" column, and a "speaker" or "time" column')
    start, separator = header
    csv.field_size_limit(max(csv.field_size_limit(), MAX_TEXT_BYTES))
    rows = csv.reader(islice(file.lines(), start, None), delimiter=separator, skipinitialspace=True)
    try:
        names = next(rows)
        for row in rows:
            if any(map(str.strip, row[len(names) :])):
                yield Failed(
                    "more fields than the header has: quote texts that hold the separator",
                    f"line {start + rows.line_num}",
                )
            elif any(map(str.strip, row)) and row != ["```"]:
                yield dict(zip(names, row, strict=False))
    except csv.Error as error:
        raise InputError(f"not valid CSV at line {start + rows.line_num} ({error}): mend it") from error
