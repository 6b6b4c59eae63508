"""Any program's messages, as JSON or JSON Lines."""

from collections.abc import Iterable, Iterator
from typing import Any

from keepsay._base.entries import derived_id
from keepsay._sources.chats.messages import SESSION, SPEAKER, TEXT, TIME, fields_of, first_of, read_rows, time_of
from keepsay._sources.files import File
from keepsay._sources.json_records import first_records, records
from keepsay._sources.reading import Item, as_dict, as_list, as_text

name = "json"


def recognises(file: File) -> bool:
    return any(map(_is_message, first_records(file)))


def read(file: File) -> Iterator[Item]:
    return read_rows(file, lambda: _flattened(records(file)), "message")


def _is_message(record: dict[str, Any]) -> bool:
    first = next(iter(as_list(record.get("messages"))), record)
    fields = fields_of(as_dict(first))
    has_text = any(isinstance(fields.get(name), str | list) for name in TEXT)
    return has_text and not fields.keys().isdisjoint({"text", "role", *SPEAKER, *TIME} - {"name"})


def _flattened(found: Iterable[Any]) -> Iterator[Any]:
    """A record with a list of messages is a conversation, and lends them its name and time."""
    for record in found:
        if messages := as_list(as_dict(record).get("messages")):
            outer = fields_of(record)
            session = as_text(first_of(outer, (*SESSION, "id", "title"))) or derived_id(messages[0])
            for message in messages:
                time = time_of(fields_of(as_dict(message))) or time_of(outer)
                yield {"session": session, **message, "at": time} if isinstance(message, dict) else message
        else:
            yield record
