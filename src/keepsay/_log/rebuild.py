"""Makes derived memory anew from the log."""

from __future__ import annotations

from typing import TYPE_CHECKING

from keepsay._base.errors import InputError
from keepsay._log import indexing
from keepsay._runtime.user_store import UserStore
from keepsay._store import integrity, jobs, log, properties, users, vectors
from keepsay._store.log import Selection
from keepsay._store.users import Tx

if TYPE_CHECKING:
    from sqlalchemy import Connection

PAGE = 1_000


def rebuild(user_store: UserStore, *, reembed: bool) -> None:
    """One transaction, so that every event stays findable by its words throughout."""
    if reembed:
        _switch_embedder(user_store)
    with user_store.write() as tx:
        integrity.rebuild_word_index(tx.connection)  # Deleting from an index that is out of step would fail.
        indexing.clear(user_store, tx)
        key = 0
        while entries := log.after(tx, key, PAGE):
            indexing.add(user_store, tx, entries)
            key = entries[-1].key
    user_store.runtime.wake(user_store.user)


def _switch_embedder(user_store: UserStore) -> None:
    """Drops every user's vectors and queues their events for this embedder, so that the work can be resumed."""
    embedding = user_store.runtime.embedding
    if embedding.embedder is None:
        raise InputError("There is no embedder to switch to. Name one with KEEPSAY_EMBEDDER.")
    # The old vectors go only once the new model has shown that it works.
    embedding.wake()
    embedding.embed(["test"], stored_with=None)
    for database in user_store.runtime.directory.databases():
        with database.write() as connection:
            queue_for_embedder(connection, embedding.embedder.name)
    user_store.runtime.wake(user_store.user)


def queue_for_embedder(connection: Connection, name: str) -> None:
    everyone = [Tx(connection, user_id) for user_id in users.ids(connection)]
    for tx in everyone:
        tx.lock()
    properties.put(connection, properties.EMBEDDER, name)
    for tx in everyone:
        vectors.clear(tx)
        jobs.add_again(tx, log.keys(tx, Selection()), ("embed",))
        tx.save_version()
