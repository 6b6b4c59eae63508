import os
import sqlite3
import sys
from pathlib import Path
from types import SimpleNamespace

import click
import pytest

from keepsay import InputError, Memory, StoreError
from keepsay._adapters import cli


@pytest.mark.parametrize(("command", "expected"), [("add", "*.md"), ("import", "note.md")])
def test_on_windows_a_path_is_expanded_and_a_text_is_not(command, expected, tmp_path, monkeypatch):
    (tmp_path / "note.md").touch()
    monkeypatch.chdir(tmp_path)
    given = []
    monkeypatch.setattr(cli._Commands, "invoke", lambda self, ctx: given.extend(ctx.args))
    monkeypatch.setattr(click.core, "os", SimpleNamespace(**vars(os) | {"name": "nt"}))
    monkeypatch.setattr(sys, "argv", ["keepsay", command, "*.md"])
    with pytest.raises(SystemExit):
        cli.run()
    assert given == [expected]


def test_an_old_sqlite_is_refused_before_a_store_is_made(file_store, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    with pytest.raises(StoreError, match=r"SQLite 3\.34\.1, and Keepsay needs 3\.35"):
        Memory(file_store)
    assert not Path(file_store).exists()


def test_without_pyrage_only_encrypted_packs_are_refused(file_memory, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyrage", None)
    file_memory.remember("Bees dance.")
    items = file_memory.packs.choose(everything=True)
    assert file_memory.packs.create(tmp_path / "bees.pack", items).name == "bees"
    with pytest.raises(InputError, match="pip install pyrage"):
        file_memory.packs.create(tmp_path / "closed.pack", items, passphrase="honey")
