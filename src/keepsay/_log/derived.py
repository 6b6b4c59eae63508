"""The interface through which the log reaches what is derived from it. `_api/derived.py` lists the kinds."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, ClassVar

from keepsay._base.entries import Entry
from keepsay._runtime.user_store import UserStore
from keepsay._store.users import Tx


@dataclass(frozen=True)
class Retraction:
    """The entries whose derived data must go. Their rows and passages are still there, unchanged.

    Of all the `keys`, the `deleted` leave the log and the `redone` are added again, as they are given here.
    The rest have been replaced by a newer version.
    """

    keys: Sequence[int]
    deleted: Sequence[int]
    redone: Sequence[Entry]


class Derived:
    """One kind of derived data. Override what it needs; `add`, `retract` and `clear` are enough for most.

    A method that is given `tx` runs in the log's own transaction, so it must not call a model.
    """

    # Its key among an entry's attachments in an export. It must never change.
    name: ClassVar[str]

    def add(self, user_store: UserStore, tx: Tx, entries: Sequence[Entry]) -> None:
        """Derives from current entries: new ones, redone ones, and all of them in a rebuild."""

    def add_later(self, user_store: UserStore, entries: Sequence[Entry]) -> Callable[[Tx], None]:
        """Does slow work on searchable entries, outside any transaction. What it returns stores the result.

        It sees an entry again when the extractor has changed, and then replaces what it made before.
        """
        return lambda tx: None

    def upkeep(self, user_store: UserStore, thorough: bool) -> datetime | None:
        """Does work that concerns the whole user, soon after any write. It may give a time to be called again."""
        return None

    def retract(self, user_store: UserStore, tx: Tx, retraction: Retraction) -> None:
        """Takes back what was derived from these entries."""

    def clear(self, user_store: UserStore, tx: Tx) -> None:
        """Removes all that `add` and `add_later` can make again."""

    def purge(self, tx: Tx) -> None:
        """Removes whatever else it holds, when the user forgets everything."""

    def attachments(self, tx: Tx, event_keys: Sequence[int]) -> Mapping[int, Any]:
        """What cannot be derived again, and so travels with each entry in an export or a sync. It must be JSON."""
        return {}

    def attach(self, tx: Tx, entry: Entry, attachment: Any) -> None:
        """Sees each new entry once, before `add`, with the unchecked attachment that it brought, or None."""

    def companions(self, tx: Tx, entries: Collection[Entry]) -> Iterable[int]:
        """The keys of entries that are always forgotten together with these."""
        return ()

    def orphans(self, tx: Tx, arrived: Sequence[Entry], erased_ids: Collection[str]) -> Iterable[Entry]:
        """The entries that must be forgotten, now that these have arrived and those were deleted or blanked."""
        return ()

    def release(self, tx: Tx, event_keys: Sequence[int]) -> Iterable[Entry]:
        """Lets go of these entries' words where they were used for other entries, and gives those to be redone."""
        return ()

    def records_changed(self, tx: Tx, event_keys: Sequence[int]) -> None:
        """Follows the records of these entries, which have just been made, perhaps with other ids than before."""
