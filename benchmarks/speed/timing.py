"""Wall time of calls, as named percentiles."""

import time
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

Figures = dict[str, float]


def milliseconds(call: Callable[[Any], object], arguments: Iterable[Any]) -> list[float]:
    taken = []
    for argument in arguments:
        started = time.perf_counter()
        call(argument)
        taken.append(1000 * (time.perf_counter() - started))
    return taken


def percentiles(name: str, taken: list[float], ranks: tuple[int, ...] = (50, 95)) -> Figures:
    return {f"{name}, p{rank} ms": float(np.percentile(taken, rank)) for rank in ranks}
