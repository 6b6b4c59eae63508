"""Reflection: rewordings count as repeats, and what keeps happening becomes a habit."""

import re
from collections import defaultdict
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta

from keepsay._base.entries import derived_id
from keepsay._extract.claims import Claim
from keepsay._records.revise import revise
from keepsay._records.store import records
from keepsay._records.store.records import Statement
from keepsay._store.tables import compact_json
from keepsay._store.users import Tx
from keepsay._text.dates import find_dates
from keepsay._text.words import fold

OCCASIONS = 3
LONGEST_OCCASION = timedelta(days=7)
MAX_EPISODE_CHARACTERS = 300

_FILLERS = frozenset({"a", "an", "the", "also", "really", "just", "actually", "again", "still", "truly"})
_SPELLED_DATE = re.compile(r" \([^()]*\d{4}\)")
_ANY_DAY = datetime(2000, 1, 1, tzinfo=UTC)


def gist(text: str) -> str:
    """What rewordings share. Order, numbers, signs and tense all count, and "A" is an article only at the start."""
    words = [word.strip('.,;:!"“”') for word in text.split()]
    kept = [word for place, word in enumerate(words) if (word if place else word.lower()) not in _FILLERS]
    return fold(" ".join(filter(None, kept or words))) or text.strip()


def habit_of(claim: Claim) -> str:
    """What was done, if this is an episode on a known occasion: one thing told three times is no habit."""
    has_happened = claim.kind == "episodic" and claim.fields.get("type") == "event"
    is_dated = claim.at and claim.until and claim.until - claim.at <= LONGEST_OCCASION
    return _undated(claim.text) if has_happened and is_dated and len(claim.text) <= MAX_EPISODE_CHARACTERS else ""


def reflect(tx: Tx, *, added: Sequence[Statement] = (), removed: Sequence[Statement] = ()) -> None:
    """Keeps habits in step with their episodes, each of which is a source of its habit."""
    news = {row.habit for row in added if row.habit}
    settled = {row.fact for row in records.open_at(tx, "fact", news, (records.FOREVER, records.FOREVER))}
    new = [_habit(row) for row in added if row.habit in settled]
    gone: list[Statement] = []
    groups = defaultdict(list)
    for row in records.by(tx, "habit", news - settled | {row.habit for row in removed if row.habit}):
        groups[row.habit].append(row)
    for group in groups.values():
        held = {row.id: row for row in group if row.maker == "habit"}
        episodes = [row for row in group if row.maker != "habit"]
        if len({row.valid_from for row in episodes}) >= OCCASIONS:
            new += (habit for habit in map(_habit, episodes) if habit.id not in held)
        else:
            gone += held.values()
    revise(tx, added=new, removed=gone)


def _habit(episode: Statement) -> Statement:
    assert episode.habit
    return episode._replace(
        id=derived_id(episode.id, "habit"),
        kind="semantic",
        maker="habit",
        text=f"Time and again: {_undated(episode.text)}",
        fact=episode.habit,
        valid_until=None,
        details=compact_json({"name": episode.fields.get("actor"), "type": "habit"}),
    )


def _undated(text: str) -> str:
    text = _SPELLED_DATE.sub("", text)
    for date in reversed(find_dates(text, _ANY_DAY)):
        text = re.sub(r"(?i)\b(?:on|in|at) $", "", text[: date.start]).rstrip() + text[date.end :]
    return re.sub(r" again\b", "", text).lstrip(", ")
