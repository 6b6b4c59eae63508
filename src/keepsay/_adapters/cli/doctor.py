"""Checks the store, the models and the extras, and says how to mend what is wrong."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from importlib.util import find_spec
from typing import TYPE_CHECKING, Literal

import click

from keepsay._adapters.cli.options import json_option, llm_option, store_option, user_option
from keepsay._adapters.cli.printing import counted, show
from keepsay._base.errors import KeepsayError, StoreError, install_command

if TYPE_CHECKING:
    from keepsay._runtime.user_store import UserStore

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
    from keepsay._api.memory import Memory

    checks: dict[str, Callable[[UserStore], str]] = {
        "store": _store,
        "jobs": _jobs,
        "embedder": _embedder,
        "llm": _llm,
        "vault": _vault,
    }
    try:
        with Memory(store, user, llm, background=False) as memory:
            for name, check in checks.items():
                try:
                    yield Finding(name, "ok", check(memory._user_store))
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


def _store(user_store: UserStore) -> str:
    from keepsay._store import integrity

    database = user_store.runtime.database
    with database.read() as connection:
        if damage := integrity.damage(connection):
            raise StoreError(f"The file is damaged ({damage[0]}). Restore a backup, or export it into a new store.")
    with database.write() as connection:
        if stale := integrity.stale_derivations(connection):
            raise StoreError(f"The log is whole, but {' and '.join(stale)}. Run `keepsay rebuild`.")
    return database.name


def _jobs(user_store: UserStore) -> str:
    from keepsay._api.status import status

    now = status(user_store)
    for failure in now.failures:
        what = f"{failure.stage} failed for {counted(failure.events, 'event')}"
        raise KeepsayError(f"{what}: {failure.error} Mend that, then run `keepsay consolidate`.")
    return f"{counted(sum(now.pending.values()), 'job')} waiting"


def _embedder(user_store: UserStore) -> str:
    from keepsay._store import properties

    embedding = user_store.runtime.embedding
    if embedding.embedder is None:
        return "switched off: search goes by words"
    with user_store.read() as tx:
        stored_with = properties.get(tx.connection, properties.EMBEDDER)
    embedding.embed(["Is it working?"], stored_with=stored_with)
    return embedding.embedder.name


def _llm(user_store: UserStore) -> str:
    from keepsay._models.llm import Message

    if (llm := user_store.llm) is None:
        return "none named: the built-in rules are used"
    llm.turn("Reply with one word.", [Message("user", "Say yes.")])
    return llm.name


def _vault(user_store: UserStore) -> str:
    from keepsay._vault import store as vault_store
    from keepsay._vault.keyring import open_keyring

    with user_store.read() as tx:
        values = vault_store.values(tx)
    if not values:
        return "empty"
    open_keyring(user_store)
    return f"{counted(len(values), 'value')}, and the key fits"
