"""Plain text."""

from collections.abc import Iterator

from keepsay._entries import Draft
from keepsay._sources.documents.parts import Section, document, paragraphs
from keepsay._sources.files import File
from keepsay._sources.reading import Options
from keepsay._sources.times import day_named


def read(file: File, options: Options) -> Iterator[Draft]:
    sections = [Section((), paragraphs(file.text()))]
    return document(sections, title=file.path.stem, at=day_named(file.path.stem, options.zone))
