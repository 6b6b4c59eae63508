"""Vectors from an ONNX sentence model, run on this machine."""

import hashlib
import json
import threading
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from keepsay._base.errors import ModelError
from keepsay._models.embedder_files import LENGTH, POOLING, PROMPTS, TOKENIZER, hub_folder, weights_in
from keepsay._models.onnx import open_session

DEFAULT_MAX_TOKENS = 256
MAX_CHARACTERS = 4000
_SAMPLE_BYTES = 1 << 20


class OnnxEmbedder:
    def __init__(self, source: Path | str) -> None:
        self._source = source
        self._lock = threading.Lock()
        self._model: _Model | None = None

    @cached_property
    def name(self) -> str:
        """A folder's model is known by its content, so it may be moved, and another put in its place is noticed."""
        if isinstance(self._source, str):
            return self._source
        digest = hashlib.blake2b(digest_size=8)
        if weights := weights_in(self._source):
            with weights.open("rb") as file:
                for start in range(0, weights.stat().st_size, 8 * _SAMPLE_BYTES):
                    file.seek(start)
                    digest.update(file.read(_SAMPLE_BYTES))
        for path in (self._source / each for each in (TOKENIZER, POOLING, PROMPTS)):
            digest.update(path.read_bytes() if path.is_file() else b"")
        return f"onnx:{digest.hexdigest()}"

    def embed(self, texts: Sequence[str], *, query: bool = False) -> NDArray[np.float32]:
        if not texts:
            return np.zeros((0, 0), np.float32)
        try:
            model = self._loaded()
            # One text a run: an int8 model scales by its whole input, so a batch would change each text's vector.
            vectors = np.array([model.vector(text, query=query) for text in texts], np.float32)
        except ModelError:
            raise
        except Exception as error:  # onnxruntime's and tokenizers' errors have no narrower base.
            raise ModelError(f"The embedder {self._source} cannot be run: {error}") from error
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-12)
        return vectors

    def _loaded(self) -> "_Model":
        with self._lock:
            if self._model is None:
                self._model = _Model(hub_folder(self._source) if isinstance(self._source, str) else self._source)
            return self._model


class _Model:
    def __init__(self, folder: Path) -> None:
        weights = weights_in(folder)
        if weights is None or not (folder / TOKENIZER).is_file():
            raise ModelError(f"{folder} is not an embedder's folder. It must hold an .onnx file and a {TOKENIZER}.")
        from tokenizers import Tokenizer

        self._session = open_session(weights)
        self._inputs = [each.name for each in self._session.get_inputs()]
        outputs = [each.name for each in self._session.get_outputs()]
        self._output = "sentence_embedding" if "sentence_embedding" in outputs else outputs[0]

        self._tokenizer = Tokenizer.from_file(str(folder / TOKENIZER))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(_config(folder / LENGTH).get("max_seq_length") or DEFAULT_MAX_TOKENS)
        self._pooling = _config(folder / POOLING)
        config = _config(folder / PROMPTS)
        prompts, default = config.get("prompts") or {}, config.get("default_prompt_name")
        self._query_prompt, self._passage_prompt = (
            next((prompts[name] for name in (*names, default) if prompts.get(name)), "")
            for names in (("query",), ("document", "passage", "corpus"))
        )

    def vector(self, text: str, *, query: bool) -> NDArray[np.float32]:
        prompt = self._query_prompt if query else self._passage_prompt
        prompted = prompt + text[:MAX_CHARACTERS]
        ids = np.array([self._tokenizer.encode(prompted.encode(errors="replace").decode()).ids or [0]], np.int64)
        known = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
            "position_ids": np.arange(ids.size, dtype=np.int64)[None],
        }
        states = self._session.run([self._output], {name: known[name] for name in self._inputs})[0][0]
        if prompt and states.ndim == 2 and not self._pooling.get("include_prompt", True):
            states = states[min(len(self._tokenizer.encode(prompt).ids), len(states)) - 1 :]
        return np.asarray(states if states.ndim == 1 else self._pool(states), np.float32)

    def _pool(self, states: NDArray[np.float32]) -> Any:
        mode = self._pooling.get("pooling_mode")
        if mode == "cls" or self._pooling.get("pooling_mode_cls_token"):
            return states[0]
        if mode == "lasttoken" or self._pooling.get("pooling_mode_lasttoken"):
            return states[-1]
        if mode == "max" or self._pooling.get("pooling_mode_max_tokens"):
            return states.max(axis=0)
        if mode == "weightedmean" or self._pooling.get("pooling_mode_weightedmean_tokens"):
            return np.average(states, axis=0, weights=np.arange(1, len(states) + 1))
        return states.mean(axis=0)


def _config(path: Path) -> dict[str, Any]:
    return dict(json.loads(path.read_bytes())) if path.is_file() else {}
