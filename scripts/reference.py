"""Prints docs/reference.md from the code. A test keeps that page current."""

import dataclasses
import importlib
import inspect
import pkgutil
import tempfile
import types
import typing
from collections.abc import Callable, Iterator
from pathlib import Path

import click

import keepsay
from keepsay import integrations
from keepsay._adapters.cli import cli
from keepsay._adapters.hooks.helper import IDLE_SECONDS
from keepsay._adapters.web.app import create_app
from keepsay._adapters.web.gate import Rules
from keepsay._base.settings import DEFAULT_USER
from keepsay._models.embedder import DEFAULT_EMBEDDER
from keepsay._runtime.caches import DEFAULT_MEGABYTES
from keepsay._runtime.metering import Budget
from keepsay._sources import speech_model

SHARED_OPTIONS = ("--store", "--user")

# Each setting's default and meaning. A test checks that the source reads no others.
SETTINGS = {
    "store": (
        "`keepsay/memory.db` in the user's data folder (`~/.local/share` on Linux)",
        "A [SQLite file or a PostgreSQL URL](store.md#sqlite-and-postgresql)",
    ),
    "user": (f"`{DEFAULT_USER}`", "Whose memory to open"),
    "shared": ("None", "A list of [shared memories](server.md#shared-memory) to read too"),
    "embedder": (f"`{DEFAULT_EMBEDDER}`", "[The embedder](models.md#the-embedder), or `none`"),
    "embedder_key": ("None", "The API key of an embeddings endpoint"),
    "multilingual": ("The store's choice, at first false", "Use [multilingual models](models.md#other-languages)"),
    "understanding": ("On", "`none` switches [the trained models](models.md#downloads) off"),
    "llm": ("None", "A [language model](models.md#language-models), as `provider:model`"),
    "llm_key": ("None", "Its API key, in place of the provider's own variable"),
    "llm_keys": ("None", "A table of API keys by the value of `llm`, as [the app](app.md#settings) saves them"),
    "llm_options": ("None", "A table of [options](models.md#options) for its calls"),
    "llm_daily_calls": (f"{Budget.calls:,}", "Each user's daily [budget](models.md#budget) of calls"),
    "llm_daily_tokens": (f"{Budget.tokens:,}", "Each user's daily budget of tokens"),
    "llm_lull": (f"{Budget.lull}", "Seconds of quiet before [live messages are sent](models.md#what-a-model-is-sent)"),
    "instructions": ("None", "[What the language model should keep](models.md#say-what-to-keep) and ignore"),
    "record_types": ("None", "JSON schemas for the language model to fill"),
    "vision": ("None", "A language model that [describes pictures](import.md#models-for-capture)"),
    "whisper": (f"`{speech_model.DEFAULT}`", "The speech model: a faster-whisper size, a hub name or a folder"),
    "exclude": ("None", "A list of words that [keep a window from being captured](import.md#what-is-left-out)"),
    "vault_key": ("A random key in `vault.key`, beside the config file", "[The vault's key](privacy.md#the-key)"),
    "retention": ("No limit", "A table of [days to keep events](server.md#retention-and-quotas), by source"),
    "quota": ("No limit", "A table of the most `events` and `size` that a user may store"),
    "catalogue": ("None", "The folder or address of a [catalogue of packs](store.md#catalogues)"),
    "token": ("A server makes a new one each time", "The server's [own token](server.md#keys), or a client's key"),
    "cache_mb": (f"{DEFAULT_MEGABYTES:,}", "Megabytes that a process may cache for the users that it searched last"),
    "hook_helper_seconds": (
        f"{IDLE_SECONDS:,}",
        "How long [the hook's helper](coding-agents.md) waits for a prompt. 0 turns it off",
    ),
    "tracing": ("False", "Send [OpenTelemetry spans](deploy.md#watching-it)"),
    "config": (
        "`keepsay/config.toml` in the user's config folder (`~/.config` on Linux)",
        "[The config file](store.md#settings)",
    ),
}
ONLY_IN_THE_ENVIRONMENT = ("config", "embedder_key", "llm_key")


def methods(kind: type) -> Iterator[tuple[str, str]]:
    for name, member in vars(kind).items():
        member = getattr(member, "__func__", member)
        if isinstance(member, property) and name[0] != "_":
            yield name, summary(member)
        elif inspect.isfunction(member) and (name[0] != "_" or (name == "__init__" and kind is keepsay.Memory)):
            yield f"{kind.__name__ if name == '__init__' else name}{untyped(member)}", summary(member)


def untyped(function: Callable[..., object]) -> inspect.Signature:
    parameters = (each for each in inspect.signature(function).parameters.values() if each.name != "self")
    return inspect.Signature([each.replace(annotation=each.empty) for each in parameters])


def spelled(annotation: object) -> str:
    """A type as a program would write it, without its modules."""
    if isinstance(annotation, str | typing.ForwardRef):
        return getattr(annotation, "__forward_arg__", annotation)
    origin, arguments = typing.get_origin(annotation), typing.get_args(annotation)
    if origin is typing.Literal:
        return " | ".join(f'"{each}"' for each in arguments)
    if origin in (typing.Union, types.UnionType):
        return " | ".join(map(spelled, arguments))
    if origin or isinstance(annotation, list):
        return f"{origin.__name__ if origin else ''}[{', '.join(map(spelled, arguments or annotation))}]"
    return {Ellipsis: "...", types.NoneType: "None"}.get(annotation) or annotation.__name__


def value_type(kind: type) -> Iterator[str]:
    """Its description, and its fields and members as a class would declare them."""
    fields = [f"{each.name}: {spelled(each.type)}" for each in dataclasses.fields(kind) if each.name[0] != "_"]
    members = [f"{name}  # {does}" if does else name for name, does in methods(kind)]
    yield f"### {kind.__name__}"
    # A dataclass without a docstring is given its signature as one.
    if not (description := inspect.getdoc(kind)).startswith(f"{kind.__name__}("):
        yield description
    yield "\n".join(["```text", *fields, *members, "```"])


def commands(group: click.Group, prefix: str = "") -> Iterator[tuple[str, list[click.Option], str]]:
    context = click.Context(group)
    for name in group.list_commands(context):
        command = group.get_command(context, name)
        is_group = isinstance(command, click.Group)
        if not is_group or command.invoke_without_command:
            arguments = [each.make_metavar(context) for each in command.params if isinstance(each, click.Argument)]
            options = [each for each in command.params if isinstance(each, click.Option) and not each.hidden]
            yield " ".join([prefix + name, *arguments]), options, command.get_short_help_str(200)
        if is_group:
            yield from commands(command, f"{prefix}{name} ")


def flags(options: list[click.Option]) -> list[str]:
    return [flag for each in options for flag in (*each.opts, *each.secondary_opts) if flag not in SHARED_OPTIONS]


def settings() -> Iterator[tuple[str, ...]]:
    options = [option for _, listed, _ in commands(cli) for option in listed]
    for name, (default, meaning) in SETTINGS.items():
        variable = f"KEEPSAY_{name.upper()}"
        takers = [each for each in (keepsay.Memory, keepsay.connect) if name in inspect.signature(each).parameters]
        yield (
            "" if name in ONLY_IN_THE_ENVIRONMENT else f"`{name}`",
            f"`{variable}`",
            code(f"{each.__name__}({name}=)" for each in takers[:1]),
            code(sorted({each.opts[0] for each in options if f"[env: {variable}]" in (each.help or "")})),
            default,
            meaning,
        )


def routes() -> dict[str, list[str]]:
    with tempfile.TemporaryDirectory() as folder, keepsay.Memory(Path(folder, "m.db"), background=False) as memory:
        paths = create_app(memory, Rules(token="unused")).openapi()["paths"]
    grouped: dict[str, list[str]] = {}
    for path, operations in paths.items():
        for method, operation in operations.items():
            grouped.setdefault(operation["tags"][0], []).append(f"{method.upper()} {path}")
    return grouped


def adapters() -> Iterator[tuple[str, str]]:
    for each in pkgutil.iter_modules(integrations.__path__):
        if each.name[0] != "_":
            module = importlib.import_module(f"{integrations.__name__}.{each.name}")
            yield f"`{module.__name__}`", code(module.__all__)


def summary(documented: object) -> str:
    return " ".join((inspect.getdoc(documented) or "").partition("\n\n")[0].split())


def table(headings: tuple[str, ...], rows: Iterator[tuple[str, ...]]) -> str:
    lines = [headings, ("---",) * len(headings), *rows]
    return "\n".join("| " + " | ".join(cell.replace("|", r"\|") for cell in line) + " |" for line in lines)


def code(names: Iterator[str] | list[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def page() -> Iterator[str]:
    named = [getattr(keepsay, name) for name in keepsay.__all__]
    public = [each for each in named if inspect.isclass(each)]
    values = [kind for kind in public if dataclasses.is_dataclass(kind)]
    errors = [kind for kind in public if issubclass(kind, Exception)]
    awaited = [kind for kind in public if kind.__name__.startswith("Async")]
    yield "# Reference"
    yield "Everything public is on this page, and keeps working in later releases. `scripts/reference.py` writes it."
    parts = ("Settings", "Memory", "Functions", "Errors", "Integrations", "Commands", "Routes", "Types")
    yield " · ".join(f"[{part}](#{part.lower()})" for part in parts)
    yield "## Settings"
    yield (
        "An argument or a flag wins over the environment, and the environment over the config file. In the environment,"
        " a list has commas between its items, and a table or `record_types` is JSON."
        " [Commands](#commands) says which command takes which flag."
    )
    yield table(("Config key", "Variable", "Argument", "Flag", "Default", "Meaning"), settings())
    for kind in sorted(set(public) - {*values, *errors, *awaited}, key=lambda k: (k is not keepsay.Memory, k.__name__)):
        yield f"## {kind.__name__}"
        yield table(("Member", "What it does"), ((f"`{name}`", does) for name, does in methods(kind)))
    yield "## Functions"
    rows = ((f"`{each.__name__}{untyped(each)}`", summary(each)) for each in named if inspect.isfunction(each))
    yield table(("Function", "What it gives"), rows)
    yield f"{code(kind.__name__ for kind in awaited)} have the members of their namesakes, awaited."
    yield "## Errors"
    rows = ((f"`{kind.__name__}`", code(base.__name__ for base in kind.__bases__), summary(kind)) for kind in errors)
    yield table(("Error", "Is also", "Meaning"), rows)
    yield "## Integrations"
    yield table(("Module", "Classes"), adapters())
    yield "## Commands"
    yield f"Each takes {code(SHARED_OPTIONS)} where it opens a store, and explains its options with `--help`."
    rows = ((f"`{usage}`", code(flags(options)), does) for usage, options, does in commands(cli))
    yield table(("keepsay", "Options", "What it does"), rows)
    yield "## Routes"
    yield table(("Part", "Routes"), ((tag, code(listed)) for tag, listed in routes().items()))
    yield "## Types"
    yield "These are the plain values that calls return."
    for kind in values:
        yield from value_type(kind)


if __name__ == "__main__":
    print("\n\n".join(page()))
