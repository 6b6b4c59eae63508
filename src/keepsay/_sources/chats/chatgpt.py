"""ChatGPT's conversations.json and its shards."""

import re
from collections.abc import Iterator
from datetime import datetime
from typing import Any

from keepsay._base.entries import Draft, derived_id
from keepsay._base.errors import InputError
from keepsay._sources.chats.branches import ABANDONED, branch, newest_leaf
from keepsay._sources.files import File
from keepsay._sources.json_records import first_records, records
from keepsay._sources.reading import Caveat, Item, Options, Skipped, as_dict, as_list, as_text, each, record_of
from keepsay._sources.times import moment

name = "chatgpt"

_CONVERSATIONS = re.compile(r"conversations(?:-\d+)?\.json")
# chat.html repeats every conversation of an export, and its attachments can run to gigabytes.
_BESIDE_CONVERSATIONS = re.compile(
    r"chat\.html|file[-_][A-Za-z\d]{16,}.*|(?:users?|message_feedback|shared_conversations|export_manifest)\.json"
)
_SPOKEN = ("", "text", "multimodal_text", "code")
_CITATION = re.compile("\ue200[^\ue200\ue201]*\ue201|【\\d+(?::\\d+)?†[^【】]*】|[\ue200-\ue206]")
_ENTITY = re.compile('\ue200entity\ue202\\["[^"\ue200]*", ?"([^"\ue200]*)"[^\ue200\ue201]*\ue201')


def recognises(file: File) -> bool:
    return any(map(_is_conversation, first_records(file)))


def read(file: File) -> Iterator[Item]:
    return each(records(file), lambda record: _conversation(record_of(record), file.options), "conversation")


def accompanies_conversations(file: File) -> bool:
    if not _BESIDE_CONVERSATIONS.fullmatch(file.path.name):
        return False
    for folder in file.folder.upwards():
        if "conversations" not in folder.memo:
            folder.memo["conversations"] = any(map(_CONVERSATIONS.fullmatch, folder.files))
        if folder.memo["conversations"]:
            return True
    return False


def _is_conversation(record: dict[str, Any]) -> bool:
    nodes = as_dict(record.get("mapping")).values()
    return "current_node" in record or any("message" in as_dict(node) for node in nodes)


def _conversation(conversation: dict[str, Any], options: Options) -> Iterator[Item]:
    title = as_text(conversation.get("title"))
    if conversation.get("is_do_not_remember"):
        yield Skipped('conversation marked "do not remember"')
        return
    if not isinstance(conversation.get("mapping") or {}, dict):
        raise InputError('its "mapping" is not a JSON object')
    messages = _shown(conversation, options)
    if not messages:
        yield Skipped("empty conversation", title)
        return
    session = as_text(conversation.get("conversation_id") or conversation.get("id")) or derived_id(
        conversation.get("create_time"), *messages[0]
    )
    at = moment(conversation.get("create_time"), options.zone) or moment(conversation.get("update_time"), options.zone)
    nodes = as_dict(conversation.get("mapping")).values()
    if abandoned := sum(bool(as_dict(as_dict(node).get("message"))) for node in nodes) - len(messages):
        yield Skipped(ABANDONED, title, abandoned)
    for key, message in messages:
        at = moment(message.get("create_time"), options.zone) or at
        yield _message(message, f"{session}/{key}", session, title, at)
    if not at:
        yield Caveat("conversation without times, dated at the import", title)


def _shown(conversation: dict[str, Any], options: Options) -> list[tuple[str, dict[str, Any]]]:
    """The messages of the branch that the user last saw. The others are abandoned edits."""
    nodes = {key: as_dict(node) for key, node in as_dict(conversation.get("mapping")).items()}
    messages = {key: as_dict(node.get("message")) for key, node in nodes.items()}
    parents = {key: as_text(node.get("parent")) for key, node in nodes.items()}
    leaf = as_text(conversation.get("current_node"))
    if leaf not in nodes:
        leaf = newest_leaf(parents, lambda key: moment(messages[key].get("create_time"), options.zone))
    return [(key, messages[key]) for key in branch(parents, leaf) if messages[key]]


def _message(message: dict[str, Any], ref: str, session: str, title: str, at: datetime | None) -> Item:
    role, content = as_dict(message.get("author")).get("role"), as_dict(message.get("content"))
    kind = as_text(content.get("content_type"))
    if kind == "user_editable_context":
        return _instructions(content, at)
    if (
        role not in ("user", "assistant")
        or kind not in _SPOKEN
        or message.get("recipient") not in (None, "all")
        or as_dict(message.get("metadata")).get("is_visually_hidden_from_conversation")
    ):
        return Skipped("system, tool or reasoning message")
    parts = as_list(content.get("parts")) or [content.get("text")]
    text = "\n".join(filter(None, (as_text(part.get("text") if isinstance(part, dict) else part) for part in parts)))
    if not (text := _CITATION.sub("", _ENTITY.sub(r"\1", text)).strip()):
        return Skipped("message without text")
    metadata = {"conversation": title} if title else None
    return Draft(text=text, role=role, at=at, session=session, source="chatgpt", ref=ref, metadata=metadata)


def _instructions(content: dict[str, Any], at: datetime | None) -> Item:
    """Custom instructions come with every conversation, so their ref is their text. ChatGPT fences the user's words."""
    fields = (as_text(content.get(name)) for name in ("user_profile", "user_instructions"))
    text = "\n".join(field.partition("```")[2].rpartition("```")[0].strip() or field for field in fields).strip()
    if not text:
        return Skipped("message without text")
    return Draft(text=text, at=at, session="custom instructions", source="chatgpt", ref=derived_id(text))
