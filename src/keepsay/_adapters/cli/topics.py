"""Topic documents: list, read, grep, edit and export."""

from __future__ import annotations

import tempfile
from typing import TYPE_CHECKING

import click

from keepsay import InputError, KeepsayError
from keepsay._adapters.cli.opened import finish, with_memory
from keepsay._adapters.cli.options import json_option, limit_option
from keepsay._adapters.cli.printing import counted, reference, show

if TYPE_CHECKING:
    from keepsay import Memory


@click.group("topics")
def topics_command() -> None:
    """Read memory like a wiki. TOPIC is a title or an id."""


@topics_command.command("list")
@json_option
@with_memory
def list_command(memory: Memory, as_json: bool) -> None:
    """List the topics, with their summaries."""
    found = memory.topics.list()
    lines = (f"{reference(each.id)}  {each.title} ({each.facts})  {each.summary}".rstrip() for each in found)
    show(
        found, as_json, lambda: "\n".join(lines) or "There are no topics yet. `keepsay consolidate` files what is new."
    )


@topics_command.command("read")
@click.argument("topic")
@json_option
@with_memory
def read_command(memory: Memory, topic: str, as_json: bool) -> None:
    """Print a topic as Markdown."""
    document = memory.topics.read(topic)
    show(document, as_json, document.text.rstrip)


@topics_command.command("grep")
@click.argument("pattern")
@limit_option(100)
@json_option
@with_memory
def grep_command(memory: Memory, pattern: str, limit: int, as_json: bool) -> None:
    """Find facts with a regular expression, in any case."""
    found = memory.topics.grep(pattern, limit)
    lines = (
        f"{reference(each.record_id)}  {each.title} > {each.heading}: {each.text}{' (outdated)' * each.superseded}"
        for each in found
    )
    show(found, as_json, lambda: "\n".join(lines) or "Nothing found.")


@topics_command.command("edit")
@click.argument("topic")
@json_option
@with_memory
def edit_command(memory: Memory, topic: str, as_json: bool) -> None:
    """Edit a topic in $EDITOR. A changed line corrects its fact, a new one is remembered, a deleted one is retired."""
    document = memory.topics.read(topic)
    edited = click.edit(document.text, extension=".md", require_save=False) or document.text
    if edited == document.text:
        show(document, as_json, lambda: "Nothing changed.")
        return
    try:
        saved = memory.topics.edit(document.id, edited)
    except KeepsayError as error:
        with tempfile.NamedTemporaryFile("w", encoding="utf-8", prefix="keepsay-", suffix=".md", delete=False) as kept:
            kept.write(edited)
        raise InputError(f"{error} Your text is in {kept.name}.") from error
    finish(memory)
    show(saved, as_json, lambda: f"Saved {saved.title}.")


@topics_command.command("export")
@click.argument("folder")
@json_option
@with_memory
def export_command(memory: Memory, folder: str, as_json: bool) -> None:
    """Write the topics to FOLDER as linked Markdown files, which Obsidian opens."""
    paths = memory.topics.export(folder)
    show([str(path) for path in paths], as_json, lambda: f"Wrote {counted(len(paths) - 1, 'topic')} and {paths[0]}.")
