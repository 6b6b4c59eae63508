"""How Keepsay calls a language model. Hosted, custom and metered models differ only in `exchange`."""

import json
import threading
from abc import abstractmethod
from collections.abc import Generator, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal, Protocol, TypeVar

from keepsay._base.errors import ModelError
from keepsay._base.tools import Tool
from keepsay._models.llm_replies import parse_reply, schema_without, without_thinking

if TYPE_CHECKING:
    from pydantic import BaseModel

Schema = TypeVar("Schema", bound="BaseModel")


class BusyError(ModelError):
    """The provider is rate-limiting or overloaded."""


class UnsupportedError(ModelError):
    """The model refuses the request's form, such as tools or images. Sending it again will not help."""


class CutOffError(ModelError):
    """The reply ended before the model had finished it."""


@dataclass(frozen=True, kw_only=True)
class Image:
    data: bytes
    media_type: str = "image/png"


@dataclass(frozen=True, kw_only=True)
class ToolCall:
    """`arguments` is JSON text as the model wrote it, so it may be malformed."""

    id: str
    name: str
    arguments: str


@dataclass(frozen=True)
class Message:
    """One turn. A `tool` message `answers` a call; `original` is what a provider wants back with its own turn."""

    role: Literal["user", "assistant", "tool"]
    text: str
    images: Sequence[Image] = ()
    calls: Sequence[ToolCall] = ()
    answers: ToolCall | None = None
    original: object = field(default=None, repr=False, compare=False)


@dataclass(frozen=True, kw_only=True)
class Request:
    """`max_items` caps the reply's lists for a small model, which may never end a list by itself."""

    instructions: str
    messages: Sequence[Message]
    schema: "type[BaseModel] | None" = None
    max_items: int | None = None
    tools: Sequence[Tool] = ()
    streamed: bool = False

    @property
    def text(self) -> str:
        return "\n\n".join([self.instructions, *(message.text for message in self.messages)])


@dataclass(frozen=True, kw_only=True)
class Reply:
    """`truncated` means that it reached the limit of tokens."""

    message: Message
    input_tokens: int = 0
    output_tokens: int = 0
    truncated: bool = False


class LLM(Protocol):
    """Callers use `typed`, `turn` and `stream`. Each gives a usable reply or raises ModelError, from any thread."""

    name: str

    @abstractmethod
    def exchange(self, request: Request) -> Generator[str, None, Reply]:
        """Make one call: yield its text as it arrives if the request is streamed, then return the whole reply.

        An empty piece means that it is still waiting, and gives the caller a chance to stop it.
        """

    def typed(
        self,
        instructions: str,
        prompt: str,
        schema: type[Schema],
        *,
        images: Sequence[Image] = (),
        max_items: int | None = None,
    ) -> Schema:
        """A reply that fits `schema`. Keep schemas flat and give their fields no defaults: strict modes need that.

        What varies belongs in `prompt`, so that a provider can cache the instructions and the schema.
        """
        shape = json.dumps(schema_without(schema.model_json_schema(), "title"), separators=(",", ":"))
        request = Request(
            instructions=f"{instructions}\n\nReply with one JSON object that fits this schema:\n{shape}",
            messages=[Message("user", prompt, images=images)],
            schema=schema,
            max_items=max_items,
        )
        return parse_reply(self._complete(request).text, schema)

    def turn(self, instructions: str, messages: Sequence[Message], tools: Sequence[Tool] = ()) -> Message:
        """The assistant's next message: text, or calls for the caller to run."""
        return self._complete(Request(instructions=instructions, messages=list(messages), tools=tools))

    def stream(self, instructions: str, messages: Sequence[Message]) -> "Stream":
        """The assistant's next message, piece by piece."""
        request = Request(instructions=instructions, messages=list(messages), streamed=True)
        return Stream(self.name, self.exchange(request))

    def _complete(self, request: Request) -> Message:
        exchange = self.exchange(request)
        try:
            while True:
                next(exchange)
        except StopIteration as end:
            return _usable(self.name, end.value)


class Stream(Iterator[str]):
    """A reply as it arrives. One that breaks off raises CutOffError, or another ModelError, after its last piece.

    `text` is the whole reply, without any reasoning. It stays None if the reply was cut off or the stream was closed.
    """

    def __init__(self, name: str, exchange: Generator[str, None, Reply]) -> None:
        self.text: str | None = None
        self._name, self._exchange = name, exchange
        self._closed = threading.Event()

    def __next__(self) -> str:
        try:
            while not self._closed.is_set():
                if piece := next(self._exchange):
                    return piece
        except StopIteration as end:
            if end.value and not self._closed.is_set():
                self.text = _usable(self._name, end.value).text
        self.close()
        raise StopIteration

    def close(self) -> None:
        """Stops the model. Any thread may call it, also while another waits for a piece."""
        self._closed.set()
        with suppress(ValueError):  # Another thread is inside the generator, and closes it on its way out.
            self._exchange.close()


def _usable(name: str, reply: Reply) -> Message:
    if reply.truncated:
        raise CutOffError(f"{name} was cut off in mid-reply. Raise max_tokens in KEEPSAY_LLM_OPTIONS.")
    text, calls = without_thinking(reply.message.text).strip(), reply.message.calls
    if not text and not calls:
        raise ModelError(
            f"{name} gave an empty reply. If it is a reasoning model, set thinking in KEEPSAY_LLM_OPTIONS."
        )
    return Message("assistant", text, calls=calls, original=reply.message.original)
