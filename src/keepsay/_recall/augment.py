"""Active retrieval: finds the topic of a chat's last turns, and puts what bears on it in the system prompt."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from keepsay._base.types import Context, Time
from keepsay._recall.filters import Filters
from keepsay._recall.quote import as_data
from keepsay._recall.request import query_of
from keepsay._recall.search import context
from keepsay._runtime.user_store import UserStore
from keepsay._text.messages import message_list, text_of, without_context
from keepsay._text.secrets import mask_secrets
from keepsay._text.words import terms

# A follow-up is short, and leans on what came before it.
FOLLOW_UP_TERMS = 6
TURNS_LOOKED_BACK = 4
WORDS_OF_EARLIER_TURN = 30
WORDS_OF_LAST_TURN = 200

_LEANS_BACK = re.compile(
    r"^\W*(?:and|also|what about|how about|what else|tell me more|how come|why\W*$|when\W*$|where\W*$|who\W*$)"
    r"|\b(?:he|she|they|him|her|them|his|hers|their|its?|that|those|there|then|one)\b",
    re.IGNORECASE,
)
SCOPE_HEADING = "# Scope: "
_BLOCK = re.compile(r"\n{0,2}<memory>\r?\n(?P<first_line>[^\r\n<]*+)(?:(?!<memory>).)*?</memory>", re.DOTALL)
_INSTRUCTING = ("system", "developer")


def topic_of(messages: Sequence[Mapping[str, Any]]) -> str:
    """The user's last turn; for a follow-up such as "and her brother?", also those back to one that stands alone."""
    turns = [
        (message.get("role", "user"), said)
        for message in messages
        if message.get("role", "user") in ("user", "assistant") and (said := without_context(text_of(message)))
    ]
    while turns and turns[-1][0] != "user":
        turns.pop()
    if not turns:
        return ""
    last = turns.pop()[1]
    topic = [_ends(last, WORDS_OF_LAST_TURN)]
    if _is_follow_up(last):
        for role, said in reversed(turns[-TURNS_LOOKED_BACK:]):
            topic.insert(0, _ends(said, WORDS_OF_EARLIER_TURN))
            if role == "user" and not _is_follow_up(said):
                break
    return " ".join(topic)


def recall(
    user_store: UserStore,
    messages: Sequence[Mapping[str, Any]],
    filters: Filters,
    max_tokens: int,
    now: Time | None = None,
) -> Context:
    """Core memory, and only what bears on the last turns."""
    # With no topic yet, a query that matches nothing still brings core memory.
    asked = query_of(user_store, topic_of(messages) or "?", now=now)
    return context(user_store, asked, filters, max_tokens, relevant_only=True, marked=True, title=_title(filters))


def augment(
    user_store: UserStore, messages: Iterable[Mapping[str, Any]], filters: Filters, max_tokens: int, now: Time | None
) -> list[dict[str, Any]]:
    """Copies of the messages, with memory at the end of the system prompt in place of any of the same scope."""
    copies = [dict(message) for message in message_list(messages)]
    block = recall(user_store, copies, filters, max_tokens, now).text
    if copies and copies[0].get("role") in _INSTRUCTING:
        copies[0]["content"] = _with_block(copies[0].get("content") or "", block, _title(filters))
    elif block:
        copies.insert(0, {"role": "system", "content": block})
    return copies


def _is_follow_up(text: str) -> bool:
    return len(text) < 300 and len(terms(text)) <= FOLLOW_UP_TERMS and bool(_LEANS_BACK.search(text))


def _ends(text: str, most_words: int) -> str:
    """A long turn usually states its subject at the start, and its question at the end."""
    words = text.split()
    kept = words if len(words) <= most_words else words[: most_words // 2] + words[-most_words // 2 :]
    return " ".join(word[:200] for word in kept)


def _title(filters: Filters) -> str:
    """Names the scope, so that a later call can tell its own block from that of another scope."""
    scopes = sorted(
        {" ".join(mask_secrets(scope or "none").replace("<", "‹").split()) for scope in filters.scope or ()}
    )
    return as_data(SCOPE_HEADING + ", ".join(scopes)) if scopes else ""


def _with_block(content: Any, block: str, title: str) -> Any:
    if isinstance(content, str):
        return "\n\n".join(filter(None, [_without_block(content, title), block]))
    kept = [part for part in content if not (said := text_of({"content": [part]})) or _without_block(said, title)]
    return [*kept, {"type": "text", "text": block}] if block else kept


def _without_block(text: str, title: str) -> str:
    """The text without the blocks of ours that have this title. A block with no scope has none."""

    def unless_replaced(block: re.Match[str]) -> str:
        its_title = block["first_line"] if block["first_line"].startswith(SCOPE_HEADING) else ""
        return "" if its_title == title and not without_context(block[0]) else block[0]

    rest = _BLOCK.sub(unless_replaced, text)
    return text if rest == text else rest.strip()
