"""The export format: JSON Lines with a header, the log's entries, and a closing count."""

import json
import re
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

from keepsay._base import checks
from keepsay._base.entries import BLANK, Draft, Entry, is_id
from keepsay._base.errors import InputError
from keepsay._base.types import Profile
from keepsay._exchange import import_history
from keepsay._exchange.payloads import check_payload
from keepsay._exchange.store import imports as import_store
from keepsay._log import profile
from keepsay._log.append import MAX_ENTRY_CHARACTERS, Arrival, Outcome, admit, sealed
from keepsay._log.expiry import expire
from keepsay._log.intake import check
from keepsay._runtime.user_store import UserStore
from keepsay._store import log, users
from keepsay._store.tables import chunks
from keepsay._store.users import Tx
from keepsay._text.dates import parse_time
from keepsay._text.secrets import PLACEHOLDER
from keepsay._vault import store as stored
from keepsay._vault.intake import VAULT, sealed_values
from keepsay._vault.reseal import Resealer

FORMAT = "keepsay"
VERSION = 1
PAGE = 200
KEY_NOTICE = (
    "The vault's values are encrypted. Importing them needs the key of the store that wrote this file:"
    " its KEEPSAY_VAULT_KEY, or else vault.key in its config folder."
)

_LOCAL = ("key", "superseded")
_TIMES = ("at", "learned_at", "expires_at")
# What Keepsay puts in place of secrets, forgotten words and unstorable characters can be longer than they were.
_REPLACEMENT = re.compile(f"{PLACEHOLDER.pattern}|[{BLANK}\ufffd]")


def export_lines(user_store: UserStore) -> Iterator[str]:
    expire(user_store, thorough=True)
    with user_store.read() as tx:
        notice = {"vault": KEY_NOTICE} if stored.values(tx) else {}
        header = {"format": FORMAT, "version": VERSION, **notice, "user": user_store.user, "profile": users.profile(tx)}
        header["imports"] = import_history.listed(tx)
    yield _line(header)
    key = count = 0
    while True:
        with user_store.read() as tx:
            page = with_attachments(user_store, tx, log.after(tx, key, PAGE))
            holders = import_store.holders(tx, [arrival.entry.key for arrival in page])
        if not page:
            break
        for arrival in page:
            held_by = holders.get(arrival.entry.key)
            yield _line(encode(arrival) | ({"held_by": held_by} if held_by else {}))
        key, count = page[-1].entry.key, count + len(page)
    yield _line({"end": count})


def restore(
    user_store: UserStore,
    lines: Iterable[str],
    *,
    vault_key: str | None = None,
    warn: Callable[[str], object] = warnings.warn,
) -> Iterator[Outcome]:
    """Adds an export's entries under their own ids. Doing it again, or after an interruption, adds what is missing."""
    rows = _rows(lines)
    header = _header(next(rows, (1, {}))[1])
    chosen, history = header.get("profile") or {}, import_history.History(header.get("imports", []))
    with user_store.read() as tx:
        has_profile = bool(users.profile(tx).keys() - {users.OPENED_WITH})
    if isinstance(chosen, dict) and not has_profile:
        profile.change(user_store, **{name: chosen.get(name) for name in Profile.__dataclass_fields__})
    resealer = Resealer(user_store, vault_key)
    for page in chunks(_arrivals(user_store, rows), PAGE):
        arrivals = [_resealed(arrival, resealer) for arrival, _ in page]
        values = [value for each in arrivals for value in sealed_values(each.attachments.get(VAULT, ()))]
        with user_store.write() as tx:
            outcomes = admit(user_store, tx, arrivals)
            stored.add_missing(tx, values)  # An earlier import may have brought their entries, but lacked the key.
            held = log.by_ids(tx, (arrival.entry.id for arrival in arrivals))
            history.restore(tx, ((held[each.entry.id], holders) for each, holders in page if each.entry.id in held))
        user_store.runtime.wake(user_store.user)
        yield from outcomes
    if warning := resealer.warning():
        warn(warning)


def with_attachments(user_store: UserStore, tx: Tx, entries: Sequence[Entry]) -> list[Arrival]:
    keys = [entry.key for entry in entries]
    by_kind = {kind.name: kind.attachments(tx, keys) for kind in user_store.runtime.derived}
    return [
        Arrival(entry, {name: held[entry.key] for name, held in by_kind.items() if entry.key in held})
        for entry in entries
    ]


def encode(arrival: Arrival) -> dict[str, Any]:
    values: dict[str, Any] = vars(arrival.entry) | {"attachments": arrival.attachments}
    return {
        name: value.isoformat() if name in _TIMES else value
        for name, value in values.items()
        if name not in _LOCAL and value not in (None, {})
    }


def decode(user_store: UserStore, row: Mapping[str, Any]) -> Arrival:
    """Checks a row as strictly as any other input: the file may have been edited."""
    if missing := [
        name for name in ("id", "type", "text", "at", "learned_at", "origin", "sequence") if name not in row
    ]:
        raise InputError(f'An entry has no "{missing[0]}".')
    numbers = (row["sequence"], row.get("ref_hash", 0))
    if not is_id(row["id"]) or not all(isinstance(each, int) and -(2**63) <= each < 2**63 for each in numbers):
        raise InputError("An entry's id, sequence or ref_hash is not one that Keepsay wrote.")
    is_tombstone = row["type"] == "tombstone"
    given = {name: row[name] for name in Draft.__dataclass_fields__ if name in row}
    if is_tombstone:
        given["text"] = "-"
    entry = _checked(given, parse_time(row["learned_at"], UTC))
    entry = replace(entry, id=row["id"], origin=checks.label("origin", row["origin"]), sequence=row["sequence"])
    entry = replace(entry, ref_hash=row.get("ref_hash", entry.ref_hash))
    check_payload(entry)
    if is_tombstone:
        return Arrival(replace(entry, text=""))
    # Tombstones blank by position, so sealing more of a blanked text would move other words under them.
    arrival = Arrival(entry) if entry.is_blanked else sealed(user_store, entry)
    attached = checks.json_object("attachments", row.get("attachments"), MAX_ENTRY_CHARACTERS)
    for name, items in arrival.attachments.items():
        attached[name] = [*attached.get(name, ()), *items]
    return Arrival(arrival.entry, attached)


def _checked(given: Mapping[str, Any], learned_at: datetime) -> Entry:
    """Checks an exported entry. Size limits apply to what was first given, so a placeholder counts as one character."""
    try:
        spelled = checks.storable(json.dumps(given, ensure_ascii=False))
        whole, short = json.loads(spelled), json.loads(_REPLACEMENT.sub("x", spelled))
    except RecursionError as error:
        raise InputError("An entry is nested too deeply.") from error
    entry = check(Draft(**short), UTC, learned_at)
    grown = {name: value for name, value in whole.items() if value != short[name] and name not in _TIMES}
    for name, value in grown.items():
        is_json = name in ("metadata", "payload")
        grown[name] = checks.json_object(name, value, len(spelled.encode())) if is_json else checks.string(name, value)
    return replace(entry, **grown)


def _resealed(arrival: Arrival, resealer: Resealer) -> Arrival:
    values = resealer.resealed(sealed_values(arrival.attachments.get(VAULT, ())))
    return Arrival(arrival.entry, {**arrival.attachments, VAULT: [*map(vars, values)]})


def _line(row: Mapping[str, Any]) -> str:
    return json.dumps(row, ensure_ascii=False) + "\n"


def _rows(lines: Iterable[str]) -> Iterator[tuple[int, Mapping[str, Any]]]:
    for number, line in enumerate(lines, 1):
        if line.strip():
            try:
                row = json.loads(line)
            except (ValueError, RecursionError) as error:
                raise InputError(f"Line {number} of the export is not JSON; the file may be cut short.") from error
            if not isinstance(row, dict):
                raise InputError(f"Line {number} of the export is not a JSON object.")
            yield number, row


def _header(row: Mapping[str, Any]) -> Mapping[str, Any]:
    if row.get("format") != FORMAT:
        raise InputError("This is not a Keepsay export: its first line does not name the format.")
    if row.get("version") != VERSION:
        raise InputError(f"The export has version {row.get('version')!r}, from a newer Keepsay. Upgrade to read it.")
    return row


def _arrivals(
    user_store: UserStore, rows: Iterator[tuple[int, Mapping[str, Any]]]
) -> Iterator[tuple[Arrival, list[import_history.Holder]]]:
    ended = False
    for number, row in rows:
        ended = "end" in row
        if not ended and "format" not in row:
            try:
                yield decode(user_store, row), import_history.checked_holders(row.get("held_by", []))
            except InputError as error:
                raise InputError(f"Line {number} of the export: {error}") from error
    if not ended:
        raise InputError("The export is cut short: its closing line is missing. Import a whole copy to add the rest.")
