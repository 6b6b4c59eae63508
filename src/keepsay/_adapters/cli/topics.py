"""Topic documents: list, read, grep, edit, arrange and export."""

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


@topics_command.command("move")
@click.argument("facts", nargs=-1, required=True)
@click.option("--to", required=True, metavar="TOPIC", help="The topic that they go to.")
@click.option("--heading", help="The section that they go under.")
@json_option
@with_memory
def move_command(memory: Memory, facts: tuple[str, ...], to: str, heading: str | None, as_json: bool) -> None:
    """Move FACTS, given by their ids, to another topic."""
    document = memory.topics.move(facts, to, heading)
    show(document, as_json, lambda: f"Moved {counted(len(facts), 'fact')} to {document.title}.")


@topics_command.command("rename")
@click.argument("topic")
@click.argument("title")
@json_option
@with_memory
def rename_command(memory: Memory, topic: str, title: str, as_json: bool) -> None:
    """Give a topic another title."""
    document = memory.topics.rename(topic, title)
    show(document, as_json, lambda: f"Renamed to {document.title}.")


@topics_command.command("merge")
@click.argument("topic")
@click.argument("into")
@json_option
@with_memory
def merge_command(memory: Memory, topic: str, into: str, as_json: bool) -> None:
    """Make TOPIC a section of the topic INTO."""
    document = memory.topics.merge(topic, into)
    show(document, as_json, lambda: f"Merged into {document.title}.")


@topics_command.command("split")
@click.argument("topic")
@click.argument("facts", nargs=-1, required=True)
@click.option("--title", required=True, help="The new topic's title.")
@json_option
@with_memory
def split_command(memory: Memory, topic: str, facts: tuple[str, ...], title: str, as_json: bool) -> None:
    """Make a new topic of some FACTS of TOPIC, given by their ids."""
    document = memory.topics.split(topic, facts, title)
    show(document, as_json, lambda: f"Made the topic {document.title}.")


@topics_command.command("export")
@click.argument("folder")
@json_option
@with_memory
def export_command(memory: Memory, folder: str, as_json: bool) -> None:
    """Write the topics to FOLDER as linked Markdown files, which Obsidian opens."""
    paths = memory.topics.export(folder)
    show([str(path) for path in paths], as_json, lambda: f"Wrote {counted(len(paths) - 1, 'topic')} and {paths[0]}.")
