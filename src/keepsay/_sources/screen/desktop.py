"""Frames from mss, and the windows on them from the X server."""

import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

import numpy as np

from keepsay._base.errors import KeepsayError
from keepsay._sources.media import require
from keepsay._sources.screen.tiles import Box, Pixels
from keepsay._sources.screen.windows import Window

# Toolkits keep helper windows of a pixel or so.
MIN_SIDE = 8
# How deep a window manager nests a program's window inside its own frame.
MAX_FRAME_DEPTH = 3

_WAYLAND = "Wayland does not tell which windows are open, so none could be excluded"
_INSTEAD = "To remember screenshots that you take yourself, use `keepsay watch --folder`."


class NoScreenError(KeepsayError):
    def __init__(self, cause: str) -> None:
        super().__init__(f"The screen is not recorded: {cause}. {_INSTEAD}")


class Desktop:
    """For one thread at a time."""

    def __init__(self) -> None:
        _check_platform()
        require("screen", "Watching the screen", "mss", "Xlib", "rapidocr", "PIL")
        import mss
        from Xlib.display import Display

        with _reaching_server(), ExitStack() as opened:
            self._display = Display()
            opened.callback(self._display.close)
            if self._display.query_extension("XWAYLAND"):
                raise NoScreenError(_WAYLAND)
            self._camera = opened.enter_context(mss.MSS())
            self._root = self._display.screen().root
            self._opened = opened.pop_all()

    def close(self) -> None:
        with suppress(NoScreenError), _reaching_server():
            self._opened.close()

    def grab(self) -> tuple[bytearray, int]:
        """All monitors, as the server's own bytes, which are quick to compare; and their width in pixels."""
        with _reaching_server():
            size = self._root.get_geometry()
            return self._camera.grab({"left": 0, "top": 0, "width": size.width, "height": size.height}).raw, size.width

    def windows(self) -> list[Window] | None:
        """Those on this workspace that are not minimised, the topmost last. None if one closed meanwhile."""
        from Xlib import error

        with _reaching_server():
            try:
                active = self._numbers(self._root, "_NET_ACTIVE_WINDOW")
                size = self._root.get_geometry()
                return [
                    self._window(outer, box, active)
                    for outer in self._root.query_tree().children
                    if (box := _shown_box(outer, size.width, size.height))
                ]
            except (error.BadWindow, error.BadDrawable):
                return None

    def _window(self, outer: Any, box: Box, active: list[int]) -> Window:
        inner = self._client(outer, MAX_FRAME_DEPTH) or outer
        *aliases, app = self._text(inner, "WM_CLASS").rstrip("\0").split("\0")
        title = self._text(inner, "_NET_WM_NAME") or self._text(inner, "WM_NAME")
        furniture = {self._display.get_atom(f"_NET_WM_WINDOW_TYPE_{name}") for name in ("DOCK", "DESKTOP")}
        is_furniture = bool(furniture.intersection(self._numbers(inner, "_NET_WM_WINDOW_TYPE")))
        return Window(app, " ".join(title.split()), box, tuple(aliases), inner.id in active, is_furniture)

    def _client(self, window: Any, depth: int) -> Any:
        """The program's own window, which the window manager has marked."""
        level = [window]
        for _ in range(depth):
            if found := next((each for each in level if self._property(each, "WM_STATE")), None):
                return found
            level = [child for each in level for child in reversed(each.query_tree().children)]
        return None

    def _text(self, window: Any, name: str) -> str:
        """Empty if it is in one of X's older encodings, in which an excluded word could be missed."""
        encodings = {self._display.get_atom("STRING"): "latin-1", self._display.get_atom("UTF8_STRING"): "utf-8"}
        found = self._property(window, name)
        if not found or found.format != 8 or found.property_type not in encodings:
            return ""
        return bytes(found.value).decode(encodings[found.property_type], errors="replace")

    def _numbers(self, window: Any, name: str) -> list[int]:
        found = self._property(window, name)
        return list(found.value) if found else []

    def _property(self, window: Any, name: str) -> Any:
        from Xlib import X

        return window.get_full_property(self._display.get_atom(name), X.AnyPropertyType, sizehint=256)


def pixels_of(raw: bytearray, width: int) -> Pixels:
    return np.frombuffer(raw, np.uint8).reshape(-1, width, 4)[..., 2::-1]


def _shown_box(window: Any, width: int, height: int) -> Box | None:
    from Xlib import X

    attributes = window.get_attributes()
    if attributes.map_state != X.IsViewable or attributes.win_class == X.InputOnly:
        return None
    place = window.get_geometry()
    right, bottom = (edge + 2 * place.border_width for edge in (place.x + place.width, place.y + place.height))
    box = Box(max(place.x, 0), max(place.y, 0), min(right, width), min(bottom, height))
    return box if min(box.right - box.left, box.height) >= MIN_SIDE else None


def _check_platform() -> None:
    if sys.platform in ("darwin", "win32", "cygwin"):
        raise NoScreenError("Keepsay can list open windows only on X11, so on this system none could be excluded")
    if os.environ.get("WAYLAND_DISPLAY") or os.environ.get("XDG_SESSION_TYPE") == "wayland":
        raise NoScreenError(_WAYLAND)
    if not os.environ.get("DISPLAY"):
        raise NoScreenError("there is no display (DISPLAY is not set)")


@contextmanager
def _reaching_server() -> Iterator[None]:
    from mss import ScreenShotError
    from Xlib import error

    try:
        yield
    except (error.DisplayError, error.ConnectionClosedError, ScreenShotError, OSError) as cause:
        raise NoScreenError(f"the display cannot be reached ({cause})") from cause
