"""Tells a file's format from its content, and finds the reader for it."""

import pkgutil
import re
from contextlib import closing
from itertools import islice
from typing import Any

from keepsay._errors import InputError
from keepsay._sources.chats import chatgpt, claude, claude_code, messages, slack, whatsapp
from keepsay._sources.documents import html, markdown, pdf, subtitles, text
from keepsay._sources.files import HEAD_BYTES, File
from keepsay._sources.json_records import records
from keepsay._sources.reading import Options, Reader, Skipped, as_dict

OWN_EXPORT = "keepsay"

# A reader given by name is loaded on first use, since it brings models with it.
_READERS: dict[str, Reader | str] = {
    "chatgpt": chatgpt.read,
    "claude": claude.read,
    "claude-code": claude_code.read,
    "whatsapp": whatsapp.read,
    "slack": slack.read,
    "json": messages.read_json,
    "csv": messages.read_csv,
    "journal": markdown.read_journal,
    "markdown": markdown.read,
    "text": text.read,
    "html": html.read,
    "pdf": pdf.read,
    "subtitles": subtitles.read,
    "image": "keepsay._sources.screen.images:read_image",
    "audio": "keepsay._sources.audio:read_audio",
}
# Parts that such a file has lost leave memory. A second scan.pdf is more likely another document than an edit.
EDITABLE = {"journal", "markdown", "text", "html"}
_PLAIN = {"whatsapp", "csv", "subtitles", *EDITABLE}
_ALIASES = {"jsonl": "json", "tsv": "csv", "md": "markdown", "txt": "text", "vtt": "subtitles", "srt": "subtitles"}

_SIGNATURES = {
    "pdf": re.compile(rb"%PDF-"),
    "image": re.compile(rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF....WEBP|BM....\0{4}|II\*\0|MM\0\*|....ftypavif", re.S),
    "audio": re.compile(
        rb"RIFF....WAVE|FORM....AIF|fLaC[\0\x80]|OggS\0|ID3[\2-\4]|\xff[\xe2\xe3\xf1-\xf3\xf9-\xfb]|#!AMR|caff\0"
        rb"|\x1a\x45\xdf\xa3|\0\0..ftyp(?:M4[AB]|mp4|iso|3gp|dash|qt)",
        re.S,
    ),
}
_JSON_FORMATS = {
    "chatgpt": chatgpt.recognises,
    "claude": claude.recognises,
    "claude-code": claude_code.recognises,
    "slack": slack.recognises,
    "json": messages.recognises,
}
_RECORDS_TRIED = 200
_JSON_START = re.compile(r'(?://.*+\s*+)?(?:\{\s*+["}]|\[\s*+(?:\{|\]\s*+\Z))')
_HTML_START = re.compile(
    r"(?:<\?xml[^>]*>\s*)?(?:<!--.{0,500}?-->\s*)?<(?:!doctype html|html|head|body)\b", re.I | re.S
)
_TABLES = (".csv", ".tsv")
_MARKDOWN = (".md", ".markdown")
_JSON = (".json", ".jsonl", ".ndjson")
_HTML = (".html", ".htm")
_PROSE = (".txt", ".text", ".rst", ".org", ".adoc")
_CONVERSATIONS = re.compile(r"conversations(?:-\d+)?\.json")
# chat.html repeats every conversation of a ChatGPT export, and its attachments can run to gigabytes.
_BESIDE_CONVERSATIONS = re.compile(
    r"chat\.html|file[-_][A-Za-z\d]{16,}.*|(?:users?|message_feedback|shared_conversations|export_manifest)\.json"
)


class UnknownFormatError(InputError):
    def __init__(self, what: str, advice: str = "name its format with --format, such as --format text") -> None:
        super().__init__(f"{what}: {advice}")


def checked(format: str | None) -> str | None:
    if format is None:
        return None
    name = str(format).lower()
    if (name := _ALIASES.get(name, name)) not in (*_READERS, OWN_EXPORT):
        raise InputError(f"The format must be one of {', '.join(_READERS)}, {OWN_EXPORT}; not {format!r}.")
    return name


def choose(file: File, options: Options, wanted: str | None, *, named: bool) -> str | Skipped:
    """A `wanted` format holds for a file that the user named, and in a folder for the files that could be in it."""
    if wanted and named:
        return wanted
    found = recognise(file, options, named=named, otherwise=wanted if wanted in _PLAIN else None)
    if found == OWN_EXPORT and not named:  # It carries its own ids and tombstones, so it cannot be undone.
        return Skipped("a Keepsay export: name the file itself to restore it")
    if isinstance(found, Skipped) or wanted in (None, found):
        return found
    return wanted if wanted in _PLAIN and found in _PLAIN else Skipped(f"not in the format {wanted}")


def reader(format: str) -> Reader:
    found = _READERS[format]
    loaded: Reader = pkgutil.resolve_name(found) if isinstance(found, str) else found
    return loaded


def recognise(file: File, options: Options, *, named: bool, otherwise: str | None = None) -> str | Skipped:
    """A file that the user `named` is given more benefit of the doubt than one met in a folder."""
    if not named and _accompanies_conversations(file):
        return Skipped("attachment or account file of a chat export")
    if binary := binary_format(file.start()):
        return binary
    head = _head(file)
    if file.suffix in _MARKDOWN:
        return "journal" if markdown.is_journal(file, options) else "markdown"
    if _JSON_START.match(head) or file.suffix in _JSON:
        return _json_format(file)
    if found := _text_format(file, head, named=named) or otherwise:
        return found
    if file.suffix in _TABLES:
        raise UnknownFormatError("not a table of messages", 'give it a header row with "text", and "speaker" or "time"')
    raise UnknownFormatError("unknown format")


def binary_format(start: bytes) -> str | None:
    return next((name for name, signature in _SIGNATURES.items() if signature.match(start)), None)


def _head(file: File) -> str:
    try:
        with file.open_text() as stream:
            head = stream.read(HEAD_BYTES).lstrip()
        if head[:200].count("\0") > len(head[:200]) // 4:
            raise InputError("not UTF-8 text: save it as UTF-8, or name its encoding, such as --encoding utf-16-le")
    except InputError as error:
        if file.suffix in (*_PROSE, *_TABLES, *_MARKDOWN, *_JSON, *_HTML, ".vtt", ".srt"):
            raise
        advice = "save it as PDF, HTML, Markdown, CSV or UTF-8 text"
        raise UnknownFormatError("not a format that Keepsay reads", advice) from error
    if not head:
        raise UnknownFormatError("an empty file", "export it again")
    return head


def _accompanies_conversations(file: File) -> bool:
    if not _BESIDE_CONVERSATIONS.fullmatch(file.path.name):
        return False
    for folder in file.folder.upwards():
        if "conversations" not in folder.memo:
            folder.memo["conversations"] = any(map(_CONVERSATIONS.fullmatch, folder.files))
        if folder.memo["conversations"]:
            return True
    return False


def _text_format(file: File, head: str, *, named: bool) -> str | None:
    if subtitles.recognises(head):
        return "subtitles"
    if _HTML_START.match(head) or file.suffix in _HTML:
        return "html"
    if whatsapp.recognises(head):
        return "whatsapp"
    if messages.is_table(head if file.suffix in _TABLES else head.partition("\n")[0]):
        return "csv"
    return "text" if file.suffix in _PROSE or (named and not file.suffix) else None


def _json_format(file: File) -> str:
    empty = True
    with closing(records(file)) as found:
        for record in map(as_dict, islice(found, _RECORDS_TRIED)):
            empty = False
            if format := _record_format(record):
                return format
    if empty:
        raise UnknownFormatError("JSON with no records", "export it again")
    raise UnknownFormatError(
        "unknown format of JSON", 'messages need a "text" field; --format text imports the file as a document'
    )


def _record_format(record: dict[str, Any]) -> str | None:
    if record.get("format") == OWN_EXPORT:
        return OWN_EXPORT
    if "data_files" in record:
        raise UnknownFormatError(
            "only the manifest of a Claude export", 'download each "export_url" in it, and import those ZIP files'
        )
    return next((name for name, recognises in _JSON_FORMATS.items() if recognises(record)), None)
