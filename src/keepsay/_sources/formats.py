"""The importers that one import can use, and the choice among them for each file."""

import re
from collections.abc import Iterable, Iterator
from importlib.metadata import entry_points
from typing import Any

from keepsay._base.errors import InputError
from keepsay._sources.chats import (
    chatgpt,
    claude,
    claude_code,
    claude_code_memory,
    csv_messages,
    json_messages,
    messenger,
    slack,
    telegram,
    whatsapp,
)
from keepsay._sources.documents import html, image, journal, markdown, pdf, recording, subtitles, text
from keepsay._sources.files import File
from keepsay._sources.json_records import first_records, is_json
from keepsay._sources.mail import email
from keepsay._sources.protocol import Importer
from keepsay._sources.reading import Caveat, Skipped

# The first that recognises a file reads it, so the particular stand before the general.
_BUILT_IN = (
    pdf,
    image,
    recording,
    claude_code_memory,
    journal,
    markdown,
    email,
    telegram,
    chatgpt,
    claude,
    claude_code,
    slack,
    messenger,
    json_messages,
    subtitles,
    html,
    whatsapp,
    csv_messages,
    text,
)
ENTRY_POINTS = "keepsay.importers"
OWN_EXPORT = "keepsay"
# Parts that such a file has lost leave memory. A second scan.pdf is more likely another document than an edit.
_EDITABLE = (claude_code_memory, journal, markdown, text, html)
# Any plain text could be in one of these.
_PLAIN = {"whatsapp", "csv", "subtitles", *(each.name for each in _EDITABLE)}
_ALSO_JSON = (telegram.name, messenger.name)
_ALIASES = {
    "jsonl": "json",
    "tsv": "csv",
    "md": "markdown",
    "txt": "text",
    "vtt": "subtitles",
    "srt": "subtitles",
    "mbox": "email",
    "eml": "email",
    "instagram": "messenger",
    "facebook": "messenger",
}
_TEXT_ENDINGS = (*text.ENDINGS, *csv_messages.ENDINGS, *markdown.ENDINGS, *html.ENDINGS, ".vtt", ".srt")
_NAME = re.compile(r"[a-z\d][a-z\d_-]{0,49}", re.ASCII)


class UnknownFormatError(InputError):
    def __init__(self, what: str, advice: str = "name its format with --format, such as --format text") -> None:
        super().__init__(f"{what}: {advice}")


class Formats:
    """The caller's importers, then the installed ones, then the built-in ones. The first of each name counts."""

    def __init__(self, given: Iterable[Importer] = (), wanted: str | None = None) -> None:
        if not isinstance(given, Iterable):
            raise InputError("Give the importers as a list, such as importers=[MyImporter()].")
        self.warnings: list[Caveat] = []
        self.importers: dict[str, Importer] = {}
        for importer in map(_checked, (*given, *self._installed(), *_BUILT_IN)):
            self.importers.setdefault(importer.name, importer)
        self._wanted = None if wanted is None else self._known(wanted)

    def choose(self, file: File, *, named: bool) -> str | Skipped:
        """A wanted format holds for a file that the user `named`, and in a folder for the files that could be in it."""
        wanted = self._wanted
        if wanted and named:
            return wanted
        if not named and chatgpt.accompanies_conversations(file):
            return Skipped("attachment or account file of a chat export")
        if f'"{OWN_EXPORT}"' in file.head and any(each.get("format") == OWN_EXPORT for each in first_records(file)[:1]):
            # It carries its own ids and tombstones, so it cannot be undone.
            return OWN_EXPORT if named else Skipped("a Keepsay export: name the file itself to restore it")
        found = next((name for name, importer in self.importers.items() if importer.recognises(file)), None)
        if found is None:
            if file.head and not is_json(file) and (wanted in _PLAIN or (named and not file.suffix)):
                return wanted or text.name
            raise _refusal(file)
        if wanted in (None, found):
            return found
        could_be = {wanted, found} <= _PLAIN or (wanted == json_messages.name and found in _ALSO_JSON)
        return wanted if wanted and could_be else Skipped(f"not in the format {wanted}")

    def is_editable(self, format: str) -> bool:
        return any(self.importers[format] is each for each in _EDITABLE)

    def reads_prose(self, format: str) -> bool:
        return any(self.importers[format] is each for each in (*_EDITABLE, pdf))

    def _known(self, format: str) -> str:
        name = str(format).lower()
        for each in (name, _ALIASES.get(name, name)):
            if each in (*self.importers, OWN_EXPORT):
                return each
        names = ", ".join(sorted(self.importers))
        raise InputError(f"The format must be one of {names}, {OWN_EXPORT}; not {format!r}.")

    def _installed(self) -> Iterator[Importer]:
        for point in sorted(entry_points(group=ENTRY_POINTS), key=lambda point: point.name):
            try:
                yield _checked(point.load())
            except Exception as error:  # noqa: BLE001 - another package's fault must not stop every import.
                self.warnings.append(Caveat(f"the installed importer {point.name} cannot be loaded ({error})"))


def _checked(given: Any) -> Importer:
    importer: Importer = given() if isinstance(given, type) else given
    if not all(callable(getattr(importer, method, None)) for method in ("recognises", "read")):
        raise InputError(f"{given!r} is not an importer: give it a name, recognises(file) and read(file).")
    name = getattr(importer, "name", None)
    if not isinstance(name, str) or not _NAME.fullmatch(name) or name == OWN_EXPORT:
        raise InputError(
            f"An importer cannot be named {name!r}. Use up to 50 lower-case letters, digits, - and _, "
            f"other than {OWN_EXPORT!r}."
        )
    return importer


def _refusal(file: File) -> InputError:
    """Why no importer took a file. An `UnknownFormatError` is no fault in a file that only lies in a folder."""
    try:
        if not file.checked_head():
            return UnknownFormatError("an empty file", "export it again")
    except InputError as error:
        if file.suffix in _TEXT_ENDINGS or is_json(file):
            return error
        advice = "save it as PDF, HTML, Markdown, CSV or UTF-8 text"
        return UnknownFormatError("not a format that Keepsay reads", advice)
    if is_json(file):
        return _json_refusal(file)
    if file.suffix in csv_messages.ENDINGS:
        advice = 'give it a header row with "text", and "speaker" or "time"'
        return UnknownFormatError("not a table of messages", advice)
    return UnknownFormatError("unknown format")


def _json_refusal(file: File) -> InputError:
    first = first_records(file, strict=True)
    if slack.is_listing(file):
        return UnknownFormatError("a Slack export's list of people or channels", "it holds only their names")
    if not first:
        return UnknownFormatError("JSON with no records", "export it again")
    if "data_files" in first[0]:
        advice = 'download each "export_url" in it, and import those ZIP files'
        return UnknownFormatError("only the manifest of a Claude export", advice)
    advice = 'messages need a "text" field; --format text imports the file as a document'
    return UnknownFormatError("unknown format of JSON", advice)
