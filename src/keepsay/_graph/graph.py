"""`memory.graph`."""

from collections.abc import Sequence
from dataclasses import replace

from keepsay._base import checks
from keepsay._base.errors import InputError
from keepsay._base.types import Event, Page, Time
from keepsay._extract.claims import OWNER, key_of
from keepsay._graph import lookup, relations
from keepsay._graph.linker.identity import draft_of
from keepsay._graph.linker.links import MAX_NAME_CHARACTERS, name_id
from keepsay._graph.neighbourhood import neighbourhood
from keepsay._graph.store import edges as edge_store
from keepsay._graph.store import entities
from keepsay._graph.store.entities import Name
from keepsay._graph.timeline import Stretch, timeline
from keepsay._graph.types import Entity, EntityType, Neighbourhood
from keepsay._log.append import append
from keepsay._runtime.user_store import UserStore
from keepsay._store import log

MAX_PAGE = 1_000
MAX_DEPTH = 3
MAX_NODES = 500
MAX_MOVED = 1_000
MAX_RELATIONS = 200
NEAR_A_MEMORY = 100


class Graph:
    """What memory is about, and how its events hang together.

    An entity is given by any of its names or by its id, and "me" is the user. A memory is given by its id.
    """

    def __init__(self, user_store: UserStore) -> None:
        self._user_store = user_store

    def entities(
        self,
        containing: str | None = None,
        *,
        type: EntityType | None = None,
        limit: int = 50,
        after: str | None = None,
    ) -> Page[Entity]:
        """The most mentioned first. The type "thing" takes in organisations."""
        words = "" if containing is None else key_of(checks.label("name", containing))
        wanted = None if type is None else checks.choice("type", type, EntityType)
        sorts = [
            int(sort)
            for sort, each in lookup.TYPES.items()
            if wanted in (None, each) or (wanted, each) == ("thing", "organisation")
        ]
        checks.count("limit", limit, MAX_PAGE)
        skip = 0 if after is None else int(checks.cursor(after, r"\d{1,9}")[0])
        with self._user_store.read() as tx:
            profile = self._user_store.profile(tx)
            own = [OWNER] if any(words in key_of(name) for name in profile.names) else []
            keys = entities.most_mentioned(tx, [words, *own], sorts, limit + 1, skip)
            found = lookup.described(tx, profile, keys[:limit])
        return Page(items=[found[key] for key in keys[:limit]], next=str(skip + limit) if len(keys) > limit else None)

    def entity(self, name: str) -> Entity:
        """One entity with its relations, by its id or any of its names."""
        with self._user_store.read() as tx:
            profile = self._user_store.profile(tx)
            key = lookup.name_of(tx, profile, name).entity
            found = relations.of_entities(tx, [key], self._user_store.now())[:MAX_RELATIONS]
            entity = lookup.described(tx, profile, [key])[key]
            return replace(entity, relations=tuple(relations.as_relations(tx, profile, found)))

    def rename(self, entity: str, to: str) -> Entity:
        """Gives an entity another name. It keeps its id, and its old names still find it."""
        new_name, head = " ".join(checks.label("new name", to).split()), self._head(entity)
        if len(new_name) > MAX_NAME_CHARACTERS or not new_name.isprintable() or not any(map(str.isalnum, new_name)):
            raise InputError(
                f"A name needs a letter or a digit, and at most {MAX_NAME_CHARACTERS} printable characters."
            )
        if head.words == OWNER:
            raise InputError("The user's own names are in their profile. Change them there.")
        with self._user_store.read() as tx:
            profile = self._user_store.profile(tx)
            own = {name.words for name in entities.find(tx, "entity", [head.entity])}
            words, other = key_of(new_name), lookup.name_or_none(tx, profile, new_name)
        is_taken = other is not None and other.entity != head.entity
        if words in map(key_of, profile.names) or (is_taken and words not in own):
            raise InputError(f"{new_name!r} already names another entity. Merge the two, or choose another name.")
        others = [] if is_taken or words == head.words else [name_id(words)]
        append(self._user_store, [draft_of("rename", head, others, new_name)])
        return self.entity(head.id)

    def merge(self, entity: str, into: str) -> Entity:
        """Says that two entities are one. The second gives it its name."""
        one, other = self._head(entity), self._head(into)
        if one != other:
            append(self._user_store, [draft_of("merge", one, [other.id])])
        return self.entity(other.id)

    def split(self, name: str, *, memories: Sequence[str] = ()) -> Entity:
        """Takes a name out of its entity. With `memories`, says that there the name means someone else.

        Either way it gives the new entity.
        """
        with self._user_store.read() as tx:
            chosen = lookup.name_of(tx, self._user_store.profile(tx), name)
            members = entities.find(tx, "entity", [chosen.entity])
        if memories:
            return self._split_off(chosen, memories)
        if len(members) == 1:
            raise InputError(f"{chosen.spelling!r} has no other name. Give the memories in which it is someone else.")
        append(self._user_store, [draft_of("split", chosen, [each.id for each in members if each != chosen])])
        return self.entity(chosen.id)

    def timeline(
        self,
        of: str | None = None,
        *,
        since: Time | None = None,
        until: Time | None = None,
        newest_first: bool = False,
        limit: int = 50,
        after: str | None = None,
    ) -> Page[Event]:
        """Events in order of time: all of them, those that involve an entity, or those linked to a memory."""
        user_store = self._user_store
        stretch = Stretch.of(user_store.time(since), user_store.time(until), after, newest_first=bool(newest_first))
        checks.count("limit", limit, MAX_PAGE)
        subject = None if of is None else lookup.subject_of(user_store, of)
        with user_store.read() as tx:
            if isinstance(subject, list):
                near = neighbourhood(
                    user_store.snapshot(tx), user_store.profile(tx), user_store.now(), subject, 1, NEAR_A_MEMORY
                )
                subject = [*subject, *log.by_ids(tx, (node.id for node in near.nodes)).values()]
            return timeline(tx, subject, stretch, limit, user_store.now())

    def neighbourhood(self, of: str, *, depth: int = 1, limit: int = 50) -> Neighbourhood:
        """An entity or a memory with what lies within `depth` edges of it, at most `limit` nodes."""
        user_store = self._user_store
        bounds = checks.count("depth", depth, MAX_DEPTH), checks.count("limit", limit, MAX_NODES)
        subject = lookup.subject_of(user_store, of)
        with user_store.read() as tx:
            return neighbourhood(user_store.snapshot(tx), user_store.profile(tx), user_store.now(), subject, *bounds)

    def _head(self, reference: str) -> Name:
        with self._user_store.read() as tx:
            return entities.find(tx, "key", [lookup.name_of(tx, self._user_store.profile(tx), reference).entity])[0]

    def _split_off(self, name: Name, memories: Sequence[str]) -> Entity:
        listed = [memories] if isinstance(memories, str) else memories
        if not isinstance(listed, Sequence) or len(listed) > MAX_MOVED:
            raise InputError(f"The memories must be a list of at most {MAX_MOVED:,} ids.")
        events = {entry.key: entry.id for each in listed for entry in lookup.events_of(self._user_store, each)}
        with self._user_store.read() as tx:
            extents = edge_store.extents(tx, "event_key", events)
            mentioned = {each.name_key for each in entities.in_passages(tx, (extent.key for extent in extents))}
        if name.key not in mentioned:
            raise InputError(f"None of these memories has the name {name.spelling!r}.")
        (outcome,) = append(self._user_store, [draft_of("move", name, list(events.values()))])
        return self.entity(outcome.entry.id)
