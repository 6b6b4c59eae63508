"""Models that users bring themselves: the shape of a language model, and the checks on what their code returns."""

import inspect
import logging
from collections.abc import Generator, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from keepsay._base.errors import InputError, ModelError
from keepsay._base.settings import Settings
from keepsay._models.embedder import Embedder
from keepsay._models.llm import LLM, Message, Reply, Request, UnsupportedError
from keepsay._models.llm_hosted import is_pydantic_ai_model, wrap_model
from keepsay._models.llm_replies import hiding_thinking

MAX_REPLY_CHARACTERS = 1_000_000

logger = logging.getLogger("keepsay")


class LanguageModel(Protocol):
    """Answers chat messages. Any object with these two members is one. It may be called from several threads."""

    @property
    def name(self) -> str:
        """What `status` and error messages call it."""

    def complete(self, messages: list[dict[str, str]], /, *, schema: dict[str, Any] | None) -> str | Iterator[str]:
        """The reply to messages with `role` and `content`, whole or in pieces. A JSON `schema` is in the prompt too."""


def require_embedder(given: object) -> None:
    _require(given, "embedder", "embed", "Embedder")


def as_llm(given: Any) -> LLM:
    if hasattr(given, "exchange"):
        return given  # type: ignore[no-any-return]
    if is_pydantic_ai_model(given):
        return wrap_model(given, Settings().json("llm_options"))
    _require(given, "llm", "complete", "LanguageModel")
    return CustomLLM(given)


def unit_vectors(embedder: Embedder, texts: Sequence[str], *, query: bool) -> NDArray[np.float32]:
    """One row of unit length for each text, or a ModelError."""
    if not texts:
        return np.zeros((0, 0), np.float32)
    with _translating(f"The embedder {embedder.name}"):
        returned = embedder.embed(list(texts), query=query)
    problem = f"The embedder {embedder.name} must return one vector of numbers for each text, all of one size"
    try:
        vectors = np.asarray(returned, np.float64)
    except (TypeError, ValueError, OverflowError) as error:
        raise ModelError(f"{problem}. Its {type(returned).__name__} is not that.") from error
    if vectors.ndim != 2 or len(vectors) != len(texts):
        raise ModelError(f"{problem}. For {len(texts)} it returned the shape {vectors.shape}.")
    if not np.isfinite(vectors).all() or not vectors.any(axis=1).all():
        raise ModelError(f"{problem}. One of them is all zeros, or holds NaN or infinity.")
    vectors = vectors / np.abs(vectors).max(axis=1, keepdims=True)  # Keeps the squares from overflowing.
    return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True), np.float32)


class CustomLLM(LLM):
    def __init__(self, model: LanguageModel) -> None:
        self.name = model.name
        self._model = model

    def exchange(self, request: Request) -> Generator[str, None, Reply]:
        return hiding_thinking(self._exchange(request))

    def _exchange(self, request: Request) -> Generator[str, None, Reply]:
        if request.tools or any(message.images for message in request.messages):
            raise UnsupportedError(f"{self.name} takes only text.")
        pieces, length = [], 0
        for piece in self._pieces(request):
            if not isinstance(piece, str):
                raise ModelError(f"{self.name} must return a string or yield strings, not {type(piece).__name__}.")
            if (length := length + len(piece)) > MAX_REPLY_CHARACTERS:
                raise ModelError(f"{self.name} went over the limit of {MAX_REPLY_CHARACTERS:,} characters in a reply.")
            pieces.append(piece)
            if request.streamed:
                yield piece
        if not (text := "".join(pieces)).strip():
            raise ModelError(f"{self.name} gave an empty reply. Check its `complete` method.")
        return Reply(message=Message("assistant", text))

    def _pieces(self, request: Request) -> Iterator[object]:
        messages = [{"role": "system", "content": request.instructions}]
        messages += ({"role": each.role, "content": each.text} for each in request.messages)
        schema = request.schema.model_json_schema() if request.schema else None
        with _translating(f"The language model {self.name}"):
            reply = self._model.complete(messages, schema=schema)
            # A provider's response object, or a dict, can be iterated too, but its items are not the reply.
            yield from reply if isinstance(reply, Iterator | list | tuple) else [reply]


def _require(given: object, argument: str, method: str, protocol: str) -> None:
    name, call = getattr(given, "name", None), getattr(given, method, None)
    if not (isinstance(name, str) and name.strip() and callable(call)) or isinstance(given, type):
        raise InputError(
            f"The {argument} must be a model's name, or an object with a string `name` and a method `{method}`"
            f" (see keepsay.{protocol}). This {type(given).__name__} is neither."
        )
    if inspect.iscoroutinefunction(call) or inspect.isasyncgenfunction(call):
        raise InputError(f"The {argument}'s `{method}` must not be async: Keepsay calls it on a thread.")


@contextmanager
def _translating(who: str) -> Iterator[None]:
    """The exception's own words are left out: they may quote memory or a key, and errors are stored."""
    try:
        yield
    except ModelError:
        raise
    except Exception as error:
        logger.debug("%s failed.", who, exc_info=error)
        raise ModelError(
            f"{who} raised {type(error).__name__}. The `keepsay` logger has its traceback at level DEBUG."
        ) from error
