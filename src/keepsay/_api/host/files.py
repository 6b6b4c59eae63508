"""Exports as streams, imports from uploads, packs that are shown before they are added, and the checks of paths."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from keepsay._api.memory import Memory
from keepsay._base.checks import path as checked_path
from keepsay._base.files import written_whole
from keepsay._exchange import export
from keepsay._exchange.packs import installed, packs
from keepsay._exchange.packs.identity import fingerprint
from keepsay._exchange.packs.types import Pack
from keepsay._sources.importer import existing_paths, import_files
from keepsay._sources.report import ImportReport
from keepsay._sources.walk import is_wanted
from keepsay._vault.reseal import key_needed

__all__ = [
    "add_pack",
    "checked_path",
    "existing_paths",
    "export_lines",
    "export_reminder",
    "fingerprint",
    "import_upload",
    "is_wanted",
    "written_whole",
]


def export_lines(memory: Memory) -> Iterator[str]:
    return export.export_lines(memory._user_store)


def export_reminder(memory: Memory) -> str | None:
    """What to tell the user if their export cannot be read whole without the vault's key."""
    return key_needed(memory._user_store)


def import_upload(memory: Memory, file: Path, name: str, **options: Any) -> ImportReport:
    """Imports a temporary file under the name that its sender gave it."""
    return import_files(memory._user_store, [file], uploaded_as=name, **options)


def add_pack(
    memory: Memory, pack: str, passphrase: str | None, confirm: Callable[[Pack], None], **options: Any
) -> Pack:
    """`confirm` may raise to refuse the pack. The file is read once, so what is added is what it was shown."""
    opened = packs.open_pack(memory._user_store, pack, passphrase, **options)
    confirm(manifest := opened.manifest.as_pack())
    installed.install(memory._user_store, opened)
    return manifest
