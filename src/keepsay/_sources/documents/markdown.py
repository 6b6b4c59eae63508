"""Markdown, as a document, section by section."""

import re
from collections.abc import Iterator
from datetime import datetime

from markdown_it import MarkdownIt

from keepsay._base.entries import Draft
from keepsay._base.errors import InputError
from keepsay._sources.documents.parts import Outline, Section, document
from keepsay._sources.files import File
from keepsay._sources.times import day_named, moment

name = "markdown"

ENDINGS = (".md", ".markdown")
MAX_LINES = 200_000

_FRONT_MATTER = re.compile(r"---\n((?:[\w-]+:.*\n)(?:.*\n){0,200}?)(?:---|\.\.\.)(?:\n|\Z)")
_FIELD = re.compile(r"^(title|date|created): *(.+)", re.MULTILINE | re.IGNORECASE)


def recognises(file: File) -> bool:
    return file.suffix in ENDINGS and bool(file.head)


def read(file: File) -> Iterator[Draft]:
    fields, body = front_matter(file.text())
    sections = sections_of(body, by_bullet=False)
    heading = next((section.headings[0] for section in sections if section.headings), "")
    return document(sections, title=fields.get("title") or heading or file.path.stem, at=date_of(file, fields))


def date_of(file: File, fields: dict[str, str]) -> datetime | None:
    """Never the file's own time, which a copy or a sync resets."""
    stated = fields.get("date") or fields.get("created") or ""
    unambiguous = not re.match(r"\d\d?[/-]", stated)
    return day_named(file.path.stem, file.zone) or (moment(stated, file.zone) if unambiguous else None)


def front_matter(text: str) -> tuple[dict[str, str], str]:
    text = "\n".join(line.rstrip() for line in text.split("\n"))
    if found := _FRONT_MATTER.match(text):
        return {name.lower(): value.strip("\"'") for name, value in _FIELD.findall(found[1])}, text[found.end() :]
    return {}, text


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
