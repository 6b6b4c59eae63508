"""Keeps the stored entities in step with their evidence and with the user's merges and splits."""

from collections.abc import Collection, Sequence

from keepsay._base.entries import Draft, Entry, derived_id
from keepsay._extract.claims import OWNER
from keepsay._graph.linker.groups import Ruling, heads
from keepsay._graph.store import entities
from keepsay._graph.store.entities import Name, Sort
from keepsay._store import log
from keepsay._store.users import Tx

# Rulings are log entries with this target, by which one look-up finds them all.
_TARGET = derived_id("entities")


def draft_of(action: str, name: Name, others: Sequence[str]) -> Draft:
    """It holds ids alone, so that no name outlives the events that had it."""
    payload = {"action": action, "name": name.id, "others": list(others)}
    return Draft(
        text=f"An entity was {'merged' if action == 'merge' else 'split'}.",
        type="entity",
        target=_TARGET,
        payload=payload,
    )


def rulings(tx: Tx) -> dict[int, Ruling]:
    """By their entries' keys, oldest first."""
    entries = sorted(log.targeting(tx, [_TARGET]), key=lambda entry: (entry.learned_at, entry.id))
    return {entry.key: ruling for entry in entries if (ruling := _ruling(entry))}


def project(tx: Tx, entries: Sequence[Entry]) -> None:
    """Carries out the rulings among entries that have just reached the log."""
    if new := [ruling for entry in entries if (ruling := _ruling(entry))]:
        ruled = list(rulings(tx).values())
        named = entities.find(tx, "id", {each for ruling in new for each in (ruling.name, *ruling.others)})
        regroup(tx, {name.key for name in named}, ruled)
        carry_out_moves(tx, ruled, {each for ruling in new for each in ruling.others})


def retract(tx: Tx, event_keys: Sequence[int]) -> None:
    """Takes back these events' names, aliases and rulings. Their passages must still be there."""
    ruled, touched = rulings(tx), entities.remove_of_events(tx, event_keys)
    undone = [ruled.pop(key) for key in set(event_keys) & ruled.keys()]
    for ruling in undone:
        touched |= {name.key for name in entities.find(tx, "id", [ruling.name, *ruling.others])}
        if ruling.action == "move":
            touched |= _move(tx, ruling.id, ruling.name, ruling.others)
    regroup(tx, touched, list(ruled.values()), recount=True)


def carry_out_moves(tx: Tx, ruled: Sequence[Ruling], event_ids: set[str]) -> None:
    """Applies the splits that concern these events."""
    moves = [ruling for ruling in ruled if ruling.action == "move" and not event_ids.isdisjoint(ruling.others)]
    if touched := {key for ruling in moves for key in _move(tx, ruling.name, ruling.id, ruling.others)}:
        regroup(tx, touched, ruled, recount=True)


def regroup(tx: Tx, name_keys: Collection[int], ruled: Sequence[Ruling], *, recount: bool = False) -> None:
    """Decides anew the entities of these names and of all that are tied to them."""
    family, pairs = _family(tx, name_keys, ruled)
    if recount:
        entities.settle(tx, {*name_keys, *(name.key for name in family.values() if not name.mentions)})
        family, pairs = _family(tx, family.keys(), ruled)
    by_id = {name.id: name for name in family.values()}
    fixed = {name.id for name in family.values() if name.sort == Sort.SPEAKER or name.words == OWNER}
    head_of = heads(by_id, ((family[alias].id, family[name].id) for alias, name in pairs), ruled, fixed)
    owners = {head_of[name.id]: name for name in family.values() if name.words == OWNER}
    chosen = {name: (owners.get(head_of[name.id]) or by_id[head_of[name.id]]).key for name in family.values()}
    entities.change(tx, "entity", {name.key: head for name, head in chosen.items() if name.entity != head})


def _family(
    tx: Tx, name_keys: Collection[int], ruled: Sequence[Ruling]
) -> tuple[dict[int, Name], set[tuple[int, int]]]:
    family: dict[int, Name] = {}
    pairs: set[tuple[int, int]] = set()
    new = entities.find(tx, "key", name_keys)
    while new:
        family |= {name.key: name for name in new}
        found = entities.alias_pairs(tx, [name.key for name in new])
        pairs |= found
        ids = {name.id for name in new}
        tied = [(ruling.name, *ruling.others) for ruling in ruled if ruling.action != "move"]
        reached = [
            *entities.find(tx, "key", {key for pair in found for key in pair}),
            *entities.find(tx, "entity", {name.entity for name in new}),
            *entities.find(tx, "id", {each for group in tied if not ids.isdisjoint(group) for each in group}),
        ]
        new = [name for name in set(reached) if name.key not in family]
    return family, pairs


def _move(tx: Tx, source_id: str, target_id: str, event_ids: Sequence[str]) -> set[int]:
    held = {name.id: name for name in entities.find(tx, "id", [source_id, target_id])}
    if (source := held.get(source_id)) is None:
        return set()
    if (target := held.get(target_id)) is None:
        (key,) = tx.new_keys(1)
        target = source._replace(key=key, id=target_id, entity=key, mentions=0)
        entities.add_names(tx, [target])
    entities.move(tx, source.key, target.key, [entry.key for entry in log.by_ids(tx, event_ids).values()])
    return {source.key, target.key}


def _ruling(entry: Entry) -> Ruling | None:
    """None for any other entry, and for one from an edited export that makes no sense. A pack cannot rule."""
    if entry.type != "entity" or entry.from_pack:
        return None
    action, name, others = (entry.payload.get(part) for part in ("action", "name", "others"))
    if action in ("merge", "split", "move") and isinstance(name, str) and isinstance(others, list):
        return Ruling(entry.id, action, name, [each for each in others if isinstance(each, str)])
    return None
