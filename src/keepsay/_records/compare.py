"""The compare stage: the judge weighs pairs of statements, and its verdicts are stored and take effect."""

from collections.abc import Callable, Sequence
from contextlib import suppress

from keepsay._base.entries import Entry
from keepsay._base.errors import ModelError, StoreError
from keepsay._extract.understanding import Odds
from keepsay._records.derive import derive_now, doubtful_statements, keep_doubtful
from keepsay._records.pairing import Pair, pairs_for
from keepsay._records.revise import revise
from keepsay._records.store import records, verdicts
from keepsay._records.store.verdicts import MAY_REPLACE, SURELY_REPEATS, Verdict
from keepsay._runtime.user_store import UserStore
from keepsay._store import log
from keepsay._store.users import Tx

# A sentence that the reader doubted becomes a record if it replaces one with these odds.
DOUBTFUL_REPLACES = 0.6
# What has happened stays so, whatever follows. But in these areas it leaves a state, which the next event may end.
STATE_AREAS = ("home", "work", "partner")


def prepare(user_store: UserStore, entries: Sequence[Entry], *, may_download: bool = True) -> Callable[[Tx], None]:
    if (understanding := user_store.runtime.understanding) is None:
        return lambda tx: None
    keys = [entry.key for entry in entries]
    with user_store.read() as tx:
        stored = [row for row in records.by(tx, "event_key", keys) if row.matter]
        ids = {row.id for row in stored}
        doubtful = {row.id: row for row in doubtful_statements(user_store, tx, entries) if row.id not in ids}
        pairs = pairs_for(user_store, tx, [*stored, *doubtful.values()])
    pairs = [(earlier, later) for earlier, later in pairs if earlier.row.id not in doubtful]
    odds = understanding.judge([(earlier.words, later.news) for earlier, later in pairs], may_download=may_download)
    found = [
        Verdict(earlier.row.id, later.row.id, earlier.entry.key, later.entry.key, *each, *later.row.moment)
        for (earlier, later), each in zip(pairs, map(_within_reason, pairs, odds), strict=True)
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


def _within_reason(pair: Pair, odds: Odds) -> Odds:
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
