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
    is_data = all(
        name.lower() in _USUAL or (name.islower() and value and len(value.split()) < 3)
        for name, value in fields.items()
    )
    return fields if is_data or _USUAL.intersection(fields) else {}
