"""Finds, downloads and loads the model that transcribes recordings."""

import logging
from functools import lru_cache
from pathlib import Path
from typing import Any

from keepsay._base.errors import InputError

DEFAULT = "base"

logger = logging.getLogger("keepsay")


@lru_cache(maxsize=1)
def load(name: str) -> Any:
    from faster_whisper import WhisperModel

    folder = Path(name).expanduser()
    if not folder.is_dir():
        folder = _downloaded(name)
    if not _is_whole(folder):  # Without a tokenizer, the library would fetch one.
        raise InputError(f"{name} is not a CTranslate2 Whisper model with a tokenizer.json: check KEEPSAY_WHISPER")
    try:
        return WhisperModel(str(folder), device="cpu", compute_type="int8")
    except RuntimeError as error:
        raise InputError(f"the speech model {name} cannot be loaded ({error}): check KEEPSAY_WHISPER") from error


def _downloaded(name: str) -> Path:
    """Only a model that is not yet in the hub's cache causes a request."""
    from faster_whisper import download_model

    try:
        if _is_whole(folder := Path(download_model(name, local_files_only=True))):
            return folder
    except ValueError as error:
        raise InputError(f"{name} is neither a folder nor the name of a speech model: check KEEPSAY_WHISPER") from error
    except FileNotFoundError:
        logger.warning("Downloading the speech model %s, once.", name)
    try:
        return Path(download_model(name))
    except Exception as error:  # The hub client raises the errors of whichever HTTP library its version uses.
        advice = "check the network, or set KEEPSAY_WHISPER to a folder that holds it"
        raise InputError(f"the speech model {name} cannot be downloaded ({type(error).__name__}): {advice}") from error


def _is_whole(folder: Path) -> bool:
    return (folder / "model.bin").is_file() and (folder / "tokenizer.json").is_file()
