"""Kills a working process at random moments. `make soak` does it 200 times."""

import os
import random
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

from keepsay import NotFoundError
from keepsay._store import integrity, upgrade
from tests.support.derived import derived_memory

KILLS = int(os.environ.get("SOAK_KILLS", 10)) // 5
ROOT = Path(__file__).parents[2]
SLOW_MIGRATION = """
import time
from alembic import op
revision, down_revision = "9000", "{latest}"
def upgrade():
    op.execute("CREATE TABLE later AS SELECT key, text FROM events")
    op.execute("UPDATE events SET text = 'half way'")
    time.sleep(0.1)
    op.execute("UPDATE events SET text = (SELECT text FROM later WHERE later.key = events.key)")
"""


def killed(store, activity, number, folder):
    """What the process acknowledged before it died, as lists of words."""
    command = [sys.executable, "-m", "tests.faults.victim", store, activity, str(number * 10_000), folder]
    with subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, text=True) as victim:
        assert victim.stdout.readline() == "ready\n"
        first = "" if activity == "migrate" else victim.stdout.readline()
        time.sleep(random.Random(f"{activity}{number}").uniform(0, 0.3))
        victim.kill()
        *whole_lines, _ = (first + victim.stdout.read()).split("\n")
    assert victim.returncode in (-9, 0)
    return [line.split() for line in whole_lines]


def assert_sound(memory):
    assert memory.consolidate().pending == {}
    with memory._user_store.write() as tx:
        assert integrity.damage(tx.connection) + integrity.stale_derivations(tx.connection) == []
    survived = derived_memory(memory)
    memory.rebuild()
    assert survived == derived_memory(memory)


@pytest.mark.parametrize("activity", ["add", "consolidate", "forget"])
def test_no_acknowledged_write_is_lost(activity, file_store, open_memory, tmp_path):
    said = [line for number in range(KILLS) for line in killed(file_store, activity, number, tmp_path)]
    ids = {verb: {line[1] for line in said if line[0] == verb} for verb in ("added", "forgetting", "forgot")}
    memory = open_memory()
    assert ids["added"]
    assert all(memory.get(id).text for id in ids["added"] - ids["forgetting"])
    for id in ids["forgot"]:
        with pytest.raises(NotFoundError):
            memory.get(id)
    memory.consolidate()
    on_disk = b"".join(path.read_bytes() for path in Path(file_store).parent.rglob("*") if path.is_file())
    assert [line for line in said if line[0] == "forgot" and f"mark{line[2]}x".encode() in on_disk] == []
    assert_sound(memory)


def test_an_interrupted_import_is_completed_by_repeating_it(file_store, open_memory, tmp_path):
    (folder := tmp_path / "files").mkdir()
    done = [line for number in range(KILLS) for line in killed(file_store, "import", number, folder)]
    memory = open_memory()
    assert memory.status().events >= 20 * len(done) > 0
    whole = [file for file in folder.iterdir() if file.read_text().count("\n") == 20]
    memory.import_files(whole)
    assert memory.status().events == 20 * len(whole)
    assert_sound(memory)


def test_an_interrupted_migration_leaves_the_old_store_or_the_new(open_memory, tmp_path, monkeypatch):
    with open_memory(tmp_path / "old.db") as old:
        events = old.add_many({"text": f"Note {n}"} for n in range(200))
    folder = shutil.copytree(upgrade.MIGRATIONS, tmp_path / "migrations")
    latest = max(path.name[:4] for path in folder.glob("versions/[0-9]*.py"))
    (folder / "versions/9000_slow.py").write_text(SLOW_MIGRATION.format(latest=latest))
    monkeypatch.setattr(upgrade, "MIGRATIONS", folder)
    for number in range(KILLS):
        store = shutil.copy(tmp_path / "old.db", tmp_path / f"{number}.db")
        killed(store, "migrate", number, tmp_path)
        with open_memory(store) as memory:
            assert memory.events(limit=500).items == events
