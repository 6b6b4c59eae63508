"""Describes what programs can rely on, and finds what one description lacks of an earlier one."""

import asyncio
import dataclasses
import inspect
import json
import typing
from pathlib import Path

import click
from click.testing import CliRunner
from fastapi.testclient import TestClient

import keepsay
from keepsay._adapters.cli import cli
from keepsay._adapters.mcp.server import build
from keepsay._adapters.web.app import create_app
from keepsay._adapters.web.gate import Rules

PUBLIC = {name: getattr(keepsay, name) for name in keepsay.__all__}
PROTOCOLS = ("__call__", "__iter__", "__aiter__", "__enter__", "__exit__", "__aenter__", "__aexit__")
# The keys of these mappings are data, not fields.
MAPPINGS = ("metadata", "fields", "signals", "pending", "counts", "formats", "dropped")


def describe(folder):
    """It works in `folder`, which must be empty."""
    with keepsay.Memory(folder / "served.db", embedder="none", background=False) as memory:
        app = create_app(memory, Rules(token="token"))
        described = {
            "python": dict(_python()),
            "commands": dict(_commands(cli, "keepsay")),
            "routes": dict(_routes(app.openapi())),
            "tools": dict(_tools(memory)),
            "output": dict(_printed(folder)) | dict(_streamed(app)),
        }
    return json.loads(json.dumps(described))


def breaks(released, today, where=""):
    """A line for each thing that would stop a program written against `released`. Additions are none."""
    for name, old in released.items():
        here = f"{where} {name}".strip()
        if name not in today:
            yield f"{here}: is gone"
        elif name in _RULES:
            yield from (f"{here}: {fault}" for fault in _RULES[name](old, today[name], released))
        elif isinstance(old, dict):
            yield from breaks(old, today[name], here)
        elif isinstance(old, list):
            yield from (f"{here}: lacks {each}" for each in old if each not in today[name])
        elif old != today[name]:
            yield f"{here}: was {old}, and is {today[name]}"


def _same_order(old, new, _):
    return [] if new[: len(old)] == old else [f"were {old}, and are {new}"]


def _requires_no_more(old, new, released):
    # What a new optional object requires is asked of nobody who leaves that object out.
    known = ("", *released.get("takes", ()))
    return [f"now has {path}" for path in new if path not in old and path.rpartition(".")[0] in known]


def _takes_no_less(old, new, _):
    for path, kinds in old.items():
        taken = new.get(path, "").split("|")
        for kind in kinds.split("|"):
            if not {kind, kind.partition("=")[0], "any", "number" if kind == "integer" else kind} & {*taken}:
                yield f"{path} refuses {kind}"


def _gives_nothing_else(old, new, _):
    for path, kinds in old.items():
        if path not in new:
            yield f"{path} is gone"
        elif "any" not in (kinds, new[path]) and not {*new[path].split("|")} <= {*kinds.split("|")}:
            yield f"{path} was {kinds}, and is {new[path]}"


_RULES = {
    "positions": _same_order,
    "requires": _requires_no_more,
    "takes": _takes_no_less,
    "gives": _gives_nothing_else,
}


def _python():
    for name, kind in PUBLIC.items():
        if inspect.isfunction(kind):
            yield f"{name}()", _signature(kind)
        if not inspect.isclass(kind):
            continue
        fields = [each.name for each in dataclasses.fields(kind)] if dataclasses.is_dataclass(kind) else []
        members = [each for each in dir(kind) if (each[0] != "_" or each in PROTOCOLS) and not hasattr(Exception, each)]
        methods = [each for each in members if each not in fields and inspect.isroutine(getattr(kind, each))]
        attributes = sorted(each for each in {*fields, *members} - {*methods} if each[0] != "_")
        yield name, {"is": _type_names(kind), "attributes": attributes}
        if (fields or name.endswith("Memory")) and not any(each[0] == "_" for each in fields):
            yield f"{name}()", _signature(kind.__init__)
        for method in methods:
            yield f"{name}.{method}()", _signature(getattr(kind, method))


def _signature(function):
    hints = typing.get_type_hints(function, localns=PUBLIC)
    parameters = [each for each in inspect.signature(function).parameters.values() if each.name != "self"]
    named = [each for each in parameters if each.kind not in (each.VAR_KEYWORD, each.VAR_POSITIONAL)]
    keywords = [each.name for each in named if each.kind != each.POSITIONAL_ONLY]
    filters = []
    for each in parameters:
        if each.kind == each.VAR_KEYWORD and (unpacked := typing.get_args(hints[each.name])):
            filters += unpacked[0].__annotations__
    plain = (str, int, float, tuple, type(None))
    return {
        "awaited": inspect.iscoroutinefunction(function),
        "positions": [each.name for each in named if each.kind != each.KEYWORD_ONLY],
        "keywords": keywords + filters,
        "requires": [each.name for each in named if each.default is each.empty],
        "defaults": dict.fromkeys(filters, "None")
        | {each.name: repr(each.default) for each in named if isinstance(each.default, plain)},
        "returns": _type_names(hints.get("return")),
    }


def _type_names(hint):
    """The public and built-in classes that a hint names, with their bases, so that a subclass may stand in."""
    bases = getattr(typing.get_origin(hint) or hint, "__mro__", ())
    names = {each.__name__ for each in bases if each.__name__ in PUBLIC or each.__module__ == "builtins"}
    return sorted(names.union(*map(_type_names, typing.get_args(hint))) - {"object", "NoneType"})


def _commands(command, name):
    arguments = [each for each in command.params if isinstance(each, click.Argument)]
    options = [each for each in command.params if isinstance(each, click.Option) and not each.hidden]
    named = {f"argument {place}": each for place, each in enumerate(arguments, 1)}
    named |= {flag: each for each in options for flag in (*each.opts, *each.secondary_opts)}
    defaults = {flag: each.default for flag, each in named.items() if not getattr(each, "is_flag", False)}
    described = {
        "takes": {flag: "|".join(_values(each)) for flag, each in named.items()},
        "repeats": [flag for flag, each in named.items() if each.multiple or each.nargs == -1],
        "requires": [flag for flag, each in named.items() if each.required],
        "defaults": {flag: repr(value) for flag, value in defaults.items() if isinstance(value, str | int | float)},
    }
    runs_alone = not isinstance(command, click.Group) or command.invoke_without_command
    if runs_alone:
        yield name, described
    if isinstance(command, click.Group):
        context = click.Context(command)
        for inner in command.list_commands(context):
            yield from _commands(command.get_command(context, inner), f"{name} {inner}")


def _values(parameter):
    if getattr(parameter, "is_flag", False):
        return ["nothing"]
    if isinstance(parameter.type, click.Choice):
        return [f"string={choice}" for choice in parameter.type.choices]
    if isinstance(parameter.type, click.types.IntParamType):
        return ["integer"]
    return ["number" if isinstance(parameter.type, click.types.FloatParamType) else "string"]


def _routes(api):
    definitions = api["components"]["schemas"]
    for path, operations in api["paths"].items():
        for method, operation in operations.items():
            parameters = {f"{each['in']} {each['name']}": each for each in operation.get("parameters", ())}
            body = operation.get("requestBody", {})
            parts = {name: each["schema"] for name, each in parameters.items()}
            parts |= {media: each["schema"] for media, each in body.get("content", {}).items()}
            required = [name for name in parts if parameters.get(name, body).get("required")]
            answers = {
                f"{status} {media}": each.get("schema", {})
                for status, response in operation["responses"].items()
                for media, each in response.get("content", {"": {}}).items()
                if status != "5XX"
            }
            gives = _kinds(_walk({"properties": answers}, definitions), choices=False)
            request = _request({"properties": parts, "required": required}, definitions)
            yield f"{method.upper()} {path}", request | {"gives": gives}


def _tools(memory):
    server = build(memory, may_reveal=True)
    for tool in asyncio.run(server.list_tools()):
        yield f"mcp {tool.name}", _request(tool.input_schema, tool.input_schema.get("$defs"))
    for owner, tools in {"Memory": memory.tools(), "Task": memory.task("Paint the shed").tools()}.items():
        for tool in tools:
            yield f"{owner} {tool.name}", _request(tool.schema, tool.schema.get("$defs"))
    addresses = [str(each.uri) for each in asyncio.run(server.list_resources())]
    yield "mcp resources", addresses + [each.uri_template for each in asyncio.run(server.list_resource_templates())]


def _request(schema, definitions):
    parts = list(_walk(schema, definitions))
    return {
        "takes": _kinds(parts, choices=True),
        "requires": [f"{path}.{name}".lstrip(".") for path, part in parts for name in part.get("required", ())],
        "defaults": {path: repr(part["default"]) for path, part in parts if "default" in part},
    }


def _walk(schema, definitions, path="", within=()):
    """Every part of a JSON schema, with the path of the value that it describes."""
    if reference := schema.get("$ref"):
        if reference not in within:
            yield from _walk(definitions[reference.rpartition("/")[2]], definitions, path, (*within, reference))
        return
    yield path, schema
    for choice in schema.get("anyOf", ()):
        yield from _walk(choice, definitions, path, within)
    for name, field in schema.get("properties", {}).items():
        yield from _walk(field, definitions, f"{path}.{name}".lstrip("."), within)
    if "items" in schema:
        yield from _walk(schema["items"], definitions, f"{path}[]", within)


def _kinds(parts, *, choices):
    kinds = {}
    for path, part in parts:
        if path and "anyOf" not in part:
            kind = part.get("type", "any")
            listed = [f"{kind}={choice}" for choice in part.get("enum", ()) if choices]
            kinds.setdefault(path, set()).update(listed or [kind])
    return {path: "|".join(sorted(each)) for path, each in kinds.items()}


def _printed(folder):
    """Runs each command that prints JSON. Its facts are remembered word for word, so no extractor bears on them."""
    store, pack, catalogue = (str(folder / name) for name in ("commands.db", "bees.pack", "catalogue"))
    settings = {"STORE": store, "EMBEDDER": "none", "VAULT_KEY": "a key for these commands", "CATALOGUE": catalogue}
    environment = {f"KEEPSAY_{name}": value for name, value in settings.items()} | {"VISUAL": "true"}
    printed = {}

    def run(command, *arguments, input=None, flag="--json"):
        words = [*command.split(), *map(str, arguments), *flag.split()]
        done = CliRunner().invoke(cli, words, input, environment, catch_exceptions=False)
        assert done.exit_code == 0, f"keepsay {command}: {done.output}"
        printed.setdefault(f"keepsay {command}", []).append(value := json.loads(done.stdout))
        return value

    with keepsay.Memory(store, embedder="none", background=False) as memory:
        task = memory.task("Book a hotel")
        task.grow("search", "H-42 is free")
        task.compress("Found H-42.")
        task.grow("book H-42", "Booked", side_effects=True)
    _run_memory_commands(run, task.id)
    Path(folder, "note.md").write_text("# Roses\n\nPrune them in March.")
    run("import", folder / "note.md", "--wait")
    run("import --list")
    run("import --undo", printed["keepsay import"][0]["id"], "--yes")
    run("topics export", folder / "topics")
    run("export", folder / "log.jsonl")
    run("backup", folder / "backup.db")
    run("sync", folder / "other.db")
    run("pack create --dry-run", pack, "--all")
    run("pack create", pack, "--all", "--author", "Ana", "--yes")
    for command in ("inspect", "publish", "add --yes"):
        run(f"pack {command}", pack)
    for command in ("pack list", "pack search", "pack key", "status", "consolidate", "rebuild"):
        run(command)
    run("pack remove", "bees", "--yes")
    run("hook settings", flag="")
    run("vault rotate", input="another key for these commands")
    for name, values in printed.items():
        yield name, {"gives": _shape(values)}


def _run_memory_commands(run, task_id):
    said = run("add", "Ines Costa keeps bees.", "--speaker", "Marta", "--session", "s", "--scope", "p", "--ref", "r")
    run("add-many", input=json.dumps([{"text": "The hives are blue.", "speaker": name} for name in ("Bo", "Robert")]))
    fact = run("remember", "Bees need sugar in summer.", "--kind", "semantic")
    corrected = run("correct", fact["id"], "Bees need water in summer.")
    run("core", "human", "--set", "I keep bees.")
    run("core")
    run("profile", "--name", "Ana")
    run("consolidate")
    run("doctor")
    for command in ("search", "search --explain", "context", "ask"):
        run(command, "What do bees need?")
    run("augment", input=json.dumps([{"role": "user", "content": "What do bees need?"}]))
    run("get", said["id"])
    run("get", fact["id"])
    run("history", corrected["id"])
    run("records")
    topic = run("topics grep", "water")[0]["topic_id"]
    for command in ("topics read", "topics edit"):
        run(command, topic)
    run("topics list")
    run("restore", fact["id"])
    for command in ("graph entities", "graph timeline", "task list", "keys create", "keys list"):
        run(command)
    run("graph neighbourhood", "Marta")
    run("graph merge", "Bo", "Robert")
    run("graph entities")
    run("graph split", "Bo")
    for command in ("task show", "task state"):
        run(command, task_id)
    item = run("vault add", "Door code", input="4711")["id"]
    run("vault reveal", item, "--reason", "At the door")
    run("vault set-sensitivity", item, "medium")
    run("vault search", "door")
    for command in ("vault list", "vault audit", "watch pause", "watch resume", "watch forget"):
        run(command)
    run("forget", said["id"])


def _streamed(app):
    """The lines of the answers whose fields OpenAPI does not describe."""
    client = TestClient(app, "http://localhost", headers={"Authorization": "Bearer token"})
    imported = client.post("/v1/imports?name=bees.md&progress=true", content="Bees need water.").text.splitlines()
    yield "POST /v1/imports?progress=true", {"gives": _shape([json.loads(imported[-1])])}
    chatted = client.post("/v1/chat", json={"message": "What do bees need?"}).text.splitlines()
    yield "POST /v1/chat", {"gives": _shape(map(json.loads, chatted))}


def _shape(values):
    """The types at each path of some JSON values. Where only null was seen, any type may stand."""
    names = {dict: "object", list: "array", str: "string", bool: "boolean", int: "number", float: "number"}
    kinds = {}

    def note(value, path):
        kinds.setdefault(path, set()).update([] if value is None else [names[type(value)]])
        if isinstance(value, list):
            for item in value:
                note(item, f"{path}[]")
        elif isinstance(value, dict) and path.rpartition(".")[2] not in MAPPINGS:
            for name, field in value.items():
                note(field, f"{path}.{name}")

    for value in values:
        note(value, "$")
    return {path: "|".join(sorted(each)) or "any" for path, each in kinds.items()}
