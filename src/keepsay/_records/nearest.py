"""The current records nearest to some events, for a model to see what is already known."""

from collections.abc import Sequence

from keepsay._base.entries import Entry
from keepsay._base.types import RecordKind
from keepsay._extract.claims import OWNER, Claim, key_of
from keepsay._records.statements import PACK
from keepsay._records.store import record_views, records
from keepsay._records.store.records import Statement
from keepsay._store.users import Tx
from keepsay._text.passages import Span
from keepsay._text.words import terms

MAX_SUBJECTS = 20
PER_SOURCE = 200
READ_CHARACTERS = 4_000


def known(tx: Tx, entries: Sequence[Entry], kinds: Sequence[RecordKind], limit: int) -> list[Claim]:
    """Those of the events themselves first; then, among their subjects' and the newest, by shared words."""
    own = record_views.heads(tx, records.by(tx, "event_key", (entry.key for entry in entries)))
    speakers = (key_of(entry.speaker) for entry in entries if entry.speaker)
    subjects = list(dict.fromkeys([OWNER, *speakers, *(row.subject for row in own if row.subject)]))[:MAX_SUBJECTS]
    near = [row for subject in subjects for row in records.about(tx, subject, PER_SOURCE)]
    near += (row for kind in kinds for row in record_views.page(tx, kind, PER_SOURCE))
    said = {term for entry in entries for term in terms(entry.text[:READ_CHARACTERS])}
    near = [row for row in near if row.kind in kinds]
    near.sort(key=lambda row: -len(said.intersection(terms(row.text[:READ_CHARACTERS]))))
    # A quotation of the last event would only show the model that event twice: nothing here can replace it.
    rows = (row for row in (*own, *near) if row.slot or row.event_key != entries[-1].key)
    usable = {row.id: row for row in rows if row.kind in kinds and row.trust > PACK and not row.is_outdated()}
    return [_as_claim(row) for row in list(usable.values())[:limit]]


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
