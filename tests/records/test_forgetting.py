import json
from itertools import count
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sqlalchemy import select

from keepsay import InputError, NotFoundError
from keepsay._exchange.export import restore
from keepsay._extract.claims import OWNER, Batch, Claim
from keepsay._records.accepting import accept
from keepsay._store import log
from keepsay._store.tables import all_tables
from keepsay._text.passages import Span

USERS = count()
WITH_CANARY = [
    "I live in Zqcanary.",
    "I am a vegetarian, like Zqcanary.",
    "My sister Zqcanary is a nurse.",
    "I visited Zqcanary yesterday.",
    "Always call me Zqcanary.",
]
WITHOUT = ["I moved to Oslo.", "I'm vegetarian.", "She lives in Porto.", "I live in Rome."]


def holds_canary(memory):
    """In any row, and for a file in any byte."""
    assert memory.consolidate().failures == []
    with memory._user_store.read() as tx:
        held = repr([tx.connection.execute(select(table)).all() for table in all_tables().tables.values()]).encode()
    if path := memory._user_store.runtime.database.path:
        held += b"".join(each.read_bytes() for each in Path(path).parent.iterdir())
    return b"zqcanar" in held.lower()


def propose(memory, event, earlier=(), **parts):
    """Hands over a claim as the refine stage does."""
    with memory._user_store.write() as tx:
        entries = log.by_ids(tx, [each.id for each in (event, *earlier)])
        entry = entries.pop(event.id)
        claim = Claim(**{"kind": "semantic", "event_key": entry.key, "span": Span(0, len(entry.text))} | parts)
        batch = Batch(entries=[entry], profile=memory._user_store.profile(tx), earlier=list(entries.values()))
        accept(memory._user_store, tx, batch, [claim])
    assert memory.consolidate().failures == []


def texts(memory):
    return [record.text for record in memory.records().items]


@settings(max_examples=8)
@given(said=st.lists(st.sampled_from(WITH_CANARY + WITHOUT), min_size=3, max_size=7), data=st.data())
def test_forgetting_leaves_no_trace_and_what_a_rebuild_would_give(memory, tell, said, data):
    memory = memory.for_user(f"user {next(USERS)}")
    events = tell(memory, *data.draw(st.permutations([WITH_CANARY[0], *said])))
    assert holds_canary(memory)
    for event in data.draw(st.permutations(events)):
        if "Zqcanary" in event.text:
            memory.forget(event.id)
    assert not holds_canary(memory)
    left = memory.records(outdated=True).items
    memory.rebuild()
    assert memory.records(outdated=True).items == left


def test_a_record_outlives_its_first_source_under_another_id_and_wording(memory, tell):
    first, second = tell(memory, "I follow a vegetarian diet.", "I'm vegetarian.")
    (before,) = memory.records().items
    memory.forget(first.id)
    (after,) = memory.records().items
    assert (after.text, after.sources) == ("The user: I'm vegetarian.", (second.id,))
    with pytest.raises(NotFoundError):
        memory.get(before.id)


def test_forgetting_a_record_blanks_its_words_in_every_source_as_previewed(memory, tell):
    rome, both, alone = tell(memory, "I live in Rome.", "I moved to Zqcanary. I have a cat.", "I live in Zqcanary.")
    record = memory.history(rome.id)[-1]
    preview = memory.preview_forget(record.id)
    assert memory.get(record.id) == record
    assert ([each.id for each in preview.events], preview.records) == ([alone.id], [record])
    assert [each.text for each in preview.restored] == ["The user: I live in Rome."]
    assert memory.forget(record.id) == 2
    assert preview.blanked == [memory.get(both.id)]
    assert texts(memory) == ["The user: I have a cat.", "The user: I live in Rome."]
    memory.rebuild()
    assert not holds_canary(memory)


def test_a_models_claims_are_found_by_their_own_words_and_kept(memory, open_memory, tell, tmp_path):
    (event,) = tell(memory, "Buenas. Mi hermana vive en Sevilla.")
    propose(memory, event, text="The sister resides in Sevilla.", span=Span(8, len(event.text)))
    assert memory.search("resides")[0].id == event.id
    assert memory.context("hermana resides Sevilla").text.count("hermana") == 1
    known = memory.records().items
    memory.rebuild()
    memory.export(tmp_path / "export.jsonl")
    copy = open_memory(str(tmp_path / "copy.db"))
    copy.import_files(tmp_path / "export.jsonl")
    copy.consolidate()
    assert copy.records().items == memory.records().items == known != []


@pytest.mark.parametrize("proposals", ["junk", [{"claim": {"kind": "root"}}], [[]]])
def test_proposals_edited_in_an_export_are_refused(file_memory, tmp_path, proposals):
    file_memory.add("Hello.")
    file_memory.export(tmp_path / "export.jsonl")
    header, entry, end = (tmp_path / "export.jsonl").read_text().splitlines()
    edited = json.dumps(json.loads(entry) | {"attachments": {"proposals": proposals}})
    with pytest.raises(InputError, match="proposals"):
        list(restore(file_memory.for_user("bo")._user_store, [header, edited, end]))


def test_a_models_claim_merges_with_the_built_in_one(file_memory, tell):
    (event,) = tell(file_memory, "I live in Rome.")
    propose(file_memory, event, text="The user resides in Rome.", subject=OWNER, attribute="residence", value="rome")
    assert texts(file_memory) == ["The user resides in Rome."]


def test_a_models_replacement_keeps_no_word_of_what_it_replaced(memory, tell):
    old, new = tell(memory, "I love Zqcanary.", "Tea, these days.")
    slot = {"subject": OWNER, "attribute": "like", "value": "tea", "changed": True, "replaces": "zqcanary"}
    propose(memory, new, text="The user drinks tea.", **slot)
    memory.rebuild()
    assert [each.superseded for each in memory.history(old.id)] == [True, False]
    memory.forget(old.id)
    assert not holds_canary(memory)
    assert texts(memory) == ["The user drinks tea."]


def test_a_models_claims_lose_what_is_forgotten_around_them(memory, tell):
    lead_in, reply, both = tell(memory, "How is Zqcanary?", "Engaged!", "I love Zqcanary. Nice spot. Tea is good.")
    propose(memory, reply, [lead_in], text="Zqcanary is engaged.")
    propose(memory, both, text="Zqcanary is a nice spot.", span=Span(17, 27))
    propose(memory, both, text="Good tea.", span=Span(28, 40))
    memory.forget(lead_in.id)
    memory.forget(memory.records("core").items[0].id)
    memory.rebuild()
    assert not holds_canary(memory)
    assert "Good tea." in texts(memory)
