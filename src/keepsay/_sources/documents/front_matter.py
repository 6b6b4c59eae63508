"""Tells a note's front matter from text that merely stands between two horizontal rules."""

import re

_BETWEEN_RULES = re.compile(r"---\n((?:.*\n){1,200}?)(---|\.\.\.)(?:\n|\Z)")
_FIELD = re.compile(r"([^\W\d][\w -]{0,40}):(?: +(.*))?")
_USUAL = {
    *("title", "date", "created", "updated", "modified", "tags", "tag", "aliases", "alias", "categories", "author"),
    *("description", "layout", "draft", "slug", "permalink", "publish", "cssclass", "cssclasses", "id", "type"),
}


def front_matter(text: str) -> tuple[dict[str, str], str]:
    """The fields by their names in small letters, and the rest of the note."""
    text = "\n".join(line.rstrip() for line in text.split("\n"))
    if not (found := _BETWEEN_RULES.match(text)):
        return {}, text
    if fields := _fields(found[1].split("\n")):
        return {name.lower(): value.strip("\"'") for name, value in fields.items()}, text[found.end() :]
    # Without a blank line, the second rule would make a heading of the text above it.
    return {}, f"{text[: found.start(2)]}\n{text[found.start(2) :]}"


def _fields(lines: list[str]) -> dict[str, str]:
    """A line like "Idea: sell the boat" is valid YAML too, so the names and values must also look like a program's."""
    fields: dict[str, str] = {}
    value = None
    for line in filter(None, lines):
        if field := _FIELD.fullmatch(line):
            value = fields[field[1]] = field[2] or ""
        elif not (line.startswith("#") or (fields and line[0] in " \t]}") or (value == "" and line.startswith("-"))):
            return {}
    usual = {name for name, value in fields.items() if _is_usual(name, value)}
    short = {name for name, value in fields.items() if name.islower() and 0 < len(value.split()) < 3}
    is_data = usual | short == fields.keys() and (usual or len(short) > 2)
    return fields if is_data or any(map(str.islower, usual)) else {}


def _is_usual(name: str, value: str) -> bool:
    """People also write "Date: Friday at the lake" and "Description: the roof leaks again"."""
    if name.lower() == "date" and value and not re.search(r"[\d{%]", value):
        return False
    return name.lower() in _USUAL and (name.islower() or len(value.split()) < 4)
