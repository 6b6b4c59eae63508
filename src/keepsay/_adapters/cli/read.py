"""Searching and reading."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, TextIO, get_args

import click

from keepsay import Event, Record
from keepsay._adapters.cli.opened import with_memory
from keepsay._adapters.cli.options import (
    Command,
    json_option,
    limit_option,
    max_tokens_option,
    messages_argument,
    messages_in,
    metadata_option,
)
from keepsay._adapters.cli.printing import describe_hit, show, to_json
from keepsay._api.host.basics import Kind

if TYPE_CHECKING:
    from keepsay import Memory

as_of_option = click.option("--as-of", metavar="TIME", help="Search memory as it stood at this time.")


def with_filters(command: Command) -> Command:
    options = (
        click.option("--now", metavar="TIME", help='What "last week" in the query counts from.'),
        click.option("--since", metavar="TIME", help="Only what was said from this time on."),
        click.option("--until", metavar="TIME", help="Only what was said before this time."),
        click.option("--session", help="Only this conversation."),
        click.option("--speaker", help="Only this speaker."),
        click.option("--scope", help="Only this project."),
        metadata_option("Only events with this value. Repeatable."),
    )
    for option in reversed(options):
        command = option(command)
    return command


@click.command("search")
@click.argument("query")
@limit_option(10)
@click.option("--kind", type=click.Choice(get_args(Kind)), help="Only this kind of memory.")
@click.option("--explain", is_flag=True, help="Show why each hit ranks where it does.")
@as_of_option
@with_filters
@json_option
@with_memory
def search_command(memory: Memory, query: str, as_json: bool, **options: Any) -> None:
    """List the best matches."""
    hits = memory.search(query, **options)
    show(hits, as_json, lambda: "\n".join(map(describe_hit, hits)) or "Nothing found.")


@click.command("context")
@click.argument("query")
@max_tokens_option(2000)
@as_of_option
@with_filters
@json_option
@with_memory
def context_command(memory: Memory, query: str, as_json: bool, **options: Any) -> None:
    """Print what memory holds on a question, ready for a prompt."""
    context = memory.context(query, **options)
    show(context, as_json, lambda: context.text)


@click.command("augment")
@messages_argument
@max_tokens_option(1000)
@with_filters
@json_option
@with_memory
def augment_command(memory: Memory, file: TextIO, as_json: bool, **options: Any) -> None:
    """Add memory to a JSON list of chat messages. It always prints JSON."""
    click.echo(to_json(memory.augment(messages_in(file), **options)))


@click.command("get")
@click.argument("id")
@json_option
@with_memory
def get_command(memory: Memory, id: str, as_json: bool) -> None:
    """Show one memory in full. The start of its id is enough."""
    found = memory.get(id)
    show(found, as_json, lambda: describe(found))


def describe(found: Event | Record) -> str:
    details = {name: value for name, value in vars(found).items() if value and name != "text"}
    lines = (f"{name:<14}{', '.join(value) if isinstance(value, tuple) else value}" for name, value in details.items())
    return "\n".join([*lines, "", found.text])
