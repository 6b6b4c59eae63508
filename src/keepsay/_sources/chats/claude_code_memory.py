"""Claude Code's notes on a project. The agent wrote them, so they are documents, in that project's scope."""

from collections.abc import Iterator
from dataclasses import replace

from keepsay._base.entries import Draft, derived_id
from keepsay._sources.chats import claude_code
from keepsay._sources.documents import markdown
from keepsay._sources.files import File
from keepsay._sources.reading import Item

name = "claude-code-memory"


def recognises(file: File) -> bool:
    *_, projects, _, folder, note = ("", "", "", *file.path.parts)
    in_memory = folder == "memory" and (note == "MEMORY.md" or bool(_scope(file)))
    in_claudes = ".claude" in file.path.parts and ((projects, folder) == ("projects", "memory") or note == "MEMORY.md")
    return (in_memory or in_claudes) and markdown.recognises(file)


def read(file: File) -> Iterator[Item]:
    scope = _scope(file)
    for item in markdown.read(file):
        yield replace(item, scope=scope, ref=derived_id(scope, item.ref)) if isinstance(item, Draft) else item


def _scope(file: File) -> str | None:
    """The folder's name spells the project's path only in part, so the transcripts beside it are asked."""
    if not (project := file.folder.parent):
        return None
    if name not in project.memo:
        transcripts = (each for each in project.files.values() if each.suffix == ".jsonl")
        project.memo[name] = next(filter(None, map(claude_code.first_scope, transcripts)), None)
    scope: str | None = project.memo[name]
    return scope
