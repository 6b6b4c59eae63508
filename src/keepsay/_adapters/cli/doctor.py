"""Checks the store, the models and the extras, and says how to mend what is wrong."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from importlib.util import find_spec
from typing import TYPE_CHECKING, Literal

import click

from keepsay import KeepsayError
from keepsay._adapters.cli.options import json_option, llm_option, store_option, user_option
from keepsay._adapters.cli.printing import counted, show
from keepsay._api.host.basics import install_command

if TYPE_CHECKING:
    from keepsay import Memory

EXTRAS = {
    "postgres": "psycopg",
    "llm": "pydantic_ai",
    "server": "fastapi",
    "screen": "rapidocr",
    "pdf": "pypdfium2",
    "audio": "faster_whisper",
}


@dataclass(frozen=True)
class Finding:
    check: str
    state: Literal["ok", "absent", "problem"]
    detail: str


@click.command("doctor")
@store_option
@user_option
@llm_option
@json_option
def doctor_command(store: str | None, user: str | None, llm: str | None, as_json: bool) -> None:
    """Check the store, the models and the extras. A named language model is asked one short question."""
    findings = [*_of_memory(store, user, llm), *_of_extras()]
    show(findings, as_json, lambda: "\n".join(f"{each.state:<9}{each.check:<10}{each.detail}" for each in findings))
    if any(each.state == "problem" for each in findings):
        raise SystemExit(1)


def _of_memory(store: str | None, user: str | None, llm: str | None) -> Iterator[Finding]:
    from keepsay import Memory
    from keepsay._api.host import health

    def vault(memory: Memory) -> str:
        values = health.check_vault(memory)
        return f"{counted(values, 'value')}, and the key fits" if values else "empty"

    checks: dict[str, Callable[[Memory], str]] = {
        "store": health.check_store,
        "jobs": _jobs,
        "embedder": lambda memory: health.check_embedder(memory) or "switched off: search goes by words",
        "models": lambda memory: health.check_understanding(memory) or "switched off: only exact rules make records",
        "llm": lambda memory: health.check_llm(memory) or "none named: the built-in models are used",
        "vault": vault,
    }
    try:
        with Memory(store, user, llm, background=False) as memory:
            for name, check in checks.items():
                try:
                    yield Finding(name, "ok", check(memory))
                except KeepsayError as error:
                    yield Finding(name, "problem", str(error))
    except KeepsayError as error:
        yield Finding("opening", "problem", str(error))


def _of_extras() -> Iterator[Finding]:
    for extra, module in EXTRAS.items():
        if find_spec(module):
            yield Finding(extra, "ok", "extra installed")
        else:
            yield Finding(extra, "absent", f"to install it: {install_command(extra)}")


def _jobs(memory: Memory) -> str:
    now = memory.status()
    for failure in now.failures:
        what = f"{failure.stage} failed for {counted(failure.events, 'event')}"
        raise KeepsayError(f"{what}: {failure.error} Mend that, then run `keepsay consolidate`.")
    return f"{counted(sum(now.pending.values()), 'job')} waiting"
