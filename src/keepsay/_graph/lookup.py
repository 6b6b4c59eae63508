"""Finds the entity or the memory that a caller means."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from keepsay._base import checks
from keepsay._base.entries import Entry
from keepsay._base.errors import InputError, NotFoundError
from keepsay._base.types import Profile, Record
from keepsay._extract.claims import OWNER, Batch, key_of
from keepsay._graph.linker import identity
from keepsay._graph.linker.groups import Edit
from keepsay._graph.linker.links import Named, name_id, role_name
from keepsay._graph.store import entities
from keepsay._graph.store.entities import Name, Sort
from keepsay._graph.types import Entity, EntityType
from keepsay._graph.vocabulary import ROLE_PHRASE
from keepsay._records import lookup
from keepsay._runtime.user_store import UserStore
from keepsay._store import log
from keepsay._store.users import Tx

TYPES: dict[int, EntityType] = {
    Sort.THING: "thing",
    Sort.PLACE: "place",
    Sort.PROJECT: "project",
    Sort.PERSON: "person",
    Sort.SPEAKER: "person",
    Sort.ORGANISATION: "organisation",
}
# Shorter ones would be taken for names, and match ids by chance.
SHORTEST_ID = 6


def name_or_none(tx: Tx, profile: Profile, reference: str) -> Name | None:
    """By its words or by the start of its id. Of namesakes, the words mean the first."""
    spelled, batch = checks.label("entity", reference).strip(), Batch(entries=(), profile=profile)
    role = (match := ROLE_PHRASE.fullmatch(spelled)) and role_name(batch, Named(OWNER, ""), match)
    words = OWNER if spelled.lower() in ("me", "i") else role.words if role else batch.subject_of(spelled)
    found = entities.find(tx, "id", [name_id(words)]) or entities.find(tx, "words", [words])[:1]
    if not found and len(spelled) >= SHORTEST_ID:
        found = entities.by_prefix(tx, spelled, 2)
    if len(found) > 1:
        raise InputError(f"More than one entity's id starts with {spelled!r}. Give more of it.")
    return found[0] if found else None


def name_of(tx: Tx, profile: Profile, reference: str) -> Name:
    if name := name_or_none(tx, profile, reference):
        return name
    raise NotFoundError(f"No entity has the name or id {str(reference)[:60]!r}. `entities` lists those that there are.")


def subject_of(user_store: UserStore, reference: str) -> Name | list[Entry]:
    """An entity's name, or else the events of a memory."""
    with user_store.read() as tx:
        name = name_or_none(tx, user_store.profile(tx), reference)
    try:
        return name or events_of(user_store, reference)
    except NotFoundError:
        raise NotFoundError(f"No entity or memory has the name or id {str(reference)[:60]!r}.") from None


def events_of(user_store: UserStore, reference: str) -> list[Entry]:
    found = lookup.get(user_store, reference)
    with user_store.read() as tx:
        return list(log.by_ids(tx, found.sources if isinstance(found, Record) else [found.id]).values())


def described(tx: Tx, profile: Profile, entity_keys: Iterable[int]) -> dict[int, Entity]:
    members = defaultdict(list)
    for name in entities.find(tx, "entity", entity_keys):
        members[name.entity].append(name)
    renames = list(identity.chosen_names(identity.edits(tx).values()).values()) if members else []
    return {key: _entity(names, profile, renames) for key, names in members.items()}


def _entity(names: Sequence[Name], profile: Profile, renames: Sequence[Edit]) -> Entity:
    head, *others = sorted(names, key=lambda name: (name.key != name.entity, name.words))
    own = profile.names if head.words == OWNER else ()
    ids = {name.id for name in names}
    chosen = [] if own else [each.new_name for each in renames if ids.issuperset([each.name, *each.others])][-1:]
    written = [name.spelling for name in (others if own else [head, *others])]
    spellings = list(
        dict.fromkeys([*own, *chosen, *(each for each in written if [key_of(each)] != [*map(key_of, chosen)])])
    )
    return Entity(
        id=head.id,
        name=spellings[0],
        type=TYPES[head.sort or max(name.sort for name in names)],
        aliases=tuple(spellings[1:]),
        mentions=sum(name.mentions for name in names),
    )
