import json
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.support.serving import TOKEN

ROOT = Path(__file__).parents[3]


def run(*command, cwd):
    done = subprocess.run(command, cwd=cwd, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.mark.skipif(not shutil.which("npm"), reason="Node is not installed")
def test_it_builds_as_the_manual_says_and_serves_a_program(url, user, remote, tmp_path):
    built = shutil.ignore_patterns("node_modules", "dist", "api.ts")
    client = shutil.copytree(ROOT / "clients/typescript", tmp_path / "node_modules/keepsay", ignore=built)
    run("npm", "install", "--no-audit", "--no-fund", "--prefer-offline", cwd=client)
    run("npm", "run", "build", "--", url, cwd=client)
    shutil.copy(Path(__file__).with_name("program.ts"), tmp_path / "program.mts")
    options = ("--strict", "--target", "es2022", "--module", "nodenext")
    run(client / "node_modules/.bin/tsc", *options, "program.mts", cwd=tmp_path)

    assert json.loads(run("node", "program.mjs", url, TOKEN, user, cwd=tmp_path)) == {
        "forgetting": "unreachable",
        "found": True,
        "stored": ["The boat\u2028is in berth 12."],
        "answered": True,
        "imported": 1,
        "revealed": "4711",
        "missing": "not_found",
        "astray": "invalid_input",
        "stranger": "unauthorized",
        "mistyped": "invalid_input",
    }
    assert remote.search("oar")[0].text == "The oar is long."
