"""The refine stage: a language model reads what the built-in managers have read, one sheet at a time."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from keepsay._base.entries import Entry
from keepsay._base.types import RecordKind
from keepsay._extract.claims import Batch, Claim
from keepsay._extract.llm.meta import read_sheet
from keepsay._extract.llm.sheets import LEAD_IN_EVENTS, MAX_CANDIDATES, first_sheet, is_readable
from keepsay._graph.linker import llm as linker
from keepsay._records import derive
from keepsay._records.nearest import known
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
        sheet = first_sheet(Batch(entries=readable, profile=user_store.profile(tx), earlier=earlier))

    def find_known(events: Sequence[Entry], kinds: Sequence[RecordKind]) -> list[Claim]:
        with user_store.read() as tx:
            return known(tx, events, kinds, MAX_CANDIDATES)

    outcome = read_sheet(user_store.llm, sheet, find_known)
    link = linker.prepare(user_store, sheet)
    count = len(sheet.events)

    def apply(tx: Tx) -> None:
        derive.accept(user_store, tx, replace(sheet.batch, entries=readable[:count]), outcome.claims)
        link(tx)
        count_proposals(tx, user_store.now(), len(outcome.claims), outcome.dropped)
        jobs.add_again(tx, [entry.key for entry in readable[count:]], ("refine",))

    return apply
