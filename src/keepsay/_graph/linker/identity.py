"""Keeps the stored entities in step with their evidence and with the user's merges, splits and renames."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence

from keepsay._base.entries import Draft, Entry, derived_id, is_id
from keepsay._extract.claims import OWNER, key_of
from keepsay._graph.linker.groups import Action, Edit, heads
from keepsay._graph.linker.links import MAX_NAME_CHARACTERS
from keepsay._graph.store import entities, relations
from keepsay._graph.store.entities import Alias, Name, Sort
from keepsay._store import log
from keepsay._store.users import Tx

# Edits are log entries with this target, so that one look-up finds them all.
_TARGET = derived_id("entities")
_DONE = {"merge": "merged", "split": "split", "move": "split", "rename": "renamed"}


def draft_of(action: Action, name: Name, others: Sequence[str], new_name: str = "") -> Draft:
    """It refers to names by their ids, so that no name outlives the events that had it."""
    payload = {"action": action, "name": name.id, "others": list(others)} | ({"to": new_name} if new_name else {})
    return Draft(text=f"An entity was {_DONE[action]}.", type="entity", target=_TARGET, payload=payload)


def edits(tx: Tx) -> dict[int, Edit]:
    """By their entries' keys, oldest first."""
    entries = sorted(log.targeting(tx, [_TARGET]), key=lambda entry: (entry.learned_at, entry.id))
    return {entry.key: edit for entry in entries if (edit := _edit_in(entry))}


def carry_out(tx: Tx, entries: Sequence[Entry]) -> None:
    """Carries out the edits among entries that have just reached the log."""
    if new := [edit for entry in entries if (edit := _edit_in(entry))]:
        every = edits(tx)
        add_new_names(tx, every)
        named = entities.find(tx, "id", {each for edit in new for each in (edit.name, *edit.others)})
        regroup(tx, {name.key for name in named}, list(every.values()))
        carry_out_moves(tx, list(every.values()), {each for edit in new for each in edit.others})


def retract(tx: Tx, event_keys: Sequence[int]) -> None:
    """Takes back these events' names, aliases and edits. Their passages must still be there."""
    every = edits(tx)
    relations.remove_of_events(tx, event_keys)
    touched = entities.remove_of_events(tx, event_keys)
    for edit in [every.pop(key) for key in set(event_keys) & every.keys()]:
        touched |= {name.key for name in entities.find(tx, "id", [edit.name, *edit.others])}
        if edit.action == "move":
            touched |= _move(tx, edit.id, edit.name, edit.others)
    regroup(tx, touched, list(every.values()), recount=touched)


def unlink(tx: Tx, event_keys: Collection[int]) -> set[int]:
    """Clears events that are about to be linked again, and gives the names to recount afterwards.

    Speakers are left out: they get the same mentions back, and have too many to count for every batch.
    """
    relations.remove_of_events(tx, event_keys)
    touched = entities.find(tx, "key", entities.remove_of_events(tx, event_keys))
    return {name.key for name in touched if name.sort != Sort.SPEAKER or not name.mentions}


def carry_out_moves(tx: Tx, every: Sequence[Edit], event_ids: set[str]) -> None:
    """Applies the splits by memories that concern these events."""
    moves = [edit for edit in every if edit.action == "move" and not event_ids.isdisjoint(edit.others)]
    if touched := {key for edit in moves for key in _move(tx, edit.name, edit.id, edit.others)}:
        regroup(tx, touched, every, recount=touched)


def add_new_names(tx: Tx, every: Mapping[int, Edit]) -> set[int]:
    """Makes each rename's new name an alias, with the edit as its evidence. Gives the keys of the new aliases."""
    renames = {key: edit for key, edit in every.items() if edit.action == "rename" and edit.others}
    ids = {id for edit in renames.values() for id in (edit.name, *edit.others)}
    stored, aliases = {name.id: name for name in entities.find(tx, "id", ids)}, set()
    for event_key, edit in renames.items():
        if edit.name in stored:
            if (id := edit.others[0]) not in stored:
                (key,) = tx.new_keys(1)
                stored[id] = Name(key, id, key_of(edit.new_name), edit.new_name, Sort.THING, entity=key, mentions=0)
                entities.add_names(tx, [stored[id]])
            aliases.add(Alias(stored[id].key, stored[edit.name].key, event_key))
    return entities.add_aliases(tx, aliases)


def chosen_names(every: Iterable[Edit]) -> dict[str, Edit]:
    """The renames in force by name id, oldest first. An entity that is merged into another takes that one's name."""
    renames: dict[str, Edit] = {}
    for edit in every:
        if edit.action in ("merge", "rename"):
            renames.pop(edit.name, None)
        if edit.action == "rename":
            renames[edit.name] = edit
    return renames


def orphaned_renames(tx: Tx, event_keys: Collection[int]) -> Iterator[int]:
    """The keys of the renames of entities that only these events name. A rename holds a name, so it goes with them."""
    renames = {key: edit.name for key, edit in edits(tx).items() if edit.action == "rename"}
    for name in entities.find(tx, "id", set(renames.values())):
        members = [each.key for each in entities.find(tx, "entity", [name.entity])]
        if entities.events_naming(tx, members, len(event_keys) + 1).issubset(event_keys):
            yield from (key for key, id in renames.items() if id == name.id)


def regroup(tx: Tx, name_keys: Collection[int], every: Sequence[Edit], *, recount: Collection[int] = ()) -> None:
    """Decides anew the entities of these names and of all that are tied to them."""
    tied, pairs = _tied_to(tx, name_keys, every)
    if recount:
        stale = {*recount, *(name.key for name in tied.values() if name.sort == Sort.THING)}
        entities.recount(tx, stale)
        entities.remove_unsupported(tx, stale)
        tied, pairs = _tied_to(tx, tied.keys(), every)
    by_id = {name.id: name for name in tied.values()}
    fixed = {name.id for name in tied.values() if name.sort == Sort.SPEAKER or name.words == OWNER}
    head_of = heads(by_id, ((tied[alias].id, tied[name].id) for alias, name in pairs), every, fixed)
    owners = {head_of[name.id]: name for name in tied.values() if name.words == OWNER}
    chosen = {name: (owners.get(head_of[name.id]) or by_id[head_of[name.id]]).key for name in tied.values()}
    entities.set_entities(tx, {name.key: head for name, head in chosen.items() if name.entity != head})


def _tied_to(tx: Tx, name_keys: Collection[int], every: Sequence[Edit]) -> tuple[dict[int, Name], set[tuple[int, int]]]:
    """The names that aliases, entities and edits lead to from these, and the alias pairs among them."""
    tied: dict[int, Name] = {}
    pairs: set[tuple[int, int]] = set()
    edited = [(edit.name, *edit.others) for edit in every if edit.action != "move"]
    new = entities.find(tx, "key", name_keys)
    while new:
        tied |= {name.key: name for name in new}
        found = entities.alias_pairs(tx, [name.key for name in new])
        pairs |= found
        ids = {name.id for name in new}
        reached = [
            *entities.find(tx, "key", {key for pair in found for key in pair}),
            *entities.find(tx, "entity", {name.entity for name in new}),
            *entities.find(tx, "id", {each for group in edited if not ids.isdisjoint(group) for each in group}),
        ]
        new = [name for name in set(reached) if name.key not in tied]
    return tied, pairs


def _move(tx: Tx, source_id: str, target_id: str, event_ids: Sequence[str]) -> set[int]:
    stored = {name.id: name for name in entities.find(tx, "id", [source_id, target_id])}
    if (source := stored.get(source_id)) is None:
        return set()
    if (target := stored.get(target_id)) is None:
        (key,) = tx.new_keys(1)
        target = source._replace(key=key, id=target_id, entity=key, mentions=0)
        entities.add_names(tx, [target])
    event_keys = [entry.key for entry in log.by_ids(tx, event_ids).values()]
    entities.move(tx, source.key, target.key, event_keys)
    relations.move(tx, source.key, target.key, event_keys)
    return {source.key, target.key}


def _edit_in(entry: Entry) -> Edit | None:
    """None for any other entry, for one from a pack, and for one from an edited export that makes no sense."""
    if entry.type != "entity" or entry.from_pack:
        return None
    action, name, others, to = (entry.payload.get(part) for part in ("action", "name", "others", "to"))
    new_name = to[:MAX_NAME_CHARACTERS] if isinstance(to, str) and to.isprintable() else ""
    is_known = action in ("merge", "split", "move") or (action == "rename" and new_name)
    if action and is_known and isinstance(name, str) and isinstance(others, list):
        return Edit(entry.id, action, name, [each for each in others if is_id(each)], new_name)
    return None
