"""What is public must keep working. docs/reference.md lists it all, so any change to it shows in review."""

import pkgutil
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import keepsay

ROOT = Path(__file__).parents[2]


def test_the_reference_lists_exactly_the_public_names_flags_and_routes():
    written = subprocess.check_output([sys.executable, ROOT / "scripts/reference.py"], encoding="utf-8")
    assert written == (ROOT / "docs/reference.md").read_text(encoding="utf-8")


def test_the_reference_lists_exactly_the_settings_that_the_source_reads():
    source = "".join(path.read_text(encoding="utf-8") for path in ROOT.glob("src/keepsay/**/*.py"))
    source = source.replace('settings.get("hooks"', "").replace('settings.get("model"', "")  # Claude Code's and mem0's
    read = re.findall(r'''(?:settings\.(?:get|flag|number|json)\(|setting\(memory, )"(\w+)"''', source)
    named = re.findall(r"KEEPSAY_([A-Z_]*[A-Z])\b", source)
    listed = re.findall(r"\| `KEEPSAY_(\w+)` \|", (ROOT / "docs/reference.md").read_text(encoding="utf-8"))
    assert set(listed) == {name.upper() for name in (*read, *named)} - {"NAME"}


def test_every_module_but_the_integrations_is_private():
    public = [module.name for module in pkgutil.iter_modules(keepsay.__path__) if module.name[0] != "_"]
    assert public == ["integrations"]


def test_the_version_is_the_packages():
    assert keepsay.__version__ == tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
