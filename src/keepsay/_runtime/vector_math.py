"""Vectors in two sizes: a byte for each dimension, and only its sign. All of it runs on one core."""

import numpy as np
import simsimd
from numpy.typing import NDArray

from keepsay._store.vectors import Vectors

Floats = NDArray[np.float32]
Signs = NDArray[np.uint8]


def quantize(unit_rows: Floats) -> Vectors:
    """Each row scaled to fill the int8 range. Only directions matter, so the scale is not kept."""
    peak = np.maximum(np.abs(unit_rows).max(axis=-1, keepdims=True), 1e-9)
    return np.asarray(np.rint(unit_rows * (127 / peak)), np.int8)


def products(left: Vectors, right: Vectors) -> Floats:
    """Dot products. numpy would convert to floats and leave a pool of threads spinning."""
    if not len(left) or not len(right):
        return np.zeros((len(left), len(right)), np.float32)
    return np.asarray(simsimd.cdist(left, right, "dot", out_dtype="float32"))


def lengths(matrix: Vectors) -> Floats:
    return np.asarray(np.sqrt(np.einsum("ij,ij->i", matrix, matrix, dtype=np.float32)).clip(1e-9), np.float32)


def centre_of(matrix: Vectors) -> Floats:
    return np.asarray((matrix / lengths(matrix)[:, None]).mean(axis=0), np.float32)


def signs(matrix: Vectors, centre: Floats) -> Signs:
    """On which side of the centre each value lies. Around zero, some embedders would give all texts the same signs."""
    return np.packbits(matrix > lengths(matrix)[:, None] * centre, axis=1)


def across(query: Floats, centre: Floats) -> Floats:
    """The part of a question's vector that tells passages apart, without the direction that they all share."""
    return np.asarray(query - centre * (query @ centre / max(float(centre @ centre), 1e-9)), np.float32)


def differing_signs(direction: Floats, held: Signs) -> Floats:
    """For each row, in how many signs it differs. This is the quickest and roughest measure."""
    asked = np.packbits(direction > 0)[None]
    return np.asarray(simsimd.cdist(asked, held, "hamming", dtype="bin8", out_dtype="float32"))[0]  # type: ignore[no-any-return]


def agreement(direction: Floats, held: Signs) -> Floats:
    """For each row, the sum of the direction's values where its sign is positive. It rises with the cosine."""
    positive = np.unpackbits(held, axis=1, count=len(direction)).view(np.int8)
    return np.asarray(products(quantize(direction)[None], positive)[0])
