"""Vectors from an OpenAI-compatible embeddings endpoint."""

import os
import re
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from keepsay._base.errors import ModelError

if TYPE_CHECKING:
    import ssl

    import httpx

OPENAI_URL = "https://api.openai.com/v1"
# The most that Text Embeddings Inference takes unless it is told otherwise.
BATCH = 32
MAX_CHARACTERS = 4000
TIMEOUT_SECONDS = 60
QUERY_TIMEOUT_SECONDS = 10


class EndpointEmbedder:
    def __init__(self, spec: str) -> None:
        self._model, *url = re.split(r"@(?=https?://)", spec, maxsplit=1)
        self._url = (url[0] if url else OPENAI_URL).rstrip("/") + "/embeddings"
        # The address is no part of the identity: a server may move, and the address may hold a password.
        self.name = f"openai:{self._model}"
        # OpenAI's key goes to OpenAI alone.
        self._key = os.environ.get("KEEPSAY_EMBEDDER_KEY") or (None if url else os.environ.get("OPENAI_API_KEY"))

    def embed(self, texts: Sequence[str], *, query: bool = False) -> NDArray[np.float32]:
        if not texts:
            return np.zeros((0, 0), np.float32)
        timeout = QUERY_TIMEOUT_SECONDS if query else TIMEOUT_SECONDS
        batches = [self._request(texts[start : start + BATCH], timeout) for start in range(0, len(texts), BATCH)]
        if len({batch.shape[1] for batch in batches}) > 1:
            raise ModelError(f"The embedder {self.name} sent vectors of different sizes. Check the server.")
        return np.concatenate(batches)

    @cached_property
    def _tls(self) -> "ssl.SSLContext":
        import httpx

        return httpx.create_ssl_context()

    def _request(self, texts: Sequence[str], timeout: float) -> NDArray[np.float32]:
        import httpx

        body = {"model": self._model, "input": [text[:MAX_CHARACTERS].strip() or "." for text in texts]}
        headers = {"Authorization": f"Bearer {self._key}"} if self._key else {}
        try:
            reply = httpx.post(self._url, json=body, headers=headers, timeout=timeout, verify=self._tls)
        except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
            reason = type(error).__name__
            raise ModelError(f"The embedder {self.name} cannot be reached ({reason}). Check its address.") from error
        if not reply.is_success:
            wait = reply.headers.get("Retry-After", "")
            raise ModelError(
                f"The embedder {self.name} answered HTTP {reply.status_code}. "
                "Check the model's name, and the key in KEEPSAY_EMBEDDER_KEY.",
                retry_after=float(wait) if wait.isdecimal() else None,
            )
        return self._vectors(reply, len(texts))

    def _vectors(self, reply: "httpx.Response", count: int) -> NDArray[np.float32]:
        unusable = ModelError(f"The embedder {self.name} did not send one vector for each text. Check the server.")
        try:
            rows = sorted(reply.json()["data"], key=lambda row: row.get("index", 0))
            vectors = np.array([row["embedding"] for row in rows], np.float32)
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise unusable from error
        if vectors.ndim != 2 or len(vectors) != count or not np.isfinite(vectors).all() or not vectors.any(1).all():
            raise unusable
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        return vectors
