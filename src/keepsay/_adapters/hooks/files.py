"""Changes another program's settings file, in JSON or TOML, and leaves the rest of it as it is."""

import json
import shutil
import tomllib
from collections.abc import Callable, MutableMapping
from copy import deepcopy
from pathlib import Path
from typing import Any

from keepsay import InputError

Change = Callable[[MutableMapping[str, Any]], None]


def edit(changes: dict[Path, Change]) -> list[Path]:
    """Gives the files that changed. None is written unless all can be read."""
    texts = {path: text for path, change in changes.items() if (text := _changed(path, change)) is not None}
    for path, text in texts.items():
        _write(path.resolve(), text)
    return list(texts)


def _changed(path: Path, change: Change) -> str | None:
    try:
        text = path.read_bytes().decode("utf-8-sig") if path.exists() else ""
        return (_changed_toml if path.suffix == ".toml" else _changed_json)(text, change)
    except OSError as error:
        raise InputError(f"{path} cannot be changed: {error.strerror}.") from error
    except (ValueError, TypeError, AttributeError, RecursionError) as error:
        raise InputError(f"{path} cannot be edited as settings ({error}), so it was left alone.") from error


def _changed_json(text: str, change: Change) -> str | None:
    settings = json.loads(text.strip() or "{}")
    before = deepcopy(settings)
    change(settings)
    return None if settings == before else json.dumps(settings, indent=2, ensure_ascii=False) + "\n"


def _changed_toml(text: str, change: Change) -> str | None:
    import tomlkit  # It keeps comments and layout.

    wanted = tomllib.loads(text)
    change(wanted)
    if wanted == tomllib.loads(text):
        return None
    document = tomlkit.parse(text)
    change(document)
    # Among dotted keys, tomlkit can put a new table where it takes in the lines after it.
    if tomllib.loads(changed := tomlkit.dumps(document)) != wanted:
        raise ValueError("write each of its servers as a [table] of its own")
    return changed


def _write(path: Path, text: str) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = path.with_name(f"{path.name}.keepsay")
        partial.touch(mode=0o600)
        # A lone surrogate can only be in a JSON string, where this spells it as it was read.
        partial.write_bytes(text.encode(errors="backslashreplace"))
        if path.exists():
            shutil.copymode(path, partial)
        partial.replace(path)
    except OSError as error:
        raise InputError(f"{path} cannot be changed: {error.strerror}.") from error
