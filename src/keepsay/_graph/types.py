"""The plain values that `memory.graph` gives."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

EntityType = Literal["person", "place", "project", "thing"]
EdgeType = Literal["temporal", "semantic", "causal", "entity"]


@dataclass(frozen=True, kw_only=True)
class Entity:
    """Someone or something that memory names. `mentions` counts the passages that name it or are its own words."""

    id: str
    name: str
    type: EntityType
    aliases: tuple[str, ...]
    mentions: int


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
    """The nearest nodes come first, starting with the centre. `truncated` means that the limit left some out."""

    nodes: list[Node]
    edges: list[Edge]
    truncated: bool = False
