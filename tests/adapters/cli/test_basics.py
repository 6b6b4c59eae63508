import json
import shlex
import sys
import tomllib
from functools import partial
from pathlib import Path

import pytest
from packaging.requirements import Requirement

from keepsay._adapters.cli.doctor import EXTRAS
from keepsay._base.errors import install_command


@pytest.fixture
def keepsay(keepsay):
    """Each command runs as it does for a user, in a process of its own."""
    return partial(keepsay, env={})


def test_add_search_get_and_forget(keepsay, file_store):
    event = json.loads(
        keepsay("add", "I hid zqcanary in Oslo.", "--at", "2026-06-10", "--metadata", "k=v", "--json").stdout
    )
    (hit,) = json.loads(keepsay("search", "oslo", "--metadata", "k=v", "--json").stdout)
    assert {"id", "kind", "text", "at", "sources", "superseded"} <= hit.keys()
    assert (hit["sources"], hit["at"]) == ([event["id"]], "2026-06-10T00:00:00+00:00")
    assert "score" in keepsay("search", "oslo", "--explain").stdout
    assert "zqcanary" in keepsay("context", "oslo").stdout
    assert json.loads(keepsay("status", "--json").stdout)["pending"] == {}
    assert keepsay("forget", event["id"][:6]).stdout == "Forgot 1 event.\n"
    assert not any(b"zqcanary" in path.read_bytes() for path in Path(file_store).parent.iterdir())


def test_text_survives_any_locale_and_cannot_drive_the_terminal(keepsay):
    locale = {"PYTHONIOENCODING": "cp1252", "LC_ALL": "C"}
    id = keepsay("add", "-", input="Đà Nẵng 東京 🎉 \x1b[2J", env=locale).stdout.strip()
    assert keepsay("get", id, env=locale).stdout.endswith("Đà Nẵng 東京 🎉 \ufffd[2J\n")


@pytest.mark.parametrize(
    "arguments",
    [("add", " "), ("get", "nosuchid"), ("search", "x", "--limit", "many"), ("forget",), ("status", "--store", ".")],
    ids=" ".join,
)
def test_an_error_is_one_line_and_a_failing_exit(keepsay, arguments):
    done = keepsay(*arguments, check=False)
    assert done.returncode != 0
    assert done.stderr.startswith("Error: ")
    assert done.stderr.count("\n") == 1


def test_forgetting_everything_asks_first(keepsay):
    keepsay("add-many", input='[{"role": "user", "content": "One"}, {"text": "Two"}]')
    assert keepsay("forget", "--everything", input="n\n", check=False).returncode == 1
    assert json.loads(keepsay("forget", "--everything", "--yes", "--json").stdout) == {"forgotten": 2}


def test_a_small_write_does_not_wait_for_an_import_that_was_left_for_later(keepsay, file_memory):
    file_memory.add_many({"text": f"Note {n}"} for n in range(400))
    assert "keepsay consolidate" in keepsay("add", "One more").stderr
    assert file_memory.status().pending["derive"] == 401


def test_augment_gives_the_messages_back_with_memory(keepsay):
    keepsay("add", "My sister Ines lives in Porto.")
    asked = {"role": "user", "content": "Where does my sister Ines live?"}
    system, last = json.loads(keepsay("augment", input=json.dumps([asked])).stdout)
    assert "Porto" in system["content"]
    assert last == asked


def test_a_mistyped_command_gets_a_guess(keepsay):
    assert "Did you mean search?" in keepsay("serach", check=False).stderr


def test_the_command_for_an_extra_names_this_python_and_every_package_of_it():
    extras = tomllib.loads(Path(__file__).parents[3].joinpath("pyproject.toml").read_text())["project"]
    for extra in EXTRAS:
        words = shlex.split(install_command(extra))
        wanted = {Requirement(each).name for each in extras["optional-dependencies"][extra]}
        assert sys.executable in words
        assert {Requirement(each).name for each in words[-len(wanted) :]} == wanted
