"""Searching and reading."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, TextIO, get_args

import click

from keepsay import Event, Record
from keepsay._adapters.cli.opened import with_memory
from keepsay._adapters.cli.options import (
    filter_options,
    json_option,
    limit_option,
    max_tokens_option,
    messages_argument,
    messages_in,
    now_option,
    shared_option,
)
from keepsay._adapters.cli.printing import describe_hit, show, to_json
from keepsay._api.host.basics import Kind

if TYPE_CHECKING:
    from keepsay import Memory

as_of_option = click.option("--as-of", metavar="TIME", help="Search memory as it stood at this time.")


@click.command("search")
@click.argument("query")
@limit_option(10)
@click.option("--kind", type=click.Choice(get_args(Kind)), help="Only this kind of memory.")
@click.option("--explain", is_flag=True, help="Show why each hit ranks where it does.")
@as_of_option
@now_option
@filter_options()
@shared_option
@json_option
@with_memory
def search_command(memory: Memory, query: str, as_json: bool, **options: Any) -> None:
    """List the best matches."""
    hits = memory.search(query, **options)
    show(hits, as_json, lambda: "\n".join(describe_hit(hit, memory.user) for hit in hits) or "Nothing found.")


@click.command("context")
@click.argument("query")
@max_tokens_option(2000)
@as_of_option
@now_option
@filter_options()
@shared_option
@json_option
@with_memory
def context_command(memory: Memory, query: str, as_json: bool, **options: Any) -> None:
    """Print what memory holds on a question, ready for a prompt."""
    context = memory.context(query, **options)
    show(context, as_json, lambda: context.text)


@click.command("augment")
@messages_argument
@max_tokens_option(1000)
@now_option
@filter_options()
@shared_option
@json_option
@with_memory
def augment_command(memory: Memory, file: TextIO, as_json: bool, **options: Any) -> None:
    """Add memory to a JSON list of chat messages. It always prints JSON."""
    click.echo(to_json(memory.augment(messages_in(file), **options)))


@click.command("get")
@click.argument("id", required=False)
@click.option("--ref", help="Your own id for it, in place of ID.")
@click.option("--source", help="With --ref, the format that it was imported from.")
@shared_option
@json_option
@with_memory
def get_command(memory: Memory, id: str | None, as_json: bool, **by_ref: str | None) -> None:
    """Show one memory in full. The start of its id is enough."""
    if id is None and by_ref["ref"] is None:
        raise click.UsageError("Give an ID, or --ref.")
    found = memory.get(id, **by_ref)
    show(found, as_json, lambda: describe(found))


def describe(found: Event | Record) -> str:
    details = {name: value for name, value in vars(found).items() if value and name != "text"}
    lines = (f"{name:<14}{', '.join(value) if isinstance(value, tuple) else value}" for name, value in details.items())
    return "\n".join([*lines, "", found.text])
