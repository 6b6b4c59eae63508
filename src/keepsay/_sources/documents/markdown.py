"""Markdown. A journal is the user's own words, bullet by bullet; any other file is a document, section by section."""

import re
from collections.abc import Iterator
from datetime import datetime

from markdown_it import MarkdownIt

from keepsay._entries import Draft
from keepsay._errors import InputError
from keepsay._sources.documents.parts import DOCUMENTS, Outline, Section, document, pack, under
from keepsay._sources.files import File
from keepsay._sources.reading import ContentRefs, Options
from keepsay._sources.times import day_named, moment

MAX_LINES = 200_000

_FRONT_MATTER = re.compile(r"---\n((?:[\w-]+:.*\n)(?:.*\n){0,200}?)(?:---|\.\.\.)(?:\n|\Z)")
_FIELD = re.compile(r"^(title|date|created): *(.+)", re.MULTILINE | re.IGNORECASE)
_DATE_ALONE = re.compile(r"\d{4}-\d\d-\d\d")
_BULLET = re.compile(r"\A {0,3}[-*+](?:\s+|\Z)")


def is_journal(file: File, options: Options) -> bool:
    return file.path.name.lower() == "memory.md" or (
        file.path.name[:1].isdigit() and day_named(file.path.stem, options.zone) is not None
    )


def read(file: File, options: Options) -> Iterator[Draft]:
    fields, body = _front_matter(file.text())
    sections = _sections(body, by_bullet=False)
    heading = next((section.headings[0] for section in sections if section.headings), "")
    return document(sections, title=fields.get("title") or heading or file.path.stem, at=_date(file, fields, options))


def read_journal(file: File, options: Options) -> Iterator[Draft]:
    fields, body = _front_matter(file.text())
    refs = ContentRefs()
    for section in _sections(body, by_bullet=True):
        at, headings = _date(file, fields, options), []
        for heading in section.headings:
            day = day_named(heading, options.zone) if heading[:1].isdigit() else None
            if day and not (at and at.date() == day.date()):
                at = day
            if not _DATE_ALONE.fullmatch(heading):
                headings.append(heading)
        for block in section.blocks:
            for part in pack([_BULLET.sub("", block)]):
                if part and not _DATE_ALONE.fullmatch(part):
                    text = under(headings, part)
                    ref = refs(at and at.date(), text)
                    yield Draft(text=text, at=at, session=file.path.stem, source=DOCUMENTS, ref=ref)


def _date(file: File, fields: dict[str, str], options: Options) -> datetime | None:
    """Never the file's own time, which a copy or a sync resets."""
    stated = fields.get("date") or fields.get("created") or ""
    unambiguous = not re.match(r"\d\d?[/-]", stated)
    return day_named(file.path.stem, options.zone) or (moment(stated, options.zone) if unambiguous else None)


def _front_matter(text: str) -> tuple[dict[str, str], str]:
    text = "\n".join(line.rstrip() for line in text.split("\n"))
    if found := _FRONT_MATTER.match(text):
        return {name.lower(): value.strip("\"'") for name, value in _FIELD.findall(found[1])}, text[found.end() :]
    return {}, text


def _sections(text: str, *, by_bullet: bool) -> list[Section]:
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
