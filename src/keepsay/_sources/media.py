"""What the readers of images and recordings share. Their models are slow, so they first ask what is already known."""

import hashlib
import os
from importlib.util import find_spec

from keepsay._base.entries import Entry, stable_hash
from keepsay._base.errors import MissingExtraError
from keepsay._log import erase
from keepsay._runtime.user_store import UserStore
from keepsay._sources.files import MB, File
from keepsay._store import log


def require(extra: str, feature: str, *modules: str) -> None:
    """Checks for an extra, and keeps its libraries from reporting to their makers."""
    if not all(map(find_spec, modules)):
        raise MissingExtraError(extra, feature)
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    onnxruntime.disable_telemetry_events()


def digest_of(file: File) -> str:
    digest = hashlib.sha256()
    with file.open() as stream:
        while block := stream.read(MB):
            digest.update(block)
    return digest.hexdigest()[:32]


def known(user_store: UserStore, source: str, ref: str) -> Entry | None:
    """The latest entry under a ref, which is a tombstone if it was forgotten."""
    with user_store.read() as tx:
        return max(log.by_refs(tx, [stable_hash(source, ref)]), key=erase.recency, default=None)
