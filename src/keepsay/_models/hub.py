"""Finds a published model's files in the hub's cache, and downloads those that are missing."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from keepsay._base.errors import ModelError


@dataclass(frozen=True)
class Download:
    """A file of a model that is arriving, in bytes. `size` is None until the hub has told it."""

    model: str
    received: int = 0
    size: int | None = None


_arriving: dict[tuple[str, str], Download] = {}


def downloads() -> list[Download]:
    """Those of this process."""
    return list(_arriving.values())


def cached_folder(name: str) -> Path | None:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    # The hub client's own cache look-up takes longer to import than a model takes to load.
    from huggingface_hub.constants import HF_HUB_CACHE

    cache = Path(HF_HUB_CACHE, "--".join(["models", *name.split("/")]))
    main = cache / "refs" / "main"
    return cache / "snapshots" / main.read_text(encoding="ascii").strip() if main.is_file() else None


def folder_with(name: str, files: Sequence[str], *, may_download: bool = True) -> Path:
    """Only a file that is not yet in the cache causes a request."""
    folder = cached_folder(name)
    if folder and all((folder / file).is_file() for file in files):
        return folder
    if not may_download:
        raise ModelError(f"The model {name} has not been downloaded yet.")
    with downloading(name):
        paths = [fetch(name, file) for file in files]
    return paths[0].parents[files[0].count("/")]


def fetch(name: str, file: str) -> Path:
    """Downloads one file, which `downloads` lists meanwhile."""
    from huggingface_hub import hf_hub_download
    from huggingface_hub.utils.tqdm import tqdm

    class Counting(tqdm):
        received = 0

        def update(self, n: Any = 1) -> Any:
            self.received += int(n or 0)  # A bar that is not drawn keeps no count of its own.
            # The hub's client may keep one bar for what has arrived and another for what is written.
            if self.received >= _arriving.get((name, file), Download(name)).received:
                _arriving[name, file] = Download(name, self.received, self.total)
            return super().update(n)

    _arriving[name, file] = Download(name)
    try:
        return Path(hf_hub_download(name, file, tqdm_class=Counting))
    finally:
        _arriving.pop((name, file), None)


@contextmanager
def downloading(name: str) -> Iterator[None]:
    try:
        yield
    except ModelError:
        raise
    except Exception as error:  # The hub client raises the errors of whichever HTTP library its version uses.
        raise ModelError(
            f"The model {name} cannot be downloaded ({type(error).__name__}). "
            "Check its name and the network, or name a folder that holds it."
        ) from error
