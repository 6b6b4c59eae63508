"""Plain text."""

from collections.abc import Iterator

from keepsay._base.entries import Draft
from keepsay._sources.documents.parts import Section, document, paragraphs
from keepsay._sources.files import File
from keepsay._sources.json_records import is_json
from keepsay._sources.times import day_named

name = "text"

ENDINGS = (".txt", ".text", ".rst", ".org", ".adoc")


def recognises(file: File) -> bool:
    return file.suffix in ENDINGS and bool(file.head) and not is_json(file)


def read(file: File) -> Iterator[Draft]:
    sections = [Section((), paragraphs(file.text()))]
    return document(sections, title=file.path.stem, at=day_named(file.path.stem, file.zone))
