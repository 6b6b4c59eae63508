"""Claude's conversations, projects and memories."""

import re
from collections.abc import Iterator
from datetime import datetime
from typing import Any

from keepsay._base.entries import Draft, derived_id
from keepsay._base.types import Role
from keepsay._sources.chats.branches import ABANDONED, branch, newest_leaf
from keepsay._sources.documents.parts import Section, document, paragraphs
from keepsay._sources.files import File
from keepsay._sources.json_records import first_records, records
from keepsay._sources.reading import (
    Caveat,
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
from keepsay._sources.times import moment

name = "claude"

_ROLES: dict[str, Role] = {"human": "user", "user": "user", "assistant": "assistant"}
_MEMORIES = ("conversations_memory", "project_memories", "memory_files")
_PLACEHOLDER = re.compile(r"```\n?This block is not supported on your current device yet\.?\n?```\n*")


def recognises(file: File) -> bool:
    return any(map(_is_from_claude, first_records(file)))


def read(file: File) -> Iterator[Item]:
    return each(records(file), lambda record: _record(record_of(record), file.options), "conversation")


def _is_from_claude(record: dict[str, Any]) -> bool:
    return not record.keys().isdisjoint(("chat_messages", *_MEMORIES)) or (
        "prompt_template" in record and not record.keys().isdisjoint(("docs", "uuid"))
    )


def _record(record: dict[str, Any], options: Options) -> Iterator[Item]:
    at = moment(record.get("created_at"), options.zone)
    if "docs" in record or "prompt_template" in record:
        yield from list(_project(record, at, options)) or [Skipped("empty project", as_text(record.get("name")))]
    elif not record.keys().isdisjoint(_MEMORIES):
        yield from _memories(record, at, options)
    else:
        yield from _conversation(record, at, options)


def _project(project: dict[str, Any], at: datetime | None, options: Options) -> Iterator[Item]:
    """Its instructions hold for that project alone, so they are a document and no standing instruction."""
    title = as_text(project.get("name")) or "A Claude project"
    for key, heading in (("description", "Description"), ("prompt_template", "Instructions")):
        sections = [Section((title, heading), paragraphs(as_text(project.get(key))))]
        yield from document(sections, title=title, at=at, source="claude")
    for doc in map(as_dict, as_list(project.get("docs"))):
        yield from _file(doc.get("filename"), doc.get("content"), moment(doc.get("created_at"), options.zone) or at)


def _memories(record: dict[str, Any], at: datetime | None, options: Options) -> Iterator[Item]:
    for memory in (record.get("conversations_memory"), *as_dict(record.get("project_memories")).values()):
        yield from _document("Claude's memory", memory, at)
    for file in map(as_dict, as_list(record.get("memory_files"))):
        title = f"Claude's memory {as_text(file.get('path'))}".strip()
        yield from _file(title, file.get("content"), moment(file.get("updated_at"), options.zone) or at)


def _conversation(conversation: dict[str, Any], at: datetime | None, options: Options) -> Iterator[Item]:
    title = as_text(conversation.get("name"))
    listed = as_list(conversation.get("chat_messages"))
    messages = {as_text(each.get("uuid")) or str(n): each for n, each in enumerate(listed) if isinstance(each, dict)}
    yield from (Failed("not a JSON object", title) for message in listed if not isinstance(message, dict))
    if not messages:
        yield Skipped("empty conversation", title)
        return
    session = as_text(conversation.get("uuid")) or derived_id(conversation.get("created_at"), listed[0])
    metadata = {"conversation": title} if title else None
    shown = _shown(messages, options)
    if len(shown) < len(messages):
        yield Skipped(ABANDONED, title, len(messages) - len(shown))
    for key in shown:
        message = messages[key]
        at = moment(message.get("created_at"), options.zone) or at
        text = "\n\n".join(text_blocks(message.get("content"))) if message.get("content") else ""
        text = _PLACEHOLDER.sub("", text or _flat_text(message)).strip()
        if role := _ROLES.get(as_text(message.get("sender")).lower()):
            ref = f"{session}/{key}"
            draft = Draft(text=text, role=role, at=at, session=session, source="claude", ref=ref, metadata=metadata)
            yield draft if text else Skipped("message without text")
        else:
            yield Failed('its "sender" is neither "human" nor "assistant"', title)
        for attachment in map(as_dict, as_list(message.get("attachments"))):
            yield from _file(attachment.get("file_name"), attachment.get("extracted_content"), at)
        if files := as_list(message.get("files")):
            yield Skipped("attached file", title, len(files))
    if not at:
        yield Caveat("conversation without times, dated at the import", title)


def _flat_text(message: dict[str, Any]) -> str:
    """The flat text repeats the blocks, reasoning included, so it stands in only where there is no reasoning."""
    reasons = any(as_dict(block).get("type") == "thinking" for block in as_list(message.get("content")))
    return "" if reasons else as_text(message.get("text"))


def _shown(messages: dict[str, dict[str, Any]], options: Options) -> list[str]:
    """Retries make branches, which only newer exports link."""
    parents = {key: as_text(message.get("parent_message_uuid")) for key, message in messages.items()}
    roots = {parent for parent in parents.values() if parent not in parents}
    linked = len(roots) == 1 and any(parent in parents for parent in parents.values())
    if not linked:
        return list(messages)
    return branch(parents, newest_leaf(parents, lambda key: moment(messages[key].get("created_at"), options.zone)))


def _file(title: object, text: object, at: datetime | None) -> Iterator[Item]:
    yield from _document(title, text, at) if as_text(text) else [Skipped("file without text", as_text(title))]


def _document(title: object, text: object, at: datetime | None) -> Iterator[Draft]:
    sections = [Section((), paragraphs(as_text(text)))]
    return document(sections, title=as_text(title) or "Pasted text", at=at, source="claude")
