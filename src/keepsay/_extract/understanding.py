"""The built-in models: the reader, the judge, the answerer and the listener.

Each loads when first used, so a process that only searches loads none.
"""

import threading
import zlib
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from keepsay._extract.answerer import AnswerOdds, Asked, find_answers
from keepsay._extract.listener import Heard, listen
from keepsay._extract.reading import Reading

if TYPE_CHECKING:
    from keepsay._models.encoder import Encoder

TRAINED = Path(__file__).with_name("trained")

# One copy serves every store that a process has open.
_loaded: dict[Path, "Encoder"] = {}
_loading = threading.Lock()


class Odds(NamedTuple):
    """That the later statement replaces the earlier, and that it repeats it. The rest is that it stands beside it."""

    replaces: float
    repeats: float


class Understanding:
    def __init__(self, language: str = "english") -> None:
        self.language = language
        self._reader, self._judge = (TRAINED / f"{language}-{model}.npz" for model in ("reader", "judge"))

    @property
    def version(self) -> str:
        return f"{_checksum(self._reader)}{_checksum(self._judge)}"

    def read(self, texts: Sequence[str], keep_all: Sequence[bool]) -> list[Reading]:
        """Raises ModelError if the model cannot be had."""
        if not texts:
            return []
        from keepsay._extract.reader import Reader

        return Reader(_encoder(self._reader)).read(texts, keep_all)

    def judge(self, pairs: Sequence[tuple[str, str]], *, may_download: bool = True) -> list[Odds]:
        """Each pair is an earlier and a later statement. Raises ModelError if the model cannot be had."""
        if not pairs:
            return []
        encoder = _encoder(self._judge, may_download=may_download)
        encoded = encoder.encode([(later, earlier) for earlier, later in pairs])
        return [Odds(*encoder.odds("verdict", each.states[0])[:2].tolist()) for each in encoded]

    @property
    def can_answer(self) -> bool:
        return self.language == "english"

    def find_answers(self, asked: Sequence[Asked]) -> list[AnswerOdds]:
        """Raises ModelError if the model cannot be had."""
        return find_answers(_encoder(TRAINED / "english-answerer.npz"), asked) if asked else []

    def listen(self, message: str) -> Heard:
        """Raises ModelError until the reader has been downloaded, since somebody is waiting for a reply."""
        path = TRAINED / f"{self.language}-listener.npz"
        return listen(_encoder(path, may_download=False), message)

    def load(self) -> None:
        """Loads the reader and the judge now, whose downloads serve the others too. Raises ModelError if it fails."""
        for path in (self._reader, self._judge):
            _encoder(path)


def _encoder(path: Path, *, may_download: bool = True) -> "Encoder":
    from keepsay._models.encoder import Encoder, base_folder

    if path not in _loaded:
        folder = base_folder(path, may_download=may_download)  # A download may be slow, so it holds no lock.
        with _loading:
            if path not in _loaded:
                _loaded[path] = Encoder(path, folder)
    return _loaded[path]


@cache
def _checksum(path: Path) -> str:
    return f"{zlib.crc32(path.read_bytes()):08x}"
