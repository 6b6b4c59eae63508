"""Where each coding agent keeps its settings, and what Keepsay adds to them."""

import os
from collections.abc import MutableMapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from platformdirs import user_config_path

from keepsay._adapters.hooks import settings
from keepsay._adapters.hooks.files import Change

NAMES = {"claude-code": "Claude Code", "claude-desktop": "Claude Desktop", "cursor": "Cursor", "codex": "Codex"}
SERVER = "keepsay"


def changes(client: str, options: Sequence[str] | None) -> dict[Path, Change]:
    """What sets a client up with these options of the command, or with none undoes that."""
    table = "mcp_servers" if client == "codex" else "mcpServers"
    server = None if options is None else _server(client, options)
    found: dict[Path, Change] = {_servers_file(client): partial(_set_server, table, server)}
    if client == "claude-code":
        found[settings.user_file()] = partial(settings.set_hooks, options)
    return found


def _servers_file(client: str) -> Path:
    return {
        "claude-code": Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home(), ".claude.json"),
        "claude-desktop": user_config_path("Claude", appauthor=False, roaming=True) / "claude_desktop_config.json",
        "cursor": Path.home() / ".cursor" / "mcp.json",
        "codex": Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex", "config.toml"),
    }[client]


def _server(client: str, options: Sequence[str]) -> dict[str, Any]:
    command, *arguments = [*settings.PROGRAM, "mcp", *options]
    if client == "cursor":  # It does not start a server in the open folder, but it fills this in.
        arguments.append("--project=${workspaceFolder}")
    return ({"type": "stdio"} if client == "claude-code" else {}) | {"command": command, "args": arguments}


def _set_server(table: str, server: dict[str, Any] | None, held: MutableMapping[str, Any]) -> None:
    """What the user has added to our entry, such as `env`, stays when it is set up again."""
    if server is None:
        if held.get(table, {}).pop(SERVER, None) is not None and not held.get(table):
            held.pop(table, None)
    elif table not in held:
        held[table] = {SERVER: server}
    elif "command" in held[table].get(SERVER, {}):
        held[table][SERVER].update(server)
    else:
        held[table][SERVER] = server
