"""The text of a Slack message's blocks and attachments, still in Slack's markup."""

import re
from collections.abc import Iterator
from typing import Any

from keepsay._sources.reading import as_dict, as_list, as_text

_MENTIONS = {"user": ("@", "user_id"), "channel": ("#", "channel_id"), "broadcast": ("!", "range")}
_ONE_LINE = ("rich_text_section", "rich_text_quote", "rich_text_preformatted")
_INNER = ("title", "text", "elements", "fields", "rows", "message", "blocks", "child_blocks")
_STANDS_IN = "This content can't be displayed."


def is_from_a_bot(message: dict[str, Any]) -> bool:
    return message.get("subtype") == "bot_message" or not message.get("user") or bool(message.get("bot_id"))


def message_text(message: dict[str, Any]) -> str:
    """A person's rich text only repeats the plain text, while a bot's plain text may be a mere summary."""
    text = as_text(message.get("text")).removeprefix(_STANDS_IN)
    repeats = text and not is_from_a_bot(message)
    blocks = [
        each for each in as_list(message.get("blocks")) if not (repeats and as_dict(each).get("type") == "rich_text")
    ]
    return _without_repeats(text, _block_text(blocks).strip())


def card_text(card: dict[str, Any]) -> str:
    """An attachment: a bot's card, a link's preview or a shared message."""
    body = _without_repeats(as_text(card.get("text")), _block_text([card.get("blocks"), card.get("message_blocks")]))
    title, link = as_text(card.get("title")), as_text(card.get("title_link"))
    lines = [as_text(card.get("pretext")), f"{title} ({link})" if title and link else title, body, *_fields(card)]
    lines += (card_text(as_dict(inner)) for inner in as_list(card.get("attachments")))
    if any(lines) and not card.keys() & {"is_share", "from_url"}:  # Theirs only names the channel or site.
        lines.append(as_text(card.get("footer")))
    return "\n".join(filter(None, lines)) or as_text(card.get("fallback"))


def _fields(card: dict[str, Any]) -> Iterator[str]:
    for field in map(as_dict, as_list(card.get("fields"))):
        yield ": ".join(filter(None, map(as_text, (field.get("title"), field.get("value")))))


def _block_text(block: object, between: str = "\n") -> str:
    if isinstance(block, list):
        return between.join(filter(None, map(_block_text, block)))
    if not isinstance(block, dict):
        return block if isinstance(block, str) else ""
    type = as_text(block.get("type"))
    if type in _MENTIONS:
        sigil, key = _MENTIONS[type]
        return f"<{sigil}{as_text(block.get(key))}>"
    if type == "emoji":
        return f":{as_text(block.get('name'))}:"
    if type == "link":
        return f"<{as_text(block.get('url'))}|{as_text(block.get('text'))}>"
    if type == "table":
        return "\n".join(_block_text(row, " | ") for row in as_list(block.get("rows")))
    if type in _ONE_LINE:
        return _block_text(block.get("elements"), "")
    return _block_text([block.get(key) for key in _INNER]) or as_text(block.get("fallback") or block.get("alt_text"))


def _without_repeats(plain: str, rich: str) -> str:
    """Of two forms of one text, the fuller; of two different texts, both."""
    plain_words, rich_words = (set(re.findall(r"[^\W_]+", text)) for text in (plain, rich))
    if plain and rich_words <= plain_words:
        return plain
    return rich if plain_words <= rich_words else f"{plain}\n{rich}"
