"""The JSON downloads of Facebook Messenger and Instagram, which share a layout, and of Messenger's encrypted chats."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from keepsay._base.entries import Draft
from keepsay._base.errors import InputError
from keepsay._sources.chats.once_json import read_messages
from keepsay._sources.files import File
from keepsay._sources.json_records import first_records, wrapped_records
from keepsay._sources.reading import ContentRefs, Item, Skipped, as_dict, as_text
from keepsay._sources.times import moment

name = "messenger"

_NOT_SAID = ("is_unsent", "isUnsent", "missed", "users")
_ATTACHED = ("share", "photos", "videos", "audio_files", "files", "gifs", "sticker")
_NOTICE_TYPES = ("call", "subscribe", "unsubscribe", "system", "placeholder")
# No field marks these, so only their words tell them from speech.
_NOTICE = re.compile(
    r"(?:Liked a message|Reacted \S{1,12} to your message|You are now connected on Messenger)\.?"
    r"|(?P<who>.{1,100}?) (?:sent an attachment\.|sent a live location\.|liked a message|unsent a message\.?"
    r"|reacted \S{1,12} to your message|left the group\.|changed the group photo\.|named the group .{1,200}\.)"
)


def recognises(file: File) -> bool:
    fields = {field for record in first_records(file) for field in record}
    is_encrypted = {"senderName", "timestamp"} <= fields and '"threadName"' in file.head
    return is_encrypted or {"sender_name", "timestamp_ms"} <= fields


def read(file: File) -> Iterator[Item]:
    # Held whole, as the title follows the messages and the newest comes first. Meta cuts files at 10,000 messages.
    found = list(wrapped_records(file, ("messages",)))
    if found and "timestamp_ms" in as_dict(found[0][1]):
        found.reverse()
    found.sort(key=lambda each: _stamp(as_dict(each[1])).zfill(20))
    refs = ContentRefs()
    return read_messages(file, found, lambda thread, message: _message(thread, message, file, refs))


def _message(thread: dict[str, Any], message: dict[str, Any], file: File, refs: ContentRefs) -> Iterator[Item]:
    is_notice = "call_duration" in message or as_text(message.get("type")).lower() in _NOTICE_TYPES
    if is_notice or any(map(message.get, _NOT_SAID)):
        yield Skipped("system notice")
        return
    if not (at := moment(_stamp(message), file.zone)):
        raise InputError("its timestamp is not a time")
    speaker = _mended(message.get("sender_name")) or as_text(message.get("senderName")) or "unknown"
    session = _mended(thread.get("title")) or as_text(thread.get("threadName")) or file.folder.name or file.path.stem
    text = _mended(message.get("content")) or as_text(message.get("text"))
    share = as_dict(message.get("share"))
    if _is_notice(text, speaker, has_attachment=any(map(message.get, _ATTACHED))):
        text = ""
    link, caption = _mended(share.get("link")), _mended(share.get("share_text"))
    text = text if link in text else f"{text}\n{link}".strip()

    common: dict[str, Any] = {"at": at, "session": session, "source": name}
    if text:
        yield Draft(text=text, speaker=speaker, ref=refs(_stamp(message), speaker, text), **common)
    if caption and caption not in text:  # The words of whoever wrote the post, not of who shared it.
        yield Draft(text=caption, type="document", ref=refs(_stamp(message), caption), **common)
    if not text and not caption:
        yield Skipped("media placeholder or notice")


def _is_notice(text: str, speaker: str, *, has_attachment: bool) -> bool:
    names = (speaker, speaker.split()[0])
    if notice := _NOTICE.fullmatch(text):
        return notice["who"] in (None, "You", *names)
    # "Ana sent an attachment.", in any language.
    return has_attachment and any(re.fullmatch(rf"{re.escape(name)}(?: \S+){{2,5}}\.", text) for name in names)


def _stamp(message: dict[str, Any]) -> str:
    return as_text(message.get("timestamp_ms") or message.get("timestamp"))


def _mended(value: object) -> str:
    """Meta writes each byte of UTF-8 as a character of its own. Text that is already right does not decode so."""
    if isinstance(value, str):
        with suppress(UnicodeError):
            value = value.encode("latin-1").decode()
    return as_text(value)
