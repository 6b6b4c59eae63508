"""Where a call of a tool writes and reads, given its `scope` and the project that the server was started in."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from keepsay import Memory
from keepsay._api.host import conversations
from keepsay._api.host.basics import known_filters, repository_of

EVERYWHERE = "*"
# A filter takes no more than this many.
MOST_SCOPES = 200


@dataclass(frozen=True)
class Scopes:
    memory: Memory
    project: str | None

    def to_write(self, given: str | None) -> str | None:
        if given is None:
            return self.project
        return None if given == EVERYWHERE else repository_of(given) or given

    def to_read(self, given: str | list[str] | None, filters: Mapping[str, Any] | None) -> dict[str, Any]:
        """The filters of a read. In a project, one that names no scope leaves out the other projects' folders."""
        where = known_filters({name: value for name, value in (filters or {}).items() if value != ""})
        named = where.pop("scope", None)
        named = named if given is None else given
        if named == EVERYWHERE or (named is None and self.project is None):
            return where
        if named is None:
            labels = [each for each in conversations.all_scopes(self.memory) if not Path(each).is_absolute()]
            here = conversations.project_scopes(self.memory, str(self.project))
            return where | {"scope": [None, *here, *labels][:MOST_SCOPES]}
        listed = named if isinstance(named, list) else [named]
        also = [other for scope in listed[:MOST_SCOPES] for other in self._same_project(scope) if other not in listed]
        return where | {"scope": [*listed, *also[: max(0, MOST_SCOPES - len(listed))]]}

    def _same_project(self, scope: object) -> list[str]:
        project = repository_of(scope) if isinstance(scope, str) else None
        if self.project and scope == Path(self.project).name:
            project = self.project
        return conversations.project_scopes(self.memory, project) if project else []
