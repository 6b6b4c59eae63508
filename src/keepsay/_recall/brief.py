"""A project's brief: what a coding agent should know before the first question, as it stands now."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import tzinfo
from itertools import zip_longest

from keepsay._base.types import REFERENCE_LENGTH
from keepsay._recall.pack import CLOSING, OPENING
from keepsay._recall.quote import as_data
from keepsay._records.core_lines import block_of, core_lines, line_of
from keepsay._records.explicit import WRITTEN
from keepsay._records.store import record_views, records
from keepsay._records.store.records import NOW, Statement
from keepsay._records.successors import newer_value, probable_updates
from keepsay._runtime.user_store import UserStore
from keepsay._store import log
from keepsay._store.filters import Filters, keys, keys_in_time_order
from keepsay._store.tables import microseconds, moment
from keepsay._store.users import Tx
from keepsay._tasks import store as task_store
from keepsay._tasks.store import Node
from keepsay._tasks.tree import describe
from keepsay._text.tokens import estimate_tokens, truncate

LINE_TOKENS = 90
# How far back the brief looks among tasks, and among what was said outside any project.
TASKS_READ, UNSCOPED_READ = 200, 1_000

INSTRUCTIONS = "Standing instructions that the user gave in this project"
DECISIONS = "Decisions and conventions, newest first"
LESSONS = "Lessons and procedures"
TASKS = "Unfinished tasks"
LATELY = "Latest happenings and plans"
USER = "The user"
MOST_LINES = {INSTRUCTIONS: 30, DECISIONS: 40, LESSONS: 10, TASKS: 5, LATELY: 5, USER: 20}


def brief(user_store: UserStore, scopes: Sequence[str], max_tokens: int) -> str:
    """Empty if nothing is known. `scopes` are those of one project."""
    now = microseconds(user_store.now())
    with user_store.read() as tx:
        zone = user_store.zone(tx)
        sections: dict[str, list[str]] = {heading: [] for heading in MOST_LINES}
        for heading, rows in _by_heading(tx, _current_records(tx, scopes, now)).items():
            sections[heading] = list(_lines(tx, rows, zone))
        for root in _of_project(tx, task_store.across_tasks(tx, "open", most=TASKS_READ), scopes):
            if len(sections[TASKS]) < MOST_LINES[TASKS] and (task := describe(tx, root)).status == "open":
                sections[TASKS].append(_line(task.id, microseconds(task.updated_at), task.goal, zone))
        sections[USER] += (_item(line.text) for line in core_lines(tx, now, NOW, (None,)))
    return _laid_out(sections, max_tokens)


def _current_records(tx: Tx, scopes: Sequence[str], now: int) -> list[Statement]:
    """Those of the project and of its tasks, and what was said of software outside any project. Newest first."""
    lessons = _of_project(tx, task_store.across_tasks(tx, "experience", most=TASKS_READ), scopes)
    own = [*keys(tx, Filters(scope=tuple(scopes))), *(node.key for node in lessons)]
    outside = Filters(scope=(None,), source=(None,))
    latest = keys_in_time_order(tx, outside, limit=UNSCOPED_READ, beyond=None, newest_first=True)
    unscoped = records.by(tx, "event_key", latest)
    on_software = {row.event_key for row in unscoped if row.fields.get("area") == "software"}
    rows = records.by(tx, "event_key", own)
    rows += (row for row in unscoped if row.event_key in on_software and row.kind != "core")
    current = (row for row in _whole_or_parts(rows) if not row.is_outdated() and not row.has_expired(now))
    return record_views.heads(tx, sorted(current, key=lambda row: row.order, reverse=True))


def _whole_or_parts(rows: Sequence[Statement]) -> Iterator[Statement]:
    """A write of several facts is shown whole until one of them is outdated, and from then on fact by fact."""
    by_event = defaultdict(list)
    for row in rows:
        by_event[row.event_key].append(row)
    for stated in by_event.values():
        whole = max((row for row in stated if row.maker == "write"), key=lambda row: row.stop - row.start, default=None)
        parts = [row for row in stated if row is not whole]
        yield from [whole] if whole and not any(part.is_outdated() for part in parts) else parts


def _by_heading(tx: Tx, rows: Sequence[Statement]) -> dict[str, list[Statement]]:
    found: defaultdict[str, list[Statement]] = defaultdict(list)
    entries = log.by_keys(tx, (row.event_key for row in rows))
    for row in rows:
        entry = entries[row.event_key]
        # An agent's own replies and notes are found by search. Repeating them here would lend them the user's voice.
        is_told = entry.type in WRITTEN or (entry.type == "message" and entry.role == "user")
        if is_told and not entry.from_pack and (heading := _heading(tx, row)):
            found[heading].append(row)
    return {heading: listed[: MOST_LINES[heading]] for heading, listed in found.items()}


def _lines(tx: Tx, rows: Sequence[Statement], zone: tzinfo) -> Iterator[str]:
    """Where the judge is unsure of a replacement it is often wrong, so the older line is marked, not left out."""
    updates = probable_updates(tx, {place: [row] for place, row in enumerate(rows)}, NOW)
    for place, row in enumerate(rows):
        newer = updates.get(place) or newer_value(tx, [row], NOW)
        doubt = f" (perhaps replaced by [{newer.record_id[:REFERENCE_LENGTH]}])" if newer else ""
        yield _line(row.id, row.said_at, row.text, zone) + doubt


def _heading(tx: Tx, row: Statement) -> str | None:
    if row.kind == "core":
        return INSTRUCTIONS if block_of(row) == "persona" else USER
    if row.kind == "episodic":  # A change that outdated a decision is the decision now.
        return DECISIONS if row.matter and records.by(tx, "ended_by", [row.id]) else LATELY
    return {"semantic": DECISIONS, "procedural": LESSONS}.get(row.kind)


def _of_project(tx: Tx, nodes: Sequence[Node], scopes: Sequence[str]) -> list[Node]:
    """The nodes of tasks that were started in the project, or in none."""
    tasks = [node.payload.get("task", node.id) for node in nodes]
    here = {id for id, root in log.by_ids(tx, tasks).items() if root.scope in (*scopes, None)}
    return [node for node, task in zip(nodes, tasks, strict=True) if task in here]


def _line(id: str, at: int, text: str, zone: tzinfo) -> str:
    return _item(f"[{id[:REFERENCE_LENGTH]}] {moment(at).astimezone(zone).date()} {text}")


def _item(text: str) -> str:
    return "- " + as_data(truncate(line_of(text), LINE_TOKENS))


def _laid_out(sections: dict[str, list[str]], max_tokens: int) -> str:
    """The sections take turns at the room, so that a long one cannot crowd out another."""
    headings = {heading: f"# {heading}" for heading, lines in sections.items() if lines}
    room = max_tokens - estimate_tokens("\n".join([OPENING, *headings.values(), CLOSING]))
    kept: dict[str, list[str]] = {heading: [] for heading in sections}
    for turn in zip_longest(*(lines[: MOST_LINES[heading]] for heading, lines in sections.items())):
        for heading, line in zip(sections, turn, strict=True):
            if line and (cost := estimate_tokens(line) + 1) <= room:
                kept[heading].append(line)
                room -= cost
    body = [line for heading, lines in kept.items() if lines for line in (headings[heading], *lines)]
    return "\n".join([OPENING, *body, CLOSING]) if body else ""
