"""Opens ONNX graphs quietly, on the CPU. onnxruntime is slow to import, so it loads only when one is opened."""

import os
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any

_opening: dict[Path | bytes, Future[Any]] = {}


def session_options() -> Any:
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 4  # Its errors are raised as well.
    options.intra_op_num_threads = 1  # No pool to spin or to lose in a fork; callers' threads run side by side.
    return options


def open_session(graph: Path | bytes, options: Any = None) -> Any:
    if options is None and graph in _opening:
        return _opening.pop(graph).result()
    return _opened(graph, options or session_options())


def open_early(graph: Path) -> None:
    """Starts on a graph that `open_session` will be asked for. onnxruntime lets other threads run meanwhile."""
    if graph not in _opening:
        pool = ThreadPoolExecutor(1)
        _opening[graph] = pool.submit(_opened, graph, session_options())
        pool.shutdown(wait=False)


def _opened(graph: Path | bytes, options: Any) -> Any:
    import onnxruntime

    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
