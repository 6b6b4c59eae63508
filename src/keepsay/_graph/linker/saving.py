"""Checks a batch's links against the store, and writes them in place of those that its events had."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence

from keepsay._extract.claims import Batch
from keepsay._graph.linker import identity
from keepsay._graph.linker.groups import Edit
from keepsay._graph.linker.links import CauseLink, Links, Named, NameLink, speaker_of
from keepsay._graph.linker.namesakes import tell_apart
from keepsay._graph.store import edges as edge_store
from keepsay._graph.store import entities, relations
from keepsay._graph.store.edges import Cause, Extent, Similar
from keepsay._graph.store.entities import Alias, Mention, Name, Sort
from keepsay._graph.store.relations import Stated
from keepsay._store.tables import microseconds
from keepsay._store.users import Tx

MAX_NAMES_PER_PASSAGE = 24


def save(tx: Tx, batch: Batch, links: Links, similar: Iterable[Similar]) -> None:
    own = {entry.key for entry in batch.entries}
    quoted = {words.event_key for each in links.causes for words in (each.cause, each.effect)}
    finder = _PassageFinder(edge_store.extents(tx, "event_key", own | quoted))
    edge_store.remove_causes_found_in(tx, own)
    edge_store.add_edges(tx, similar, _causes(links.causes, finder))

    edits = identity.edits(tx)
    unlinked = identity.unlink(tx, own)
    changed = _save_names(tx, batch, links, finder, list(edits.values()))
    identity.carry_out_moves(tx, list(edits.values()), {entry.id for entry in batch.entries})
    changed |= identity.add_new_names(tx, edits)
    identity.regroup(tx, changed | unlinked, list(edits.values()), recount=unlinked)


class _PassageFinder:
    def __init__(self, extents: Iterable[Extent]) -> None:
        self.of_event: defaultdict[int, list[Extent]] = defaultdict(list)
        for extent in extents:
            self.of_event[extent.event_key].append(extent)

    def passage(self, event_key: int, start: int) -> int | None:
        """The key of the passage that holds a place in an event."""
        extents = self.of_event[event_key]
        return extents[max(0, bisect_right(extents, start, key=lambda each: each.start) - 1)].key if extents else None


def _causes(links: Iterable[CauseLink], finder: _PassageFinder) -> Iterator[Cause]:
    for cause, effect, confidence in links:
        source, target = (finder.passage(words.event_key, words.span.start) for words in (cause, effect))
        if source and target:
            yield Cause(source, target, round(100 * confidence), *cause.span, *effect.span)


def _save_names(tx: Tx, batch: Batch, links: Links, finder: _PassageFinder, edits: Sequence[Edit]) -> set[int]:
    """Gives the keys of the names that may now belong to another entity."""
    edited_ids = {id for edit in edits for id in (edit.name, *edit.others)}
    keys = {entry.id: entry.key for entry in batch.entries}
    split = {(keys[id], edit.name) for edit in edits if edit.action == "move" for id in edit.others if id in keys}
    links = tell_apart(tx, links, edited_ids, split)
    spoken = [
        NameLink(entry.key, extent.start, speaker)
        for entry in batch.entries
        if (speaker := speaker_of(batch, entry))
        for extent in finder.of_event[entry.key]
    ]
    found = sorted([*spoken, *links.names], key=lambda each: (each.event_key, each.named.sort == Sort.ECHO))
    aliases = [each for each in links.aliases if finder.of_event[each.event_key]]
    ids = {each.named.id for each in found} | {name.id for each in aliases for name in each[1:]}
    stored = {name.id: name for name in entities.find(tx, "id", ids)}
    placed = list(_placed(found, finder, set(stored), edited_ids))
    new = _add_names(tx, stored, [*(link.named for link, _ in placed), *(each.alias for each in aliases)])
    known = stored | new

    times = {entry.key: microseconds(entry.at) for entry in batch.entries}
    mentions = [Mention(known[link.named.id].key, times[link.event_key], key, link.named.sort) for link, key in placed]
    entities.add_mentions(tx, mentions)
    stated = [
        Stated(key, each.start, known[each.holder.id].key, known[each.named.id].key, each.type, *each[-2:])
        for each in links.relations
        if (key := finder.passage(each.event_key, each.start)) and {each.holder.id, each.named.id} <= known.keys()
    ]
    relations.add(tx, stated)

    sorts = {name.key: name.sort for name in known.values() if name.sort != Sort.SPEAKER}
    retyped = [each for each in mentions if Sort.THING < each.sort != sorts.get(each.name_key, each.sort)]
    entities.recount(tx, {each.name_key for each in retyped})
    rows = {Alias(known[alias.id].key, known[name.id].key, key) for key, alias, name in aliases if name.id in known}
    return (
        entities.add_aliases(tx, rows)
        | {name.key for name in new.values() if name.id in edited_ids}
        | {each.name_key for each in retyped if each.sort == Sort.SPEAKER}
    )


def _placed(
    links: Iterable[NameLink], finder: _PassageFinder, known: set[str], edited_ids: Collection[str]
) -> Iterator[tuple[NameLink, int]]:
    """The links that count, each with its passage. Going in order makes the size of a batch irrelevant."""
    counts: Counter[int] = Counter()
    for link in links:
        passage, id = finder.passage(link.event_key, link.start), link.named.id
        # A name that the user has edited is one, whatever the reader makes of it.
        sort = max(link.named.sort, Sort.THING) if id in edited_ids else link.named.sort
        if passage and (sort != Sort.ECHO or id in known) and counts[passage] < MAX_NAMES_PER_PASSAGE:
            known.add(id)
            counts[passage] += 1
            yield link._replace(named=link.named._replace(sort=sort)), passage


def _add_names(tx: Tx, stored: Mapping[str, Name], wanted: Sequence[Named]) -> dict[str, Name]:
    """Adds those that are not stored yet, in their first spelling, and gives them by id."""
    lacking = {each.id: each for each in reversed(wanted) if each.id not in stored}
    new = {
        id: Name(key, id, lacking[id].words, lacking[id].spelling, Sort.THING, entity=key, mentions=0)
        for key, id in zip(tx.new_keys(len(lacking)), sorted(lacking), strict=True)
    }
    entities.add_names(tx, list(new.values()))
    return new
