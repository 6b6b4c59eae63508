"""Writes an encoder as an ONNX graph that holds no weights. The product fills them in from the download."""

import io

import onnx
import torch
from onnx import TensorProto

from training.encoder import Base, Encoder


def graph_of(base: Base) -> tuple[bytes, list[str]]:
    """The graph, and the names of the weights that it needs."""
    encoder, written = Encoder(base).eval(), io.BytesIO()
    example = encoder.inputs(encoder.tokenizer.encode_batch(["One text.", "And a longer one."]))
    names = ["words", "mask", "parts"]
    axes = {name: {0: "batch", 1: "length"} for name in [*names, "states"]}
    options = {"opset_version": 20, "do_constant_folding": False, "dynamo": False}
    torch.onnx.export(
        encoder, example, written, input_names=names, output_names=["states"], dynamic_axes=axes, **options
    )
    model = onnx.load_from_string(written.getvalue())
    published = encoder.published_names()
    for weight in model.graph.initializer:
        weight.name, weight.data_location = published[weight.name], TensorProto.EXTERNAL
        weight.ClearField("raw_data")
        weight.external_data.add(key="location", value="filled in at run time")
    short: dict[str, str] = {name: name for name in axes} | published
    for node in model.graph.node:
        node.ClearField("name")
        for values in (node.input, node.output):
            values[:] = [short.setdefault(value, str(len(short))) for value in values]
    return model.SerializeToString(), [weight.name for weight in model.graph.initializer]
