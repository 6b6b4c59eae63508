"""Opens ONNX graphs quietly, on the CPU. onnxruntime is slow to import, so it loads only when one is opened."""

import os
from pathlib import Path
from typing import Any


def session_options() -> Any:
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 4  # Its errors are raised as well.
    options.intra_op_num_threads = 1  # No pool to spin or to lose in a fork; callers' threads run side by side.
    return options


def open_session(graph: Path | bytes, options: Any = None) -> Any:
    options = options or session_options()
    import onnxruntime

    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
