"""Imports a file for a new user who lives in Oslo, and shows what came of it."""

from dataclasses import dataclass
from uuid import uuid4

from tests.support.exports import OSLO, write


@dataclass
class Outcome:
    """The events, oldest first, and the report's notes that name a place in a file."""

    events: list
    notes: list

    @property
    def texts(self):
        return [event.text for event in self.events]

    @property
    def only(self):
        """The one event, where nothing was left out or warned of."""
        assert (len(self.events), self.notes) == (1, [])
        return self.events[0]

    @property
    def failures(self):
        """Each failure's reason, and its place within the file."""
        failed = (note for note in self.notes if note.outcome == "failed")
        return [(note.reason, where.rpartition(", ")[2]) for note in failed for where in note.where]


def imported(memory, path, content=None, **options):
    memory = memory.for_user(uuid4().hex)
    memory.profile(timezone=OSLO.key)
    report = memory.import_files(path if content is None else write(path, content), **options)
    return Outcome(memory.events().items, [note for note in report.notes if any(note.where)])


def clock(event):
    return event.at.astimezone(OSLO).strftime("%Y-%m-%d %H:%M")
