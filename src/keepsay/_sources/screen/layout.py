"""Puts the pieces that OCR found into lines, in the order in which a person would read them."""

from collections.abc import Iterable, Iterator

from keepsay._sources.screen.ocr import Line

MAX_VALUE_CHARACTERS = 16
# How many blocks back a line looks for the one that it continues: more than a screen has columns.
_BLOCKS_TRIED = 30


def in_reading_order(pieces: Iterable[Line]) -> list[Line]:
    """Paragraph by paragraph, so that a side bar does not run through the text beside it."""
    blocks: list[list[Line]] = []
    for line in (line for row in _rows(pieces) for line in _joined(row)):
        if block := next((each for each in reversed(blocks[-_BLOCKS_TRIED:]) if _continues(each[-1], line)), None):
            block.append(line)
        else:
            blocks.append([line])
    return [line for block in blocks for line in block]


def _rows(pieces: Iterable[Line]) -> list[list[Line]]:
    rows: list[list[Line]] = []
    for piece in sorted(pieces, key=_middle):
        if rows and _middle(piece) - _middle(rows[-1][0]) < min(piece.box.height, rows[-1][0].box.height) / 2:
            rows[-1].append(piece)
        else:
            rows.append([piece])
    return rows


def _joined(row: list[Line]) -> Iterator[Line]:
    """A value stays with its label, however far apart they are: alone, it would mean nothing."""
    line, *others = sorted(row, key=lambda piece: piece.box.left)
    for piece in others:
        is_near = piece.box.left - line.box.right < min(piece.box.height, line.box.height)
        is_value = len(piece.text) <= MAX_VALUE_CHARACTERS and any(map(str.isdigit, piece.text))
        if is_near or is_value or line.text.endswith(":"):
            line = Line(f"{line.text} {piece.text}", line.box.around(piece.box))
        else:
            yield line
            line = piece
    yield line


def _continues(above: Line, line: Line) -> bool:
    is_below = line.box.left < above.box.right and above.box.left < line.box.right
    return is_below and line.box.top - above.box.bottom < min(above.box.height, line.box.height)


def _middle(line: Line) -> float:
    return (line.box.top + line.box.bottom) / 2
