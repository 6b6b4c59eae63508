"""Shows hits to a model with short references, and checks the references that the model cites."""

import re
from collections.abc import Iterable, Iterator, Sequence

from keepsay._base.entries import ID_LENGTH
from keepsay._base.types import REFERENCE_LENGTH, Hit
from keepsay._recall.quote import as_data, date_notes, shared_by
from keepsay._records.lookup import SHORTEST_REFERENCE
from keepsay._text.tokens import truncate

MAX_QUOTATION_TOKENS = 600

# These events have the role "user" too, but are not the user's words.
_NOT_SAID = {"document": "document", "frame": "on screen"}
_REFERENCE = rf"[a-z]{{{SHORTEST_REFERENCE},{ID_LENGTH}}}"
# Code is matched too, with no references, so that brackets inside it are left alone.
_CODE = r"(?s:```.*?```)|`[^`\n]+`"
_CITATION = re.compile(rf"{_CODE}| ?\[(?!vault\])({_REFERENCE}(?:[,;] ?{_REFERENCE}){{0,20}})\](?!\()")


def line(hit: Hit, reader: str) -> str:
    """A dated quotation for the user `reader`. Its text can form no tag and pose as no other line."""
    who = hit.speaker or (_NOT_SAID.get(hit.type, hit.role) if hit.kind == "event" else hit.kind)
    origin = f" (from {hit.source})" if hit.source else ""
    if hit.user not in (None, reader):
        who, origin = "someone" if who == "user" else who, f"{origin} ({shared_by(hit.user)})"
    quoted = truncate(hit.text, MAX_QUOTATION_TOKENS)
    notes = date_notes(quoted, hit.at) + ["outdated"] * hit.superseded
    said = f'{who}{origin}: "{quoted}"' + (f" ({'; '.join(notes)})" if notes else "")
    return as_data(f"[{hit.id[:REFERENCE_LENGTH]}] {hit.at:%Y-%m-%d} {said}")


def checked(text: str, read: Iterable[Hit]) -> tuple[str, list[Hit]]:
    """The text without citations of what was never read, and the hits that the others name, in order."""
    hits = list(read)
    cited: dict[str, Hit] = {}

    def kept(citation: re.Match[str]) -> str:
        named = _all_named(citation, hits)
        is_subscript = citation[0].startswith("[") and text[max(0, citation.start() - 1) : citation.start()].isalnum()
        if not citation[1] or (is_subscript and not named):
            return citation[0]
        cited.update({hit.id: hit for hit in named})
        return "".join(f" [{hit.id[:REFERENCE_LENGTH]}]" for hit in named)

    return _CITATION.sub(kept, text).strip(), list(cited.values())


def without_citations(text: str, hits: Sequence[Hit]) -> str:
    """Other words in brackets stay, and so does a text that is nothing but citations."""

    def dropped(citation: re.Match[str]) -> str:
        return "" if _all_named(citation, hits) else citation[0]

    return _CITATION.sub(dropped, text).strip() or text


def places_cited(text: str, hits: Sequence[Hit]) -> Iterator[tuple[Hit, int]]:
    """Each cited hit, with the place where its citation stood in the text that `without_citations` gives."""
    dropped = 0
    for citation in _CITATION.finditer(text):
        if named := _all_named(citation, hits):
            yield from ((hit, citation.start() - dropped) for hit in named)
            dropped += len(citation[0])


def _all_named(citation: re.Match[str], hits: Sequence[Hit]) -> list[Hit]:
    return [hit for reference in re.findall(_REFERENCE, citation[1] or "") if (hit := _named(reference, hits))]


def _named(reference: str, hits: Sequence[Hit]) -> Hit | None:
    by_source = (hit for hit in hits if any(source.startswith(reference) for source in hit.sources))
    return next((hit for hit in hits if hit.id.startswith(reference)), None) or next(by_source, None)
