from dataclasses import dataclass

import pytest

from tests.support.exports import write


@dataclass
class Imported:
    report: object
    events: list

    @property
    def texts(self):
        return [event.text for event in self.events]

    @property
    def said(self):
        return [(event.speaker, event.text) for event in self.events]

    def notes(self, outcome):
        return {note.reason: note.count for note in self.report.notes if note.outcome == outcome}


@pytest.fixture
def importing(open_memory, tmp_path):
    """Imports a file, or with a dict a folder of them. Gives the report and the events, oldest first."""
    memory = open_memory(embedder="none")

    def run(name, content, **options):
        path = tmp_path / "given" / name
        for inner, each in content.items() if name.endswith("/") else [("", content)]:
            write(path / inner, each)
        report = memory.import_files(path, **options)
        return Imported(report, memory.events(limit=500).items)

    run.memory = memory
    return run
