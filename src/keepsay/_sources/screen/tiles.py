"""Finds where two frames differ. A measure of the whole frame would miss one changed line."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

TILE = 32

# Rows, columns, and red, green and blue.
Pixels = NDArray[np.uint8]


class Box(NamedTuple):
    left: int
    top: int
    right: int
    bottom: int

    @property
    def height(self) -> int:
        return self.bottom - self.top

    @property
    def area(self) -> tuple[slice, slice]:
        """Its rows and columns, as far as they are on the frame."""
        return slice(max(self.top, 0), max(self.bottom, 0)), slice(max(self.left, 0), max(self.right, 0))

    def holds_middle_of(self, other: "Box") -> bool:
        x, y = (other.left + other.right) / 2, (other.top + other.bottom) / 2
        return self.left <= x < self.right and self.top <= y < self.bottom

    def around(self, other: "Box") -> "Box":
        return Box(*map(min, self[:2], other[:2]), *map(max, self[2:], other[2:]))


@dataclass(frozen=True)
class Changes:
    tiles: NDArray[np.bool_]

    @classmethod
    def between(cls, before: Pixels | None, after: Pixels) -> "Changes":
        height, width, colours = after.shape
        if before is None or before.shape != after.shape:
            return cls(np.ones((-(-height // TILE), -(-width // TILE)), bool))
        differing = (before != after).reshape(height, width * colours)
        rows = np.array([differing[top : top + TILE].any(axis=0) for top in range(0, height, TILE)])
        return cls(np.logical_or.reduceat(rows, range(0, width * colours, TILE * colours), axis=1))

    def touch(self, box: Box) -> bool:
        tiles = Box(box.left // TILE, box.top // TILE, -(-box.right // TILE), -(-box.bottom // TILE))
        return bool(self.tiles[tiles.area].any())

    def bands(self) -> list[tuple[int, int]]:
        """The tops and bottoms of strips that cover the changes. They are a frame wide, so as to hold whole lines."""
        bands: list[tuple[int, int]] = []
        for row in np.flatnonzero(self.tiles.any(axis=1)).tolist():
            top, bottom = max(row - 2, 0) * TILE, (row + 3) * TILE
            if bands and top <= bands[-1][1]:
                top = bands.pop()[0]
            bands.append((top, bottom))
        return bands
