"""Telegram Desktop's JSON export, of one chat or of a whole account."""

import re
from collections.abc import Iterator
from typing import Any

from keepsay._base.entries import Draft, derived_id
from keepsay._base.errors import InputError
from keepsay._sources.chats.once_json import read_messages
from keepsay._sources.files import File
from keepsay._sources.json_records import first_records, is_json, wrapped_records
from keepsay._sources.reading import Item, Skipped, as_dict, as_list, as_text
from keepsay._sources.times import moment

name = "telegram"

_SIGN = re.compile(
    r'"type"\s*:\s*"(?:saved_messages|(?:personal|bot)_chat|(?:private|public)_(?:supergroup|group|channel))"'
    r'[^\[\]]{0,500}"messages"|"(?:date_unixtime|text_entities)"\s*:|"personal_information"\s*:\s*\{\s*"user_id"'
    r'|"(?:chats|contacts)"\s*:\s*\{\s*"(?:about|list)"'
)
_WRAPPERS = ("chats", "left_chats", "list", "messages")
_RICH_PARTS = ("title", "text", "blocks", "items", "rows", "cells", "caption")


def recognises(file: File) -> bool:
    """The start is searched first, since an account's whole export is one record."""
    return is_json(file) and (bool(_SIGN.search(file.head)) or any(map(_is_message, first_records(file))))


def read(file: File) -> Iterator[Item]:
    return read_messages(file, wrapped_records(file, _WRAPPERS), lambda chat, message: _message(chat, message, file))


def _is_message(record: dict[str, Any]) -> bool:
    is_telling = "from_id" in record or isinstance(record.get("text"), list)
    return record.get("type") == "message" and record.keys() >= {"id", "date", "from"} and is_telling


def _message(chat: dict[str, Any], message: dict[str, Any], file: File) -> Iterator[Item]:
    if message.get("type") != "message":
        yield Skipped("system notice")
        return
    text = "\n".join(filter(None, (line.strip() for line in _lines(message))))
    if not text:
        yield Skipped("message without text")
        return
    # "date" is the clock of the computer that made the export, and has no zone.
    if not (at := moment(message.get("date_unixtime") or message.get("date"), file.zone)):
        raise InputError('its "date" is not a time')
    title = as_text(chat.get("name")) or ("Saved Messages" if chat.get("type") == "saved_messages" else "")
    # What is forwarded is not the sender's own words. A hidden or deleted account has a null name.
    forwarded = "forwarded_from" in message
    speaker = as_text(message.get("forwarded_from" if forwarded else "from")) or "unknown"
    yield Draft(
        text=text,
        type="document" if forwarded else "message",
        speaker=speaker,
        at=at,
        session=title or as_text(chat.get("id")) or file.path.stem,
        source=name,
        ref=derived_id(as_text(chat.get("id")), as_text(message.get("id")) or (at.timestamp(), speaker, text)),
        metadata={"forwarded_by": as_text(message.get("from"))} if forwarded else None,
    )


def _lines(message: dict[str, Any]) -> Iterator[str]:
    yield _joined(message.get("text") or message.get("text_entities"))
    yield from _rich_lines(message.get("rich_message"))
    for listing in (as_dict(message.get("poll")), as_dict(message.get("todo_list"))):
        yield _joined(listing.get("question") or listing.get("title"))
        yield from (f"- {_joined(as_dict(answer).get('text'))}" for answer in as_list(listing.get("answers")))
    yield ", ".join(filter(None, map(as_text, (message.get("place_name"), message.get("address")))))
    contact = as_dict(message.get("contact_information"))
    yield " ".join(filter(None, (as_text(contact.get(key)) for key in ("first_name", "last_name", "phone_number"))))


def _joined(fragment: object) -> str:
    """A text is a string, a formatted fragment, or a list of both. A link's address follows its label."""
    if isinstance(fragment, list):
        return "".join(map(_joined, fragment))
    if not isinstance(fragment, dict):
        return fragment if isinstance(fragment, str) else ""
    text, address = _joined(fragment.get("text")), as_text(fragment.get("href"))
    return f"{text} ({address})" if address and address != text else text


def _rich_lines(block: object) -> Iterator[str]:
    for inner in as_list(block):
        yield from _rich_lines(inner)
    for key in _RICH_PARTS if isinstance(block, dict) else ():
        part = as_dict(block).get(key)
        yield from [_joined(part)] if key in ("title", "text") else _rich_lines(part)
