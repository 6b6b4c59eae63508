import json
import sys
import tomllib

import pytest
from click.testing import CliRunner
from platformdirs import user_config_path

from keepsay._adapters.cli import cli
from keepsay._adapters.hooks import settings


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    for name in ("HOME", "USERPROFILE", "XDG_CONFIG_HOME", "WIN_PD_OVERRIDE_APPDATA"):
        monkeypatch.setenv(name, str(tmp_path))
    for name in ("CLAUDE_CONFIG_DIR", "CODEX_HOME"):
        monkeypatch.delenv(name, raising=False)
    return tmp_path


def setup(*arguments):
    return CliRunner().invoke(cli, ["setup", *arguments])


def written(file, text):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(text.encode())
    return file


@pytest.mark.parametrize("theirs", [{}, {"theme": "dünkel", "mcpServers": {"other": {"command": "x"}}}])
@pytest.mark.parametrize("client", ["claude-code", "claude-desktop", "cursor"])
def test_a_client_is_set_up_and_put_back(home, client, theirs):
    desktop = user_config_path("Claude", appauthor=False, roaming=True) / "claude_desktop_config.json"
    file = home / {"claude-code": ".claude.json", "claude-desktop": desktop, "cursor": ".cursor/mcp.json"}[client]
    assert file.is_relative_to(home)
    written(file, json.dumps(theirs))
    assert setup(client, "--user", "ana").exit_code == 0
    assert "already" in setup(client, "--user", "ana").output
    server = json.loads(file.read_bytes())["mcpServers"]["keepsay"]
    assert server["command"] == sys.executable
    parsed = cli.get_command(None, "mcp").make_context("mcp", server["args"][server["args"].index("mcp") + 1 :])
    assert parsed.params["user"] == "ana"
    hooks = home / ".claude/settings.json"
    assert (hooks.exists() and "keepsay hook" in hooks.read_text()) == (client == "claude-code")
    setup(client, "--undo")
    assert json.loads(file.read_bytes()) == theirs
    assert not hooks.exists() or json.loads(hooks.read_text()) == {}


@pytest.mark.parametrize(
    "theirs",
    [
        "",
        '# Mine\nmodel = "x"  # the quick one\n',
        '[mcp_servers.a]\r\ncommand = "a"\r\n\r\n# Trusted\r\n[projects."/src"]\r\ntrust_level = "trusted"\r\n',
        '[mcp_servers.a]\ncommand = "a"\n[tui]\nx = 1\n[mcp_servers.b]\ncommand = "b"\n',
        'mcp_servers = { a = { command = "a" } }\n',
    ],
)
def test_codex_keeps_its_other_settings_and_comments(home, theirs):
    file = written(home / ".codex/config.toml", theirs)
    assert setup("codex").exit_code == setup("codex", "--user", "bo").exit_code == 0
    now = tomllib.loads(file.read_text())
    assert now["mcp_servers"].pop("keepsay")["args"][-1] == "bo"
    assert now == {"mcp_servers": {}} | tomllib.loads(theirs)
    setup("codex", "--undo")
    assert "".join(file.read_text().split()) == "".join(theirs.split())


def test_a_layout_that_an_edit_would_disturb_is_left_alone(home):
    file = written(home / ".codex/config.toml", theirs := 'mcp_servers.a.command = "a"\nmodel = "x"\n')
    assert "left alone" in setup("codex").output
    assert file.read_text() == theirs


@pytest.mark.parametrize("damaged", ['{"model": ', "[1]", '{"hooks": []}'])
def test_nothing_is_written_unless_every_file_can_be_read(home, damaged):
    file = written(home / ".claude/settings.json", damaged)
    assert "left alone" in setup("claude-code").output
    assert (file.read_text(), (home / ".claude.json").exists()) == (damaged, False)


def test_undoing_what_was_never_set_up_creates_nothing(home):
    assert "not set up" in setup("claude-code", "--undo").output
    assert list(home.iterdir()) == []


def test_on_windows_the_hook_is_written_for_powershell_and_can_be_removed():
    block = settings.block(["--store", r"C:\Users\O'Neil $x\memory.db"], "win32")
    (hook,) = block["hooks"]["Stop"][0]["hooks"]
    assert hook["shell"] == "powershell"
    assert hook["command"] == rf"& '{sys.executable}' -P -m keepsay hook --store 'C:\Users\O''Neil $x\memory.db'"
    settings.set_hooks(None, block)
    assert block == {}
