"""Adding and forgetting."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, TextIO, get_args

import click

from keepsay import Event, Record
from keepsay._adapters.cli.opened import finish, with_memory
from keepsay._adapters.cli.options import (
    at_option,
    expires_option,
    filter_options,
    given_text,
    json_option,
    llm_option,
    messages_argument,
    messages_in,
    metadata_option,
    yes_option,
)
from keepsay._adapters.cli.printing import counted, reference, say, show
from keepsay._api.host.basics import Role

if TYPE_CHECKING:
    from keepsay import Forgetting, Memory


@click.command("add")
@click.argument("text")
@click.option("--speaker", help="Who said it, if not the user.")
@click.option("--role", type=click.Choice(get_args(Role)), default="user", show_default=True)
@at_option
@click.option("--session", help="The conversation that it belongs to.")
@click.option("--scope", help="The project that it belongs to.")
@click.option("--ref", help="Your own id for it; repeating one adds nothing.")
@expires_option
@metadata_option("A value to keep with it. Repeatable.")
@llm_option
@json_option
@with_memory
def add_command(memory: Memory, text: str, as_json: bool, **details: Any) -> None:
    """Remember a message. A TEXT of - is read from standard input."""
    event = memory.add(given_text(text), **details)
    show(event, as_json, lambda: "That ref was forgotten, so nothing was added." if not event.text else event.id)
    finish(memory)


@click.command("add-many")
@messages_argument
@click.option("--session", help="For the messages that name none.")
@click.option("--scope", help="For the messages that name none.")
@llm_option
@json_option
@with_memory
def add_many_command(memory: Memory, file: TextIO, as_json: bool, **defaults: Any) -> None:
    """Remember a JSON list of messages, all or none. For any other format, use `keepsay import`."""
    events = memory.add_many(messages_in(file), **defaults)
    show(events, as_json, lambda: "\n".join(event.id for event in events))
    finish(memory, wrote_much=True)


@click.command("forget")
@click.argument("id", required=False)
@filter_options()
@click.option("--everything", is_flag=True, help="Forget all of this user's memory.")
@click.option("--repeats", is_flag=True, help="With an ID, also forget the other messages that say the same.")
@click.option("--dry-run", is_flag=True, help="With an ID, show what would go and what repeats it, and change nothing.")
@yes_option
@json_option
@with_memory
def forget_command(memory: Memory, id: str | None, dry_run: bool, yes: bool, as_json: bool, **which: Any) -> None:
    """Destroy a memory, a session or a time range, for good."""
    if dry_run:
        if id is None:
            raise click.UsageError("--dry-run needs an ID.")
        effect = memory.preview_forget(id)
        show(effect, as_json, lambda: _described(effect))
        return
    if which["everything"] and not yes:
        click.confirm(f"Forget everything that is remembered for {memory.user!r}?", abort=True, err=True)
    left = memory.preview_forget(id).repeats if id is not None and not which["repeats"] and not as_json else []
    count = memory.forget(id, **which)
    finish(memory)
    memory.close()
    show({"forgotten": count}, as_json, lambda: f"Forgot {counted(count, 'event')}.")
    if left:
        say(_listed("These seem to say the same, and stay. Forget each by its id", left))


def _described(effect: Forgetting) -> str:
    parts: dict[str, Sequence[Event | Record]] = {
        "Records that would go": effect.records,
        "Messages that would go": effect.events,
        "Messages that would stay, like this": effect.blanked,
        "What would be current again": effect.restored,
        "Messages that seem to say the same, and go only with --repeats": effect.repeats,
    }
    return "\n".join(_listed(title, memories) for title, memories in parts.items() if memories)


def _listed(title: str, memories: Sequence[Event | Record]) -> str:
    lines = (f"  {reference(each.id)}  {' '.join(each.text.split())[:200]}" for each in memories)
    return "\n".join([f"{title}:", *lines])
