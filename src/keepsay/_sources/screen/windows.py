"""Which windows may be recorded. This is settled on the pixels, before anything reads them."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from keepsay._base.errors import InputError
from keepsay._sources.screen.tiles import Box, Pixels

PASSWORD_MANAGERS = (
    *("1Password", "Bitwarden", "Dashlane", "Enpass", "KeePass", "Keeper Password", "LastPass", "NordPass"),
    *("Proton Pass", "RoboForm", "QtPass", "Password Safe", "pwsafe", "Password Manager", "Passwords", "Seahorse"),
    *("KWallet", "Keychain Access", "org.gnome.World.Secrets", "pinentry", "gcr-prompter", "Authenticator"),
)
PRIVATE_BROWSING = ("Private Browsing", "Incognito", "InPrivate")

# Its own pages would feed memory back into itself, with any value that the vault reveals.
_OWN_TITLE = re.compile(r"(?<!\S)Keepsay(?!\S)")
_GAPS = re.compile(r"[\s_-]+")


@dataclass(frozen=True)
class Window:
    """`aliases` are the application's other names. Panels and the desktop are furniture."""

    app: str
    title: str
    box: Box
    aliases: tuple[str, ...] = ()
    is_active: bool = False
    is_furniture: bool = False

    @property
    def is_recorded(self) -> bool:
        """Without both names it cannot be checked. Panels repeat the titles of windows that are excluded."""
        return bool(self.app and self.title) and not self.is_furniture and not _OWN_TITLE.search(self.title)


class Exclusions:
    """Words that rule a window out when they are in its title or in its application's name."""

    def __init__(self, words: Iterable[str]) -> None:
        self._words = [*PASSWORD_MANAGERS, *PRIVATE_BROWSING]
        for word in words:
            if not isinstance(word, str) or not _plain(word):
                raise InputError(f"Exclude windows by words of their title or application, not by {word!r}.")
            self._words.append(word)

    def found_in(self, windows: Iterable[Window]) -> str | None:
        names = _plain("\0".join(name for each in windows for name in (each.app, each.title, *each.aliases)))
        return next((word for word in self._words if _plain(word) in names), None)


def masked(pixels: Pixels, windows: Sequence[Window], wanted: Callable[[Window], bool]) -> Pixels:
    """Black, but for the visible parts of the wanted windows. The topmost window comes last."""
    kept = np.zeros(pixels.shape, np.uint8)
    for window in windows:
        kept[window.box.area] = pixels[window.box.area] if wanted(window) else 0
    return kept


def _plain(words: str) -> str:
    return _GAPS.sub(" ", words.casefold()).strip()
