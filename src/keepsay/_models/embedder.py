"""The shape of an embedder, and the choice of one by its name."""

from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

from numpy.typing import ArrayLike

from keepsay._base.errors import InputError

DEFAULT_EMBEDDER = "Xenova/all-MiniLM-L6-v2"
_ENDPOINT = "openai:"


class Embedder(Protocol):
    """Turns texts into vectors. Any object with these two members is one. It may be called from several threads."""

    @property
    def name(self) -> str:
        """The identity that a store records. Vectors made under two names are never compared."""

    def embed(self, texts: Sequence[str], /, *, query: bool = False) -> ArrayLike:
        """One vector for each text, always of the same size. `query` is true for a question, false for a memory."""


def open_embedder(spec: str) -> Embedder:
    """A hub name, a folder, `openai:MODEL` or `openai:MODEL@BASE_URL`. Nothing is loaded until the first `embed`."""
    from keepsay._models.embedder_http import EndpointEmbedder
    from keepsay._models.embedder_onnx import OnnxEmbedder

    if not spec.removeprefix(_ENDPOINT).strip():
        raise InputError(f'The embedder has no name. Give a folder, "openai:MODEL" or a name like {DEFAULT_EMBEDDER}.')
    if spec.startswith(_ENDPOINT):
        return EndpointEmbedder(spec.removeprefix(_ENDPOINT))
    is_folder = spec.startswith((".", "~")) or Path(spec).is_absolute() or Path(spec).is_dir()
    return OnnxEmbedder(Path(spec).expanduser().resolve() if is_folder else spec)
