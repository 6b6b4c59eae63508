"""A Slack export: one folder a conversation, one file a day."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from keepsay._base.entries import Draft
from keepsay._base.errors import InputError
from keepsay._sources.chats.slack_text import card_text, is_from_a_bot, message_text
from keepsay._sources.files import File, Folder
from keepsay._sources.json_records import first_records, records
from keepsay._sources.reading import Incomplete, Item, Options, Skipped, as_dict, as_list, as_text, each, record_of
from keepsay._sources.times import moment

name = "slack"

_SAID = (None, "", "bot_message", "me_message", "thread_broadcast", "file_share", "file_comment")
_LINK = re.compile(r"<([@#!]|(?=[a-z]{2,10}:))([^<>|]*)(?:\|([^<>]*))?>")
_ACCESS_TOKEN = re.compile(r"(?:\?|&amp;|&)t=xox[\w-]*")
_CONTENT = ("text", "blocks", "attachments")
_PEOPLE = ("users.json", "org_users.json")
_CHANNELS = ("channels.json", "groups.json", "mpims.json")
_DAMAGED = "slack damage"
_ESCAPES = {"&lt;": "<", "&gt;": ">", "&amp;": "&"}


@dataclass
class _Workspace:
    people: dict[str, str] = field(default_factory=dict)
    channel_names: dict[str, str] = field(default_factory=dict)
    channel_ids: dict[str, str] = field(default_factory=dict)


def recognises(file: File) -> bool:
    return any(map(_is_message, first_records(file)))


def is_listing(file: File) -> bool:
    """Whether this is one of the lists at the top of an export, which its messages take their names from."""
    return file.path.name in (*_PEOPLE, *_CHANNELS, "dms.json") and "channels.json" in file.folder.files


def read(file: File) -> Iterator[Item]:
    root, channel = file.folder.parent or file.folder, unicodedata.normalize("NFC", file.folder.name)
    workspace, changes = _workspace(root, file.options), _changes(file.folder)
    if _DAMAGED in root.memo or _DAMAGED in file.folder.memo:
        yield Incomplete("names or edits may be missing, as another file of this export is damaged")

    def message(record: dict[str, Any]) -> Iterator[Item]:
        if record.get("subtype") not in _SAID:
            yield Skipped("system notice")
            return
        stamp, thread = as_text(record.get("ts")), as_text(record.get("thread_ts"))
        if not (at := moment(stamp, file.options.zone)):
            raise InputError('its "ts" is not a time')
        if (change := changes.get(stamp, {})) is None:
            yield Skipped("deleted message")
            return
        draft = Draft(
            text="",
            at=at,
            speaker=_speaker(record, workspace, file.options),
            session=f"#{channel}/{thread}" if thread else f"#{channel}",
            source="slack",
            ref=f"{workspace.channel_ids.get(channel, channel)}/{stamp}",
        )
        yield from list(_contents(record | change, draft, workspace)) or [Skipped("message without text")]

    yield from each(records(file), lambda record: message(record_of(record)), "message")


def _contents(record: dict[str, Any], draft: Draft, workspace: _Workspace) -> Iterator[Item]:
    """A bot speaks through its cards. What a person shares or links to is not their words, so it is a document."""
    cards = list(map(as_dict, as_list(record.get("attachments"))))
    own = [card for card in cards if is_from_a_bot(record) and not card.keys() & {"is_share", "from_url"}]
    if text := _plain("\n".join(filter(None, [message_text(record), *map(card_text, own)])), workspace):
        yield replace(draft, text=text)
    for number, card in enumerate(cards, 1):
        if card not in own and (text := _plain(card_text(card), workspace)):
            author = workspace.people.get(as_text(card.get("author_id"))) or as_text(card.get("author_name"))
            yield replace(draft, text=text, type="document", speaker=author or None, ref=f"{draft.ref}/{number}")
    if files := as_list(record.get("files")):
        yield Skipped("attached file", count=len(files))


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
        for user in _listed(root, *_PEOPLE):
            workspace.people[as_text(user.get("id"))] = _name(user, options)
        for channel in _listed(root, *_CHANNELS):
            if (name := as_text(channel.get("name"))) and (key := as_text(channel.get("id"))):
                workspace.channel_names[key], workspace.channel_ids[name] = name, key
    found: _Workspace = root.memo["slack workspace"]
    return found


def _changes(channel: Folder) -> dict[str, dict[str, Any] | None]:
    """The last content of each edited message, or None if it was deleted. A change is filed under its own day."""
    if "slack changes" not in channel.memo:
        changes = channel.memo["slack changes"] = {}
        for record in _listed(channel, *sorted(name for name in channel.files if name.endswith(".json"))):
            changed = as_dict(record.get("message") or record.get("original") or record.get("previous_message"))
            stamp = as_text(record.get("deleted_ts") or changed.get("ts"))
            edited = as_dict(record.get("message")) or record
            if record.get("subtype") == "message_deleted":
                changes[stamp] = None
            elif record.get("subtype") == "message_changed" and any(map(edited.get, _CONTENT)):
                changes[stamp] = {key: edited.get(key) for key in _CONTENT}
    found: dict[str, dict[str, Any] | None] = channel.memo["slack changes"]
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
