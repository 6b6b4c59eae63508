"""Lays evidence out as a context."""

from collections.abc import Sequence

from keepsay._recall.evidence import Evidence, Query
from keepsay._text.tokens import estimate_tokens
from keepsay._types import Context


def pack(
    query: Query, evidence: Sequence[Evidence], core: Sequence[str], max_tokens: int, *, passages: int, marked: bool
) -> Context:
    """`core` lines come first, most important first. `passages` is the store's size; `marked` shows kinds."""
    lines, hits = ["<memory>", *core], []
    for each in evidence:
        line = f"{each.hit.at:%Y-%m-%d} {each.hit.speaker or each.hit.role}: {each.hit.text} [{each.hit.id[:5]}]"
        if estimate_tokens("\n".join([*lines, line, "</memory>"])) <= max_tokens:
            lines.append(line)
            hits.append(each.hit)
    text = "\n".join([*lines, "</memory>"]) if len(lines) > 1 else ""
    return Context(text=text, hits=hits, tokens=estimate_tokens(text))
