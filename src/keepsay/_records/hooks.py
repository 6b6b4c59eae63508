"""How records follow the log. A language model's accepted proposals travel with their entry."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import datetime
from typing import Any

from keepsay._base.entries import BLANK, Entry
from keepsay._extract import languages
from keepsay._extract.claims import Batch
from keepsay._log.derived import Derived, Retraction
from keepsay._records import derive, proposals, reader_calls, rederive
from keepsay._records.explicit import WRITTEN
from keepsay._records.store import dropped, extractions
from keepsay._records.store import proposals as proposal_store
from keepsay._runtime.user_store import UserStore
from keepsay._store.users import Tx


class RecordHooks(Derived):
    name = "proposals"

    def add(self, user_store: UserStore, tx: Tx, entries: Sequence[Entry]) -> None:
        _drop_blanked(user_store, tx, entries)
        derive.derive_now(user_store, tx, [entry for entry in entries if entry.type in WRITTEN])

    def add_later(self, user_store: UserStore, entries: Sequence[Entry]) -> Callable[[Tx], None]:
        return derive.prepare(user_store, entries)

    def upkeep(self, user_store: UserStore, thorough: bool) -> datetime | None:
        if thorough:  # The background thread follows it for itself.
            languages.follow(user_store.runtime)
        return rederive.upkeep(user_store)

    def release(self, tx: Tx, event_keys: Sequence[int]) -> Iterable[Entry]:
        return proposals.release(tx, event_keys)

    def retract(self, user_store: UserStore, tx: Tx, retraction: Retraction) -> None:
        derive.retract(tx, retraction.keys)
        if retraction.deleted or retraction.redone:  # A dropped proposal may hold words of anything that a model saw.
            dropped.clear(tx)
        # An old version keeps what models made of it, but never reaches `add`.
        _drop_blanked(user_store, tx, [entry for entry in retraction.redone if entry.superseded])

    def clear(self, user_store: UserStore, tx: Tx) -> None:
        derive.clear(tx)
        extractions.set_version(tx, user_store.runtime.extraction_version)

    def attachments(self, tx: Tx, event_keys: Sequence[int]) -> Mapping[int, Any]:
        return proposal_store.of_events(tx, event_keys)

    def attach(self, tx: Tx, entry: Entry, attachment: Any) -> None:
        if attachment is not None:
            proposals.attach(tx, entry, attachment)


def _drop_blanked(user_store: UserStore, tx: Tx, entries: Sequence[Entry]) -> None:
    if blanked := [entry for entry in entries if BLANK in entry.text]:
        proposals.drop_blanked(tx, Batch(entries=blanked, profile=user_store.profile(tx)))
        reader_calls.drop_blanked(tx, blanked)
