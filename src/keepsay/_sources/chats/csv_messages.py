"""Any program's messages, as a table."""

import csv
from collections.abc import Iterable, Iterator
from itertools import islice

from keepsay._base.errors import InputError
from keepsay._sources.chats.messages import SESSION, SPEAKER, TEXT, TIME, keyword, read_rows
from keepsay._sources.files import MAX_TEXT_BYTES, File
from keepsay._sources.json_records import is_json
from keepsay._sources.reading import Failed, Item

name = "csv"

ENDINGS = (".csv", ".tsv")
_HEADER_WITHIN = 20


def recognises(file: File) -> bool:
    lines = file.head.split("\n")
    return not is_json(file) and _header(lines if file.suffix in ENDINGS else lines[:1]) is not None


def read(file: File) -> Iterator[Item]:
    return read_rows(file, lambda: _rows(file), "row")


def _header(lines: Iterable[str]) -> tuple[int, str] | None:
    """The header's line and the separator. Titles and notes may stand above it."""
    for number, line in enumerate(islice(lines, _HEADER_WITHIN)):
        for separator in ",;\t|":
            names = {keyword(name) for name in line[:10_000].split(separator)}
            if names.intersection(TEXT) and names.intersection({"role", "id", "ref", *SPEAKER, *TIME, *SESSION}):
                return number, separator
    return None


def _rows(file: File) -> Iterator[dict[str, str] | Failed]:
    header = _header(file.lines())
    if not header:
        raise InputError('no header row: a table of messages needs a "text" column, and a "speaker" or "time" column')
    start, separator = header
    csv.field_size_limit(max(csv.field_size_limit(), MAX_TEXT_BYTES))
    rows = csv.reader(islice(file.lines(), start, None), delimiter=separator, skipinitialspace=True)
    try:
        names = next(rows)
        for row in rows:
            if any(map(str.strip, row[len(names) :])):
                yield Failed(
                    "more fields than the header has: quote texts that hold the separator",
                    f"line {start + rows.line_num}",
                )
            elif any(map(str.strip, row)) and row != ["```"]:
                yield dict(zip(names, row, strict=False))
    except csv.Error as error:
        raise InputError(f"not valid CSV at line {start + rows.line_num} ({error}): mend it") from error
