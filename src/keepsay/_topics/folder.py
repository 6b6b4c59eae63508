"""Topics as a folder of linked Markdown files, which Obsidian opens as a vault."""

import re
import unicodedata
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import quote, unquote

from keepsay._base.errors import InputError
from keepsay._topics import markdown
from keepsay._topics.types import Topic, TopicDocument, TopicLink

INDEX = "Topics"
MAX_NAME_BYTES = 120

_UNSAFE = re.compile(r"[^\w ,'&+()-]+")
_DEVICE = re.compile(r"con|prn|aux|nul|(?:com|lpt)[\d¹²³]")
_FRONT = re.compile(rb"---\ntopic: ([a-z]+)\n")
_LINK = re.compile(r"(?<!\\)\]\(([^()\s]+)\)")


def export(folder: Path, listed: Sequence[Topic], documents: Sequence[TopicDocument]) -> list[Path]:
    """Files of an earlier export go, so that forgotten words do too. No other file is touched."""
    try:
        folder.mkdir(parents=True, exist_ok=True, mode=0o700)
        earlier = _earlier_export(folder)
        taken = {
            _compared(path.stem) for path in folder.iterdir() if path not in earlier and path.suffix.lower() == ".md"
        }
        index = _free_name(INDEX, taken)
        names = {each.id: _free_name(each.title, taken) for each in documents}

        def link(topic: Topic | TopicLink) -> str:
            title = markdown.escaped(topic.title)
            return f"[{title}]({quote(names[topic.id])}.md)" if topic.id in names else title

        lines = "".join(
            f"- {link(each)}: {markdown.escaped(each.summary)}".removesuffix(": ") + "\n" for each in listed
        )
        texts = {index: f"---\ntopic: index\n---\n# {INDEX}\n\n{lines}"}
        texts |= {names[each.id]: markdown.render(each, link) for each in documents}
        for path in earlier:
            path.unlink()
        paths = [folder / f"{name}.md" for name in texts]
        for path, text in zip(paths, texts.values(), strict=True):
            with path.open("x", encoding="utf-8", newline="\n") as file:
                file.write(text)
    except OSError as error:
        raise InputError(f"The topics cannot be written to {folder}: {error.strerror}. Name another folder.") from error
    return paths


def _earlier_export(folder: Path) -> set[Path]:
    """An index and the topics that it links to. A copy that the user has saved beside them is not one."""
    marked = {path: _topic_in(path) for path in folder.glob("*.md")}
    indexes = {path for path in marked if marked[path] == b"index"}
    linked = {unquote(name) for path in indexes for name in _LINK.findall(path.read_text("utf-8", "replace"))}
    return indexes | {path for path in marked if marked[path] and unicodedata.normalize("NFC", path.name) in linked}


def _topic_in(path: Path) -> bytes | None:
    if path.is_symlink() or not path.is_file():
        return None
    with path.open("rb") as file:
        found = _FRONT.match(file.read(64))
    return found[1] if found else None


def _free_name(title: str, taken: set[str]) -> str:
    """A name that is safe on every system, and in a link. It is added to those taken."""
    safe = " ".join(_UNSAFE.sub(" ", unicodedata.normalize("NFC", title)).split())
    name = first = safe.encode()[:MAX_NAME_BYTES].decode(errors="ignore").strip(" -") or "Topic"
    number = 1
    while _compared(name) in taken or _DEVICE.fullmatch(name.lower()):
        number += 1
        name = f"{first} ({number})"
    taken.add(_compared(name))
    return name


def _compared(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()
