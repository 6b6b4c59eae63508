"""Picks the pairs of statements that the judge is to weigh: each new one with the few others on the same matter."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from keepsay._base.entries import BLANK, Entry
from keepsay._extract.claims import OWNER, Batch, key_of
from keepsay._extract.prose import prose_of
from keepsay._extract.reading import likeness
from keepsay._records.statements import PACK
from keepsay._records.store import records, verdicts
from keepsay._records.store.records import Statement
from keepsay._records.store.verdicts import Rival
from keepsay._runtime.user_store import UserStore
from keepsay._store import log
from keepsay._store.users import Tx

MAX_RIVALS = 10_000
# Of the rivals that are at least this alike, so many are looked at, and so many of those that qualify are judged.
LEAST_LIKENESS = 0.0
LOOKED_AT, JUDGED = 16, 3
# A rival that is much less alike than the best is not worth the judge's time.
WITHIN_OF_BEST = 0.2
# Past the likest rival, only those that are at least this alike are judged.
FAIR_LIKENESS = 0.35
# The judge reads this much of each statement.
JUDGED_CHARACTERS = 280
# A message this short is mostly its news. The judge reads all of it, since its other sentences often explain it.
SHORT_CHARACTERS = 140
# What a team says of these areas is about things that it shares, so one member's word may replace another's.
SHARED_AREAS = ("software", "business")
_DESCRIBES = re.compile(r"(?:is|are|was|were) ")


class Said(NamedTuple):
    row: Statement
    entry: Entry
    voice: str
    is_alone: bool

    @property
    def words(self) -> str:
        return self.entry.text[self.row.start : self.row.stop][:JUDGED_CHARACTERS]

    @property
    def is_short(self) -> bool:
        return self.is_alone and len(self.entry.text) <= SHORT_CHARACTERS and BLANK not in self.entry.text

    @property
    def news(self) -> str:
        return (self.is_short and prose_of(self.entry).text.strip()) or self.words


Pair = tuple[Said, Said]


def pairs_for(user_store: UserStore, tx: Tx, rows: Sequence[Statement]) -> list[Pair]:
    """A statement looks back in time. One that arrived late also looks ahead, at those that could not see it."""
    if not rows:
        return []
    # While an import is worked through, what lies far beyond this batch would crowd out what came before it.
    last_key = max(row.key for row in rows) or tx.end_key
    rivals = verdicts.rivals(tx, min(last_key + MAX_RIVALS, tx.end_key), MAX_RIVALS)
    rivals = [each for each in rivals if len(each.matter) == len(rows[0].matter or b"")]
    if not rivals:
        return []
    alike = likeness([row.matter or b"" for row in rows], [each.matter for each in rivals])
    near = [(row, side) for row, line in zip(rows, alike, strict=True) for side in _nearest(row, rivals, line)]
    ids = {id for _, side in near for id in side}
    said = _as_said(user_store, tx, rows, [each for each in rivals if each.id in ids])
    pairs = {}
    for row, side in near:
        in_order = {id: sorted((said[id], said[row.id]), key=lambda each: each.row.order) for id in side}
        allowed = {said[id].row.record_id: id for id in reversed(side) if _may_bear_on(*in_order[id])}.values()
        for id in _worth_judging({id: side[id] for id in allowed}, said):
            earlier, later = in_order[id]
            pairs[earlier.row.id, later.row.id] = earlier, later
    return list(pairs.values())


def _as_said(user_store: UserStore, tx: Tx, rows: Sequence[Statement], rivals: Sequence[Rival]) -> dict[str, Said]:
    """By id. The rows need not be stored."""
    entries = log.by_keys(tx, [*(row.event_key for row in rows), *(each.event_key for each in rivals)])
    stored, starts = records.by(tx, "event_key", entries), defaultdict(set)
    for row in stored:
        starts[row.event_key].add(row.start)
    batch, said = Batch(entries=[], profile=user_store.profile(tx)), {}
    for row in (*stored, *rows):
        entry = entries[row.event_key]
        said[row.id] = Said(row, entry, batch.voice_of(entry), is_alone=starts[entry.key] <= {row.start})
    return said


def _nearest(row: Statement, rivals: Sequence[Rival], alike: NDArray[np.float32]) -> Iterator[dict[str, float]]:
    """The likest that were current before the row was said, then the likest that were said after it."""
    places = np.flatnonzero(alike >= LEAST_LIKENESS)
    before: dict[str, float] = {}
    after: dict[str, float] = {}
    for place in places[np.argsort(-alike[places], kind="stable")].tolist():
        rival = rivals[place]
        is_earlier = (rival.said_at, rival.arrival) < row.moment
        side, counts = (before, rival.ended_at >= row.said_at) if is_earlier else (after, not rival.waits)
        if counts and rival.event_key != row.event_key and len(side) < LOOKED_AT:
            side[rival.id] = float(alike[place])
    yield from (before, after)


def _worth_judging(alike: dict[str, float], said: dict[str, Said]) -> set[str]:
    """The likest few, and the last said: of a value that has changed many times, that one is current."""
    best = max(alike.values(), default=0)
    least = min(best, max(best - WITHIN_OF_BEST, FAIR_LIKENESS))
    close = sorted((id for id in alike if alike[id] >= least), key=lambda id: -alike[id])
    return {*close[:JUDGED], *sorted(close, key=lambda id: said[id].row.order)[-1:]}


def _may_bear_on(earlier: Said, later: Said) -> bool:
    old, new = earlier.row, later.row
    if new.trust < old.trust or PACK in (old.trust, new.trust) or new.listed or old.record_id == new.record_id:
        return False
    # A person who saves or corrects a line has seen what was said until then, whatever its date.
    if (old.listed or earlier.entry.type == "correction") and earlier.entry.learned_at > later.entry.learned_at:
        return False
    if _are_told_apart(earlier, later):
        return False
    # What is true of the user holds in every project. Everything else, instructions too, keeps to its scope.
    is_personal = old.kind == "core" and old.subject == OWNER and old.fields.get("block") != "persona"
    if earlier.entry.scope != later.entry.scope and not is_personal:
        return False
    is_shared = old.kind != "core" and all(row.fields.get("area") in SHARED_AREAS for row in (old, new))
    return earlier.voice == later.voice or is_shared or (old.subject == new.subject and old.subject != "")


def _are_told_apart(earlier: Said, later: Said) -> bool:
    """Whether the exact rule already knows that the two are about different things, however alike they read."""
    old, new = earlier.row, later.row
    if old.slot and new.slot:
        # The chair of a firm is not its treasurer, and where it was founded is not by whom.
        are_descriptions = all(row.single_valued == "yes" or _DESCRIBES.match(row.attribute) for row in (old, new))
        return old.subject != new.subject or (old.slot != new.slot and old.value != new.value and are_descriptions)
    slotted, other = (earlier, later) if old.slot else (later, earlier)
    is_about_a_named_thing = slotted.row.slot and slotted.row.subject != slotted.voice and other.row.kind != "core"
    is_the_users_news = other is later and other.row.subject in (OWNER, other.voice) and other.is_short
    return bool(is_about_a_named_thing) and not is_the_users_news and slotted.row.subject not in key_of(other.words)
