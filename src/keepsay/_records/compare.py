"""The compare stage: each new statement meets the few others about the same matter, and the judge weighs each pair."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from keepsay._base.entries import BLANK, Entry
from keepsay._base.errors import ModelError, StoreError
from keepsay._extract.claims import OWNER, Batch, key_of
from keepsay._extract.prose import prose_of
from keepsay._extract.reading import likeness
from keepsay._extract.understanding import Odds, Understanding
from keepsay._records.derive import derive_now, doubtful_statements, keep_doubtful
from keepsay._records.revise import revise
from keepsay._records.statements import PACK
from keepsay._records.store import records, verdicts
from keepsay._records.store.records import Statement
from keepsay._records.store.verdicts import MAY_REPLACE, SURELY_REPEATS, Rival, Verdict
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
# A sentence that the reader doubted becomes a record if it replaces one with these odds.
DOUBTFUL_REPLACES = 0.6
# The judge reads this much of each statement.
JUDGED_CHARACTERS = 280
# A message this short is mostly its news. The judge reads all of it, since its other sentences often explain it.
SHORT_CHARACTERS = 140
# What a team says of these areas is about things that it shares, so one member's word may replace another's.
SHARED_AREAS = ("software", "business")
# What has happened stays so, whatever follows. But in these areas it leaves a state, which the next event may end.
STATE_AREAS = ("home", "work", "partner")

_DESCRIBES = re.compile(r"(?:is|are|was|were) ")


class _Said(NamedTuple):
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


def prepare(user_store: UserStore, entries: Sequence[Entry], *, may_download: bool = True) -> Callable[[Tx], None]:
    keys, understanding = [entry.key for entry in entries], user_store.runtime.understanding
    with user_store.read() as tx:
        stored = [row for row in records.by(tx, "event_key", keys) if row.matter]
        ids = {row.id for row in stored}
        doubtful = {row.id: row for row in doubtful_statements(user_store, tx, entries) if row.id not in ids}
        pairs = _pairs(user_store, tx, [*stored, *doubtful.values()])
    pairs = [(earlier, later) for earlier, later in pairs if earlier.row.id not in doubtful]
    odds = _judged(understanding, pairs, may_download) if understanding else []
    found = [
        Verdict(earlier.row.id, later.row.id, earlier.entry.key, later.entry.key, *each, *later.row.moment)
        for (earlier, later), each in zip(pairs, map(_within_reason, pairs, odds), strict=False)
        if each.replaces >= MAY_REPLACE or each.repeats >= SURELY_REPEATS
    ]
    changing = {each.later for each in found if each.replaces >= DOUBTFUL_REPLACES}

    def apply(tx: Tx) -> None:
        keep_doubtful(user_store, tx, [row for id, row in doubtful.items() if id in changing])
        _save(user_store, tx, keys, found)

    return apply


def compare_now(user_store: UserStore, entry: Entry) -> None:
    """Lets an explicit write take effect at once. If the judge or the disk fails it, the slow path does it."""
    with suppress(ModelError, StoreError):
        save = prepare(user_store, [entry], may_download=False)
        with user_store.write() as tx:
            save(tx)


def _judged(understanding: Understanding, pairs: Sequence[tuple[_Said, _Said]], may_download: bool) -> list[Odds]:
    """A reason can distract the judge from the news that it explains, so that news is also judged alone."""
    words = [(earlier.words, later.news) for earlier, later in pairs]
    odds = understanding.judge(words, may_download=may_download)
    again = {
        place: (earlier, later.partition(" because ")[0])
        for place, (earlier, later) in enumerate(words)
        if " because " in later and odds[place].replaces >= DOUBTFUL_REPLACES
    }
    for place, alone in zip(again, understanding.judge(list(again.values())), strict=True):
        odds[place] = max(odds[place], alone)
    return odds


def _within_reason(pair: tuple[_Said, _Said], odds: Odds) -> Odds:
    """The judge sees only words. The same words on another day, or with another value, are no repeat."""
    old, new = (each.row for each in pair)
    have_happened = old.fields.get("type") == new.fields.get("type") == "event"
    if have_happened and old.fields.get("area") not in STATE_AREAS:
        odds = odds._replace(replaces=min(odds.replaces, MAY_REPLACE))
    has_other_value = old.slot and old.slot == new.slot and old.value != new.value
    may_repeat = old.valid_from == new.valid_from and old.trust == new.trust and not has_other_value
    return odds if may_repeat and (old.kind == "vault") == (new.kind == "vault") else odds._replace(repeats=0)


def _save(user_store: UserStore, tx: Tx, event_keys: Sequence[int], found: Sequence[Verdict]) -> None:
    """The verdicts found take the place of any that these events had, as the later of a pair."""
    ids = {row.id for row in records.by(tx, "id", (id for each in found for id in each[:2]))}
    new = [each for each in found if ids.issuperset(each[:2])]
    pairs = {each[:2] for each in new}
    held = {*verdicts.by(tx, "later_event_key", event_keys), *verdicts.by(tx, "earlier_event_key", event_keys)}
    old = [each for each in held if each.later_event_key in event_keys or each[:2] in pairs]
    if set(old) == set(new):
        return
    verdicts.remove(tx, old)
    verdicts.add(tx, new)
    affected = {each.later_event_key for each in (*old, *new) if each.is_sure}
    derive_now(user_store, tx, list(log.by_keys(tx, affected).values()))
    revise(tx, edited=records.by(tx, "id", (each.earlier for each in (*old, *new))))


def _pairs(user_store: UserStore, tx: Tx, rows: Sequence[Statement]) -> list[tuple[_Said, _Said]]:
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
    others = records.by(tx, "id", (id for _, side in near for id in side))
    entries = log.by_keys(tx, (row.event_key for row in (*rows, *others)))
    batch = Batch(entries=[], profile=user_store.profile(tx))
    starts = defaultdict(set)
    for row in records.by(tx, "event_key", entries):
        starts[row.event_key].add(row.start)
    said = {}
    for row in (*rows, *others):
        entry = entries[row.event_key]
        said[row.id] = _Said(row, entry, batch.voice_of(entry), is_alone=starts[entry.key] <= {row.start})
    pairs = {}
    for row, side in near:
        in_order = {id: sorted((said[id], said[row.id]), key=lambda each: each.row.order) for id in side}
        allowed = {said[id].row.record_id: id for id in reversed(side) if _may_bear_on(*in_order[id])}.values()
        for id in _worth_judging({id: side[id] for id in allowed}, said):
            earlier, later = in_order[id]
            pairs[earlier.row.id, later.row.id] = earlier, later
    return list(pairs.values())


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


def _worth_judging(alike: dict[str, float], said: dict[str, _Said]) -> set[str]:
    """The likest few, and the last said: of a value that has changed many times, that one is current."""
    best = max(alike.values(), default=0)
    least = min(best, max(best - WITHIN_OF_BEST, FAIR_LIKENESS))
    close = sorted((id for id in alike if alike[id] >= least), key=lambda id: -alike[id])
    return {*close[:JUDGED], *sorted(close, key=lambda id: said[id].row.order)[-1:]}


def _may_bear_on(earlier: _Said, later: _Said) -> bool:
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


def _are_told_apart(earlier: _Said, later: _Said) -> bool:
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
