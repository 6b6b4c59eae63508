"""The refine stage: a language model reads what the built-in models have read, one sheet at a time."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from keepsay._base.entries import Entry
from keepsay._base.errors import ModelError
from keepsay._base.types import RecordKind
from keepsay._extract.claims import Batch, Claim
from keepsay._extract.llm.meta import Dropped, read_sheet
from keepsay._extract.llm.screening import has_nothing_to_keep
from keepsay._extract.llm.sheets import LEAD_IN_EVENTS, MAX_CANDIDATES, first_sheet, is_readable
from keepsay._graph.linker import llm as linker
from keepsay._records.accepting import accept
from keepsay._records.nearest import known
from keepsay._records.store import dropped, readings
from keepsay._runtime.metering import count_proposals
from keepsay._runtime.user_store import UserStore
from keepsay._store import jobs, log
from keepsay._store.users import Tx


def prepare(user_store: UserStore, entries: Sequence[Entry]) -> Callable[[Tx], None]:
    """Reads the first sheet and queues the rest again, so that a failure or a spent budget loses one sheet at most."""
    readable = [entry for entry in entries if is_readable(entry)]
    if not readable or user_store.llm is None:
        return lambda tx: None
    with user_store.read() as tx:
        openers = {entry.session: entry for entry in reversed(readable) if entry.type == "message"}
        earlier = [each for entry in openers.values() for each in log.before(tx, entry, LEAD_IN_EVENTS)]
        found = readings.of_events(tx, (entry.key for entry in readable))
        batch = Batch(entries=readable, profile=user_store.profile(tx), earlier=earlier, readings=found)
    sheet = replace(first_sheet(batch, has_nothing_to_keep), likeness=partial(_likeness, user_store))

    def find_known(events: Sequence[Entry], kinds: Sequence[RecordKind]) -> list[Claim]:
        with user_store.read() as tx:
            return known(tx, events, kinds, MAX_CANDIDATES)

    outcome = read_sheet(user_store.llm, sheet, find_known)
    link = linker.prepare(user_store, sheet) if sheet.events else lambda tx: None
    count = len(sheet.batch.entries)

    def apply(tx: Tx) -> None:
        accept(user_store, tx, sheet.batch, outcome.claims)
        link(tx)
        if sheet.events:
            reasons = Counter(str(each.error.reason) for each in outcome.dropped)
            count_proposals(tx, user_store.now(), len(outcome.claims), reasons)
            dropped.add(tx, list(map(_as_row, outcome.dropped)))
        jobs.add_again(tx, [entry.key for entry in readable[count:]], ("refine",))

    return apply


def _likeness(user_store: UserStore, text: str, others: Sequence[str]) -> float:
    """With no embedder to be had, nothing is alike, and a proposal must keep to the event's words."""
    try:
        vectors = user_store.runtime.embedding.embed([text, *others], stored_with=None)
    except ModelError:
        return 0.0
    return float((vectors[1:] @ vectors[0]).max())


def _as_row(each: Dropped) -> dropped.Row:
    proposal, error = each.proposal, each.error
    return dropped.Row(each.entry.key, each.manager.kind, proposal.wording, proposal.quote, error.reason, error.detail)
