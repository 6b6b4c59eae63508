"""Counts what an import did, in space that does not grow with it."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from keepsay._extract.claims import key_of
from keepsay._sources.report import ImportNote, ImportReport, Outcome

EXAMPLES = 3
MAX_REASONS = 100
MAX_SPEAKERS = 10_000


@dataclass
class Tally:
    imported: int = 0
    updated: int = 0
    removed: int = 0
    failed_files: int = 0
    formats: Counter[str] = field(default_factory=Counter)
    _counts: Counter[tuple[Outcome, str]] = field(default_factory=Counter)
    _examples: defaultdict[tuple[Outcome, str], list[str]] = field(default_factory=lambda: defaultdict(list))

    def note(self, outcome: Outcome, reason: str, where: str = "", count: int = 1) -> None:
        if (outcome, reason) not in self._counts and len(self._counts) >= MAX_REASONS:
            reason = "other reasons"
        self._counts[outcome, reason] += count
        examples = self._examples[outcome, reason]
        if where and where not in examples and len(examples) < EXAMPLES:
            examples.append(where)

    def count(self, status: str, where: str) -> None:
        """Counts what the write path made of one draft."""
        if status == "duplicate":
            self.note("skipped", "already in memory")
        elif status == "forgotten":
            self.note("skipped", "forgotten earlier", where)
        else:
            self.imported += 1
            self.updated += status == "replaced"

    def report(self, id: str | None) -> ImportReport:
        notes = [
            ImportNote(outcome=outcome, reason=reason, count=count, where=tuple(self._examples[outcome, reason]))
            for (outcome, reason), count in self._counts.most_common()
        ]
        return ImportReport(
            id=id,
            imported=self.imported,
            updated=self.updated,
            removed=self.removed,
            skipped=sum(note.count for note in notes if note.outcome == "skipped"),
            failed=sum(note.count for note in notes if note.outcome == "failed"),
            failed_files=self.failed_files,
            formats=dict(self.formats),
            notes=tuple(sorted(notes, key=lambda note: note.outcome)),
        )


class Speakers:
    """Who spoke in an import, so that a missing or misspelt name for the user does not pass unnoticed."""

    def __init__(self) -> None:
        self._messages: Counter[str] = Counter()
        self._imported_before: set[str] = set()

    def heard(self, name: str, *, before: bool) -> None:
        if name in self._messages:
            self._messages[name] += 1
        elif len(self._messages) < MAX_SPEAKERS:
            self._messages[name] = 1
            if before:
                self._imported_before.add(key_of(name))

    def warnings(self, own_names: Iterable[str], new_names: Iterable[str]) -> Iterator[str]:
        if self._messages and set(map(key_of, self._messages)).isdisjoint(map(key_of, own_names)):
            some = ", ".join(name for name, _ in self._messages.most_common(5))
            yield f"no speaker is known to be you: if you are among them ({some}), import again with --me NAME"
        if self._imported_before.intersection(map(key_of, new_names)):
            yield "run `keepsay rebuild` to count that speaker's earlier messages as yours"
