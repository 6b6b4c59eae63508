"""Checks what an importer yields, and turns it into entries and notes."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any, Literal

from keepsay._base import checks
from keepsay._base.entries import Draft, Entry
from keepsay._base.errors import InputError
from keepsay._log.intake import check, drafts_of
from keepsay._runtime.user_store import UserStore
from keepsay._sources.files import File
from keepsay._sources.protocol import Importer
from keepsay._sources.reading import ContentRefs, Failed, Incomplete, Skipped
from keepsay._sources.report import ImportNote, Outcome
from keepsay._text.messages import without_context


def checked_items(user_store: UserStore, importer: Importer, file: File) -> Iterator[Entry | ImportNote]:
    refs = ContentRefs()
    item: object
    for item in importer.read(file):
        try:
            if isinstance(item, Mapping):
                item = _draft(item, importer.name, file, refs)
            if isinstance(item, Draft):
                yield from _entry(user_store, item, file)
            elif isinstance(item, ImportNote):
                checks.choice("outcome", item.outcome, Outcome)
                yield item
            else:
                raise InputError(f"the importer {importer.name} gave a {type(item).__name__}: yield a dict or a note")
        except InputError as error:
            yield Failed(str(error))


def _draft(message: Mapping[str, Any], source: str, file: File, refs: ContentRefs) -> Draft | Skipped:
    type = checks.choice("type", message.get("type", "message"), Literal["message", "document"])
    for _, draft in drafts_of([message]):
        # The file's name is no part of the ref, so that a renamed copy adds nothing.
        ref = draft.ref or refs(draft.session, draft.at, draft.speaker, draft.role, draft.text)
        return replace(draft, type=type, source=source, ref=ref, session=draft.session or file.path.stem)
    return Skipped("tool message, or message without text")


def _entry(user_store: UserStore, draft: Draft, file: File) -> Iterator[Entry | ImportNote]:
    if "\0" in draft.text:  # A crash or an unfinished download leaves these where text should be.
        yield Incomplete("text with zero bytes in it: the file may be damaged")
    if draft.type == "message":
        draft = replace(draft, text=without_context(draft.text))
        if not draft.text:
            yield Skipped("Keepsay's own context")
            return
    yield check(draft, file.zone, user_store.now())
