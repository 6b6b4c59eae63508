"""Follows a series of frames, and tells which of their text is new."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

from keepsay._sources.screen import ocr
from keepsay._sources.screen.layout import in_reading_order
from keepsay._sources.screen.ocr import Line
from keepsay._sources.screen.tiles import Changes, Pixels
from keepsay._sources.screen.windows import Window
from keepsay._text.secrets import find_secrets

# OCR wavers over spaces and punctuation, which count only in numbers.
_ESSENTIAL = re.compile(r"[^\W_]|\S(?=\d)")


@dataclass(frozen=True)
class Showing:
    """What one window shows. Credentials can be taken out of text, but not out of a picture of it."""

    lines: list[Line]
    new: list[Line]
    has_secret: bool


class Scene:
    """A line is not new if its window showed it lately, or if it stayed while the window's title changed."""

    def __init__(self, frames_remembered: int) -> None:
        self._frames_remembered = frames_remembered
        self._frame = 0
        self._pixels: Pixels | None = None
        self._pieces: list[Line] = []
        self._last_seen: dict[int, int] = {}
        self._just_seen: set[tuple[str, str]] = set()

    def see(self, pixels: Pixels, windows: Sequence[Window]) -> dict[Window, Showing]:
        """`windows` are in stacking order, the topmost last."""
        self._update(pixels)
        pieces = defaultdict(list)
        for piece in self._pieces:
            if window := next((each for each in reversed(windows) if each.box.holds_middle_of(piece.box)), None):
                pieces[window].append(piece)
        shown = {window: self._showing(window, in_reading_order(pieces[window])) for window in windows}
        self._frame += 1
        oldest = self._frame - self._frames_remembered
        self._last_seen = {key: frame for key, frame in self._last_seen.items() if frame > oldest}
        self._last_seen |= {_key(window, line): self._frame for window in shown for line in shown[window].lines}
        self._just_seen = {(window.app, essence(line.text)) for window in shown for line in shown[window].lines}
        return shown

    def _is_new(self, window: Window, line: Line) -> bool:
        return _key(window, line) not in self._last_seen and (window.app, essence(line.text)) not in self._just_seen

    def _update(self, pixels: Pixels) -> None:
        changes = Changes.between(self._pixels, pixels)
        found = ocr.read(pixels, changes)
        stayed = [
            piece
            for piece in self._pieces
            if not changes.touch(piece.box) and not any(each.box.holds_middle_of(piece.box) for each in found)
        ]
        is_same_size = self._pixels is not None and self._pixels.shape == pixels.shape
        self._pixels, self._pieces = pixels, stayed + found if is_same_size else found

    def _showing(self, window: Window, lines: list[Line]) -> Showing:
        new = {place for place, line in enumerate(lines) if self._is_new(window, line)}
        starts = list(accumulate((len(line.text) + 1 for line in lines), initial=0))
        secrets = find_secrets("\n".join(line.text for line in lines))
        for secret in secrets:
            own = [
                place for place in range(len(lines)) if starts[place] < secret.end and secret.start < starts[place + 1]
            ]
            # The vault knows it by the label above it or by its first line, which may have been there before.
            if new.intersection(own):
                new.update(own, [max(own[0] - 1, 0)])
        return Showing(lines, [lines[place] for place in sorted(new)], bool(secrets))


def essence(text: str) -> str:
    return "".join(_ESSENTIAL.findall(text.replace(" ", "").casefold()))


def _key(window: Window, line: Line) -> int:
    return hash((window.app, window.title, essence(line.text)))
