"""The scope of a coding project: the path of its git repository, the same in every worktree and subfolder."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from keepsay._base.checks import MAX_LABEL_CHARACTERS


def project_of(folder: str) -> str:
    """Outside a repository, and for a folder of another machine, that is the folder itself."""
    return repository_of(folder) or folder[-MAX_LABEL_CHARACTERS:]


def repository_of(folder: str) -> str | None:
    """The folder need not exist any more. A repository of the whole home folder is no project."""
    with suppress(OSError, ValueError, RuntimeError):
        if Path(folder).is_absolute():
            real = Path(folder).resolve()
            for each in (real, *real.parents):
                if (each / ".git").exists() and each != Path.home().resolve():
                    return str(_main_checkout(each))[-MAX_LABEL_CHARACTERS:]
    return None


def scopes_of(project: str, stored: Iterable[str]) -> list[str]:
    """The project's own scope, and those that name it otherwise: a worktree, a subfolder, or its folder's name."""
    others = (scope for scope in stored if scope == Path(project).name or project_of(scope) == project)
    return list(dict.fromkeys([project, *others]))


def _main_checkout(checkout: Path) -> Path:
    """A worktree's .git is a file that leads to the shared git folder. A submodule's leads to one of its own."""
    try:
        own = checkout / _first_line(checkout / ".git").removeprefix("gitdir: ")
        shared = (own / _first_line(own / "commondir")).resolve()
    except (OSError, ValueError):
        return checkout
    return shared.parent if (shared.parent / ".git").exists() and shared.name.startswith(".") else shared


def _first_line(file: Path) -> str:
    return file.read_text(encoding="utf-8").partition("\n")[0] if file.is_file() else ""
