"""How the history of imports follows the log. The database deletes an event's holdings with the event."""

from keepsay._exchange.store import imports
from keepsay._log.derived import Derived
from keepsay._store.users import Tx


class ImportHooks(Derived):
    name = "imports"

    def purge(self, tx: Tx) -> None:
        imports.clear(tx)
