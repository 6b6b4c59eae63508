"""How topics follow the log. A rebuild keeps their arrangement, in which the new records find their places."""

from collections.abc import Collection, Iterable, Sequence
from datetime import datetime
from typing import Any

from keepsay._base.entries import Entry
from keepsay._log.derived import Derived, Retraction
from keepsay._records.store import anchors, records
from keepsay._runtime.user_store import UserStore
from keepsay._store.users import Tx
from keepsay._topics import forgetting, replay
from keepsay._topics.librarian import flush
from keepsay._topics.store import edits as edit_store
from keepsay._topics.store import topics as topic_store


class TopicHooks(Derived):
    name = "topics"

    def upkeep(self, user_store: UserStore, thorough: bool) -> datetime | None:
        return flush.upkeep(user_store, thorough)

    def retract(self, user_store: UserStore, tx: Tx, retraction: Retraction) -> None:
        forgetting.retract(tx, retraction)

    def attach(self, tx: Tx, entry: Entry, attachment: Any) -> None:
        """An arrangement is carried out here, once, and not in `add`, which a rebuild would repeat."""
        if edit := edit_store.edit_in(entry):
            replay.apply(tx, edit)

    def orphans(self, tx: Tx, arrived: Sequence[Entry], erased_ids: Collection[str]) -> Iterable[Entry]:
        return edit_store.withdrawn(tx) if erased_ids else ()

    def records_changed(self, tx: Tx, event_keys: Sequence[int]) -> None:
        """Files each new record where the one was that it takes over from."""
        filed = {each.record_id: each for each in topic_store.filings_by(tx, "event_key", event_keys)}
        if not filed:
            return
        rows: dict[int, list[records.Statement]] = {key: [] for key in event_keys}
        for row in records.by(tx, "event_key", event_keys):
            if row.maker != "habit":
                rows[row.event_key].append(row)
        former = anchors.by_ids(tx, filed.keys() - {row.id for each in rows.values() for row in each})
        heirs = {old.id: found for old in sorted(former, reverse=True) if (found := old.heirs(rows[old.event_key]))}
        new = {row.id: filed[id]._replace(record_id=row.id) for id in heirs for row in heirs[id] if row.id not in filed}
        topic_store.unfile(tx, heirs)
        topic_store.file(tx, list(new.values()))
