"""Decides when a large user's index is saved beside a SQLite store."""

import logging
from contextlib import suppress
from weakref import WeakSet

from keepsay._base.errors import KeepsayError
from keepsay._runtime.index import Index
from keepsay._runtime.user_store import Runtime
from keepsay._store import index_files, scrub
from keepsay._store.users import Tx

# An index of fewer passages loads from the store in a few hundredths of a second.
FEWEST_PASSAGES = 5_000
# A file is saved again when the user has this many newer rows, plus this share of those that it covers.
ROWS_BEHIND, SHARE_BEHIND = 3_000, 0.005

logger = logging.getLogger("keepsay")
# Those that could not be saved. They wait for the next scrub, rather than fill a full disk every few seconds.
_unsaved: WeakSet[Index] = WeakSet()


def save_indexes(runtime: Runtime) -> None:
    """Saves this process's large indexes whose files are missing or far behind."""
    for user_id, index in _large(runtime):
        if index not in _unsaved:
            _try_saving(runtime, user_id, index, after_removals=False)


def save_and_scrub(runtime: Runtime) -> None:
    """The scrub deletes each file that holds removed rows. Saving it anew first spares the next process a full load."""
    database = runtime.database
    for user_id, index in _large(runtime):
        _try_saving(runtime, user_id, index, after_removals=True)
    with suppress(KeepsayError, OSError):  # The scrub reports it, if anything forgotten stays because of it.
        if database.path and (owners := index_files.owners(database.path)):
            for user_id in owners if scrub.is_due(database) else ():
                _try_saving(runtime, user_id, Index(), after_removals=True)
            index_files.remove_disowned(database)
    scrub.run_if_due(database)


def _large(runtime: Runtime) -> list[tuple[int, Index]]:
    held = runtime.caches.held() if runtime.database.path else []
    return [(user_id, index) for user_id, index in held if index.size >= FEWEST_PASSAGES]


def _try_saving(runtime: Runtime, user_id: int, index: Index, *, after_removals: bool) -> None:
    """Without its file an index only loads more slowly, so a full disk or a read-only folder is no fault."""
    try:
        _save(runtime, user_id, index, after_removals)
    except (KeepsayError, OSError) as error:
        logger.info("A user's index was not saved. %s", error)
        _unsaved.add(index)
    else:
        _unsaved.discard(index)


def _save(runtime: Runtime, user_id: int, index: Index, after_removals: bool) -> None:
    with runtime.database.read() as connection:
        tx = Tx(connection, user_id)
        old, now = index_files.version(runtime.database, tx), tx.version()
        is_recent = old and now.counter - old.counter < ROWS_BEHIND + SHARE_BEHIND * old.counter
        if old and is_recent and (old.epoch == now.epoch or not after_removals):
            return
        saved = index.to_save(tx)
    if saved and saved.size >= FEWEST_PASSAGES:
        index_files.save(runtime.database, user_id, saved)
