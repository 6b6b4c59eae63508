"""A Markdown journal: the user's own words, bullet by bullet."""

import re
from collections.abc import Iterator

from keepsay._base.entries import Draft
from keepsay._sources.documents import markdown
from keepsay._sources.documents.markdown import date_of, note_of, sections_of
from keepsay._sources.documents.obsidian import linked
from keepsay._sources.documents.parts import DOCUMENTS, pack, under
from keepsay._sources.files import File
from keepsay._sources.reading import ContentRefs, Item
from keepsay._sources.times import day_named

name = "journal"

_DATE_ALONE = re.compile(r"\d{4}-\d\d-\d\d")
_BULLET = re.compile(r"\A {0,3}[-*+](?:\s+|\Z)")


def recognises(file: File) -> bool:
    return markdown.recognises(file) and (
        file.path.name.lower() == "memory.md"
        or (file.path.name[:1].isdigit() and day_named(file.path.stem, file.zone) is not None)
    )


def read(file: File) -> Iterator[Item]:
    fields, body, left_out = note_of(file)
    yield from left_out
    refs = ContentRefs()
    for section in sections_of(body, by_bullet=True):
        at, headings = date_of(file, fields), []
        for heading in section.headings:
            day = day_named(heading, file.zone) if heading[:1].isdigit() else None
            if day and not (at and at.date() == day.date()):
                at = day
            if not _DATE_ALONE.fullmatch(heading):
                headings.append(heading)
        for block in section.blocks:
            for part in pack([_BULLET.sub("", block)]):
                if part and not _DATE_ALONE.fullmatch(part):
                    text = under(headings, part)
                    ref = refs(at and at.date(), text)
                    yield linked(Draft(text=text, at=at, session=file.path.stem, source=DOCUMENTS, ref=ref))
