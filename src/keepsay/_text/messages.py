"""Reads chat messages as model APIs spell them."""

from collections.abc import Iterable, Mapping
from typing import Any

from keepsay._base.errors import InputError
from keepsay._text.lazy import regex

# Only a block in our own layout counts: someone's XML with the same tag is theirs to keep.
_CONTEXT = regex(r"<memory>\r?\n# (?:(?!<memory>).)*+(?:\n[-#|\[](?:(?!<memory>).)*+)++\n</memory>")


def message_list(messages: Iterable[Mapping[str, Any]]) -> list[Mapping[str, Any]]:
    if isinstance(messages, str | bytes | Mapping) or not isinstance(messages, Iterable):
        raise InputError(f"The messages must be a list of mappings, not {type(messages).__name__}.")
    listed = list(messages)
    for place, message in enumerate(listed):
        if not isinstance(message, Mapping):
            raise InputError(
                f'Message {place} must be a mapping with "text" or "content", not {type(message).__name__}.'
            )
    return listed


def text_of(message: Mapping[str, Any]) -> str:
    """A chat message's words, with its content parts flattened."""
    content = message.get("text") or message.get("content") or ""
    parts = content if isinstance(content, list | tuple) else [content]
    if not all(isinstance(part, str | Mapping) for part in parts):
        raise InputError(f"A message's content must be text or a list of parts, not {type(content).__name__}.")
    texts = (part if isinstance(part, str) else part.get("text") for part in parts)
    return "\n".join(text for text in texts if isinstance(text, str) and text.strip())


def without_context(text: str) -> str:
    """Text without any context of ours that was fed back, which would otherwise be learned again."""
    rest, found = _CONTEXT.subn("", text)
    return rest.strip() if found else text
