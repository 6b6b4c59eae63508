"""Reads the text in the changed parts of a frame, with the models that come inside RapidOCR."""

import math
import threading
from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from keepsay._sources.screen.tiles import TILE, Box, Changes, Pixels

# A larger image is scaled down to find its lines, which are then read at full size.
DETECTED_PIXELS = 4_000_000
MIN_SCORE = 0.7

_SETTINGS = {
    "Global.log_level": "critical",
    "Global.use_preprocess_img": False,
    "Global.use_vertical_padding": False,
    # By default it would blow a thin strip up to the height of a page.
    "Det.limit_type": "max",
    "Det.limit_side_len": 2**20,
    "EngineConfig.onnxruntime.intra_op_num_threads": 1,
}
# The engine keeps each call's options on itself.
_turn = threading.Lock()


class Line(NamedTuple):
    text: str
    box: Box


def read(pixels: Pixels, changes: Changes) -> list[Line]:
    with _turn:
        return [line for top, bottom in changes.bands() for line in _read_band(pixels[top:bottom], top, changes)]


def _read_band(pixels: Pixels, top: int, changes: Changes) -> Iterator[Line]:
    from rapidocr.utils.process_img import get_rotate_crop_image

    band = np.ascontiguousarray(pixels[..., ::-1])
    for corners in _detect(band):
        (left, upper), (right, lower) = corners.min(axis=0), corners.max(axis=0)
        box = Box(int(left), top + int(upper), int(right), top + int(lower))
        if changes.touch(box):
            found = _engine()(get_rotate_crop_image(band, corners), use_det=False, use_cls=False, use_rec=True)
            if found.txts and found.scores[0] >= MIN_SCORE and any(map(str.isalnum, found.txts[0])):
                yield Line(" ".join(found.txts[0].split()), box)


def _detect(band: Pixels) -> list[Any]:
    """The four corners of each line."""
    import cv2

    height, width, _ = band.shape
    scale = min(1.0, math.sqrt(DETECTED_PIXELS / (height * width)))
    size = max(1, round(width * scale)), max(1, round(height * scale))
    small = cv2.resize(band, size, interpolation=cv2.INTER_AREA)
    # The detector would stretch it to whole tiles.
    padded = np.pad(small, ((0, -size[1] % TILE), (0, -size[0] % TILE), (0, 0)), mode="edge")
    boxes = getattr(_engine()(padded, use_det=True, use_cls=False, use_rec=False), "boxes", None)
    return [] if boxes is None else list(np.asarray(boxes / scale, np.float32))


@cache
def _engine() -> Any:
    from rapidocr import RapidOCR

    return RapidOCR(params=_SETTINGS)
