"""The plain values that `memory.graph` gives."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

EntityType = Literal["person", "place", "project", "thing", "organisation"]
EdgeType = Literal["temporal", "semantic", "causal", "entity"]
RelationType = Literal[
    "partner_of", "parent_of", "child_of", "sibling_of", "relative_of", "friend_of", "colleague_of", "boss_of",
    "client_of", "carer_of", "neighbour_of", "pet_of",
    "lives_in", "from", "works_at", "studies_at", "member_of", "works_on", "visits", "left",
]  # fmt: skip


@dataclass(frozen=True, kw_only=True)
class Relation:
    """Reads from source to target, which are ids of entities: Ines, sibling_of, the user.

    `since` is when it was first said, and `evidence` the sentence that said it. `until` is when it stopped holding,
    or None if it still does. `sources` are the ids of the events that state it.
    """

    source: str
    source_name: str
    type: RelationType
    target: str
    target_name: str
    since: datetime
    until: datetime | None
    evidence: str
    sources: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class Entity:
    """Someone or something that memory names. `mentions` counts the passages that name it or are its own words.

    `relations` has the current ones first. It is left empty in a page of entities.
    """

    id: str
    name: str
    type: EntityType
    aliases: tuple[str, ...]
    mentions: int
    relations: tuple[Relation, ...] = field(default=(), compare=False)


@dataclass(frozen=True, kw_only=True)
class Node:
    """An entity with its name, or an event with the passage that the graph reached."""

    id: str
    type: Literal["event"] | EntityType
    text: str
    at: datetime | None = None
    speaker: str | None = None


@dataclass(frozen=True, kw_only=True)
class Edge:
    """From earlier to later, from cause to effect, or from an event to an entity; the ends are ids of nodes.

    `weight` is a cosine or a confidence, at most 1. A causal edge quotes its cause and its effect as `evidence`.
    """

    source: str
    target: str
    type: EdgeType
    weight: float = 1.0
    evidence: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Neighbourhood:
    """The centre comes first, then the entities and then the events, the nearest of each first.

    `relations` are those between its entities. `truncated` means that the limit left some nodes out.
    """

    nodes: list[Node]
    edges: list[Edge]
    truncated: bool = False
    relations: list[Relation] = field(default_factory=list)
