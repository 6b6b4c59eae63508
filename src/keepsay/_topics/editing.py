"""Turns an edited copy of a topic into entries of the log, all in one transaction."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from keepsay._base.entries import Draft
from keepsay._base.errors import ConflictError, InputError
from keepsay._log.append import Arrival, admit, prepare
from keepsay._records import anchoring
from keepsay._records.amending import RESTORING, admit_edit, uphold, wordless
from keepsay._records.statements import written_id
from keepsay._records.store import anchors, record_views, records
from keepsay._records.store.records import Statement
from keepsay._records.writing import correcting_record
from keepsay._runtime.user_store import UserStore
from keepsay._store.users import Tx
from keepsay._text.secrets import mask_secrets
from keepsay._topics import markdown
from keepsay._topics.arranging import LABEL, Arranger, checked_name
from keepsay._topics.documents import find, live
from keepsay._topics.filing import MAX_TITLE_CHARACTERS, one_line
from keepsay._topics.markdown import Copy, Line
from keepsay._topics.store.topics import Filed, TopicRow

MAX_LINES = 1_000


def edit(user_store: UserStore, reference: str, text: str) -> str:
    """Gives the topic's id."""
    copy = markdown.parse(text)
    if len(copy.lines) > MAX_LINES:
        raise InputError(f"An edited topic may have {MAX_LINES:,} facts at most. Import longer text as a document.")
    with user_store.read() as tx:
        known = _known(tx, copy)
        there = {markdown.shown(row.text) for row in _current(live(user_store, tx, find(tx, reference)))}
    lines = _distinct(copy.lines, known)
    written = [line for line in lines if _is_reworded(line, known) or not (line.record_id or line.text in there)]
    drafts = [
        Draft(type="correction" if line.record_id else "write", text=line.text, payload={"listed": True})
        for line in written
    ]
    removal, restoring, *arrivals, label = prepare(
        user_store, [wordless("Taken out of a topic."), RESTORING, *drafts, LABEL]
    )
    with user_store.write() as tx:
        arranger = Arranger(user_store, tx, label)
        topic, known = _editable(arranger, reference, copy), _known(tx, copy)
        # A copy from before a merge never showed the other topic's facts, so what it lacks says nothing.
        seen = _unchanged_since(tx, live(user_store, tx, topic), copy.version) if copy.id == topic.id else []
        entries = [_entry(tx, line, new, known) for line, new in zip(written, arrivals, strict=True)]
        named = {known[line.record_id].record_id for line in lines if line.record_id in known}
        retyped = {line.text for line in lines if not line.record_id}
        dropped = [row for row in _current(seen) if row.id not in named and markdown.shown(row.text) not in retyped]
        admit_edit(user_store, tx, removal, "corrects", dropped)
        uphold(user_store, tx, restoring, admit(user_store, tx, entries))
        made = {written_id(new.entry): line.heading for line, new in zip(written, entries, strict=True)}
        _arrange(arranger, topic, copy, seen, made)
    user_store.runtime.wake(user_store.user)
    return topic.id


def _editable(arranger: Arranger, reference: str, copy: Copy) -> TopicRow:
    topic = arranger.topic(reference)
    if find(arranger.tx, copy.id).key != topic.key:
        raise InputError("That text is a copy of another topic. Read this one, and edit its text.")
    return topic


def _known(tx: Tx, copy: Copy) -> dict[str, Statement]:
    ids = {line.record_id for line in copy.lines if line.record_id}
    known = {row.id: row for row in records.by(tx, "id", ids)}
    # The wording that the copy showed is gone, so there is no telling which of these lines the user has changed.
    if any(anchoring.successor(tx, each) for each in anchors.by_ids(tx, ids - known.keys())):
        raise ConflictError(
            "This topic's facts have been made anew since that copy was read, so nothing was saved."
            " Read the topic again, and edit that copy."
        )
    return known


def _current(held: Sequence[Filed]) -> list[Statement]:
    return [each.row for each in held if not each.row.is_outdated()]


def _is_reworded(line: Line, known: Mapping[str, Statement]) -> bool:
    """The line of a record that has since been forgotten is passed over, so that it does not come back."""
    row = known.get(line.record_id or "")
    return row is not None and line.text.split() != markdown.shown(row.text).split()


def _distinct(lines: Sequence[Line], known: Mapping[str, Statement]) -> list[Line]:
    """A line that was copied with its id and then reworded is a new fact."""
    found: dict[str, Line] = {}
    for line in sorted(lines, key=lambda line: _is_reworded(line, known)):
        is_copied = line.record_id in found and _is_reworded(line, known)
        own = line._replace(record_id=None) if is_copied else line
        found.setdefault(own.record_id or own.text, own)
    return list(found.values())


def _unchanged_since(tx: Tx, held: Sequence[Filed], version: int) -> list[Filed]:
    """What a copy of this version showed, and nobody has said again."""
    last = tx.base_key + version
    newer = {row.record_id for row in record_views.members(tx, [each.row for each in held]) if row.key > last}
    return [each for each in held if each.filing.filed <= last and each.row.id not in newer]


def _entry(tx: Tx, line: Line, new: Arrival, known: Mapping[str, Statement]) -> Arrival:
    if line.record_id is None:
        return new
    heads = record_views.heads(tx, [known[line.record_id]] if line.record_id in known else [])
    if not heads or heads[0].is_outdated():
        raise ConflictError(
            f"The fact that you changed to {mask_secrets(line.text)[:80]!r} is no longer current, so nothing was saved."
            " Read the topic again, and edit that copy."
        )
    return replace(new, entry=correcting_record(tx, heads[0], new.entry, keeps_date=True))


def _arrange(arranger: Arranger, topic: TopicRow, copy: Copy, seen: Sequence[Filed], made: Mapping[str, str]) -> None:
    """Logs the copy's title, and the headings of the lines that are new or have moved."""
    tx = arranger.tx
    headings = {line.record_id: _name(line.heading) for line in copy.lines if line.heading}
    placed = [(row, headings[row.id]) for at, row in seen if headings.get(row.id, at.heading) != at.heading]
    if placed := [*placed, *((row, _name(made[row.id])) for row in records.by(tx, "id", made))]:
        arranger.pin(topic, placed)
    # An older copy may still have a title that the topic has lost, with a word that has been forgotten.
    is_current = copy.id == topic.id and tx.base_key + copy.version >= topic.named
    if is_current and copy.title is not None and copy.title != topic.title:
        arranger.rename(topic, checked_name("title", _name(copy.title)))


def _name(text: str) -> str:
    return mask_secrets(one_line(text))[:MAX_TITLE_CHARACTERS].strip()
