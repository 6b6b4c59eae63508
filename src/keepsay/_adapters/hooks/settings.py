"""The block that Claude Code's settings need, and its installation beside whatever else they hold."""

import json
import shlex
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from keepsay import InputError

EVENTS = ("SessionStart", "UserPromptSubmit", "Stop")
TIMEOUT_SECONDS = 10
# Without -P, a project's own folder named keepsay would be run in our place.
PROGRAM = (sys.executable, "-P", "-m", "keepsay")

_OURS = " -m keepsay hook"


def block(options: Sequence[str]) -> dict[str, Any]:
    hook = {"type": "command", "command": shlex.join([*PROGRAM, "hook", *options]), "timeout": TIMEOUT_SECONDS}
    return {"hooks": {event: [{"hooks": [hook]}] for event in EVENTS}}


def install(path: Path, options: Sequence[str] | None) -> None:
    """Replaces our hooks in a settings file, or with no options removes them."""
    path = path.resolve()
    try:
        settings = json.loads(path.read_text(encoding="utf-8-sig").strip() or "{}") if path.exists() else {}
        hooks = settings.setdefault("hooks", {})
        for event in EVENTS:
            ours = [] if options is None else block(options)["hooks"][event]
            hooks[event] = [*filter(None, map(_without_ours, hooks.get(event, []))), *ours]
            if not hooks[event]:
                del hooks[event]
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = path.with_name(f"{path.name}.keepsay")
        partial.touch(mode=0o600)
        partial.write_text(json.dumps(settings, indent=2, ensure_ascii=False) + "\n", encoding="utf-8")
        if path.exists():
            shutil.copymode(path, partial)
        partial.replace(path)
    except OSError as error:
        raise InputError(f"{path} cannot be changed: {error.strerror}.") from error
    except (ValueError, TypeError, AttributeError, RecursionError) as error:
        raise InputError(f"{path} is not a settings file that can be read ({error}), so it was left alone.") from error


def _without_ours(group: dict[str, Any]) -> dict[str, Any] | None:
    others = [hook for hook in group.get("hooks", []) if _OURS not in hook.get("command", "")]
    if others == group.get("hooks", []):
        return group
    return group | {"hooks": others} if others else None
