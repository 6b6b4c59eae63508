"""The databases of a store that is split by user."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from keepsay._adapters.cli.opened import with_memory
from keepsay._adapters.cli.options import json_option
from keepsay._adapters.cli.printing import say, show

if TYPE_CHECKING:
    from keepsay import Memory


@click.group("shards")
def shards_command() -> None:
    """Spread a store's users over several PostgreSQL databases."""


@shards_command.command("add")
@click.argument("name")
@click.argument("url")
@with_memory
def add(memory: Memory, name: str, url: str) -> None:
    """Take in an empty database, which gets its share of new users. For a known NAME, note its new URL."""
    from keepsay._api.host import shards

    shards.add(memory, name, url)


@shards_command.command("list")
@click.argument("name", required=False)
@json_option
@with_memory
def list_shards(memory: Memory, name: str | None, as_json: bool) -> None:
    """List the databases, or the users in the one that is named."""
    from keepsay._api.host import shards

    if name is not None:
        names = shards.users_in(memory, name)
        show(names, as_json, lambda: "\n".join(names))
        return
    listed = shards.listed(memory)
    sizes = ["unreachable" if each.size is None else f"{each.size / 1e6:,.0f} MB" for each in listed]
    lines = (
        f"{each.name:<12}{each.users:>9,} users{size:>13}  {each.url}" for each, size in zip(listed, sizes, strict=True)
    )
    show(listed, as_json, lambda: "\n".join(lines))


@shards_command.command("move")
@click.argument("names", metavar="USER...", nargs=-1, required=True)
@click.option("--to", "shard", required=True, help="A shard's name, or main.")
@with_memory
def move(memory: Memory, names: tuple[str, ...], shard: str) -> None:
    """Move users while they are served. If it is cut short, nothing is lost: run it again."""
    from keepsay._api.host import shards

    for name in names:
        say(f"{name} is in {shard}. Rows copied: {shards.move(memory, name, shard):,}.")


@shards_command.command("remove")
@click.argument("name")
@with_memory
def remove(memory: Memory, name: str) -> None:
    """Let go of a database that holds no user."""
    from keepsay._api.host import shards

    shards.remove(memory, name)
