"""A document or a long paste as one record: its title and its first sentences."""

from collections.abc import Iterator

from keepsay._base.entries import Entry
from keepsay._extract.claims import Claim, key_of
from keepsay._text.passages import Span, sentences

TITLE_CHARACTERS = 100
SUMMARY_CHARACTERS = 300


def resource(entry: Entry) -> Iterator[Claim]:
    head = entry.text[: 4 * SUMMARY_CHARACTERS]
    first, *others = [span.of(head).lstrip("# ") for span in sentences(head)] or [""]
    given = entry.metadata.get("title")
    title = _shortened(str(given or first), TITLE_CHARACTERS).rstrip(".:")
    summary = _shortened(" ".join([first, *others] if given else others), SUMMARY_CHARACTERS)
    sort = "document" if entry.type == "document" else "pasted text"
    if title:
        yield Claim(
            kind="resource",
            text=f'{sort.capitalize()} "{title}": {summary}'.removesuffix(": "),
            event_key=entry.key,
            span=Span(0, len(entry.text)),
            subject=key_of(title),
            fields={"name": title, "title": title, "summary": summary, "type": sort},
        )


def _shortened(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[:limit].rsplit(" ", 1)[0] + "…"
