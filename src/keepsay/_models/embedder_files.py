"""Finds an ONNX sentence model's files: in a folder, in the hub's cache, or by downloading them once."""

from pathlib import Path

from keepsay._base.errors import ModelError
from keepsay._models.hub import cached_folder, downloading, fetch

# In order of preference: int8 is the fastest on a CPU.
WEIGHTS = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")
TOKENIZER = "tokenizer.json"
POOLING = "1_Pooling/config.json"
PROMPTS = "config_sentence_transformers.json"
LENGTH = "sentence_bert_config.json"


def weights_in(folder: Path) -> Path | None:
    usual = (folder / name for name in WEIGHTS if (folder / name).is_file())
    return next(usual, None) or min([*folder.glob("*.onnx"), *folder.glob("onnx/*.onnx")], default=None)


def cached_weights(name: str) -> Path | None:
    folder = cached_folder(name)
    return weights_in(folder) if folder else None


def hub_folder(name: str) -> Path:
    """The cached copy of a hub model. Only a model that is not yet there causes a request."""
    folder = cached_folder(name)
    if folder and weights_in(folder) and (folder / TOKENIZER).is_file():
        return folder
    with downloading(name):
        return _download(name)


def _download(name: str) -> Path:
    from huggingface_hub import list_repo_files

    files = list_repo_files(name)
    weights = next((file for file in WEIGHTS if file in files), None)
    if weights is None or TOKENIZER not in files:
        raise ModelError(f"The model {name} has no ONNX weights with a {TOKENIZER}. Name an ONNX sentence model.")
    for file in (POOLING, PROMPTS, LENGTH, f"{weights}_data"):
        if file in files:
            fetch(name, file)
    folder = fetch(name, TOKENIZER).parent
    fetch(name, weights)  # Last, so that a copy with weights is a whole copy.
    return folder
