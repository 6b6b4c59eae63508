from datetime import UTC, datetime, timedelta
from pathlib import Path
from types import SimpleNamespace

import pytest

from keepsay import InputError, NotFoundError
from keepsay._log.erase import blanked
from tests.support.timing import travel

CANARY = "zqcanary77"


def files_holding(store, word):
    return [path.name for path in Path(store).parent.iterdir() if word.encode() in path.read_bytes().lower()]


def filler(count):
    return [{"text": f"Note {n} is about the weather in town {n % 17}."} for n in range(count)]


def test_it_is_hidden_at_once(memory):
    kept, gone = memory.add("I like figs."), memory.add(f"I like {CANARY}.")
    memory.consolidate()
    assert memory.search(CANARY)[0].id == gone.id
    assert memory.forget(gone.id) == 1
    assert [hit.id for hit in memory.search(f"like {CANARY}")] == [kept.id]
    assert CANARY not in memory.context(CANARY).text
    with pytest.raises(NotFoundError):
        memory.get(gone.id)


@pytest.mark.parametrize("ending", ["consolidate", "close"])
def test_no_byte_of_it_remains(file_memory, file_store, ending):
    file_memory.add_many(filler(150))
    said = f"My sister {CANARY.title()} lives in Porto because she works at {CANARY.title()} Labs. " * 30
    gone = file_memory.add(said, speaker=CANARY, session=CANARY, ref=CANARY, metadata={CANARY: CANARY})
    file_memory.add_many(filler(150))
    file_memory.consolidate()
    Path(file_store + ".format-0001.backup").write_text(CANARY)
    assert len(files_holding(file_store, CANARY)) > 1
    file_memory.forget(gone.id)
    getattr(file_memory, ending)()
    assert files_holding(file_store, CANARY) == []


def test_another_process_finishes_a_scrub_that_a_crash_skipped(open_memory, file_store):
    crashed = open_memory()
    crashed.forget(crashed.add(CANARY).id)
    open_memory().consolidate()
    assert files_holding(file_store, CANARY) == []


def test_by_session_scope_and_time(memory):
    days = [{"text": f"entry {day}", "at": f"2026-05-0{day}", "session": f"s{day % 2}"} for day in range(1, 7)]
    memory.add_many([*days, {"text": "entry scoped", "scope": "work"}])
    assert memory.forget(since="2026-05-01", until="2026-05-03") == 2
    assert memory.forget(session="s1") == 2
    assert memory.forget(scope="work") == 1
    assert sorted(hit.text for hit in memory.search("entry")) == ["entry 4", "entry 6"]


def test_everything_has_no_hidden_page_limit_and_spares_other_users(memory):
    a, ab = memory.for_user("a"), memory.for_user("ab")
    a.add_many(filler(1100))
    ab.add("The weather is mine.")
    for wildcard in ("%", "*", "_"):
        assert memory.for_user(wildcard).forget(everything=True) == 0
    assert a.forget(everything=True) == 1100
    assert (a.search("weather"), a.status().events, len(ab.search("weather"))) == ([], 0, 1)


@pytest.mark.parametrize("arguments", [{}, {"session": ""}, {"everything": True, "session": "s"}, {"everything": "no"}])
def test_it_never_guesses_that_everything_is_meant(file_memory, arguments):
    file_memory.add("Keep me", session="s")
    with pytest.raises(InputError):
        file_memory.forget(**arguments)
    assert file_memory.status().events == 1


@pytest.mark.parametrize("user", ["", " ", None, "a\0"])
def test_a_user_must_have_a_name(file_memory, user):
    with pytest.raises(InputError):
        file_memory.for_user(user)


def test_a_forgotten_ref_stays_forgotten_in_all_its_versions(memory):
    first = memory.add(f"{CANARY} one", ref="r")
    assert memory.forget(memory.add(f"{CANARY} two", ref="r").id) == 2
    assert memory.add(f"{CANARY} one", ref="r").text == ""
    memory.rebuild()
    assert memory.search(CANARY) == []
    with pytest.raises(NotFoundError):
        memory.get(first.id)


def test_an_expired_event_is_hidden_and_then_forgotten(memory):
    now = datetime.now(UTC)
    memory.add("The door is open.", expires_at=now + timedelta(hours=1))
    assert len(memory.search("door")) == 1
    travel(memory, hours=2)
    assert memory.search("door") == []
    assert memory.consolidate().events == 0


def test_retention_forgets_one_source_by_age(open_memory, monkeypatch, tmp_path):
    monkeypatch.setenv("KEEPSAY_RETENTION", '{"camera": 30}')
    memory, now = open_memory(), datetime.now(UTC)
    old = now - timedelta(days=31)
    frames = [{"text": "old frame", "at": old}, {"text": "new frame", "at": now}]
    camera = SimpleNamespace(name="camera", recognises=lambda _: True, read=lambda _: frames)
    (tmp_path / "day.camera").write_text("frames")
    assert memory.import_files(tmp_path / "day.camera", importers=[camera]).imported == 2
    memory.add("old frame of mine", at=old)
    memory.consolidate()
    assert sorted(hit.text for hit in memory.search("frame")) == ["new frame", "old frame of mine"]


def test_what_has_expired_cannot_be_listed_or_fetched_before_it_is_deleted(memory):
    record = memory.remember("I am in hospital.", expires_at="2020-01-01")
    assert memory.events().items == []
    for read in (memory.get, memory.history):
        for id in (record.id, *record.sources):
            with pytest.raises(NotFoundError, match="expired"):
                read(id)


def test_blanks_may_overlap_and_run_past_the_end():
    assert blanked("abcdefgh", [(6, 99), (1, 3), (2, 4), (5, 5)]) == "a███ef██"


def test_blanking_part_of_an_event_keeps_the_causal_edges_of_the_rest(file_memory):
    def causes():
        file_memory.consolidate()
        return {edge.evidence for edge in file_memory.graph.neighbourhood(first.id).edges if edge.type == "causal"}

    first = file_memory.add("My password is hunter2!x. The rent doubled.", session="a")
    file_memory.add("That's why I took a second job.", session="a")
    before = causes()
    file_memory.vault.forget(file_memory.vault.list()[0].id)
    assert causes() == before != set()
