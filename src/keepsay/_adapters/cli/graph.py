"""Entities, timelines and neighbourhoods."""

from __future__ import annotations

import textwrap
from typing import TYPE_CHECKING, Any, get_args

import click

from keepsay import Entity, Event, Neighbourhood, Node, Relation
from keepsay._adapters.cli.opened import with_memory
from keepsay._adapters.cli.options import after_option, json_option, limit_option
from keepsay._adapters.cli.printing import counted, reference, show, show_page
from keepsay._api.host.basics import EntityType

if TYPE_CHECKING:
    from keepsay import Memory

LINE_CHARACTERS = 160


@click.group("graph")
def graph_command() -> None:
    """See whom and what memory is about, and how it is linked."""


@graph_command.command()
@click.argument("containing", required=False)
@click.option("--type", type=click.Choice(get_args(EntityType)), help="Only this type of entity.")
@limit_option(50)
@after_option
@json_option
@with_memory
def entities(memory: Memory, as_json: bool, **options: Any) -> None:
    """List people, organisations, places, projects and things, the most mentioned first."""
    page = memory.graph.entities(**options)
    show_page(page, as_json, map(_entity, page.items), "No entities.")


@graph_command.command()
@click.argument("name")
@json_option
@with_memory
def entity(memory: Memory, name: str, as_json: bool) -> None:
    """Show one entity with its relations."""
    found = memory.graph.entity(name)
    show(found, as_json, lambda: "\n".join([_entity(found), *map(_relation, found.relations)]))


@graph_command.command()
@click.argument("entity")
@click.argument("to")
@json_option
@with_memory
def rename(memory: Memory, entity: str, to: str, as_json: bool) -> None:
    """Give an entity another name. Its old names still find it."""
    renamed = memory.graph.rename(entity, to)
    show(renamed, as_json, lambda: _entity(renamed))


@graph_command.command()
@click.argument("entity")
@click.argument("into")
@json_option
@with_memory
def merge(memory: Memory, entity: str, into: str, as_json: bool) -> None:
    """Say that two entities are one. The second gives it its name."""
    merged = memory.graph.merge(entity, into)
    show(merged, as_json, lambda: _entity(merged))


@graph_command.command()
@click.argument("name")
@click.argument("memories", nargs=-1)
@json_option
@with_memory
def split(memory: Memory, name: str, memories: tuple[str, ...], as_json: bool) -> None:
    """Take a name out of its entity, or say that in these memories it is someone else."""
    parted = memory.graph.split(name, memories=memories)
    show(parted, as_json, lambda: _entity(parted))


@graph_command.command()
@click.argument("of", required=False, metavar="[ENTITY|MEMORY]")
@click.option("--since", metavar="TIME", help="Only what was said from this time on.")
@click.option("--until", metavar="TIME", help="Only what was said before this time.")
@click.option("--newest-first", is_flag=True, help="Start with the latest.")
@limit_option(50)
@after_option
@json_option
@with_memory
def timeline(memory: Memory, as_json: bool, **options: Any) -> None:
    """List events in order of time: all, an entity's, or those linked to a memory."""
    page = memory.graph.timeline(**options)
    show_page(page, as_json, map(_said, page.items), "No events.")


@graph_command.command()
@click.argument("of", metavar="ENTITY|MEMORY")
@click.option("--depth", type=int, default=1, show_default=True, help="How many edges away.")
@limit_option(50)
@json_option
@with_memory
def neighbourhood(memory: Memory, as_json: bool, **options: Any) -> None:
    """Show what an entity or a memory is linked to."""
    found = memory.graph.neighbourhood(**options)
    show(found, as_json, lambda: _drawn(found))


def _entity(entity: Entity) -> str:
    also = f"; also {', '.join(entity.aliases)}" if entity.aliases else ""
    return f"{reference(entity.id)}  {entity.name}  ({entity.type}, {counted(entity.mentions, 'mention')}{also})"


def _relation(relation: Relation) -> str:
    words = f"{relation.source_name} {relation.type.replace('_', ' ')} {relation.target_name}"
    until = f", until {relation.until:%Y-%m-%d}" if relation.until else ""
    return f'    {words}  (said {relation.since:%Y-%m-%d}{until})  "{_short(relation.evidence)}"'


def _said(event: Event | Node) -> str:
    speaker = f"{event.speaker}: " if event.speaker else ""
    return f"{reference(event.id)}  {event.at:%Y-%m-%d}  {speaker}{_short(event.text)}"


def _drawn(found: Neighbourhood) -> str:
    """Each node, with the relations and edges that leave it."""
    names = {node.id: reference(node.id) if node.at else node.text for node in found.nodes}
    lines = []
    for node in found.nodes:
        lines.append(_said(node) if node.at else f"{reference(node.id)}  {node.text}  ({node.type})")
        lines += [_relation(each) for each in found.relations if each.source == node.id]
        for edge in (edge for edge in found.edges if edge.source == node.id):
            weight = f" ({edge.weight:.2f})" if edge.weight < 1 else ""
            quoted = " > ".join(f'"{_short(words)}"' for words in edge.evidence)
            lines.append(f"    {edge.type} > {names[edge.target]}{weight} {quoted}".rstrip())
    return "\n".join([*lines, *["There is more: raise --limit."] * found.truncated]) or "It has no links."


def _short(text: str) -> str:
    return textwrap.shorten(text[: 4 * LINE_CHARACTERS], LINE_CHARACTERS, placeholder="…", break_long_words=True)
