"""Cuts a document into parts that can be replaced one by one when it is edited."""

import re
from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import NamedTuple

from keepsay._base.entries import Draft, derived_id
from keepsay._text.passages import passages

PART_CHARACTERS = 6000
HEADING_CHARACTERS = 200
DOCUMENTS = "documents"


class Section(NamedTuple):
    headings: tuple[str, ...]
    blocks: list[str]
    page: int | None = None


class Outline:
    """Gathers blocks of text under their headings. A level is a tag, from "h1" to "h6"."""

    def __init__(self) -> None:
        self._sections = [Section((), [])]
        self._path: dict[str, str] = {}

    def heading(self, level: str, text: str) -> None:
        if len(text) > HEADING_CHARACTERS:  # A paragraph with a rule right below it.
            self.block(text)
            return
        if level <= max(self._path, default=""):
            self._keep_bare_heading()
        self._path = {above: heading for above, heading in self._path.items() if above < level} | {level: text}
        self._sections.append(Section(tuple(self._path.values()), []))

    def block(self, text: str) -> None:
        self._sections[-1].blocks.append(text)

    def finish(self) -> list[Section]:
        self._keep_bare_heading()
        return self._sections

    def _keep_bare_heading(self) -> None:
        """A heading with nothing under it would be lost, so it becomes the text."""
        headings, blocks, _ = self._sections[-1]
        if headings and headings[-1] and not blocks:
            self._sections.append(Section(headings[:-1], [headings[-1]]))


def paragraphs(text: str) -> list[str]:
    text = "\n".join(line.rstrip() for line in text.split("\n"))
    return [paragraph.strip("\n") for paragraph in re.split(r"\n\n+", text) if paragraph.strip()]


def under(headings: Iterable[str], text: str) -> str:
    """A text with the path of headings that gives it its meaning."""
    path = " > ".join(heading[:HEADING_CHARACTERS] for heading in headings if heading)
    return f"{path}\n{text}" if path else text


def document(
    sections: Iterable[Section], *, title: str, at: datetime | None, source: str = DOCUMENTS
) -> Iterator[Draft]:
    """A part's ref is its content, so a moved file or a shifted paragraph adds nothing."""
    title = title[:200]
    for section in sections:
        for part in pack(section.blocks):
            text = under(section.headings, part)
            metadata = {"title": title, **({"page": section.page} if section.page else {})}
            yield Draft(
                text=text, type="document", at=at, session=title, source=source, ref=derived_id(text), metadata=metadata
            )


def pack(blocks: Iterable[str]) -> Iterator[str]:
    part: list[str] = []
    size = 0
    for block in blocks:
        for piece in [block] if len(block) <= PART_CHARACTERS else _cut(block):
            if part and size + len(piece) > PART_CHARACTERS:
                yield "\n\n".join(part)
                part, size = [], 0
            part.append(piece)
            size += len(piece) + 2
    if part:
        yield "\n\n".join(part)


def _cut(block: str) -> Iterator[str]:
    start = end = 0
    for span in passages(block):
        if span.end - start > PART_CHARACTERS and end > start:
            yield block[start:end]
            start = span.start
        end = span.end
    yield block[start:end]
