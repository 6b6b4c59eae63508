"""Core memory as two blocks of text. Each line is a record, so an edit loses nothing and can be undone."""

from keepsay import _checks as checks
from keepsay._entries import Draft
from keepsay._errors import InputError
from keepsay._log.append import admit, prepare
from keepsay._recall.core import BLOCK_CHARACTERS, block_of, fitting, line_of
from keepsay._records.types import Block
from keepsay._records.writing import amended, anchors, wordless
from keepsay._space import Space
from keepsay._store import record_views
from keepsay._store.records import Statement
from keepsay._store.tables import microseconds, moment
from keepsay._store.users import Tx

MAX_LINES = 2_500


class Core:
    """What is in every context: "human" is who the user is, and "persona" how the agent should behave."""

    def __init__(self, space: Space) -> None:
        self._space = space

    def get(self, block: Block = "human") -> str:
        """One record a line, within 5,000 characters. Records that do not fit stay searchable."""
        with self._space.read() as tx:
            return "\n".join(self._lines(tx, checks.choice("block", block, Block)))

    def set(self, block: Block, text: str) -> str:
        """Makes a record of each new line and marks each missing one as outdated. Gives the block as it then is."""
        checks.choice("block", block, Block)
        if not isinstance(text, str) or len(text) > BLOCK_CHARACTERS:
            raise InputError(
                f"A core block is text of at most {BLOCK_CHARACTERS:,} characters. Use `remember` for more."
            )
        payload = {"kind": "core", "fields": {"block": block}}
        drafts = [Draft(type="write", text=line, payload=payload) for line in map(line_of, text.splitlines()) if line]
        removal, *writes = prepare(self._space, [wordless("Taken out of core memory."), *drafts])
        wanted = {arrival.entry.text: arrival for arrival in writes}
        with self._space.write() as tx:
            shown = self._lines(tx, block)
            arrivals = [arrival for line, arrival in wanted.items() if line not in shown]
            if dropped := [row for line, rows in shown.items() if line not in wanted for row in rows]:
                last_said = moment(record_views.members(tx, dropped)[-1].said_at)
                arrivals.insert(0, amended(removal, {"corrects": anchors(tx, dropped)}, not_before=last_said))
            admit(self._space, tx, arrivals)
            lines = self._lines(tx, block)
        self._space.runtime.wake(self._space.user)
        return "\n".join(lines)

    def _lines(self, tx: Tx, block: Block) -> dict[str, list[Statement]]:
        held = fitting(tx, MAX_LINES, microseconds(self._space.now()))
        lines: dict[str, list[Statement]] = {}
        for row in sorted((row for row in held if block_of(row) == block), key=lambda row: row.order):
            lines.setdefault(line_of(row.text), []).append(row)
        return lines
