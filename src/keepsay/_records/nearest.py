"""The current records nearest to some events, for a model to see what is already known."""

from collections.abc import Sequence

from keepsay._base.entries import Entry
from keepsay._base.types import RecordKind
from keepsay._extract.claims import OWNER, Claim, key_of
from keepsay._extract.reading import likeness
from keepsay._records.statements import PACK
from keepsay._records.store import record_views, records
from keepsay._records.store.records import Statement
from keepsay._store.users import Tx
from keepsay._text.passages import Span
from keepsay._text.words import terms

MAX_SUBJECTS = 20
PER_SOURCE = 200
READ_CHARACTERS = 4_000
# What a shared word counts for beside the cosine of two matters, and how many of them count.
WORD_WEIGHT, MAX_WORDS = 0.2, 4


def known(tx: Tx, entries: Sequence[Entry], kinds: Sequence[RecordKind], limit: int) -> list[Claim]:
    """Among the records of the events' subjects and the newest, those that the events are likeliest to bear on."""
    stated = records.by(tx, "event_key", (entry.key for entry in entries))
    own = record_views.heads(tx, stated)
    speakers = (key_of(entry.speaker) for entry in entries if entry.speaker)
    subjects = list(dict.fromkeys([OWNER, *speakers, *(row.subject for row in own if row.subject)]))[:MAX_SUBJECTS]
    near = [row for subject in subjects for row in records.about(tx, subject, PER_SOURCE)]
    near += (row for kind in kinds for row in record_views.page(tx, kind, PER_SOURCE))
    # A record of the last event would only show the model that event twice: nothing here can replace it.
    rows = (row for row in (*near, *own) if row.event_key != entries[-1].key)
    usable = {row.id: row for row in rows if row.kind in kinds and row.trust > PACK and not row.is_outdated()}
    matters = {row.record_id: row.matter for row in record_views.members(tx, [*usable.values()]) if row.matter}
    said = {entry.key: set(terms(entry.text[:READ_CHARACTERS])) for entry in entries}

    def bearing(row: Statement) -> float:
        """A change often shares no word with what it replaces, but the reader puts the two near each other."""
        later = [key for key in said if key > row.event_key or row.event_key not in said]
        words, matter = set(terms(row.text[:READ_CHARACTERS])), matters.get(row.id, b"")
        shared = max((len(words & said[key]) for key in later), default=0)
        others = [each.matter for each in stated if each.event_key in later and each.matter]
        others = [each for each in others if len(each) == len(matter)]
        return WORD_WEIGHT * min(shared, MAX_WORDS) + (float(likeness([matter], others).max()) if others else 0)

    return [_as_claim(row) for row in sorted(usable.values(), key=bearing, reverse=True)[:limit]]


def _as_claim(row: Statement) -> Claim:
    return Claim(
        kind=row.kind,
        text=row.text,
        event_key=row.event_key,
        span=Span(row.start, row.stop),
        subject=row.subject,
        attribute=row.attribute,
        value=row.value,
        single_valued=row.single_valued,
        positive=row.positive,
        fields=row.fields,
        id=row.id,
    )
