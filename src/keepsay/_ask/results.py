"""What `ask` and `chat` give back."""

from collections.abc import Callable, Generator, Iterator
from contextlib import suppress
from dataclasses import dataclass, field

from keepsay._base.types import Event, Hit


@dataclass(frozen=True, kw_only=True)
class Answer:
    """Each [reference] in `text` is the start of the id of one of `hits`.

    `found` is False if memory holds no answer. `quoted` means that no model wrote the text: it is quotations.
    `rounds` counts the rounds of tool use, and `note` says why the answer is less than it could be.
    """

    text: str
    hits: list[Hit]
    found: bool = True
    quoted: bool = False
    rounds: int = 0
    note: str | None = None


@dataclass(frozen=True, kw_only=True)
class ChatReply:
    """Iterate it for the reply's pieces as they arrive, or read `text` for all of it. `hits` are what was recalled.

    `stored` is the message as it was stored. It is None if the message asked to forget something: `hits` are then what
    it may mean, and nothing is forgotten until you pass their ids to `forget`.
    """

    session: str
    hits: list[Hit]
    quoted: bool
    stored: Event | None = None
    _coming: Generator[str, None, None] = field(repr=False, compare=False)
    _stop: Callable[[], None] = field(default=lambda: None, repr=False, compare=False)
    _received: list[str] = field(default_factory=list, repr=False, compare=False)

    def __iter__(self) -> Iterator[str]:
        for piece in self._coming:
            self._received.append(piece)
            yield piece

    @property
    def text(self) -> str:
        self._received.extend(self._coming)
        return "".join(self._received)

    def close(self) -> None:
        """Stops the model, from any thread. A reply that was not read to its end is not remembered."""
        self._stop()
        with suppress(ValueError):  # Another thread is waiting for a piece, and now gets no more.
            self._coming.close()
