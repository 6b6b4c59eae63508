"""A head start for a process that is about to open a store, search it once and end."""

import gc
import os
from contextlib import suppress

from keepsay._base.errors import KeepsayError
from keepsay._base.settings import Settings


def prepare_for_one_read() -> None:
    """Call it before Memory is imported. The default embedder then loads meanwhile, if it has been downloaded."""
    gc.disable()
    # numpy's idle threads would spin on the core that loads the embedder.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from keepsay._models.embedder import DEFAULT_EMBEDDER
    from keepsay._models.embedder_files import cached_weights
    from keepsay._models.onnx import open_early

    with suppress(KeepsayError, OSError, ImportError):  # Opening the store, or the search, then says what is wrong.
        is_default = (Settings().get("embedder") or DEFAULT_EMBEDDER) == DEFAULT_EMBEDDER
        if is_default and (weights := cached_weights(DEFAULT_EMBEDDER)):
            open_early(weights)
