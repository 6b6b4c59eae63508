"""Takes the frames that may be recorded and have changed."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from typing import Literal, NamedTuple

from keepsay._sources.screen.desktop import Desktop, pixels_of
from keepsay._sources.screen.tiles import Pixels
from keepsay._sources.screen.windows import Exclusions, Window, masked

NO_TITLES = "Nothing is recorded: no window on the screen, but for Keepsay's own, gives its title and application."


@dataclass(frozen=True)
class Frame:
    """The windows that may not be recorded are already black."""

    at: datetime
    pixels: Pixels
    windows: list[Window]


class Miss(NamedTuple):
    """Why there is no frame."""

    count_as: Literal["unchanged", "excluded"]
    problem: str | None = None


class Camera:
    def __init__(self, desktop: Desktop, exclusions: Exclusions, is_paused: Callable[[], bool]) -> None:
        self._desktop, self._exclusions, self._is_paused = desktop, exclusions, is_paused
        # Two, since a blinking cursor is no change.
        self._latest: deque[bytearray] = deque(maxlen=2)
        self._windows: list[Window] = []
        self._was_blocked = False

    def take(self, now: datetime) -> Frame | Miss:
        windows = self._desktop.windows()
        if windows is None:
            return Miss("excluded")
        if word := self._exclusions.found_in(windows):
            self._was_blocked = True
            return Miss("excluded", f'Nothing is recorded while a window that matches "{word}" is open on the screen.')
        if self._was_blocked:  # The window may still be fading out.
            self._was_blocked = False
            return Miss("excluded")
        if not any(window.is_recorded for window in windows):
            return Miss("excluded", NO_TITLES)
        raw, width = self._desktop.grab()
        if windows == self._windows and raw in self._latest:
            return Miss("unchanged")
        # A window may have opened, or a pause begun, between the checks and the frame.
        if self._desktop.windows() != windows or self._is_paused():
            return Miss("excluded")
        if windows != self._windows:
            self._latest.clear()
        self._latest.append(raw)
        self._windows = windows
        return Frame(now, masked(pixels_of(raw, width), windows, lambda window: window.is_recorded), windows)
