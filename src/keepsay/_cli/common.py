"""What the subcommands share: their options, opening the store, and printing."""

from __future__ import annotations

import dataclasses
import functools
import json
import re
from collections.abc import Callable
from datetime import date
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from keepsay._memory import Memory

Command = Callable[..., None]

_CONTROL = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f]")

store_option = click.option("--store", metavar="PATH|URL", help="A file or a postgresql:// URL. [env: KEEPSAY_STORE]")
user_option = click.option("--user", metavar="NAME", help="Whose memory. [env: KEEPSAY_USER]")
llm_option = click.option("--llm", metavar="PROVIDER:MODEL", help="A language model. [env: KEEPSAY_LLM]")
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
yes_option = click.option("--yes", "-y", is_flag=True, help="Do not ask first.")


def with_memory(command: Command) -> Command:
    """Adds --store and --user, and passes the open Memory first. A command's own --llm and --embedder are used."""

    @store_option
    @user_option
    @functools.wraps(command)
    def opened(store: str | None, user: str | None, **options: Any) -> None:
        from keepsay._memory import Memory

        llm, embedder = options.pop("llm", None), options.pop("embedder", None)
        with Memory(store, user, llm, embedder=embedder, background=False) as memory:
            command(memory, **options)

    return opened


def finish(memory: Memory, *, wrote_much: bool = False) -> None:
    """Does the slow path that a one-shot command has caused. Failing jobs keep to their backoff.

    A user's jobs run in order, so a small write would otherwise wait for an import that was left for later.
    """
    from keepsay._worker.run import drain, has_backlog

    if not wrote_much and has_backlog(memory._space):
        click.echo("Earlier work is still waiting. `keepsay consolidate` finishes it, and this with it.", err=True)
    else:
        drain(memory._space, retry=False, thorough=False)


def show(value: object, as_json: bool, text: Callable[[], str]) -> None:
    click.echo(to_json(value) if as_json else printable(text()))


def to_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, indent=2, default=_plain)


def printable(text: str) -> str:
    """Remembered text must not drive the terminal."""
    return _CONTROL.sub("\ufffd", text.replace("\r\n", "\n"))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


class Pairs(click.ParamType):  # type: ignore[type-arg]
    """Metadata, as KEY=VALUE or as a JSON object."""

    name = "key=value"

    def convert(self, value: str, param: click.Parameter | None, ctx: click.Context | None) -> dict[str, Any]:
        if value.lstrip().startswith("{"):
            try:
                return dict(json.loads(value))
            except (ValueError, RecursionError) as error:
                self.fail(f"it is not a JSON object: {error}", param, ctx)
        key, equals, text = value.partition("=")
        if not equals:
            self.fail(f"{value!r} is neither KEY=VALUE nor a JSON object", param, ctx)
        return {key: text}


def metadata_option(help: str) -> Callable[[Command], Command]:
    def merged(ctx: click.Context, param: click.Parameter, pairs: tuple[dict[str, Any], ...]) -> dict[str, Any]:
        return {key: value for pair in pairs for key, value in pair.items()}

    return click.option("--metadata", type=Pairs(), multiple=True, callback=merged, help=help)


def _plain(value: Any) -> object:
    if isinstance(value, date):
        return value.isoformat()
    if dataclasses.is_dataclass(value):
        return {each.name: getattr(value, each.name) for each in dataclasses.fields(value)}
    return dict(value)
