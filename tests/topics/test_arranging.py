import asyncio
import json
from pathlib import Path

import pytest
from fastapi.testclient import TestClient

from keepsay import AsyncMemory, ConflictError, InputError, NotFoundError
from keepsay._adapters.web.app import create_app
from keepsay._adapters.web.gate import Rules
from tests.support.llm import ScriptedLLM
from tests.support.serving import AUTHORIZED, TOKEN
from tests.support.topics import facts, library, remember

CAT, VET, CELLO, RUN, SWIM = "I fed the cat.", "I saw the vet.", "I played the cello.", "I ran far.", "I swam far."


def outline(memory):
    return {topic.title: facts(memory.topics.read(topic.id)) for topic in memory.topics.list()}


def arrange(memory):
    _, vet, _, _, swim = remember(memory, CAT, VET, CELLO, RUN, SWIM)
    memory.add("I baked bread. I sailed home.")
    memory.consolidate()
    topics = memory.topics
    topics.rename("Pets and animals", "Zoo")
    topics.split("Sport and fitness", [swim.id], "Water")
    topics.move(topics.grep("sailed")[0].record_id, "Water", heading="Boats")
    topics.merge("Arts and crafts", "Sport and fitness")
    topics.rename("Sport and fitness", "Spare time")
    topics.move(vet.id[:8], "Food and drink")
    topics.edit("Zoo", topics.read("Zoo").text + "\n## Treats\n- Miso steals sushi. Miso ran off.")
    memory.consolidate()
    return outline(memory)


def test_arrangements_outlive_a_rebuild_an_export_and_a_sync(memory, open_memory, tmp_path):
    arranged = arrange(memory)
    assert "Miso steals sushi. Miso ran off." in arranged["Zoo"]["Treats"]
    assert arranged | {"Zoo": arranged["Zoo"]["Timeline"]} == {
        "Food and drink": {"Overview": ["The user: I baked bread."], "Timeline": [VET]},
        "Spare time": {"Timeline": [RUN], "Arts and crafts": [CELLO]},
        "Water": {"Timeline": [SWIM], "Boats": ["The user: I sailed home."]},
        "Zoo": [CAT],
    }
    memory.export(tmp_path / "all.jsonl")
    imported = open_memory(tmp_path / "imported.db")
    imported.import_files(tmp_path / "all.jsonl")
    memory.sync(tmp_path / "synced.db")
    memory.rebuild()
    for each in (memory, imported, open_memory(tmp_path / "synced.db")):
        each.consolidate()
        assert outline(each) == arranged
        remember(each, "I brushed the cat.", "I tuned the cello.")
        assert library(each).keys() == arranged.keys()
        assert "I brushed the cat." in library(each)["Zoo"]
        assert "I tuned the cello." in library(each)["Spare time"]


def test_two_stores_agree_on_the_later_edit(file_memory, open_memory, tmp_path):
    cat, *_ = remember(file_memory, CAT, VET, CELLO, RUN)
    file_memory.sync(tmp_path / "other.db")
    other = open_memory(tmp_path / "other.db")
    remember(other, "I brushed the cat.")
    for each, title, to in ((file_memory, "Zoo", "Arts and crafts"), (other, "Beasts", "Sport and fitness")):
        each.topics.rename("Pets and animals", title)
        each.topics.move(cat.id, to)
    file_memory.sync(tmp_path / "other.db")
    file_memory.consolidate()
    expected = {"Arts and crafts": [CELLO], "Beasts": [VET, "I brushed the cat."], "Sport and fitness": [CAT, RUN]}
    assert library(file_memory) == library(other) == expected


def test_a_moved_fact_takes_its_history_along_and_its_correction_follows(file_memory):
    cat, _ = remember(file_memory, CAT, CELLO)
    corrected = file_memory.correct(cat.id, "I fed the old cat.")
    assert [each.text for each in file_memory.topics.move(corrected.id, "Arts and crafts").history] == [CAT]
    file_memory.correct(corrected.id, "I fed the young cat.")
    assert list(library(file_memory)) == ["Arts and crafts"]


def test_the_librarian_undoes_no_arrangement(open_memory):
    reply = {
        "placements": [{"fact": 1, "topic": "Pets and animals", "heading": ""}],
        "summaries": [],
        "merges": [{"topic": "Zoo", "into": "Sport and fitness"}],
    }
    memory = open_memory()
    runs = [f"Ines ran {km} km." for km in range(6)]
    remember(memory, CAT, RUN, *runs)
    memory.topics.merge("Ines", "Sport and fitness")
    memory.topics.rename("Pets and animals", "Zoo")
    remember(open_memory(llm=ScriptedLLM(Shelving=reply)), VET)
    more = [f"Ines swam {km} km." for km in range(6)]
    remember(memory, *more)
    assert library(memory) == {"Sport and fitness": [RUN, *runs, *more], "Zoo": [CAT, VET]}


@pytest.mark.parametrize("moved_out", [False, True])
def test_a_forgotten_word_leaves_the_users_titles_in_every_store(open_memory, file_store, tmp_path, moved_out):
    memory, other = open_memory(), open_memory(Path(file_store).with_name("other.db"))
    memory.add("I showed Zorblax the cat. I saw the vet.")
    cello, _ = remember(memory, CELLO, RUN)
    doomed = memory.topics.grep("Zorblax")[0].record_id
    for title in ("Zorblax at home", "Zoo", "Zorblax and co"):
        memory.topics.rename("Pets and animals", title)
    memory.topics.move(cello.id, "Zoo", heading="For Zorblax")
    if moved_out:
        memory.topics.move(doomed, "Sport and fitness")
    memory.sync(Path(file_store).with_name("other.db"))
    other.consolidate()
    assert "Zorblax and co" in library(other)
    memory.forget(doomed)
    memory.sync(Path(file_store).with_name("other.db"))
    for each in (memory, other):
        each.consolidate()
        assert library(each) == {"Sport and fitness": [RUN], "Zoo": [f"The user: {VET}", CELLO]}
        with pytest.raises(NotFoundError):
            each.topics.read("Zorblax at home")
    memory.close()
    other.close()
    assert not any(b"zorblax" in path.read_bytes().lower() for path in Path(file_store).parent.iterdir())


def test_a_title_stays_while_a_fact_bears_it_out_and_goes_with_the_last_fact(memory, tmp_path):
    first, second = remember(memory, "I fed my cat Miso.", "I took Miso to the vet.")
    memory.topics.rename("Pets and animals", "Darling Miso")
    memory.forget(first.id)
    assert list(library(memory)) == ["Darling Miso"]
    memory.forget(second.id)
    memory.export(tmp_path / "all.jsonl")
    assert (memory.topics.list(), "Darling" in (tmp_path / "all.jsonl").read_text()) == ([], False)


def test_bad_arrangements_are_refused_and_write_nothing(file_memory):
    cat, cello = remember(file_memory, CAT, CELLO)
    topics, events, pets = file_memory.topics, file_memory.status().events, "Pets and animals"
    for error, cause, call in [
        (InputError, "title", lambda: topics.rename(pets, " ")),
        (InputError, "blank", lambda: topics.split(pets, cat.id, "\u200b")),
        (InputError, "title", lambda: topics.edit(pets, topics.read(pets).text.replace(f"# {pets}", "# ") + "- Hi.")),
        (InputError, "80 characters", lambda: topics.rename(pets, "a" * 81)),
        (ConflictError, "Another topic", lambda: topics.rename(pets, "arts and crafts")),
        (ConflictError, "Another topic", lambda: topics.split(pets, cat.id, pets)),
        (InputError, "two topics", lambda: topics.merge(pets, pets.lower())),
        (InputError, "is not in", lambda: topics.split(pets, [cat.id, cello.id], "New")),
        (InputError, "from 1 to", lambda: topics.move([], pets)),
        (InputError, "not the id of a fact", lambda: topics.move(cat.sources[0], pets)),
        (NotFoundError, "No topic", lambda: topics.move(cat.id, "Astronomy")),
    ]:
        with pytest.raises(error, match=cause):
            call()
    assert file_memory.status().events == events


def test_an_export_with_a_damaged_arrangement_is_refused(file_memory, open_memory, tmp_path):
    remember(file_memory, CAT)
    file_memory.topics.rename("Pets and animals", "Zoo")
    file_memory.export(path := tmp_path / "all.jsonl")
    path.write_text(path.read_text().replace('"Zoo"', "7"))
    with pytest.raises(InputError, match="not as Keepsay wrote it"):
        open_memory(tmp_path / "other.db").import_files(path)


def test_the_commands_the_routes_and_async_memory_arrange(keepsay, open_memory, file_store):
    memory = open_memory(embedder="none")
    cat, vet, cello, _ = remember(memory, CAT, VET, CELLO, RUN)
    api = TestClient(create_app(memory, Rules(token=TOKEN)), "http://localhost", headers=AUTHORIZED)
    for route, body, title in [
        ("rename", {"topic": "Pets and animals", "title": "Zoo"}, "Zoo"),
        ("split", {"topic": "Zoo", "facts": [vet.id], "title": "Care"}, "Care"),
        ("move", {"facts": [cello.id], "to": "Zoo"}, "Zoo"),
        ("merge", {"topic": "Care", "into": "Zoo"}, "Zoo"),
    ]:
        assert api.post(f"/v1/topics/{route}", json=body).json()["title"] == title

    async def rename():
        async with AsyncMemory(file_store, embedder="none", background=False) as waiting:
            await waiting.topics.rename("Sport and fitness", "Track")

    asyncio.run(rename())
    keepsay("topics", "split", "Zoo", cello.id, "--title", "Music")
    keepsay("topics", "move", cat.id, "--to", "Music", "--heading", "Audience")
    keepsay("topics", "merge", "Track", "Zoo")
    assert json.loads(keepsay("topics", "rename", "Zoo", "Out", "--json").stdout)["title"] == "Out"
    assert outline(memory) == {
        "Music": {"Timeline": [CELLO], "Audience": [CAT]},
        "Out": {"Care": [VET], "Track": [RUN]},
    }
