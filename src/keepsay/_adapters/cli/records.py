"""Writing, revising and listing records, and core memory."""

from __future__ import annotations

import textwrap
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, get_args

import click

from keepsay import Event, Record
from keepsay._adapters.cli.opened import finish, with_memory
from keepsay._adapters.cli.options import (
    after_option,
    at_option,
    data_option,
    expires_option,
    filter_options,
    given_text,
    json_option,
    limit_option,
    metadata_option,
)
from keepsay._adapters.cli.printing import reference, show, show_page
from keepsay._api.host.basics import Block, RecordKind

if TYPE_CHECKING:
    from keepsay import Memory

_KINDS = click.Choice(get_args(RecordKind))


@click.command("remember")
@click.argument("text")
@click.option("--kind", type=_KINDS, help="[default: judged from the text]")
@at_option
@click.option("--scope", help="The project that it belongs to.")
@click.option("--ref", help="Your own id for it; new text under the same ref replaces the old.")
@expires_option
@metadata_option("A value to keep with it. Repeatable.")
@json_option
@with_memory
def remember_command(memory: Memory, text: str, as_json: bool, metadata: dict[str, Any], **details: Any) -> None:
    """Keep a fact, word for word. A TEXT of - is read from standard input."""
    record = memory.remember(given_text(text), metadata=metadata or None, **details)
    show(record, as_json, lambda: record.id)
    finish(memory)


@click.command("correct")
@click.argument("id")
@click.argument("text")
@json_option
@with_memory
def correct_command(memory: Memory, id: str, text: str, as_json: bool) -> None:
    """Replace a record or a message with TEXT. The old one is kept, as outdated."""
    record = memory.correct(id, given_text(text))
    show(record, as_json, lambda: record.id)
    finish(memory)


@click.command("restore")
@click.argument("id")
@json_option
@with_memory
def restore_command(memory: Memory, id: str, as_json: bool) -> None:
    """Make an outdated record or message current again."""
    restored = memory.restore(id)
    show(restored, as_json, lambda: _listed([restored]))
    finish(memory)


@click.command("history")
@click.argument("id")
@json_option
@with_memory
def history_command(memory: Memory, id: str, as_json: bool) -> None:
    """Show how a fact has changed, oldest first."""
    revisions = memory.history(id)
    show(revisions, as_json, lambda: _listed(revisions))


@click.command("records")
@click.option("--kind", type=_KINDS, help="Only this kind of memory.")
@click.option("--type", help="Only this record type, such as Order.")
@data_option
@click.option("--outdated", is_flag=True, help="Include records that have been replaced.")
@filter_options()
@limit_option(50)
@after_option
@json_option
@with_memory
def records_command(memory: Memory, as_json: bool, **options: Any) -> None:
    """List what is known, newest first."""
    page = memory.records(**options)
    show_page(page, as_json, map(_described, page.items), "No records.")


@click.command("dropped")
@limit_option(50)
@json_option
@with_memory
def dropped_command(memory: Memory, limit: int, as_json: bool) -> None:
    """List what a language model proposed and the checks refused, with the reasons."""
    dropped = memory.dropped_proposals(limit)
    lines = (
        f"{reference(each.event)}  {each.kind}, {each.reason}. {each.detail}\n    {each.text}\n    > {each.quote}"
        for each in dropped
    )
    show(dropped, as_json, lambda: "\n".join(lines) or "No proposal was dropped.")


@click.command("core")
@click.argument("block", type=click.Choice(get_args(Block)), required=False)
@click.option("--set", "text", metavar="TEXT", help="The block's new text, a fact a line; - reads standard input.")
@click.option("--version", metavar="VERSION", help="With --set: the version that you edited. Later changes are kept.")
@click.option("--with-version", is_flag=True, help="Print the block's version first, on a line of its own.")
@json_option
@with_memory
def core_command(
    memory: Memory, block: Block | None, text: str | None, version: str | None, with_version: bool, as_json: bool
) -> None:
    """Show or edit what is in every context. The blocks say who the user is, and how the agent should behave."""
    if version is not None and text is None:
        raise click.UsageError("--version goes with --set. To see a block's version, use --with-version.")
    if block is None and (text is not None or with_version):
        raise click.UsageError(f"Name the block to {'show' if text is None else 'set'}: human or persona.")
    if block and text is not None:
        memory.core.set(block, given_text(text), version=version)
        finish(memory)
    if block and with_version:
        read = memory.core.read(block)
        show(read, as_json, lambda: f"{read.version}\n{read.text}")
        return
    blocks = {name: memory.core.get(name) for name in ([block] if block else get_args(Block))}
    titled = (f"# {name}\n{lines or '(empty)'}" for name, lines in blocks.items())
    show(blocks, as_json, lambda: blocks[block] if block else "\n\n".join(titled))


def _listed(items: Iterable[Event | Record]) -> str:
    return "\n".join(map(_described, items))


def _described(item: Event | Record) -> str:
    labels = ", ".join(filter(None, [item.kind, "outdated" * item.superseded, item.source]))
    return f"{reference(item.id)}  {item.at:%Y-%m-%d}  {labels}\n{textwrap.indent(item.text, '    ')}"
