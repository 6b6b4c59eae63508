"""The store's users, and their limits."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING, Any

import click

from keepsay import User
from keepsay._adapters.cli.opened import with_memory
from keepsay._adapters.cli.options import after_option, json_option, limit_option, yes_option
from keepsay._adapters.cli.printing import counted, show, show_page
from keepsay._api.host.basics import parsed_json

if TYPE_CHECKING:
    from keepsay import Memory


@click.group("users")
def users_command() -> None:
    """List and delete users, and set their retention and quotas."""


@users_command.command("list")
@limit_option(100)
@after_option
@json_option
@with_memory
def list_users(memory: Memory, limit: int, after: str | None, as_json: bool) -> None:
    """List the store's users, with their size and when they last added something."""
    page = memory.users(limit=limit, after=after)
    show_page(page, as_json, map(_described, page), "There are no users. One exists from their first write on.")


@users_command.command("delete")
@click.argument("name")
@yes_option
@json_option
@with_memory
def delete(memory: Memory, name: str, yes: bool, as_json: bool) -> None:
    """Destroy a user's memory, keys and name, for good."""
    if not yes:
        click.confirm(f"Delete the user {name!r}, with all that is remembered for them?", abort=True, err=True)
    count = memory.delete_user(name)
    memory.close()
    show({"forgotten": count}, as_json, lambda: f"Deleted {name}, with {counted(count, 'event')}.")


@users_command.command("limits")
@click.option("--retention", metavar="JSON", help="""Days by source, such as {"screen": 30, "*": 365}.""")
@click.option("--quota", metavar="JSON", help="""Such as {"events": 10000, "size": 5000000}, the size in bytes.""")
@json_option
@with_memory
def limits(memory: Memory, as_json: bool, **given: str | None) -> None:
    """Show or set the retention and quota of --user. {} puts the store's back in force."""
    changes: dict[str, Any] = {name: parsed_json(name, each) for name, each in given.items() if each is not None}
    chosen = memory.limits(**changes)
    lines = (f"{name:<11}{json.dumps(each) if each else 'none'}" for name, each in vars(chosen).items())
    show(chosen, as_json, lambda: "\n".join(lines))


def _described(user: User) -> str:
    active = f"{user.last_active:%Y-%m-%d %H:%M} UTC" if user.last_active else "never"
    return f"{user.name:<23} {counted(user.events, 'event'):>16} {counted(user.size, 'byte'):>20}  {active}"
