"""Runs an import: finds the files, reads each with its importer, and writes the entries in small transactions."""

import codecs
import os
import time
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path

from keepsay._base import checks
from keepsay._base.entries import Entry
from keepsay._base.errors import InputError, MissingExtraError
from keepsay._extract.claims import key_of
from keepsay._runtime.user_store import UserStore
from keepsay._sources.documents.chat_like import noting_a_chat
from keepsay._sources.files import File
from keepsay._sources.formats import OWN_EXPORT, Formats, UnknownFormatError
from keepsay._sources.items import checked_items
from keepsay._sources.protocol import Importer
from keepsay._sources.reading import DateOrder, Incomplete, Options, Skipped
from keepsay._sources.report import ImportNote, ImportReport
from keepsay._sources.revisions import Reading, Revisions
from keepsay._sources.tally import Speakers, Tally
from keepsay._sources.walk import Tree, Unreadable
from keepsay._sources.writers import DryWriter, LogWriter, UndoneError, Writer
from keepsay._store.tables import chunks

Paths = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]
Progress = Callable[[float, int], object]

BATCH_ENTRIES = 100
BATCH_CHARACTERS = 25_000
BATCH_SECONDS = 2.0


def import_files(
    user_store: UserStore,
    paths: Paths,
    *,
    me: str | Sequence[str] = (),
    format: str | None = None,
    date_order: DateOrder | None = None,
    encoding: str | None = None,
    dry_run: bool = False,
    progress: Progress | None = None,
    replace: bool = False,
    vault_key: str | None = None,
    importers: Iterable[Importer] = (),
    uploaded_as: str | None = None,
) -> ImportReport:
    """`progress` is told the share of the input that has been read, and the events imported so far.

    `uploaded_as` is the sender's name for a file that lies at a temporary path.
    """
    known, given = user_store.profile().names, _names(me)
    new = tuple(name for name in given if key_of(name) not in map(key_of, known))
    if date_order is not None:
        checks.choice("date_order", date_order, DateOrder)
    options = Options(
        zone=user_store.zone(),
        names=known + new,
        date_order=date_order,
        encoding=_encoding(encoding),
        user_store=user_store,
        dry_run=dry_run,
    )
    trees = [Tree(path, options, uploaded_as) for path in existing_paths(paths)]
    named = [str(tree.name) for tree in trees]
    writer = DryWriter(user_store) if dry_run else LogWriter(user_store, named[:20], options.names if new else None)
    run = _Run(user_store, options, Formats(importers, format), writer, progress, replace=replace, vault_key=vault_key)
    try:
        run.read(trees)
        return run.finish(given, new)
    except UndoneError:
        undone = Tally()
        undone.note("warning", "this import was undone while it ran, so it stopped")
        return undone.report(None)


def _names(me: str | Sequence[str] | None) -> list[str]:
    listed = me if isinstance(me, list | tuple) else [] if me is None else [me]
    return [checks.label("name", name).strip() for name in listed]


def _encoding(name: str | None) -> str:
    try:
        "".encode(name or "utf-8")
    except (LookupError, ValueError, TypeError) as error:
        raise InputError(f"{name!r} is not an encoding. Give one such as utf-16 or cp1252.") from error
    found = codecs.lookup(name or "utf-8").name
    return "utf-8-sig" if found == "utf-8" else found


def existing_paths(paths: Paths) -> list[Path]:
    listed = list(paths) if isinstance(paths, Iterable) and not isinstance(paths, str | bytes) else [paths]
    if not listed or not all(isinstance(path, str | os.PathLike) and os.fspath(path) for path in listed):
        raise InputError("Give the path of a file, folder or ZIP archive to import, or a list of them.")
    for path in map(os.path.expanduser, listed):
        if not os.path.isfile(path) and not os.path.isdir(path):  # noqa: PTH112, PTH113 - these never raise.
            raise InputError(f"There is no file or folder at {path}. Check the path.")
    return [Path(path).expanduser().resolve() for path in listed]


class _Run:
    def __init__(
        self,
        user_store: UserStore,
        options: Options,
        formats: Formats,
        writer: Writer,
        progress: Progress | None,
        *,
        replace: bool,
        vault_key: str | None,
    ) -> None:
        self.user_store, self.options, self.formats, self.writer = user_store, options, formats, writer
        self.progress, self.size = progress, 1.0
        self._vault_key = checks.string("vault_key", vault_key or "")
        self.tally = Tally()
        self._read = self._shown = 0.0
        self._drafts = 0
        self._speakers = Speakers()
        self._revisions = Revisions(
            user_store, lambda reason, file: self.tally.note("warning", reason, str(file.path)), replace=replace
        )

    def read(self, trees: Sequence[Tree]) -> None:
        self.size = max(sum(tree.weight for tree in trees), 1)
        for warning in self.formats.warnings:
            self.tally.note("warning", warning.reason)
        for tree in trees:
            for file in tree:
                self._take(file, named=file.path == tree.name)
            for path in tree.passed_over:
                self.tally.note("skipped", "hidden, linked or a tool's own: name it to import it", str(path))

    def _take(self, file: File | Unreadable, *, named: bool) -> None:
        if isinstance(file, Unreadable):
            self._fail(file, file.reason)
            return
        try:
            format = self.formats.choose(file, named=named)
            if isinstance(format, Skipped):
                self.tally.note("skipped", format.reason, str(file.path))
            else:
                self._read_file(file, format)
        except (UnknownFormatError, MissingExtraError) as error:
            if named:
                self._fail(file, str(error))
            else:
                self.tally.note("skipped", str(error), str(file.path))
        except InputError as error:
            self._fail(file, str(error))
        file.memo.clear()
        self._read += file.weight
        self._show(0)

    def finish(self, given: Sequence[str], new: Sequence[str]) -> ImportReport:
        if not self._drafts and not self.tally.formats:
            notes = self.tally.report(None).notes[:5]
            causes = "; ".join(f"{note.where[0] if note.where else 'a file'}: {note.reason}" for note in notes)
            raise InputError(f"Nothing was imported. {causes.rstrip('.') or 'There are no files there'}.")
        # Only now, since a part that has left one file may turn up in a later one.
        self.tally.removed = self.writer.finish(self._revisions)
        for warning in self._speakers.warnings(given or self.options.names, new):
            self.tally.note("warning", warning)
        self._show(self.size)
        return self.tally.report(self.writer.id)

    def _read_file(self, file: File, format: str) -> None:
        if format == OWN_EXPORT:
            warn = partial(self.tally.note, "warning", where=str(file.path))
            for status in self.writer.restore(file, self._vault_key, warn):
                self._count(file, [status])
        else:
            reading = self._revisions.begin(file, editable=self.formats.is_editable(format))
            try:
                items = checked_items(self.user_store, self.formats.importers[format], file)
                self._write_all(reading, noting_a_chat(items) if self.formats.reads_prose(format) else items)
            except InputError:
                reading.whole = False
                self._revisions.settle(reading)
                raise
            for edits in chunks(self._revisions.settle(reading), BATCH_ENTRIES):
                self._write(reading, edits)
        self.tally.formats[format] += 1

    def _write_all(self, reading: Reading, items: Iterable[Entry | ImportNote]) -> None:
        batch: list[Entry] = []
        characters, due = 0, time.monotonic() + BATCH_SECONDS
        item = None
        try:
            for item in items:
                if isinstance(item, Entry):
                    batch.append(item)
                    characters += len(item.text)
                else:
                    self._note(reading, item)
                if len(batch) >= BATCH_ENTRIES or characters >= BATCH_CHARACTERS or time.monotonic() >= due:
                    full, batch = batch, []
                    self._write_new(reading, full)
                    characters, due = 0, time.monotonic() + BATCH_SECONDS
        finally:  # What was read before a fault is kept.
            self._write_new(reading, batch)
        if item is None:
            self.tally.note("skipped", "file without text", str(reading.file.path))

    def _note(self, reading: Reading, note: ImportNote) -> None:
        if note.outcome == "failed" or isinstance(note, Incomplete):
            reading.whole = False
        within = note.where if isinstance(note.where, str) else ", ".join(map(str, note.where))
        where = f"{reading.file.path}, {within[:80]}".removesuffix(", ")
        self.tally.note(note.outcome, note.reason, where, note.count)

    def _write_new(self, reading: Reading, entries: Sequence[Entry]) -> None:
        if entries:
            with self.user_store.read() as tx:
                entries = reading.without_edits(tx, entries)
            self._write(reading, entries)

    def _write(self, reading: Reading, entries: Sequence[Entry]) -> None:
        statuses = self.writer.write(entries, reading.place) if entries else []
        for entry, status in zip(entries, statuses, strict=True):
            if entry.speaker and entry.role == "user":
                self._speakers.heard(entry.speaker, before=status == "duplicate")
        self._count(reading.file, statuses)

    def _count(self, file: File, statuses: Sequence[str]) -> None:
        self._drafts += len(statuses)
        for status in statuses:
            self.tally.count(status, str(file.path))
        self._show(file.weight * min(1, file.position / max(file.size, 1)))

    def _fail(self, file: File | Unreadable, reason: str) -> None:
        self.tally.failed_files += 1
        self.tally.note("failed", reason, str(file.path))

    def _show(self, of_this_file: float) -> None:
        self._shown = max(self._shown, min(1, (self._read + of_this_file) / self.size))
        if self.progress:
            self.progress(self._shown, self.tally.imported)
