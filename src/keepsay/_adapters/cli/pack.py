"""Making, checking, adding and publishing packs."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import click

from keepsay._adapters.cli.opened import finish, with_memory
from keepsay._adapters.cli.options import json_option, yes_option
from keepsay._adapters.cli.printing import counted, say, show
from keepsay._adapters.cli.private import ask_privately

if TYPE_CHECKING:
    from keepsay import Memory, Pack, PackItem

_CHOICE = ("topic", "kind", "entity", "since", "until", "everything", "sources", "from_packs")

catalogue_option = click.option("--catalogue", metavar="FOLDER|URL", help="A catalogue. [env: KEEPSAY_CATALOGUE]")
passphrase_option = click.option("--passphrase", is_flag=True, help="Ask for a passphrase, or read it from a pipe.")


@click.group("pack")
def pack_command() -> None:
    """Share chosen memory as a signed file, or use someone else's."""


@pack_command.command("create")
@click.argument("file")
@click.option("--topic", help="Choose a topic document, or else what holds all of these words.")
@click.option("--kind", type=click.Choice(["core", "episodic", "semantic", "procedural", "resource"]))
@click.option("--entity", help="Choose what mentions this person or thing.")
@click.option("--since", metavar="TIME", help="Choose what was said from this time on.")
@click.option("--until", metavar="TIME", help="Choose what was said before this time.")
@click.option("--all", "everything", is_flag=True, help="Choose all current records.")
@click.option("--sources", is_flag=True, help="Include the messages themselves.")
@click.option("--from-packs", is_flag=True, help="Include what came from other people's packs.")
@click.option("--name", help="What updates and catalogues know it by. [default: from FILE]")
@click.option("--title", help="[default: its name]")
@click.option("--description", default="", help="What it holds, for those who find it.")
@click.option("--author", help="[default: your profile's name]")
@click.option("--licence", default="All rights reserved", show_default=True)
@click.option("--version", default=1, show_default=True, help="Raise it with each update.")
@click.option("--to", "recipients", metavar="KEY", multiple=True, help="Encrypt to this public key. Repeatable.")
@passphrase_option
@click.option("--dry-run", is_flag=True, help="Only show what would leave.")
@yes_option
@json_option
@with_memory
def create(memory: Memory, file: str, passphrase: bool, dry_run: bool, yes: bool, as_json: bool, **given: Any) -> None:
    """Show what would leave, then write it to FILE, signed."""
    finish(memory)
    items = memory.packs.choose(**{name: given.pop(name) for name in _CHOICE})
    if dry_run:
        show(items, as_json, lambda: _listing(items) or "Nothing was chosen.")
        return
    if items and not yes:
        say(_listing(items))
        click.confirm(f"Put {counted(len(items), 'item')} in the pack?", abort=True, err=True)
    secret = ask_privately("Passphrase", confirm=True) if passphrase else None
    pack = memory.packs.create(file, items, passphrase=secret, **given)
    show(pack, as_json, lambda: f"{_summary(pack)}\nWrote {file}.")


@pack_command.command("inspect")
@click.argument("pack")
@passphrase_option
@catalogue_option
@json_option
@with_memory
def inspect(memory: Memory, pack: str, passphrase: bool, catalogue: str | None, as_json: bool) -> None:
    """Verify a file, or a catalogue's pack, and show all that it holds."""
    secret = ask_privately("Passphrase") if passphrase else None
    found, items = memory.packs.inspect(pack, passphrase=secret, catalogue=catalogue)
    show(vars(found) | {"items": items}, as_json, lambda: f"{_summary(found)}\n\n{_listing(items)}")


@pack_command.command("add")
@click.argument("pack")
@click.option("--fingerprint", help="Refuse it unless this key signed it.")
@passphrase_option
@catalogue_option
@yes_option
@json_option
@with_memory
def add(memory: Memory, pack: str, passphrase: bool, yes: bool, as_json: bool, **given: Any) -> None:
    """Verify a file, or a catalogue's pack, and make it searchable."""
    from keepsay._api.host import files

    def confirm(found: Pack) -> None:
        if not yes:
            say(_summary(found))
            click.confirm("Add it?", abort=True, err=True)

    found = files.add_pack(memory, pack, ask_privately("Passphrase") if passphrase else None, confirm, **given)
    show(
        found,
        as_json,
        lambda: f"Added the pack {found.name}, version {found.version}, signed with the key {found.fingerprint}.",
    )
    finish(memory, wrote_much=True)


@pack_command.command("list")
@json_option
@with_memory
def list_packs(memory: Memory, as_json: bool) -> None:
    """List the packs that were added."""
    found = memory.packs.list()
    show(found, as_json, lambda: "\n\n".join(map(_summary, found)) or "No pack was added.")


@pack_command.command("remove")
@click.argument("name")
@yes_option
@json_option
@with_memory
def remove(memory: Memory, name: str, yes: bool, as_json: bool) -> None:
    """Remove a pack and all that came from it. In a terminal, it asks first."""
    if not yes and sys.stdin.isatty():
        click.confirm(f"Remove {name}?", abort=True, err=True)
    memory.packs.remove(name)
    finish(memory)
    memory.close()
    show({"removed": name}, as_json, lambda: f"Removed {name}.")


@pack_command.command("publish")
@click.argument("file")
@catalogue_option
@json_option
@with_memory
def publish(memory: Memory, file: str, catalogue: str | None, as_json: bool) -> None:
    """Put a pack in a catalogue's folder."""
    pack = memory.packs.publish(file, catalogue=catalogue)
    show(pack, as_json, lambda: f"Published {pack.name}, version {pack.version}.")


@pack_command.command("search")
@click.argument("query", default="")
@catalogue_option
@json_option
@with_memory
def search(memory: Memory, query: str, catalogue: str | None, as_json: bool) -> None:
    """Find packs in a catalogue."""
    found = memory.packs.search(query, catalogue=catalogue)
    show(found, as_json, lambda: "\n\n".join(map(_summary, found)) or "No pack matches.")


@pack_command.command("key")
@json_option
@with_memory
def key(memory: Memory, as_json: bool) -> None:
    """Print your public key, to which others can encrypt, and its fingerprint."""
    from keepsay._api.host.files import fingerprint

    public = memory.packs.key()
    show({"key": public, "fingerprint": fingerprint(public)}, as_json, lambda: f"{public} {fingerprint(public)}")


def _summary(pack: Pack) -> str:
    counts = ", ".join(f"{count:,} {kind}" for kind, count in sorted(pack.counts.items()))
    details = [
        f"Signed {f'as {pack.author}' if pack.author else 'anonymously'}, with the key {pack.fingerprint}",
        f"Licence: {pack.licence}",
        counts,
    ]
    described = " ".join(pack.description.split())
    title = "" if pack.title == pack.name else f": {pack.title}"
    return "\n  ".join(filter(None, [f"{pack.name}, version {pack.version}{title}", described, *details]))


def _listing(items: Sequence[PackItem]) -> str:
    return "\n".join(
        f"{item.at:%Y-%m-%d}  {item.kind:10}  {f'{item.speaker}: ' if item.speaker else ''}{item.text}".replace(
            "\n", "\n    "
        )
        for item in items
    )
