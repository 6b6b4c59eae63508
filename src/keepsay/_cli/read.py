"""Searching and reading."""

from __future__ import annotations

import textwrap
from typing import TYPE_CHECKING, Any, get_args

import click

from keepsay._cli.common import Command, json_option, metadata_option, show, with_memory
from keepsay._types import Event, Hit, Kind, Record

if TYPE_CHECKING:
    from keepsay._memory import Memory

REFERENCE_LENGTH = 8


def with_filters(command: Command) -> Command:
    options = (
        click.option("--as-of", metavar="TIME", help="Search memory as it stood at this time."),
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
@click.option("--limit", "-n", type=int, default=10, show_default=True)
@click.option("--kind", type=click.Choice(get_args(Kind)), help="Only this kind of memory.")
@click.option("--explain", is_flag=True, help="Show why each hit ranks where it does.")
@with_filters
@json_option
@with_memory
def search_command(memory: Memory, query: str, as_json: bool, **options: Any) -> None:
    """List the best matches."""
    hits = memory.search(query, **options)
    show(hits, as_json, lambda: "\n".join(map(describe_hit, hits)) or "Nothing found.")


@click.command("context")
@click.argument("query")
@click.option("--max-tokens", type=int, default=2000, show_default=True)
@with_filters
@json_option
@with_memory
def context_command(memory: Memory, query: str, as_json: bool, **options: Any) -> None:
    """Print what memory holds on a question, ready for a prompt."""
    context = memory.context(query, **options)
    show(context, as_json, lambda: context.text)


@click.command("get")
@click.argument("id")
@json_option
@with_memory
def get_command(memory: Memory, id: str, as_json: bool) -> None:
    """Show one memory in full. The start of its id is enough."""
    found = memory.get(id)
    show(found, as_json, lambda: describe(found))


def describe_hit(hit: Hit) -> str:
    labels = [hit.speaker or (hit.role if hit.role != "user" else ""), *(hit.kinds or [hit.kind])]
    labels += ["outdated" * hit.superseded, hit.source or ""]
    shown = ", ".join(label for label in labels if label and label != "event")
    lines = [f"{hit.id[:REFERENCE_LENGTH]}  {hit.at:%Y-%m-%d}  {shown}".rstrip(), textwrap.indent(hit.text, "    ")]
    if hit.explanation:
        shares = sorted(hit.explanation.signals.items(), key=lambda share: -abs(share[1]))
        why = ", ".join(f"{name} {share:+.2f}" for name, share in shares if abs(share) >= 0.005)
        lines.append(f"    score {hit.score:.2f}: {why}")
        if hit.explanation.path:
            lines.append(f"    path: {' > '.join(hit.explanation.path)}")
    return "\n".join(lines)


def describe(found: Event | Record) -> str:
    details = {name: value for name, value in vars(found).items() if value and name != "text"}
    lines = (f"{name:<14}{', '.join(value) if isinstance(value, tuple) else value}" for name, value in details.items())
    return "\n".join([*lines, "", found.text])
