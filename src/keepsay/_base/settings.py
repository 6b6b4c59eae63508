"""Settings come from arguments, then the environment, then one config file."""

import json
import os
import re
import tomllib
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import platformdirs

from keepsay._base.errors import InputError
from keepsay._base.files import written_whole

DEFAULT_USER = "default"
OFF = "none"

_FLAGS = dict.fromkeys(("true", "yes", "on", "1"), True) | dict.fromkeys(("false", "no", "off", "0"), False)

# The ways to name a database other than by URL: keywords and values, or a URL without its "//".
_CONNECTION_STRING = re.compile(
    r"\s*(?:(?:host|hostaddr|dbname|service|password)\s*=|[a-z_][a-z_ ]*=.*[\s;][a-z_]+\s*="
    r"|postgres(?:ql)?(?:\+\w+)?:(?!//)|[^/\\:]+:(?![/\\])[^@]*@)",
    re.IGNORECASE,
)


class Settings:
    def __init__(self, **arguments: object) -> None:
        self._arguments = arguments
        self._file = _read(config_path())

    def get(self, name: str) -> Any:
        """The argument `name`, or KEEPSAY_NAME, or `name` in the config file, or None."""
        if (argument := self._arguments.get(name)) is not None:
            return argument
        return os.environ.get(f"KEEPSAY_{name.upper()}") or self._file.get(name)

    def is_overridden(self, name: str) -> bool:
        """Whether an argument or the environment gives it, so that the config file has no say."""
        return self._arguments.get(name) is not None or bool(os.environ.get(f"KEEPSAY_{name.upper()}"))

    def save(self, **changes: object) -> None:
        """Writes them into the config file, whose other lines stay. None takes a setting out."""
        import tomlkit

        path = config_path().resolve()
        _read(path)  # A file that has been broken since is refused, not overwritten.
        document = tomlkit.parse(path.read_text(encoding="utf-8-sig") if path.exists() else "")
        for name, value in changes.items():
            document.pop(name, None)
            if value is not None:
                document[name] = value
        with suppress(OSError):  # Writing then says what is wrong.
            path.parent.mkdir(parents=True, exist_ok=True)
        with written_whole(path) as file:
            file.write(tomlkit.dumps(document).encode())
        self._file = _read(path)

    def flag(self, name: str) -> bool | None:
        chosen = self.get(name)
        if chosen is not None and str(chosen).lower() not in _FLAGS:
            raise InputError(f"The setting {name} (KEEPSAY_{name.upper()}) must be true or false, not {chosen!r}.")
        return _FLAGS.get(str(chosen).lower())

    def number(self, name: str, default: int) -> int:
        chosen = self.get(name)
        if chosen is not None and not (str(chosen).isascii() and str(chosen).isdigit()):
            raise InputError(f"KEEPSAY_{name.upper()} must be a whole number, not {chosen!r}.")
        return default if chosen is None else int(chosen)

    def json(self, name: str) -> dict[str, Any]:
        """A setting that is a table in the config file, and a JSON object in the environment."""
        chosen = self.get(name) or {}
        try:
            return dict(json.loads(chosen) if isinstance(chosen, str) else chosen)
        except (ValueError, TypeError, RecursionError) as error:
            raise InputError(f"The setting {name} (KEEPSAY_{name.upper()}) must be a JSON object.") from error

    @property
    def store(self) -> str:
        chosen = self.get("store")
        if chosen is None:
            return str(platformdirs.user_data_path("keepsay", appauthor=False) / "memory.db")
        spelled = os.fspath(chosen) if isinstance(chosen, os.PathLike) else chosen
        if not isinstance(spelled, str) or not spelled.strip():
            raise InputError(f"The store must be a path or a postgresql:// URL, not {chosen!r}.")
        if os.path.expanduser(spelled).startswith("~"):  # noqa: PTH111 - it never raises
            raise InputError(f"The store {spelled!r} starts with a home folder that does not exist.")
        # It may hold a password, so it is not repeated, and it must not become a file's name.
        if _CONNECTION_STRING.match(spelled) and not os.path.isfile(spelled):  # noqa: PTH113 - it never raises
            raise InputError(
                "The store looks like a database's connection string. Give it as"
                " postgresql://user:password@host:5432/database, or start a file's name with ./"
            )
        return spelled

    @property
    def user(self) -> Any:
        chosen = self.get("user")
        return DEFAULT_USER if chosen is None else chosen

    @property
    def shared(self) -> Any:
        """In the environment, commas part the names."""
        chosen = self.get("shared")
        if isinstance(chosen, str) and self._arguments.get("shared") is None:
            return [name.strip() for name in chosen.split(",") if name.strip()]
        return () if chosen is None else chosen


def config_path() -> Path:
    named = os.environ.get("KEEPSAY_CONFIG")
    return Path(named) if named else platformdirs.user_config_path("keepsay", appauthor=False) / "config.toml"


def _read(path: Path) -> Mapping[str, Any]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except FileNotFoundError:
        return {}
    except (OSError, ValueError) as error:
        raise InputError(f"The config file {path} cannot be read: {error}") from error
