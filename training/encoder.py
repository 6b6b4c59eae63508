"""A BERT or DeBERTa-v3 encoder whose published weights stay frozen while low-rank deltas are trained.

It is written out here because it then projects only the relative positions that a short text uses, which the general
implementations do not, and because its parameters keep the names under which the product fills them in.
"""

import json
from typing import NamedTuple

import numpy as np
import torch
from tokenizers import Encoding, Tokenizer
from torch import Tensor, nn
from torch.nn import functional

from keepsay._models.encoder import MAX_TOKENS, TOKENIZER
from training.published import download, places_in

RANK = 16
# Training is several times as fast in 16 bits on a CPU that has instructions for them, and far slower on any other.
PRECISION = torch.bfloat16 if torch.cpu._is_avx512_bf16_supported() else torch.float32
WORDS = "embeddings.word_embeddings.weight"


class Base(NamedTuple):
    """A model on the hub, and the file that holds its weights."""

    name: str
    file: str = "model.safetensors"


class Adapted(nn.Module):
    """A frozen linear layer, plus the product of two thin matrices once `adapt` has been called."""

    def __init__(self, weights: dict[str, Tensor], name: str) -> None:
        super().__init__()
        self.name = name
        self.weight = nn.Parameter(weights[f"{name}.weight"].T.contiguous(), requires_grad=False)
        self.bias = nn.Parameter(weights[f"{name}.bias"], requires_grad=False)
        self.down: nn.Parameter | None = None
        self.up: nn.Parameter | None = None

    def adapt(self) -> None:
        inputs, outputs = self.weight.shape
        self.down = nn.Parameter(torch.randn(inputs, RANK) / inputs**0.5)
        self.up = nn.Parameter(torch.zeros(RANK, outputs))

    def forward(self, states: Tensor) -> Tensor:
        if self.down is None or self.up is None:
            return states @ self.weight + self.bias
        flat = states.flatten(0, -2)
        summed = torch.addmm(torch.addmm(self.bias, flat, self.weight), flat @ self.down, self.up)
        return summed.unflatten(0, states.shape[:-1])


class Norm(nn.LayerNorm):
    def __init__(self, weights: dict[str, Tensor], name: str, epsilon: float) -> None:
        super().__init__(len(weights[f"{name}.weight"]), epsilon)
        self.name = name
        self.load_state_dict({part: weights[f"{name}.{part}"] for part in ("weight", "bias")})
        self.requires_grad_(False)


class Layer(nn.Module):
    def __init__(self, weights: dict[str, Tensor], name: str, config: dict) -> None:
        super().__init__()
        suffix = "_proj" if config.get("relative_attention") else ""
        self.heads, self.width = config["num_attention_heads"], config["hidden_size"]
        self.query, self.key, self.value = (
            Adapted(weights, f"{name}.attention.self.{part}{suffix}") for part in ("query", "key", "value")
        )
        self.mix = Adapted(weights, f"{name}.attention.output.dense")
        self.mix_norm = Norm(weights, f"{name}.attention.output.LayerNorm", config["layer_norm_eps"])
        self.widen = Adapted(weights, f"{name}.intermediate.dense")
        self.narrow = Adapted(weights, f"{name}.output.dense")
        self.norm = Norm(weights, f"{name}.output.LayerNorm", config["layer_norm_eps"])

    def forward(self, states: Tensor, padding: Tensor, distances: tuple[Tensor, Tensor] | None) -> Tensor:
        query, key, value = (self._by_head(project(states)) for project in (self.query, self.key, self.value))
        scores, terms = query @ key.transpose(-1, -2), 1
        if distances:
            descending, ascending = distances
            scores = scores + _by_position(query @ self._by_head(self.key(descending)).transpose(-1, -2))
            scores = scores + _by_position(key @ self._by_head(self.query(ascending)).transpose(-1, -2)).transpose(2, 3)
            terms = 3
        attention = (scores * (terms * self.width / self.heads) ** -0.5 + padding).softmax(-1)
        states = self.mix_norm(states + self.mix((attention @ value).transpose(1, 2).flatten(2)))
        return self.norm(states + self.narrow(functional.gelu(self.widen(states))))

    def _by_head(self, states: Tensor) -> Tensor:
        return states.reshape(states.shape[0], -1, self.heads, self.width // self.heads).transpose(1, 2)


def _by_position(scores: Tensor) -> Tensor:
    """Turns each token's scores by distance into scores by position: row i is shifted right by i."""
    batch, heads, length = scores.shape[:3]
    shifted = scores.flatten(2)[:, :, length - 1 : -1]
    return shifted.reshape(batch, heads, length, -1)[..., :length]


class Encoder(nn.Module):
    """Its input is word vectors, so that the product can look them up in the download without loading the table."""

    def __init__(self, base: Base) -> None:
        super().__init__()
        config, file = json.loads(download(base.name, "config.json").read_bytes()), download(*base)
        self.base, self.in_file, self.precision = base, places_in(file), torch.float32
        self.tokenizer = Tokenizer.from_file(str(download(base.name, TOKENIZER)))
        self.tokenizer.no_padding()
        self.tokenizer.enable_truncation(MAX_TOKENS)
        content = np.memmap(file, mode="c")
        self.published = weights = {name: torch.from_numpy(place.read(content)) for name, place in self.in_file.items()}
        self.prefix = prefix = next(name for name in weights if name.endswith(WORDS)).removesuffix(WORDS)
        self.width, self.is_relative = config["hidden_size"], bool(config.get("relative_attention"))
        self.norm = Norm(weights, f"{prefix}embeddings.LayerNorm", config["layer_norm_eps"])
        if self.is_relative:
            self.distance_norm = Norm(weights, f"{prefix}encoder.LayerNorm", config["layer_norm_eps"])
            self.places = self._table("encoder.rel_embeddings")
        else:
            self.places = self._table("embeddings.position_embeddings")
            self.parts = self._table("embeddings.token_type_embeddings")
        numbers = range(config["num_hidden_layers"])
        self.layers = nn.ModuleList(Layer(weights, f"{prefix}encoder.layer.{number}", config) for number in numbers)

    def adapt(self, frozen_layers: int = 0) -> None:
        """Readies it for training. The lowest layers may go without deltas, which saves their backward pass."""
        self.precision = PRECISION
        for number, layer in enumerate(self.layers):
            for module in (each for each in layer.modules() if isinstance(each, Adapted)):
                module.weight.data = module.weight.data.to(PRECISION)
                if number >= frozen_layers:
                    module.adapt()

    def published_names(self) -> dict[str, str]:
        """What the download calls each parameter. A delta is named after the layer that it changes."""
        return {
            f"{path}.{part}": f"{module.name}.{part}"
            for path, module in self.named_modules()
            for part, _ in module.named_parameters(recurse=False)
        }

    def inputs(self, encodings: list[Encoding]) -> tuple[Tensor, Tensor, Tensor]:
        def padded(rows: list[list[int]]) -> Tensor:
            return nn.utils.rnn.pad_sequence([torch.tensor(row) for row in rows], batch_first=True)

        words = self.published[self.prefix + WORDS][padded([each.ids for each in encodings])]
        mask = padded([each.attention_mask for each in encodings]).float()
        return words, mask, padded([each.type_ids for each in encodings])

    def forward(self, words: Tensor, mask: Tensor, parts: Tensor) -> Tensor:
        length, distances = words.shape[1], None
        if self.is_relative:
            # Up to MAX_TOKENS apart, DeBERTa's table has one row for each distance, with zero in its middle.
            middle, steps = self.places.num_embeddings // 2, torch.arange(2 * length)[None] - (length - 1)
            distances = self.distance_norm(self.places(middle - steps)), self.distance_norm(self.places(middle + steps))
        else:
            words = words + self.places(torch.arange(length)) + self.parts(parts)
        states, padding = functional.dropout(self.norm(words), 0.1, self.training), (mask[:, None, None] - 1) * 1e4
        with torch.autocast("cpu", torch.bfloat16, enabled=self.precision == torch.bfloat16):
            for layer in self.layers:
                states = layer(states, padding, distances)
        return states.float()

    def _table(self, name: str) -> nn.Embedding:
        table = nn.Embedding.from_pretrained(self.published[f"{self.prefix}{name}.weight"])
        table.name = self.prefix + name
        return table
