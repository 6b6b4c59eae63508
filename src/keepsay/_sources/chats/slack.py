"""A Slack export: one folder a conversation, one file a day."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from keepsay._base.entries import Draft
from keepsay._base.errors import InputError
from keepsay._sources.files import File, Folder
from keepsay._sources.json_records import first_records, records
from keepsay._sources.reading import Incomplete, Item, Options, Skipped, as_dict, as_list, as_text, each, record_of
from keepsay._sources.times import moment

name = "slack"

_SAID = (None, "", "bot_message", "me_message", "thread_broadcast", "file_share", "file_comment")
_LINK = re.compile(r"<([@#!]|(?=[a-z]{2,10}:))([^<>|]*)(?:\|([^<>]*))?>")
_ACCESS_TOKEN = re.compile(r"(?:\?|&amp;|&)t=xox[\w-]*")
_DAMAGED = "slack damage"
_ESCAPES = {"&lt;": "<", "&gt;": ">", "&amp;": "&"}


@dataclass
class _Workspace:
    people: dict[str, str] = field(default_factory=dict)
    channel_names: dict[str, str] = field(default_factory=dict)
    channel_ids: dict[str, str] = field(default_factory=dict)


def recognises(file: File) -> bool:
    return any(map(_is_message, first_records(file)))


def read(file: File) -> Iterator[Item]:
    root, channel = file.folder.parent or file.folder, file.folder.name
    workspace, changes = _workspace(root, file.options), _changes(file.folder)
    if _DAMAGED in root.memo or _DAMAGED in file.folder.memo:
        yield Incomplete("names or edits may be missing, as another file of this export is damaged")

    def message(record: dict[str, Any]) -> Item:
        if record.get("subtype") not in _SAID:
            return Skipped("system notice")
        stamp, thread = as_text(record.get("ts")), as_text(record.get("thread_ts"))
        if not (at := moment(stamp, file.options.zone)):
            raise InputError('its "ts" is not a time')
        if not (text := _plain(changes.get(stamp, _text(record)), workspace)):
            return Skipped("deleted message" if stamp in changes else "message without text")
        return Draft(
            text=text,
            at=at,
            speaker=_speaker(record, workspace, file.options),
            session=f"#{channel}/{thread}" if thread else f"#{channel}",
            source="slack",
            ref=f"{workspace.channel_ids.get(channel, channel)}/{stamp}",
        )

    yield from each(records(file), lambda record: [message(record_of(record))], "message")


def _is_message(record: dict[str, Any]) -> bool:
    return record.get("type") == "message" and "ts" in record


def _listed(folder: Folder, *names: str) -> Iterator[dict[str, Any]]:
    for file in (folder.files[name] for name in names if name in folder.files):
        try:
            yield from map(as_dict, records(file))
        except InputError:
            folder.memo[_DAMAGED] = True  # The file reports its own fault when its turn comes.


def _workspace(root: Folder, options: Options) -> _Workspace:
    if "slack workspace" not in root.memo:
        workspace = root.memo["slack workspace"] = _Workspace()
        for user in _listed(root, "users.json", "org_users.json"):
            workspace.people[as_text(user.get("id"))] = _name(user, options)
        for channel in _listed(root, "channels.json", "groups.json", "mpims.json"):
            if (name := as_text(channel.get("name"))) and (key := as_text(channel.get("id"))):
                workspace.channel_names[key], workspace.channel_ids[name] = name, key
    found: _Workspace = root.memo["slack workspace"]
    return found


def _changes(channel: Folder) -> dict[str, str]:
    """The last text of each edited message, or "" if it was deleted. A change is filed under its own day."""
    if "slack changes" not in channel.memo:
        changes = channel.memo["slack changes"] = {}
        for record in _listed(channel, *sorted(name for name in channel.files if name.endswith(".json"))):
            changed = as_dict(record.get("message") or record.get("original") or record.get("previous_message"))
            stamp = as_text(record.get("deleted_ts") or changed.get("ts"))
            if record.get("subtype") == "message_deleted":
                changes[stamp] = ""
            elif record.get("subtype") == "message_changed" and (
                text := _text(as_dict(record.get("message")) or record)
            ):
                changes[stamp] = text
    found: dict[str, str] = channel.memo["slack changes"]
    return found


def _name(user: dict[str, Any], options: Options) -> str:
    """The full name, unless the user goes by this person's handle or id."""
    profile = as_dict(user.get("profile"))
    fields = (profile.get("real_name"), user.get("real_name"), profile.get("display_name"), user.get("display_name"))
    names = list(filter(None, map(as_text, (*fields, user.get("name"), user.get("id")))))
    own = {name.casefold() for name in options.names}
    return next((name for name in names if name.casefold() in own), names[0] if names else "")


def _speaker(record: dict[str, Any], workspace: _Workspace, options: Options) -> str:
    key = as_text(record.get("user"))
    bot = record.get("username") or as_dict(record.get("bot_profile")).get("name")
    known = workspace.people.get(key) if key else None
    # Never empty, since a message without a speaker is the owner's.
    return known or _name({"name": bot, **as_dict(record.get("user_profile")), "id": key}, options) or "unknown"


def _text(record: dict[str, Any]) -> str:
    attachments = (as_dict(each) for each in as_list(record.get("attachments")))
    return (
        as_text(record.get("text"))
        or "\n".join(map(_block_text, as_list(record.get("blocks")))).strip()
        or "\n".join(as_text(each.get("text") or each.get("fallback")) for each in attachments).strip()
    )


def _block_text(block: object, depth: int = 0) -> str:
    if not isinstance(block, dict) or depth > 10:
        return block if isinstance(block, str) else ""
    if block.get("type") == "user":
        return f"<@{as_text(block.get('user_id'))}>"
    inner = [block.get("text") or block.get("url"), *as_list(block.get("elements")), *as_list(block.get("fields"))]
    texts = filter(None, (_block_text(each, depth + 1) for each in inner))
    return ("" if block.get("type") == "rich_text_section" else "\n").join(texts)


def _plain(text: str, workspace: _Workspace) -> str:
    def resolved(link: re.Match[str]) -> str:
        sigil, target, label = link.groups()
        if sigil == "@":
            return f"@{workspace.people.get(target) or label or target}"
        if sigil == "#":
            return f"#{label or workspace.channel_names.get(target, target)}"
        if sigil == "!":
            return label or f"@{target}"
        return f"{label} ({target})" if label and not target.endswith(label) else label or target

    text = _LINK.sub(resolved, _ACCESS_TOKEN.sub("", text))
    return re.sub("|".join(_ESCAPES), lambda escape: _ESCAPES[escape[0]], text).strip()
