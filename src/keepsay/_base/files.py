"""Writes a file that appears whole or not at all. Its draft has no name, so a killed process leaves none behind."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from keepsay._base.entries import stable_hash
from keepsay._base.errors import InputError


@contextmanager
def written_whole(target: Path, mode: int = 0o600) -> Iterator[IO[bytes]]:
    # The rename at the end would put the file in place of the link or device itself.
    if target.is_symlink() or (target.exists() and not target.is_file()):
        raise InputError(f"{target} is a link, a folder or a device. Name a file.")
    try:
        with _nameless(target.parent, mode) as draft:
            yield draft
            draft.flush()
            os.fsync(draft.fileno())
            try:
                _link(draft, target)
            except OSError:  # The name is taken, or this system cannot give a nameless file one.
                _replace(draft, target, mode)
    except OSError as error:
        raise InputError(f"{target} cannot be written: {error.strerror}.") from error


def _nameless(folder: Path, mode: int) -> IO[bytes]:
    # Only a file from O_TMPFILE, which Linux has, can be linked later. TemporaryFile rules that out.
    with suppress(AttributeError, OSError):
        return os.fdopen(os.open(folder, os.O_TMPFILE | os.O_RDWR, mode), "w+b")
    return tempfile.TemporaryFile(dir=folder)


def _link(draft: IO[bytes], name: Path) -> None:
    if not hasattr(os, "O_TMPFILE"):
        raise OSError("Only Linux links a nameless file.")
    # os.link follows the link in /proc only when it is given a descriptor, which an absolute path then overrides.
    os.link(f"/proc/self/fd/{draft.fileno()}", name, src_dir_fd=draft.fileno())


def _replace(draft: IO[bytes], target: Path, mode: int) -> None:
    """A rename needs a name to start from. It is always the same, so the next write clears what a kill left."""
    staged = target.with_name(f"{target.name[:60]}.{stable_hash(target.name) % 16**8:08x}.partial")
    staged.unlink(missing_ok=True)
    try:
        try:
            _link(draft, staged)
        except OSError:
            draft.seek(0)
            with open(staged, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as copy:
                shutil.copyfileobj(draft, copy)
                copy.flush()
                os.fsync(copy.fileno())
        staged.replace(target)
    finally:
        staged.unlink(missing_ok=True)
