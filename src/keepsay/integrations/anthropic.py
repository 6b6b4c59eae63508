"""Claude's memory tool, with its files kept in Keepsay."""

import asyncio
import threading
from collections import Counter
from typing import Any

from pydantic import TypeAdapter, ValidationError

from keepsay import KeepsayError, Memory, MissingExtraError
from keepsay.integrations._shelf import Document, Path, Shelf

try:
    from anthropic.lib.tools import BetaFunctionToolResultType, ToolError
    from anthropic.tools.memory import BetaAbstractMemoryTool, BetaAsyncAbstractMemoryTool
    from anthropic.types import beta
except ImportError as error:
    raise MissingExtraError("anthropic", "Claude's memory tool") from error

__all__ = ["AsyncKeepsayMemoryTool", "KeepsayMemoryTool"]

_ROOT = "/memories"
_MOST_LINES = 999_999
_MOST_PATH_CHARACTERS = 1000
_MOST_DEPTH = 32
_LISTED_DEPTH = 2
_COMMAND: TypeAdapter[beta.BetaMemoryTool20250818Command] = TypeAdapter(beta.BetaMemoryTool20250818Command)


class KeepsayMemoryTool(BetaAbstractMemoryTool):
    """Pass it in `tools=` to the SDK's tool runner. A folder exists while a file is in it."""

    def __init__(self, memory: Memory, *, cache_control: beta.BetaCacheControlEphemeralParam | None = None) -> None:
        super().__init__(cache_control=cache_control)
        self._shelf = Shelf(memory, "claude", "assistant")
        self._editing = threading.Lock()

    def call(self, input: object) -> BetaFunctionToolResultType:
        try:
            return self.execute(_COMMAND.validate_python(input))
        except ValidationError as error:
            raise ToolError("That is no command of the memory tool, or its arguments are missing or wrong.") from error

    def execute(self, command: beta.BetaMemoryTool20250818Command) -> BetaFunctionToolResultType:
        try:
            with self._editing:
                return super().execute(command)
        except KeepsayError as error:
            raise ToolError(str(error)) from error

    def view(self, command: beta.BetaMemoryTool20250818ViewCommand) -> str:
        path = _parsed(command.path)
        if not (file := self._shelf.get(path)):
            return _listing(path, self._files_at(path) if path else self._shelf.under(()))
        lines = file.text.split("\n")
        if len(lines) > _MOST_LINES:
            raise ToolError(f"{command.path} has over {_MOST_LINES:,} lines, which is too many to show.")
        first, last = command.view_range if command.view_range and len(command.view_range) == 2 else (1, -1)
        return f"{command.path}, with line numbers:\n" + _numbered(lines, first, len(lines) if last == -1 else last)

    def create(self, command: beta.BetaMemoryTool20250818CreateCommand) -> str:
        self._shelf.put(self._free(_parsed(command.path)), command.file_text)
        return f"Created {command.path}."

    def str_replace(self, command: beta.BetaMemoryTool20250818StrReplaceCommand) -> str:
        file, old = self._file(command.path), command.old_str
        if not old or old not in file.text:
            raise ToolError(f"Nothing was replaced: old_str must be text that is in {command.path}, exactly.")
        starts, line = [], 1
        for before in file.text.split(old)[:-1]:
            starts.append(line := line + before.count("\n"))
            line += old.count("\n")
        if len(starts) > 1:
            lines = ", ".join(map(str, starts[:100]))
            raise ToolError(f"Nothing was replaced: old_str is in lines {lines}. Give enough to match only once.")
        self._shelf.put(file.path, text := file.text.replace(old, command.new_str))
        return f"Edited {command.path}. It now reads:\n" + _numbered(text.split("\n"), starts[0] - 2, starts[0] + 2)

    def insert(self, command: beta.BetaMemoryTool20250818InsertCommand) -> str:
        file = self._file(command.path)
        lines = file.text.removesuffix("\n").split("\n") if file.text else []
        if not 0 <= command.insert_line <= len(lines):
            raise ToolError(f"insert_line must be from 0 to {len(lines)}, not {command.insert_line}.")
        lines.insert(command.insert_line, command.insert_text.rstrip("\n"))
        self._shelf.put(file.path, "\n".join(lines).removesuffix("\n") + "\n")
        return f"Edited {command.path}."

    def delete(self, command: beta.BetaMemoryTool20250818DeleteCommand) -> str:
        for file in self._files_at(_parsed(command.path)):
            self._shelf.delete(file.path)
        return f"Deleted {command.path}."

    def rename(self, command: beta.BetaMemoryTool20250818RenameCommand) -> str:
        old, new = _parsed(command.old_path), _parsed(command.new_path)
        files = self._files_at(old)
        if self._free(new)[: len(old)] == old:
            raise ToolError(f"{command.old_path} cannot be moved into itself.")
        for file in files:  # The copy comes first, so an interruption loses nothing.
            self._shelf.put(new + file.path[len(old) :], file.text)
            self._shelf.delete(file.path)
        return f"Renamed {command.old_path} to {command.new_path}."

    def clear_all_memory(self) -> str:
        """Forgets this tool's files, and nothing else in memory."""
        for file in self._shelf.under(()):
            self._shelf.delete(file.path)
        return "Deleted every file."

    def _file(self, spelled: str) -> Document:
        if file := self._shelf.get(_parsed(spelled)):
            return file
        raise ToolError(f"The file {spelled} does not exist. View {_ROOT} to see which do.")

    def _files_at(self, path: Path) -> list[Document]:
        """A file, or all files in a folder."""
        if not path:
            raise ToolError(f"{_ROOT} itself cannot be deleted or renamed.")
        if files := [file] if (file := self._shelf.get(path)) else self._shelf.under(path):
            return files
        raise ToolError(f"The path {_spelled(path)} does not exist. View {_ROOT} to see which do.")

    def _free(self, path: Path) -> Path:
        if not path or self._shelf.get(path) or self._shelf.under(path):
            raise ToolError(f"{_spelled(path)} already exists. Edit or delete it, or choose another path.")
        for depth in range(1, len(path)):
            if self._shelf.get(path[:depth]):
                raise ToolError(f"{_spelled(path[:depth])} is a file, so nothing can be put in it.")
        return path


class AsyncKeepsayMemoryTool(BetaAsyncAbstractMemoryTool):
    """The same tool for `AsyncAnthropic`. It takes a `Memory` too, and runs it on a thread."""

    def __init__(self, memory: Memory, *, cache_control: beta.BetaCacheControlEphemeralParam | None = None) -> None:
        super().__init__(cache_control=cache_control)
        self._blocking = KeepsayMemoryTool(memory)

    async def call(self, input: object) -> BetaFunctionToolResultType:
        return await asyncio.to_thread(self._blocking.call, input)

    async def _run(self, command: Any) -> BetaFunctionToolResultType:
        return await asyncio.to_thread(self._blocking.execute, command)

    view = create = str_replace = insert = delete = rename = _run

    async def clear_all_memory(self) -> str:
        return await asyncio.to_thread(self._blocking.clear_all_memory)


def _parsed(spelled: str) -> Path:
    labels = tuple(label for label in spelled.split("/")[2:] if label not in ("", "."))
    if not f"{spelled}/".startswith(f"{_ROOT}/") or ".." in labels:
        raise ToolError(f'A path must be {_ROOT} or lie in it, without "..". {spelled[:200]!r} does not.')
    if len(spelled) > _MOST_PATH_CHARACTERS or len(labels) > _MOST_DEPTH or not spelled.isprintable():
        raise ToolError(f"A path has at most {_MOST_PATH_CHARACTERS} printable characters and {_MOST_DEPTH} levels.")
    return labels


def _spelled(path: Path) -> str:
    return "/".join((_ROOT, *path))


def _numbered(lines: list[str], first: int, last: int) -> str:
    first = max(first, 1)
    return "\n".join(f"{number:6}\t{line}" for number, line in enumerate(lines[first - 1 : last], first))


def _listing(folder: Path, files: list[Document]) -> str:
    sizes = Counter({_spelled(folder): 0})
    for file in files:
        size = len(file.event.text.encode())
        sizes[_spelled(folder)] += size
        for depth, label in enumerate(file.path[len(folder) :][:_LISTED_DEPTH], len(folder) + 1):
            if label.startswith("."):
                break
            sizes[_spelled(file.path[:depth]) + ("/" if depth < len(file.path) else "")] += size
    rows = (f"{size}B\t{name}" for name, size in sorted(sizes.items()))
    return "\n".join([f"{_spelled(folder)}, to {_LISTED_DEPTH} levels and without hidden items:", *rows])
