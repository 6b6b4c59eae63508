"""A reply of `chat` lists in its payload the words that it drew on, and stays only as long as all of them do."""

from collections.abc import Iterable, Sequence

from keepsay._base.entries import Entry
from keepsay._records.proposals import BLANK
from keepsay._store import log
from keepsay._store import replies as index
from keepsay._store.users import Tx

DREW_ON = "drew_on"

# An event's id, and the start and end of a part of its text.
Link = tuple[str, int, int]


def links_of(entry: Entry) -> Sequence[Link]:
    return entry.payload.get(DREW_ON, ()) if entry.type == "message" else ()


def note_links(tx: Tx, entries: Iterable[Entry]) -> None:
    for entry in entries:
        index.add(tx, entry.key, (source for source, _, _ in links_of(entry)))


def unfounded(tx: Tx, arrived: Iterable[Entry], erased_ids: Iterable[str]) -> list[Entry]:
    """The replies that drew on something that is now gone or blanked: new ones, and those linked to erased events.

    A reply follows its sources in every log, so a source that is missing has been forgotten and is not just late.
    """
    keys = {entry.key for entry in arrived if links_of(entry)} | index.drawing_on(tx, erased_ids)
    replies = log.by_keys(tx, keys).values()
    sources = log.by_ids(tx, (source for reply in replies for source, _, _ in links_of(reply)))
    return [
        reply
        for reply in replies
        if any(id not in sources or BLANK in sources[id].text[start:stop] for id, start, stop in links_of(reply))
    ]
