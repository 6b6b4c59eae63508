"""A reply of `chat` lists in its payload the words that it drew on, and stays only as long as all of them do."""

from collections.abc import Collection, Iterable, Sequence
from typing import Any

from keepsay._ask import store
from keepsay._base.entries import BLANK, DREW_ON, Entry
from keepsay._log.derived import Derived
from keepsay._store import log
from keepsay._store.users import Tx

# An event's id, and the start and end of a part of its text.
Link = tuple[str, int, int]


def links_of(entry: Entry) -> Sequence[Link]:
    return entry.payload.get(DREW_ON, ()) if entry.type == "message" else ()


class ReplyHooks(Derived):
    name = "replies"

    def attach(self, tx: Tx, entry: Entry, attachment: Any) -> None:
        store.add(tx, entry.key, (source for source, _, _ in links_of(entry)))

    def orphans(self, tx: Tx, arrived: Sequence[Entry], erased_ids: Collection[str]) -> Iterable[Entry]:
        """The replies that drew on something that is now gone or blanked.

        A reply follows its sources in every log, so a source that is missing has been forgotten and is not just late.
        """
        keys = {entry.key for entry in arrived if links_of(entry)}
        keys |= store.drawing_on(tx, erased_ids) if erased_ids else set()
        if not keys:
            return ()
        replies = log.by_keys(tx, keys).values()
        sources = log.by_ids(tx, (source for reply in replies for source, _, _ in links_of(reply)))
        return [
            reply
            for reply in replies
            if any(id not in sources or BLANK in sources[id].text[start:stop] for id, start, stop in links_of(reply))
        ]
