"""Copies of memory in files of the user's: an export of their log, or a backup of the store."""

import logging
import os

from keepsay._base import checks
from keepsay._base.errors import InputError
from keepsay._base.files import written_whole
from keepsay._exchange.export import export_lines
from keepsay._runtime.user_store import UserStore
from keepsay._store.upgrade import copy_file
from keepsay._vault.reseal import key_needed


def export(user_store: UserStore, path: str | os.PathLike[str]) -> int:
    target = checks.path("export", path)
    if target.resolve() == user_store.runtime.database.path:
        raise InputError("That file is the store itself. Name another for the copy.")
    with written_whole(target.resolve() if target.is_file() else target) as file:
        lines = sum(1 for line in export_lines(user_store) if file.write(line.encode()))
    if reminder := key_needed(user_store):
        logging.getLogger("keepsay").warning(reminder)
    return lines - 2  # The header and the closing count are not entries.


def backup(user_store: UserStore, path: str | os.PathLike[str]) -> None:
    store, target = user_store.runtime.database.path, checks.path("backup", path)
    if store is None:
        raise InputError("Back up a PostgreSQL store with pg_dump, or write one user's log with `keepsay export`.")
    if target.exists():
        raise InputError(f"{target} exists, and might be a store in use. Name a new file for the backup.")
    copy_file(store, target)
