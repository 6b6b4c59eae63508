"""The refine stage: a language model reads what the built-in managers have read, one sheet at a time."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from keepsay._consolidate import derive
from keepsay._consolidate.claims import Batch, Claim
from keepsay._consolidate.known import known
from keepsay._consolidate.linker import model as linker
from keepsay._consolidate.managers.meta import read_sheet
from keepsay._consolidate.managers.sheets import LEAD_IN_EVENTS, MAX_CANDIDATES, first_sheet, is_readable
from keepsay._entries import Entry
from keepsay._metering import count_proposals
from keepsay._space import Space
from keepsay._store import jobs, log
from keepsay._store.users import Tx
from keepsay._types import RecordKind


def prepare(space: Space, entries: Sequence[Entry]) -> Callable[[Tx], None]:
    """Reads the first sheet and queues the rest again, so that a failure or a spent budget loses one sheet at most."""
    readable = [entry for entry in entries if is_readable(entry)]
    if not readable or space.llm is None:
        return lambda tx: None
    with space.read() as tx:
        openers = {entry.session: entry for entry in reversed(readable) if entry.type == "message"}
        earlier = [each for entry in openers.values() for each in log.before(tx, entry, LEAD_IN_EVENTS)]
        sheet = first_sheet(Batch(entries=readable, profile=space.profile(tx), earlier=earlier))

    def find_known(events: Sequence[Entry], kinds: Sequence[RecordKind]) -> list[Claim]:
        with space.read() as tx:
            return known(tx, events, kinds, MAX_CANDIDATES)

    outcome = read_sheet(space.llm, sheet, find_known)
    link = linker.prepare(space, sheet)
    count = len(sheet.events)

    def apply(tx: Tx) -> None:
        derive.accept(space, tx, replace(sheet.batch, entries=readable[:count]), outcome.claims)
        link(tx)
        count_proposals(tx, space.now(), len(outcome.claims), outcome.dropped)
        jobs.add_again(tx, [entry.key for entry in readable[count:]], ("refine",))

    return apply
