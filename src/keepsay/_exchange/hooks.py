"""How the history of imports follows the log. The database deletes an event's holdings with the event."""

from keepsay._exchange.store import imports
from keepsay._log.derived import Derived, Retraction
from keepsay._runtime.user_store import UserStore
from keepsay._store.users import Tx


class ImportHooks(Derived):
    name = "imports"

    def retract(self, user_store: UserStore, tx: Tx, retraction: Retraction) -> None:
        """A file's name can tell what was in it, so an import goes with its last event."""
        imports.remove_emptied(tx, set(retraction.deleted))

    def purge(self, tx: Tx) -> None:
        imports.clear(tx)
