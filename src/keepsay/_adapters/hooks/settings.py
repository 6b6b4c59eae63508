"""The block that Claude Code's settings need, and its place beside whatever else they hold."""

import os
import re
import shlex
import sys
from collections.abc import MutableMapping, Sequence
from pathlib import Path
from typing import Any

EVENTS = ("SessionStart", "UserPromptSubmit", "Stop")
TIMEOUT_SECONDS = 10
# Without -P, a project's own folder named keepsay would be run in our place.
PROGRAM = (sys.executable, "-P", "-m", "keepsay")

_OURS = " -m keepsay hook"


def user_file() -> Path:
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude", "settings.json")


def block(options: Sequence[str], platform: str = sys.platform) -> dict[str, Any]:
    """Windows may have no Git Bash, and no one line runs in both shells. So there the hook names its shell."""
    words = [*PROGRAM, "hook", *options]
    hook = {"type": "command", "command": shlex.join(words), "timeout": TIMEOUT_SECONDS}
    if platform == "win32":
        hook |= {"command": " ".join(["&", *map(_for_powershell, words)]), "shell": "powershell"}
    return {"hooks": {event: [{"hooks": [hook]}] for event in EVENTS}}


def set_hooks(options: Sequence[str] | None, settings: MutableMapping[str, Any]) -> None:
    """Replaces our hooks, or with no options removes them."""
    before = settings.get("hooks", {})
    hooks = dict(before.items())
    for event in EVENTS:
        ours = [] if options is None else block(options)["hooks"][event]
        if groups := [*filter(None, map(_without_ours, hooks.get(event, []))), *ours]:
            hooks[event] = groups
        elif hooks.get(event):
            del hooks[event]
    if hooks:
        settings["hooks"] = hooks
    elif before:
        del settings["hooks"]


def _for_powershell(word: str) -> str:
    """PowerShell also takes typographic quotes for quotes. Each is escaped by doubling it."""
    if re.fullmatch(r"-{0,2}[A-Za-z]+", word):
        return word
    return "'" + re.sub("['\u2018-\u201b]", r"\g<0>\g<0>", word) + "'"


def _without_ours(group: dict[str, Any]) -> dict[str, Any] | None:
    others = [hook for hook in group.get("hooks", []) if _OURS not in hook.get("command", "")]
    if others == group.get("hooks", []):
        return group
    return group | {"hooks": others} if others else None
