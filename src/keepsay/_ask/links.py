"""From hits to the places in the log where their words lie, and back. A chat stores the places and copies no words."""

from collections.abc import Collection, Sequence

from keepsay._ask import scan
from keepsay._ask.replies import Link
from keepsay._base.entries import Entry
from keepsay._base.types import Hit
from keepsay._runtime.user_store import UserStore
from keepsay._store import log
from keepsay._text.passages import Span


def links_to(user_store: UserStore, hits: Sequence[Hit]) -> dict[str, Link]:
    """Where each hit's words lie, by its id. One that is not word for word stands for all of its source."""
    entries: dict[str, Entry] = {}
    for memory in (user_store, *user_store.shared):
        with memory.read() as tx:
            entries |= log.by_ids(tx, (id for hit in hits for id in hit.sources))
    found = {}
    for hit in hits:
        sources = [entries[id] for id in sorted(hit.sources, key=lambda id: id != hit.id) if id in entries]
        exact = [(each.id, at, at + len(hit.text)) for each in sources if (at := each.text.find(hit.text)) >= 0]
        if sources:
            found[hit.id] = exact[0] if exact else (sources[0].id, 0, len(sources[0].text))
    return found


def link_to_words(user_store: UserStore, hit: Hit, words: str) -> list[Link]:
    """Where these words of the hit lie. There is no link unless its source has them word for word."""
    sources = quotations(user_store, [*links_to(user_store, [hit]).values()])
    places = ((id, start, source.text.find(words)) for (id, start, _), source in sources.items())
    return [(id, start + at, start + at + len(words)) for id, start, at in places if at >= 0]


def quotations(user_store: UserStore, links: Collection[Link]) -> dict[Link, Hit]:
    """Those of which any words are left, each marked if it is outdated by now."""
    found = {}
    for memory in (user_store, *user_store.shared):
        with memory.read() as tx:
            entries = log.by_ids(tx, (id for id, _, _ in links))
        for id, start, stop in links:
            entry = entries.get(id)
            if entry and any(map(str.isalnum, entry.text[start:stop])) and not entry.has_expired(memory.now()):
                found[id, start, stop] = scan.Excerpt(memory, entry, Span(start, stop))
    return dict(zip(found, scan.as_hits(list(found.values())), strict=True))
