"""What a program may expect of a `Memory`, whether it opened a store or connected to a server."""

from datetime import UTC, date, datetime
from types import MappingProxyType

import pytest

import keepsay
from keepsay import ConflictError, InputError, NotFoundError

AT = datetime(2024, 5, 6, 7, 8, tzinfo=UTC)


@pytest.fixture(params=["local", "remote"])
def memory(request, open_memory, user):
    return open_memory(user=user, embedder="none") if request.param == "local" else request.getfixturevalue("remote")


def texts(found):
    return [each.text for each in found]


def test_an_event_comes_back_as_it_went_in(memory, user):
    text, metadata = "The boat\u2028is in berth 12. ⛵", {"at": "noon", "session": 7, "tags": ["a", None]}
    event = memory.add(text, speaker="Bo", at=AT, session=7, ref="a/b?c", metadata=MappingProxyType(metadata))
    assert (type(event), event.text, event.at, event.session) == (keepsay.Event, text, AT, "7")
    assert (event.metadata, memory.user, isinstance(memory, keepsay.Memory)) == (metadata, user, True)
    assert memory.get(event.id) == memory.get(ref="a/b?c") == memory.events(session=7).items[0] == event
    (hit,) = memory.search("berth", explain=True, since=date(2024, 1, 1))
    assert (hit.sources, type(hit.explanation)) == ((event.id,), keepsay.Explanation)
    assert memory.add("Half \ud83d a pair\0").text == "Half \ufffd a pair\ufffd"
    assert memory.for_user(user + "2").search("berth") == []


def test_a_fact_through_its_life(memory):
    old = memory.remember("The office is in Rome.", "semantic", at="2024-01-05")
    new = memory.correct(old.id, "The office is in Oslo.")
    assert [(type(each), each.superseded) for each in memory.history(new.id)] == [
        (keepsay.Record, True),
        (keepsay.Record, False),
    ]
    assert "Oslo" in memory.context("office").text
    assert "Oslo" in memory.ask("Where is the office?").text
    assert "Oslo" in memory.augment([{"role": "user", "content": "Where is the office?"}])[0]["content"]
    assert len(memory.records("semantic", outdated=True).items) == 2
    assert memory.restore(old.id).superseded is False
    assert memory.rebuild().pending == memory.consolidate().pending == {}
    assert memory.preview_forget(old.id).records
    assert memory.forget(old.id) >= 1
    assert "Rome" not in memory.context("office").text


def test_filters_and_pages(memory):
    memory.add_many({"text": f"Note {n}", "at": AT, "scope": "ab"[n % 2], "metadata": {"n": n}} for n in range(4))
    memory.add("Note 4")
    assert texts(memory.events(scope=["a", None], limit=10_000)) == ["Note 0", "Note 2", "Note 4"]
    assert texts(memory.events(scope={"b"}, metadata={"n": {"gte": 2}})) == ["Note 3"]
    assert texts(memory.events(after=memory.events(limit=4).next)) == ["Note 4"]
    assert (memory.forget(scope="a"), memory.forget(everything=True), memory.status().events) == (2, 3, 0)


@pytest.mark.parametrize(
    ("error", "call"),
    [
        (InputError, lambda memory: memory.add("")),
        (InputError, lambda memory: memory.add(7)),
        (InputError, lambda memory: memory.add("A", metadata={"when": AT})),
        (InputError, lambda memory: memory.add_many([{"text": "A", "metadata": {"n": float("nan")}}])),
        (InputError, lambda memory: memory.search("a", limit=0)),
        (InputError, lambda memory: memory.search("a", colour="red")),
        (InputError, lambda memory: memory.events(scope=[])),
        (InputError, lambda memory: memory.forget()),
        (InputError, lambda memory: memory.forget(session=None)),
        (InputError, lambda memory: memory.forget(everything="yes")),
        (InputError, lambda memory: memory.get()),
        (InputError, lambda memory: memory.task()),
        (InputError, lambda memory: memory.for_user("")),
        (InputError, lambda memory: memory.core.read("nobody")),
        (InputError, lambda memory: memory.import_files("no such file")),
        (NotFoundError, lambda memory: memory.get("z" * 20)),
        (NotFoundError, lambda memory: memory.get(memory.add("A").id + "/history")),
        (NotFoundError, lambda memory: memory.topics.read("..")),
        (NotFoundError, lambda memory: memory.task(id="z" * 20)),
        (NotFoundError, lambda memory: memory.packs.remove("bees/")),
        (TypeError, lambda memory: memory.add()),
    ],
)
def test_errors(memory, error, call):
    with pytest.raises(error):
        call(memory)


def test_profile_and_core(memory):
    assert memory.profile(names=["Ana"], timezone="Asia/Tokyo") == memory.profile()
    assert memory.add("Lunch", at=datetime(2024, 1, 1, 12)).at.isoformat() == "2024-01-01T12:00:00+09:00"  # noqa: DTZ001
    assert memory.core.set("human", "Eats fish.", version=memory.core.read().version) == "Eats fish."
    assert (memory.core.get(), memory.core.get("persona")) == ("Eats fish.", "")


def test_the_vault(memory):
    item = memory.vault.add("door code", "4711")
    assert memory.vault.list() == memory.vault.search("door") == [item]
    assert memory.vault.reveal(item.id, reason="locked out") == "4711"
    assert memory.vault.audit()[0].action == "reveal"
    assert memory.vault.set_sensitivity(item.id, "low").sensitivity == "low"
    assert (memory.vault.forget(item.id), memory.vault.list()) == (None, [])


def test_topics(memory):
    kept, moved = memory.remember("The hive has ten frames."), memory.remember("The hive has a young queen.")
    (topic,) = {match.topic_id for match in memory.topics.grep("ten frames")}
    memory.topics.move(moved.id, topic)
    memory.topics.rename(topic, "Bees / wasps?")
    assert moved.text in memory.topics.split("Bees / wasps?", [moved.id], "Queens").text
    document = memory.topics.merge("Queens", "Bees / wasps?")
    assert kept.text in memory.topics.read("Bees / wasps?").text
    assert "nine frames" in memory.topics.edit("Bees / wasps?", document.text.replace("ten frames", "nine frames")).text
    assert [each.title for each in memory.topics.list()] == ["Bees / wasps?"]
    with pytest.raises(ConflictError):
        memory.topics.edit(topic, document.text.replace("ten frames", "six frames"))


def test_the_graph(memory):
    event, _ = memory.add_many({"text": "Lunch was good.", "speaker": name} for name in ("Ines Costa", "Rui Lopes"))
    memory.consolidate()
    assert texts(memory.graph.timeline("Ines Costa")) == [event.text]
    assert event.id in [node.id for node in memory.graph.neighbourhood("Ines Costa").nodes]
    assert memory.graph.rename("Rui Lopes", "Rui c/o Lopes") == memory.graph.entity("Rui c/o Lopes")
    assert "Rui Lopes" in memory.graph.merge("Rui Lopes", "Ines Costa").aliases
    assert memory.graph.split("Rui Lopes").id in [each.id for each in memory.graph.entities("rui")]


def test_a_task(memory):
    task = memory.task("Book a room", checkpoint={"at": 1})
    step = task.grow("book H-17", "stairs only", side_effects=True)
    boundary = task.compress("Booked H-17, stairs only.")
    resumed = memory.task(id=task.id)
    assert (resumed.goal, resumed.expand(boundary.id), resumed.maintain().ok) == ("Book a room", [step], True)
    assert resumed.revise(boundary.id).checkpoint == {"at": 1}
    assert {tool.name: tool for tool in task.tools()}["task_state"]() == task.state().text
    assert (task.tree()[0].abandoned, task.finish(False), task.info().status) == (True, None, "failed")
    assert memory.tasks().items == [task.info()]


def test_chat_and_tools(memory, file_memory):
    memory.add("The boat is in berth 12.", scope="sea")
    reply = memory.chat([{"type": "text", "text": "Which berth is the boat in?"}])
    assert "berth 12" in "".join(reply) == reply.text
    assert (type(reply.hits[0]), len(memory.events(session=reply.session).items)) == (keepsay.Hit, 1)
    memory.chat("Never mind.").close()
    search, *_ = tools = memory.tools(scope="sea")
    assert [(each.name, each.schema) for each in tools] == [(each.name, each.schema) for each in file_memory.tools()]
    assert "berth 12" in search('{"query": "boat"}')
    assert memory.tools(scope="land")[0](query="boat") == "Nothing found."
    with pytest.raises(InputError, match="It takes: query"):
        search(name="boat")


def test_files_in_and_out(memory, user, tmp_path):
    (notes := tmp_path / "notes" / "sea").mkdir(parents=True)
    for name, text in {"boat.md": "The boat\u2028is red.", "oar.txt": "The oar is long.", ".env": "A=b"}.items():
        (notes / name).write_text(text, encoding="utf-8")
    told = []
    report = memory.import_files(notes.parent, me="Ana", progress=lambda *progress: told.append(progress))
    assert (report.imported, told[-1], memory.import_files([notes.parent]).imported) == (2, (1.0, 2), 0)
    assert memory.export(tmp_path / "all.jsonl") == 2
    assert memory.for_user(user + "2").import_files(str(tmp_path / "all.jsonl")).imported == 2
    assert (memory.imports()[0].id, memory.undo_import(report.id)) == (report.id, 2)


def test_packs(memory, file_memory, tmp_path):
    file_memory.remember("Bees dance.")
    pack = file_memory.packs.create(tmp_path / "bees.pack", file_memory.packs.choose(everything=True))
    assert [memory.packs.add(tmp_path / "bees.pack", fingerprint=pack.fingerprint)] == memory.packs.list() == [pack]
    assert (memory.packs.remove("bees"), memory.search("bees")) == (None, [])
