"""Adding and forgetting."""

from __future__ import annotations

import json
import sys
from typing import TYPE_CHECKING, Any, TextIO, get_args

import click

from keepsay._checks import MAX_TEXT_BYTES
from keepsay._cli.common import counted, finish, json_option, llm_option, metadata_option, show, with_memory, yes_option
from keepsay._errors import InputError
from keepsay._types import Role

if TYPE_CHECKING:
    from keepsay._memory import Memory


@click.command("add")
@click.argument("text")
@click.option("--speaker", help="Who said it, if not the user.")
@click.option("--role", type=click.Choice(get_args(Role)), default="user", show_default=True)
@click.option("--at", metavar="TIME", help="When it was said, in ISO form. [default: now]")
@click.option("--session", help="The conversation that it belongs to.")
@click.option("--scope", help="The project that it belongs to.")
@click.option("--ref", help="Your own id for it; repeating one adds nothing.")
@click.option("--expires-at", metavar="TIME", help="When to forget it.")
@metadata_option("A value to keep with it. Repeatable.")
@llm_option
@json_option
@with_memory
def add_command(memory: Memory, text: str, as_json: bool, **details: Any) -> None:
    """Remember a message. A TEXT of - is read from standard input."""
    event = memory.add(sys.stdin.read(MAX_TEXT_BYTES + 1) if text == "-" else text, **details)
    show(event, as_json, lambda: "That ref was forgotten, so nothing was added." if not event.text else event.id)
    finish(memory)


@click.command("add-many")
@click.argument("file", type=click.File(encoding="utf-8-sig", errors="replace"), default="-")
@click.option("--session", help="For the messages that name none.")
@click.option("--scope", help="For the messages that name none.")
@llm_option
@json_option
@with_memory
def add_many_command(memory: Memory, file: TextIO, as_json: bool, **defaults: Any) -> None:
    """Remember a JSON list of messages, all or none."""
    try:
        messages = json.load(file)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{file.name} is not a JSON list: {error}. For other formats use `keepsay import`.") from error
    events = memory.add_many(messages, **defaults)
    show(events, as_json, lambda: "\n".join(event.id for event in events))
    finish(memory, wrote_much=True)


@click.command("forget")
@click.argument("id", required=False)
@click.option("--session", help="Forget this conversation.")
@click.option("--scope", help="Forget this project.")
@click.option("--source", help="Forget what came from this source, such as screen.")
@click.option("--since", metavar="TIME", help="Forget from this time on.")
@click.option("--until", metavar="TIME", help="Forget up to this time.")
@click.option("--everything", "--all", is_flag=True, help="Forget all of this user's memory.")
@yes_option
@json_option
@with_memory
def forget_command(memory: Memory, id: str | None, yes: bool, as_json: bool, **which: Any) -> None:
    """Destroy a memory, a session or a time range, for good."""
    if which["everything"] and not yes:
        click.confirm(f"Forget everything that is remembered for {memory.user!r}?", abort=True, err=True)
    count = memory.forget(id, **which)
    finish(memory)
    memory.close()
    show({"forgotten": count}, as_json, lambda: f"Forgot {counted(count, 'event')}.")
