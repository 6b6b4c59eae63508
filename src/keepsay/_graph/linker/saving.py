"""Checks proposed links against the store, and writes them."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

from keepsay._extract.claims import Batch
from keepsay._graph.linker import identity
from keepsay._graph.linker.links import Causing, Links, Named, Naming, name_id, speaker_of
from keepsay._graph.store import edges as edge_store
from keepsay._graph.store import entities
from keepsay._graph.store.edges import Cause, Extent, Similar
from keepsay._graph.store.entities import Alias, Mention, Name, Sort
from keepsay._store.tables import microseconds
from keepsay._store.users import Tx

MAX_NAMES_PER_PASSAGE = 24


def save(tx: Tx, batch: Batch, links: Links, similar: Iterable[Similar] = ()) -> None:
    """Saving the same links twice changes nothing."""
    event_keys = {entry.key for entry in batch.entries}
    event_keys |= {words.event_key for each in links.causings for words in (each.cause, each.effect)}
    places = _Places(edge_store.extents(tx, "event_key", event_keys))
    edge_store.add_edges(tx, similar, _causes(links.causings, places))
    _save_names(tx, batch, links, places)


class _Places:
    """Finds the passage that holds a place in an event."""

    def __init__(self, extents: Iterable[Extent]) -> None:
        self.of_event: defaultdict[int, list[Extent]] = defaultdict(list)
        for extent in extents:
            self.of_event[extent.event_key].append(extent)

    def passage(self, event_key: int, start: int) -> int | None:
        extents = self.of_event[event_key]
        return extents[max(0, bisect_right(extents, start, key=lambda each: each.start) - 1)].key if extents else None


def _causes(causings: Iterable[Causing], places: _Places) -> Iterator[Cause]:
    for cause, effect, confidence in causings:
        source, target = (places.passage(words.event_key, words.span.start) for words in (cause, effect))
        if source and target:
            yield Cause(source, target, round(100 * confidence), *cause.span, *effect.span)


def _save_names(tx: Tx, batch: Batch, links: Links, places: _Places) -> None:
    spoken = [
        Naming(entry.key, extent.start, speaker)
        for entry in batch.entries
        if (speaker := speaker_of(batch, entry))
        for extent in places.of_event[entry.key]
    ]
    namings = sorted([*spoken, *links.namings], key=lambda each: (each.event_key, not each.certain))
    aliasings = [each for each in links.aliasings if places.of_event[each.event_key]]
    all_words = {each.named.words for each in namings} | {name.words for each in aliasings for name in each[1:]}
    held = {name.words: name for name in entities.find(tx, "id", map(name_id, all_words))}
    placed = list(_placed(namings, places, set(held)))
    wanted = [naming.named for naming, _ in placed] + [each.alias._replace(sort=Sort.THING) for each in aliasings]
    known, changed = _with_names(tx, held, wanted)

    times = {entry.key: microseconds(entry.at) for entry in batch.entries}
    entities.add_mentions(
        tx, (Mention(known[each.named.words].key, times[each.event_key], key, each.named.sort) for each, key in placed)
    )
    aliases = {
        Alias(known[alias.words].key, known[name.words].key, key)
        for key, alias, name in aliasings
        if name.words in known
    }
    ruled = list(identity.rulings(tx).values())
    in_rulings = {each for ruling in ruled for each in (ruling.name, *ruling.others)}
    unsettled = {name.key for name in changed if name.id in in_rulings or name.sort == Sort.SPEAKER}
    if unsettled := unsettled | entities.add_aliases(tx, aliases):
        identity.regroup(tx, unsettled, ruled)
    identity.carry_out_moves(tx, ruled, {entry.id for entry in batch.entries})


def _placed(namings: Iterable[Naming], places: _Places, known: set[str]) -> Iterator[tuple[Naming, int]]:
    """The namings that count, each with its passage. Going in order makes the size of a batch irrelevant."""
    counts: Counter[int] = Counter()
    for naming in namings:
        passage = places.passage(naming.event_key, naming.start)
        if passage and (naming.certain or naming.named.words in known) and counts[passage] < MAX_NAMES_PER_PASSAGE:
            known.add(naming.named.words)
            counts[passage] += 1
            yield naming, passage


def _with_names(tx: Tx, held: dict[str, Name], wanted: Sequence[Named]) -> tuple[dict[str, Name], list[Name]]:
    """All the names by their words, and those that had to be added or given a surer sort."""
    surest: dict[str, Named] = {}
    for each in wanted:
        first = surest.setdefault(each.words, each)
        surest[each.words] = first._replace(sort=max(first.sort, each.sort))
    lacking = [each for each in surest.values() if each.words not in held]
    new = [
        Name(key, name_id(each.words), each.words, each.spelling, each.sort, entity=key, mentions=0)
        for key, each in zip(tx.new_keys(len(lacking)), lacking, strict=True)
    ]
    surer = [
        name._replace(sort=surest[words].sort)
        for words, name in held.items()
        if words in surest and surest[words].sort > name.sort
    ]
    entities.add_names(tx, new)
    entities.change(tx, "sort", {name.key: name.sort for name in surer})
    return held | {name.words: name for name in new}, new + surer
