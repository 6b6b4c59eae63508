"""The store, revised a little at a time, against a plain reading of the rules over all statements at once."""

from collections import defaultdict
from datetime import UTC, datetime, timedelta
from itertools import count

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from keepsay._base.entries import Draft
from keepsay._extract.claims import Batch, Claim
from keepsay._log.append import append
from keepsay._records import derive
from keepsay._records.revise import revise
from keepsay._records.statements import statements
from keepsay._records.store import records
from keepsay._store.tables import chunks
from keepsay._text.passages import Span

START = datetime(2024, 1, 1, tzinfo=UTC)
USERS = count()

sayings = st.fixed_dictionaries(
    {
        "day": st.integers(0, 4),
        "role": st.sampled_from(["user", "user", "user", "assistant"]),
        "maker": st.sampled_from(["rule", "rule", "write"]),
        "text": st.sampled_from(["one wording", "another"]),
        "attribute": st.sampled_from(["home", "home", "home", "job"]),
        "value": st.sampled_from(["rome", "rome", "rome", "oslo", "oslo", ""]),
        "single_valued": st.sampled_from(["yes", "no", "unsure"]),
        "positive": st.sampled_from([True, True, True, False]),
        "changed": st.booleans(),
        "replaces": st.sampled_from(["", "", "", "rome"]),
    }
)


def rows_for(user_store, said):
    drafts = [Draft(text="x", at=START + timedelta(days=each["day"]), role=each.get("role", "user")) for each in said]
    batch, rows = Batch(entries=[], profile=user_store.profile()), []
    for each, (entry, _) in zip(said, append(user_store, drafts), strict=True):
        parts = {"text": "x"} | {name: each[name] for name in each.keys() - {"day", "role", "maker"}}
        claim = Claim(kind="semantic", event_key=entry.key, span=Span(0, 1), subject="bo", **parts)
        rows += statements(entry, batch, [claim], each.get("maker", "rule"))
    return rows


def ends(later, row):
    if later.order <= row.order or later.trust < row.trust or (later.fact, later.positive) == (row.fact, row.positive):
        return False
    denies = (later.slot, later.fact) == (row.slot, row.fact)
    return denies or (row.positive and ((later.slot == row.slot and later.sweeps) or later.replaces == row.fact))


def by_the_rules(rows):
    groups = defaultdict(list)
    rows = sorted(rows, key=lambda row: row.order)
    for row in rows:
        groups[row.meaning, next((later.id for later in rows if ends(later, row)), None)].append(row)
    expected = {}
    for (_, ended_by), group in groups.items():
        head = group[0]
        for row in group:
            if row.maker == "write" and (head.maker != "write" or head.text != row.text):
                head = row
        expected |= {row.id: (head.id, ended_by) for row in group}
    return expected


def stored(tx, rows):
    return {row.id: (row.record_id, row.ended_by) for row in records.by(tx, "id", (row.id for row in rows))}


@settings(max_examples=80)
@given(said=st.lists(sayings, min_size=4, max_size=14), data=st.data())
def test_any_order_of_arrival_and_forgetting_gives_what_the_rules_say(memory, said, data):
    user_store = memory.for_user(f"user {next(USERS)}")._user_store
    rows = data.draw(st.permutations(rows_for(user_store, said)))
    with user_store.write() as tx:
        for batch in chunks(rows, data.draw(st.integers(1, 3))):
            revise(tx, added=batch)
        assert stored(tx, rows) == by_the_rules(rows)
        left = list(data.draw(st.permutations(rows)))
        for _ in range(3):
            derive.retract(tx, [left.pop().event_key])
            assert stored(tx, rows) == by_the_rules(left)


@pytest.mark.parametrize(
    ("single_valued", "values", "days"),
    [("no", str, int), ("yes", str, int), ("yes", lambda n: "rome", int), ("yes", str, lambda n: 0)],
    ids=["many values", "many changes", "many repeats", "all at one instant"],
)
def test_news_reads_a_few_rows_however_large_its_slot(file_memory, single_valued, values, days):
    user_store = file_memory._user_store
    said = [{"day": days(n), "attribute": "a", "value": values(n), "single_valued": single_valued} for n in range(300)]
    *past, news = rows_for(user_store, said)
    with user_store.write() as tx:
        revise(tx, added=past)
        steps = []
        tx.connection.connection.driver_connection.set_progress_handler(lambda: steps.append(1), 100)
        revise(tx, added=[news])
        tx.connection.connection.driver_connection.set_progress_handler(None, 0)
    # SQLite's own instructions, in hundreds: walking the slot's 300 rows would take thousands.
    assert len(steps) < 12
