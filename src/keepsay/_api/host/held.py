"""A store that a process holds open unseen. Meanwhile its user may delete, restore or upgrade it."""

import os

from keepsay._api.memory import Memory
from keepsay._base.errors import KeepsayError
from keepsay._extract import languages
from keepsay._runtime.saving import save_and_scrub
from keepsay._store import upgrade


class HeldStore:
    def __init__(self, memory: Memory) -> None:
        self._user_store = memory._user_store
        self._runtime = memory._user_store.runtime
        self._file = self._file_now()
        self._language = languages.chosen(self._runtime)
        self._seen = self._progress()

    def is_in_place(self) -> bool:
        """Open connections would go on with a file that was deleted or replaced. This opens nothing."""
        if self._runtime.database.path is None:
            return True
        now = self._file_now()
        return bool(self._file and now and os.path.samestat(self._file, now))

    def is_same(self) -> bool:
        """Whether what this process has loaded still fits the store. If not, the store must be opened anew."""
        if not self.is_in_place():
            return False
        seen_user_id, seen_counter = self._seen
        try:
            store_id = upgrade.prepare(self._runtime.database, first=None)
            language, (user_id, counter) = languages.chosen(self._runtime), self._progress()
        except KeepsayError:
            return False
        # A count that has fallen means that a backup was put in the store's place.
        went_on = not seen_counter or (user_id == seen_user_id and counter >= seen_counter)
        if is_same := went_on and (store_id, language) == (self._runtime.store_id, self._language):
            self._seen = user_id, counter
        return is_same

    def rest(self) -> None:
        """Saves the index, scrubs what was forgotten, and closes a store's files until they are next used."""
        database = self._runtime.database
        if database.path:
            try:
                if self.is_same():
                    save_and_scrub(self._runtime)
            finally:
                database.disconnect()

    def _file_now(self) -> os.stat_result | None:
        path = self._runtime.database.path
        try:
            return path.stat() if path else None
        except OSError:
            return None

    def _progress(self) -> tuple[int, int]:
        with self._user_store.read() as tx:
            return tx.user_id, tx.version().counter
