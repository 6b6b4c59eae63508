"""Lets the hook and an import of the same conversation recognise each other's turns.

They share no id for a message: the hook never sees a transcript's line. They share the session, the words and, in
newer versions of Claude Code, the id of the prompt.
"""

from collections import Counter
from collections.abc import Sequence

from keepsay._base.entries import Draft, Entry, derived_id, stable_hash
from keepsay._store import log
from keepsay._store.filters import Filters, keys
from keepsay._store.users import Tx
from keepsay._text.secrets import without_vault

HOOK, IMPORT = "claude-code-hook", "claude-code"
# The key under which an imported message's payload holds the id of the prompt that it is, or answers.
PROMPT = "prompt"


def hook_ref(prompt_id: str, role: str, text: str) -> str:
    return derived_id(prompt_id, role, text)


def imported_turn(tx: Tx, turn: Draft, prompt_id: str) -> Entry | None:
    """The imported message that is this turn of the hook's. The same words under another prompt are a new turn."""
    words = _words(turn)
    for entry in reversed(_of_session(tx, turn.session, IMPORT)):
        if (not prompt_id or entry.payload.get(PROMPT, prompt_id) == prompt_id) and _words(entry) == words:
            return entry
    return None


class HookedTurns:
    """What the hook has stored of one transcript. Each turn stands for one message, so a second "yes" is kept."""

    def __init__(self) -> None:
        self._unmatched: dict[str | None, Counter[tuple[str, str]]] = {}

    def holds(self, tx: Tx, parts: Sequence[Draft]) -> bool:
        """Whether the hook has stored these consecutive parts of a message as one turn, even if since forgotten."""
        first, words = parts[0], (parts[0].role, "".join(_words(part)[1] for part in parts))
        if first.session not in self._unmatched:
            self._unmatched[first.session] = Counter(map(_words, _of_session(tx, first.session, HOOK)))
        unmatched, prompt_id = self._unmatched[first.session], (first.payload or {}).get(PROMPT)
        if words in unmatched:
            if not unmatched[words] or log.by_refs(tx, [stable_hash(IMPORT, first.ref)]):
                return False
            unmatched[words] -= 1
            return True
        # Only the ref is left of a forgotten turn, and a resumed conversation has another session.
        texts = {joint.join(part.text for part in parts) for joint in ("\n", "\n\n")} if prompt_id else set()
        return bool(log.by_refs(tx, (stable_hash(HOOK, hook_ref(str(prompt_id), first.role, text)) for text in texts)))


def _of_session(tx: Tx, session: str | None, source: str) -> list[Entry]:
    return list(log.by_keys(tx, keys(tx, Filters(session=(session,), source=(source,)))).values())


def _words(turn: Draft | Entry) -> tuple[str, str]:
    """Without white space, which the two spell differently, and without secrets, which the log holds sealed."""
    return turn.role, "".join(without_vault(turn.text, "").split())
