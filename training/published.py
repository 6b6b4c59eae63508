"""Reads a base model's published weights, and notes where each lies in its file, so that the product can map it."""

import json
from pathlib import Path

import onnx
from huggingface_hub import hf_hub_download
from onnx.numpy_helper import to_array

from keepsay._models.encoder import Place

_SAFETENSORS_TYPES = {"F32": "float32", "I64": "int64"}


def download(base: str, file: str) -> Path:
    return Path(hf_hub_download(base, file))


def places_in(path: Path) -> dict[str, Place]:
    return _in_onnx(path) if path.suffix == ".onnx" else _in_safetensors(path)


def _in_safetensors(path: Path) -> dict[str, Place]:
    with path.open("rb") as file:
        length = int.from_bytes(file.read(8), "little")
        header = json.loads(file.read(length))
    header.pop("__metadata__", None)
    return {
        name: Place(8 + length + each["data_offsets"][0], _SAFETENSORS_TYPES[each["dtype"]], each["shape"])
        for name, each in header.items()
    }


def _in_onnx(path: Path) -> dict[str, Place]:
    """An 8-bit graph keeps a weight as three tensors, and names a linear layer only in the node that uses it."""
    content = path.read_bytes()
    graph = onnx.load_from_string(content).graph
    tensors = {each.name: each for each in graph.initializer}
    linear = {
        node.input[1]: node.name.strip("/").replace("/", ".").replace("MatMul_quant", "weight")
        for node in graph.node
        if node.op_type == "MatMulInteger"
    }
    places = {}
    for name, tensor in tensors.items():
        if tensor.raw_data:
            place = Place(content.index(tensor.raw_data), to_array(tensor).dtype.name, list(tensor.dims))
            if (stem := name.removesuffix("_quantized")) != name:
                scale, zero = (to_array(tensors[f"{stem}_{part}"]).tolist() for part in ("scale", "zero_point"))
                place = place._replace(scale=scale, zero=zero, transposed=name in linear)
            places[linear.get(name, stem)] = place
    return places
