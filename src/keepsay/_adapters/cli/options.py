"""The options and arguments that several subcommands take."""

import functools
import math
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TextIO

import click

from keepsay import InputError
from keepsay._api.host.basics import MAX_TEXT_BYTES, parsed_json

Command = Callable[..., None]

messages_argument = click.argument("file", type=click.File(encoding="utf-8-sig", errors="replace"), default="-")
store_option = click.option("--store", metavar="PATH|URL", help="A file or a postgresql:// URL. [env: KEEPSAY_STORE]")
user_option = click.option("--user", metavar="NAME", help="Whose memory. [env: KEEPSAY_USER]")
shared_option = click.option(
    "--shared",
    metavar="NAME",
    multiple=True,
    callback=lambda ctx, param, names: names or None,
    help="Also read this shared memory. Repeatable. [env: KEEPSAY_SHARED]",
)
shared_write_option = click.option(
    "--shared-write",
    "writable",
    metavar="NAME",
    multiple=True,
    help="Also read and write this shared memory. Repeatable.",
)
llm_option = click.option("--llm", metavar="PROVIDER:MODEL", help="A language model. [env: KEEPSAY_LLM]")
multilingual_option = click.option(
    "--multilingual/--no-multilingual",
    default=None,
    help="Use models for other languages than English. The store remembers. [env: KEEPSAY_MULTILINGUAL]",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
yes_option = click.option("--yes", "-y", is_flag=True, help="Do not ask first.")
after_option = click.option("--after", metavar="CURSOR", help="Go on from where a page ended.")
at_option = click.option("--at", metavar="TIME", help="When it was said, in ISO form. [default: now]")
now_option = click.option("--now", metavar="TIME", help='What "last week" in the question counts from.')
expires_option = click.option("--expires-at", metavar="TIME", help="When to forget it.")


def limit_option(default: int) -> Callable[[Command], Command]:
    return click.option("--limit", "-n", default=default, show_default=True, help="At most this many.")


def max_tokens_option(default: int) -> Callable[[Command], Command]:
    return click.option("--max-tokens", default=default, show_default=True, help="The most room that memory may take.")


def given_text(text: str) -> str:
    return sys.stdin.read(MAX_TEXT_BYTES + 1) if text == "-" else text


def messages_in(file: TextIO) -> Any:
    return parsed_json("list of messages", file.read())


class Pairs(click.ParamType):  # type: ignore[type-arg]
    """KEY=VALUE, or a JSON object."""

    name = "key=value"

    def convert(self, value: str, param: click.Parameter | None, ctx: click.Context | None) -> dict[str, Any]:
        if value.lstrip().startswith("{"):
            try:
                return dict(parsed_json("value", value))
            except InputError as error:
                self.fail(str(error), param, ctx)
        key, equals, text = value.partition("=")
        if not equals:
            self.fail(f"{value!r} is neither KEY=VALUE nor a JSON object", param, ctx)
        return {key: self.value_of(text)}

    def value_of(self, text: str) -> Any:
        return text


class FieldPairs(Pairs):
    """Conditions on a record's fields. A field may hold text, so total=5 asks for either 5 or "5"."""

    def value_of(self, text: str) -> Any:
        with suppress(InputError):
            value = parsed_json("value", text)
            if isinstance(value, int) or (isinstance(value, float) and math.isfinite(value)):
                return {"in": [text, value]}
        return text


def filter_options(*, session: bool = True) -> Callable[[Command], Command]:
    """Without `session`, the command can have a --session of its own."""

    def label(flag: str, help: str) -> Callable[[Command], Command]:
        return click.option(flag, multiple=True, callback=_one_or_several, help=f"{help} Repeatable.")

    options = [
        click.option("--since", metavar="TIME", help="Only what was said from this time on."),
        click.option("--until", metavar="TIME", help="Only what was said before this time."),
        *([label("--session", "Only this conversation.")] if session else []),
        label("--speaker", "Only this speaker."),
        label("--scope", "Only this project."),
        label("--source", "Only what came from this source, such as screen."),
        click.option(
            "--metadata",
            type=Pairs(),
            multiple=True,
            callback=_all_of,
            help="""Only events with this value, or that meet JSON like {"seats": {"gte": 10}}. Repeatable.""",
        ),
    ]
    return lambda command: functools.reduce(lambda decorated, option: option(decorated), reversed(options), command)


def _one_or_several(ctx: click.Context, param: click.Parameter, given: tuple[str, ...]) -> str | tuple[str, ...] | None:
    return given[0] if len(given) == 1 else given or None


def _merged(ctx: click.Context, param: click.Parameter, pairs: tuple[dict[str, Any], ...]) -> dict[str, Any]:
    return {key: value for pair in pairs for key, value in pair.items()}


def _all_of(ctx: click.Context, param: click.Parameter, pairs: tuple[dict[str, Any], ...]) -> dict[str, Any]:
    """Two conditions on one key must both hold. Of two plain texts, which never could, the later counts."""
    merged = _merged(ctx, param, pairs)
    overwritten = [(value, merged[key]) for pair in pairs for key, value in pair.items() if value != merged[key]]
    if all(isinstance(value, str) for both in overwritten for value in both):
        return merged
    return {"AND": [pair for pair in pairs if pair]}


def metadata_option(help: str) -> Callable[[Command], Command]:
    return click.option("--metadata", type=Pairs(), multiple=True, callback=_merged, help=help)


data_option = click.option(
    "--data",
    type=FieldPairs(),
    multiple=True,
    callback=lambda ctx, param, pairs: _all_of(ctx, param, pairs) or None,
    help="""Only with this field's value, or JSON like {"total": {"gte": 10}}. Repeatable.""",
)
