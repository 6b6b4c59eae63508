"""A new verb or argument of `Memory` needs a route, or a place among the local ones here and in docs/server.md."""

import inspect
import subprocess
import sys
from pathlib import Path

import httpx
import pytest

from keepsay import InputError
from keepsay._adapters.remote.memory import RemoteMemory
from keepsay._adapters.remote.operations import operations_in
from keepsay._adapters.remote.verbs import Remote
from tests.support.serving import TOKEN

LOCAL_ONLY = {
    *("Memory.backup", "Memory.sync", "Topics.export", "Vault.rotate"),
    *(f"Packs.{name}" for name in ("choose", "create", "inspect", "publish", "search", "key")),
}
LOCAL_ARGUMENTS = {"Memory.rebuild(reembed)"}
INHERITED = {"Core.get", "Task.tools", "Task.id", "Task.goal"}
MEMBERS = {
    f"{remote.__bases__[-1].__name__}.{name}": vars(remote).get(name)
    for remote in Remote.__subclasses__()
    for name in dir(remote.__bases__[-1])
    if name[0] != "_"
}


def test_every_verb_is_remote_or_known_to_be_local(url):
    operations, unreachable = operations_in(httpx.get(f"{url}/openapi.json").json()), set()
    for name, member in MEMBERS.items():
        if member is None or (route := getattr(member, "route", None)) is None:
            continue
        if route.operation not in operations:
            unreachable.add(name)
            continue
        for each in list(inspect.signature(member).parameters.values())[1:]:
            there = "metadata" if each.kind is each.VAR_KEYWORD else route.renamed.get(each.name, each.name)
            if there not in operations[route.operation].places:
                unreachable.add(f"{name}({each.name})")
    assert unreachable == LOCAL_ARGUMENTS
    assert {name for name, member in MEMBERS.items() if member is None} == INHERITED
    assert RemoteMemory in Remote.__subclasses__()


def test_what_is_local_is_refused_and_documented(remote):
    manual = (Path(__file__).parents[3] / "docs/server.md").read_text(encoding="utf-8")
    refusing = {name for name, each in MEMBERS.items() if hasattr(each, "__wrapped__") and not hasattr(each, "route")}
    assert refusing == LOCAL_ONLY
    assert [name for name in LOCAL_ONLY if f"`{name.lower().removeprefix('memory.')}`" not in manual] == []
    for call in (lambda: remote.vault.rotate(), lambda: remote.rebuild(reembed=True)):
        with pytest.raises(InputError, match="where the store is"):
            call()


def test_it_needs_no_extra(url):
    program = f"""
import sys
sys.modules.update(dict.fromkeys(["fastapi", "starlette", "uvicorn", "mcp", "prometheus_client", "psycopg"]))
import keepsay
with keepsay.connect({url!r}, {TOKEN!r}, "core only") as memory:
    print(memory.add("A heron").text)
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "A heron\n"
