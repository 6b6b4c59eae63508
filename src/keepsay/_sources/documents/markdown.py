"""Markdown, as a document, section by section."""

import re
from collections.abc import Iterator
from datetime import datetime

from markdown_it import MarkdownIt

from keepsay._base.errors import InputError
from keepsay._sources.documents.front_matter import front_matter
from keepsay._sources.documents.obsidian import linked, shown, without_comments
from keepsay._sources.documents.parts import Outline, Section, document
from keepsay._sources.files import File
from keepsay._sources.reading import Item, Skipped
from keepsay._sources.times import day_named, moment

name = "markdown"

ENDINGS = (".md", ".markdown")
MAX_LINES = 200_000


def recognises(file: File) -> bool:
    return file.suffix in ENDINGS and bool(file.head)


def read(file: File) -> Iterator[Item]:
    fields, body, left_out = note_of(file)
    yield from left_out
    sections = sections_of(body, by_bullet=False)
    heading = next((section.headings[0] for section in sections if section.headings), "")
    title = shown(fields.get("title") or heading or file.path.stem)
    yield from map(linked, document(sections, title=title, at=date_of(file, fields)))


def note_of(file: File) -> tuple[dict[str, str], str, list[Skipped]]:
    """A note's fields, its text, and what is left out of it."""
    fields, body = front_matter(file.text())
    body, comments = without_comments(body)
    counts = {"front matter": int(bool(fields.keys() - {"title", "date", "created"})), "%%comment%%": comments}
    return fields, body, [Skipped(reason, count=count) for reason, count in counts.items() if count]


def date_of(file: File, fields: dict[str, str]) -> datetime | None:
    """Never the file's own time, which a copy or a sync resets."""
    stated = fields.get("date") or fields.get("created") or ""
    unambiguous = not re.match(r"\d\d?[/-]", stated)
    return day_named(file.path.stem, file.zone) or (moment(stated, file.zone) if unambiguous else None)


def sections_of(text: str, *, by_bullet: bool) -> list[Section]:
    """Blocks keep their Markdown as written. Only the block structure is parsed."""
    lines = text.split("\n")
    if len(lines) > MAX_LINES:
        raise InputError(f"Markdown of over {MAX_LINES:,} lines: split it, or pass --format text")
    tokens = MarkdownIt("commonmark").disable(["inline", "reference"]).parse(text)
    outline = Outline()
    block_level = 0
    for index, token in enumerate(tokens):
        if not token.map or token.type == "hr":
            continue
        if token.level == 0:
            block_level = 1 if by_bullet and token.type == "bullet_list_open" else 0
        if token.level == 0 and token.type == "heading_open":
            outline.heading(token.tag, tokens[index + 1].content)
        elif token.level == block_level:
            outline.block("\n".join(lines[slice(*token.map)]).strip("\n"))
    return outline.finish()
