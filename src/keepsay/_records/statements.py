"""Turns claims into rows for the reconciler: an id, whose word it is, and the hashes by which statements meet."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

from keepsay._base.entries import Entry, derived_id, stable_hash
from keepsay._extract.claims import OWNER, Batch, Claim
from keepsay._extract.typed import DATA
from keepsay._records.reflect import gist, habit_of
from keepsay._records.store.records import Statement
from keepsay._store.tables import compact_json, microseconds

MAX_KEY_CHARACTERS = 200

# A statement ends only those whose trust is no higher than its own.
PACK, HEARSAY, FIRST_HAND = range(3)


def written_id(entry: Entry) -> str:
    """The id of the record that an explicit write or a correction makes."""
    return derived_id(entry.id)


def arrival(entry: Entry) -> int:
    """Orders what was said at one instant, in the same way in every store."""
    return microseconds(entry.learned_at) + entry.sequence % 2**40


def statements(entry: Entry, batch: Batch, claims: Iterable[Claim], maker: str) -> list[Statement]:
    """An id names an event and a span, never their words, so it outlives a rebuild and betrays nothing."""
    seen: Counter[tuple[int, int]] = Counter()
    rows = []
    for claim in claims:
        id = written_id(entry) if maker == "write" else derived_id(entry.id, maker, *claim.span, seen[claim.span])
        seen[claim.span] += 1
        rows.append(_statement(id, entry, batch, claim, maker))
    return rows


def twinned(built_in: Sequence[Statement], modelled: Sequence[Statement]) -> list[Statement]:
    """One event's statements. A language model's and a built-in one that say the same become one record."""
    single, rows = list(built_in), []
    for row in modelled:
        twin = next((each for each in single if _say_the_same(each, row)), None)
        if twin:
            single.remove(twin)
            rows += [repeating(twin, row), row] if row.slot and not twin.slot else [twin, repeating(row, twin)]
        else:
            rows.append(row)
    return [*single, *rows]


def repeating(row: Statement, other: Statement) -> Statement:
    """The row with the other's meaning, so that the reconciler takes the two for one record."""
    shared = ("fact", "slot", "positive", "trust", "subject", "attribute", "value", "single_valued", "habit")
    return row._replace(**{name: getattr(other, name) for name in shared})


def _say_the_same(built_in: Statement, modelled: Statement) -> bool:
    if built_in.slot and modelled.slot:
        return (built_in.fact, built_in.positive) == (modelled.fact, modelled.positive)
    same_words = built_in.start < modelled.stop and modelled.start < built_in.stop
    same_kind = built_in.kind == modelled.kind or {built_in.kind, modelled.kind} <= {"core", "semantic", "episodic"}
    return same_words and same_kind


def _statement(id: str, entry: Entry, batch: Batch, claim: Claim, maker: str) -> Statement:
    if claim.kind == "core" and not batch.is_owners(entry):
        claim = replace(claim, kind="semantic")
    # A pack keeps to itself, and so does a project: "the database" is another thing in each.
    pool = entry.source if entry.from_pack else "" if claim.subject == OWNER else entry.scope or ""
    pooled = (entry.from_pack, pool, claim.subject)
    since, until = (microseconds(time) if time else None for time in (claim.at, claim.until))
    has_slot = bool(claim.attribute)
    is_exclusive = claim.single_valued == "yes" or (claim.single_valued == "unsure" and claim.changed)
    return Statement(
        key=0,
        id=id,
        event_key=entry.key,
        event_id=entry.id,
        start=claim.span.start,
        stop=claim.span.end,
        kind=claim.kind,
        text=claim.text,
        maker=maker,
        trust=_trust(entry, batch, claim),
        fact=stable_hash(*pooled, *([claim.value] if has_slot else [claim.kind, gist(claim.text), since])),
        said_at=microseconds(entry.at),
        arrival=arrival(entry),
        subject=claim.subject[:MAX_KEY_CHARACTERS],
        attribute=claim.attribute[:MAX_KEY_CHARACTERS],
        value=claim.value if len(claim.value) <= MAX_KEY_CHARACTERS else "",
        single_valued=claim.single_valued,
        positive=claim.positive,
        sweeps=has_slot and (is_exclusive if claim.positive else claim.attribute == "value" or not claim.value),
        listed=entry.payload.get("listed") is True,
        slot=stable_hash(*pooled, claim.attribute) if has_slot else None,
        replaces=stable_hash(*pooled, claim.replaces) if claim.replaces else None,
        habit=stable_hash(*pooled, "habit", habit) if (habit := gist(habit_of(claim))) else None,
        valid_from=since,
        valid_until=until,
        prominence=_prominence(claim, maker) if claim.kind == "core" else None,
        details=compact_json(dict(claim.fields)),
        matter=claim.matter or None,
    )


def _prominence(claim: Claim, maker: str) -> int:
    """What the user put in core comes first, then instructions, then who they are, and their tastes last."""
    if maker == "write":
        return 3
    if claim.fields.get("block") == "persona":
        return 2
    return int(claim.fields.get("type") != "preference")


def _trust(entry: Entry, batch: Batch, claim: Claim) -> int:
    if entry.from_pack:
        return PACK
    # A record of the user's own type, such as an order, is revised by the assistant's word as by theirs.
    is_a_person = (entry.role == "user" or DATA in claim.fields) and entry.type not in ("document", "frame")
    return FIRST_HAND if is_a_person and (claim.subject != OWNER or batch.is_owners(entry)) else HEARSAY
