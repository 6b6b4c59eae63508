"""Core memory as two blocks of text. Each line is a record, so an edit loses nothing and can be undone."""

import re

from keepsay._base import checks
from keepsay._base.entries import Draft, stable_hash
from keepsay._base.errors import InputError
from keepsay._log.append import admit, prepare
from keepsay._records.amending import RESTORING, admit_edit, uphold, wordless
from keepsay._records.core_lines import BLOCK_CHARACTERS, block_of, fitting, line_of
from keepsay._records.store.records import Statement
from keepsay._records.types import Block, CoreBlock
from keepsay._runtime.user_store import UserStore
from keepsay._store.tables import microseconds
from keepsay._store.users import Tx

MAX_LINES = 2_500

# A version is a short hash of each line that was shown. So it holds through a rebuild, and in a synced store.
_MARK = re.compile("[0-9a-f]{8}")
_VERSION = re.compile(rf"v(?:{_MARK.pattern}){{0,{MAX_LINES}}}")


class Core:
    """What is in every context: "human" is who the user is, and "persona" how the agent should behave."""

    def __init__(self, user_store: UserStore) -> None:
        self._user_store = user_store

    def get(self, block: Block = "human") -> str:
        """One record a line, within 5,000 characters. Records that do not fit stay searchable."""
        return self.read(block).text

    def read(self, block: Block = "human") -> CoreBlock:
        """The block's text, with its version."""
        with self._user_store.read() as tx:
            lines = self._lines(tx, checks.choice("block", block, Block))
        return CoreBlock(text="\n".join(lines), version="v" + "".join(map(_mark, lines)))

    def set(self, block: Block, text: str, *, version: str | None = None) -> str:
        """Makes a record of each new line and marks each missing one as outdated. Gives the block as it then is.

        With the `version` that was read, only your changes are saved: lines that have come since stay, and lines that
        have gone since stay gone.
        """
        checks.choice("block", block, Block)
        if not isinstance(text, str) or len(text) > BLOCK_CHARACTERS:
            raise InputError(
                f"A core block is text of at most {BLOCK_CHARACTERS:,} characters. Use `remember` for more."
            )
        if version is not None and not (isinstance(version, str) and _VERSION.fullmatch(version)):
            raise InputError(
                "That is not a version of a core block. Read the block again, and pass its version as it is."
            )
        payload = {"kind": "core", "fields": {"block": block}, "listed": True}
        drafts = [Draft(type="write", text=line, payload=payload) for line in map(line_of, text.splitlines()) if line]
        removal, restoring, *writes = prepare(
            self._user_store, [wordless("Taken out of core memory."), RESTORING, *drafts]
        )
        wanted = {arrival.entry.text: arrival for arrival in writes}
        with self._user_store.write() as tx:
            shown = self._lines(tx, block)
            seen = frozenset(map(_mark, shown) if version is None else _MARK.findall(version, 1))
            dropped = [row for line in shown if line not in wanted and _mark(line) in seen for row in shown[line]]
            new = [arrival for line, arrival in wanted.items() if line not in shown and _mark(line) not in seen]
            admit_edit(self._user_store, tx, removal, "corrects", dropped)
            uphold(self._user_store, tx, restoring, admit(self._user_store, tx, new))
            lines = self._lines(tx, block)
        self._user_store.runtime.wake(self._user_store.user)
        return "\n".join(lines)

    def _lines(self, tx: Tx, block: Block) -> dict[str, list[Statement]]:
        held = fitting(tx, MAX_LINES, microseconds(self._user_store.now()))
        lines: dict[str, list[Statement]] = {}
        for row in sorted((row for row in held if block_of(row) == block), key=lambda row: row.order):
            lines.setdefault(line_of(row.text), []).append(row)
        return lines


def _mark(line: str) -> str:
    return f"{stable_hash(line) % 16**8:08x}"
