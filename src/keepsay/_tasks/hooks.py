"""How the index of tasks follows the log."""

from collections.abc import Collection, Iterable, Sequence

from keepsay._base.entries import Entry
from keepsay._log.derived import Derived
from keepsay._runtime.user_store import UserStore
from keepsay._store.users import Tx
from keepsay._tasks import store


class TaskHooks(Derived):
    name = "tasks"

    def add(self, user_store: UserStore, tx: Tx, entries: Sequence[Entry]) -> None:
        store.add(tx, entries)

    def clear(self, user_store: UserStore, tx: Tx) -> None:
        store.clear(tx)

    def companions(self, tx: Tx, entries: Collection[Entry]) -> Iterable[int]:
        """A task is forgotten whole, because its summaries and lessons quote its steps."""
        task_ids = {entry.target or entry.id for entry in entries if entry.type == "task"}
        return [key for task in task_ids for key in store.keys_of(tx, task)]
