"""Keeps a release: `python -m tests.releases.keep FOLDER` writes its surface, stores, export and pack, once."""

import dataclasses
import gzip
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from keepsay import Memory
from tests.releases import surface
from tests.support.postgres import Postgres

VAULT_KEY = "the key of the kept stores"


def keep(kept, work):
    for name in [name for name in os.environ if name.startswith("KEEPSAY_")]:
        del os.environ[name]
    os.environ.update(KEEPSAY_CONFIG=str(work / "config/config.toml"), KEEPSAY_VAULT_KEY=VAULT_KEY, TZ="UTC")
    kept.mkdir()
    (work / "surface").mkdir()
    write_json(kept / "surface.json", surface.describe(work / "surface"))
    write_pack(work / "author.db", kept / "bees.pack")
    with Memory(work / "memory.db", "ana", background=False) as memory:
        write_json(kept / "sqlite.json", live(memory, work, kept / "bees.pack"))
        memory.export(kept / "export.jsonl")
    (kept / "sqlite.db.gz").write_bytes(gzip.compress((work / "memory.db").read_bytes()))
    with Postgres() as server:
        url = server.new_database()
        with Memory(url, "ana", background=False) as memory:
            write_json(kept / "postgres.json", live(memory, work, kept / "bees.pack"))
        dump = [server.programs / "pg_dump", "--schema=keepsay", "--extension=vector", "--no-owner", url]
        (kept / "postgres.sql.gz").write_bytes(gzip.compress(subprocess.check_output(dump)))


def write_json(path, value):
    """An entry of each part on a line."""
    parts = []
    for name, part in value.items():
        lines = (f"  {json.dumps(key)}: {json.dumps(entry, default=str)}" for key, entry in part.items())
        parts.append(f" {json.dumps(name)}: {{\n" + ",\n".join(lines) + "\n }")
    path.write_text("{\n" + ",\n".join(parts) + "\n}\n", encoding="utf-8")


def write_pack(store, path):
    with Memory(store, background=False) as author:
        wrong = author.remember("Bees need syrup in summer.", "semantic")
        author.correct(wrong.id, "Bees need water in summer.")
        author.remember("To calm a hive: 1. Light the smoker. 2. Wait a minute.", "procedural")
        author.forget(author.remember("Wasps nest in the attic.", "semantic").id)
        author.consolidate()
        author.packs.create(path, author.packs.choose(everything=True), title="Bees", author="Ana", version=2)


def live(memory, work, pack):
    """Uses a memory in every way that leaves something in it. Returns what it handed out."""
    memory.profile(names=["Ana"], timezone="Europe/Oslo")
    named = talk_and_edit(memory) | forget(memory) | arrange(memory) | work_on_tasks(memory) | keep_secrets(memory)
    (work / "roses.md").write_text("# Roses\n\nPrune the roses in March.\n")
    (work / "undone.md").write_text("# Tulips\n\nPlant the tulips in October.\n")
    named["import"] = memory.import_files(work / "roses.md").id
    memory.undo_import(memory.import_files(work / "undone.md").id)
    memory.packs.add(pack)
    memory.for_user("bo").add("I play golf.")
    memory.for_user("bo").consolidate()
    memory.consolidate()
    named["waiting"] = memory.add("The ferry leaves at noon.", session="last").id
    records = {each.id: each for old in (False, True) for each in memory.records(outdated=old, limit=1000).items}
    listed = {
        "events": memory.events(limit=1000).items,
        "records": records.values(),
        "entities": memory.graph.entities().items,
        "topics": memory.topics.list(),
        "vault": memory.vault.list(),
        "tasks": memory.tasks().items,
    }
    return {"named": named} | {name: {each.id: dataclasses.asdict(each) for each in listed[name]} for name in listed}


def drawn_from(memory, event, word):
    memory.consolidate()
    return next(each for each in memory.records(limit=1000).items if event.id in each.sources and word in each.text)


def talk_and_edit(memory):
    def say(text, month, **details):
        return memory.add(text, at=f"2025-{month:02}-03T10:00:00+00:00", session="chat", **details)

    rome = say("I live in Rome.", 1, ref="m1", metadata={"mood": "calm", "tags": ["home", 1]}, scope="life")
    say("Rome is lovely in spring.", 1, role="assistant")
    say("Jeg liker blåbær. 我喜欢茶。🫐", 1, expires_at="2999-01-01T00:00:00+00:00")
    say("Here is the first draft.", 2, ref="draft")
    say("Here is the second draft.", 2, ref="draft")
    home = drawn_from(memory, rome, "Rome")
    say("I moved to Oslo.", 3)
    job = drawn_from(memory, say("I work at Brightside. My sister Ines lives in Bergen.", 4), "Brightside")
    boat = say("The boat is in berth 9.", 5)
    paint = memory.remember("The shed is painted green.", "semantic")
    named = {
        "outdated by a message": home.id,
        "corrected record": job.id,
        "record's correction": memory.correct(job.id, "I work at Northwind.").id,
        "corrected message": boat.id,
        "message's correction": memory.correct(boat.id, "The boat is in berth 12.").id,
        "restored": paint.id,
        "restored over": memory.correct(paint.id, "The shed is painted red.").id,
    }
    memory.restore(paint.id)
    car = drawn_from(memory, say("I drive a Volvo.", 6), "Volvo")
    memory.correct(car.id, "I drive a Saab.")
    memory.restore(car.id)
    memory.remember("To descale the kettle: 1. Boil vinegar. 2. Rinse twice.", "procedural")
    memory.remember("Timetable of the night train to Bodø.", "resource")
    memory.remember("We sailed to Hvaler on 7 June 2025.", "episodic", at="2025-06-08T10:00:00+00:00")
    return named | {"restored record": car.id}


def forget(memory):
    message = memory.add("My old nickname was Zanzibar.", ref="gone")
    both = memory.add("I am allergic to quinces. I play the cello.", at="2025-07-03T10:00:00+00:00")
    record = drawn_from(memory, both, "quinces")
    fact = memory.remember("The spare key is under the xylophone.", "semantic")
    memory.add("We talked about Kilimanjaro.", session="private")
    for each in (message, record, fact):
        memory.forget(each.id)
    memory.forget(session="private")
    return {
        "forgotten message": message.id,
        "forgotten record": record.id,
        "forgotten fact": fact.id,
        "partly forgotten": both.id,
    }


def arrange(memory):
    memory.core.set("persona", "Answer briefly.\nUse nautical slang.")
    memory.core.set("persona", "Answer briefly.")
    diet = drawn_from(memory, memory.add("I am vegetarian."), "vegetarian")
    lines = memory.core.get("human").splitlines()
    lines.remove(diet.text)
    memory.core.set("human", "\n".join([*lines, "I collect old maps."]))
    brother = drawn_from(memory, memory.add("My brother Tomas lives in Lisbon."), "Lisbon")
    retired = memory.remember("The greenhouse has a broken pane.", "semantic")
    memory.consolidate()
    topic = memory.topics.read(memory.topics.grep("Lisbon")[0].topic_id)
    line = next(line for line in topic.text.splitlines() if line.startswith("- ") and "Lisbon" in line)
    edited = f"{line.replace('Lisbon', 'Porto')}\n- Tomas restores accordions."
    memory.topics.edit(topic.id, topic.text.replace(line, edited))
    other = memory.topics.read(memory.topics.grep("greenhouse")[0].topic_id)
    memory.topics.edit(other.id, "\n".join(line for line in other.text.splitlines() if "broken pane" not in line))
    for speaker in ("Bo", "Robert", "Kit", "Katherine", "Sam"):
        memory.add(f"The regatta starts at nine, says number {len(speaker)}.", speaker=speaker, session="club")
    namesake = memory.add("Your parcel is at the depot.", speaker="Sam", session="post")
    memory.consolidate()
    named = {"merged": memory.graph.merge("Bo", "Robert").id}
    memory.graph.merge("Kit", "Katherine")
    named["split name"] = memory.graph.split("Kit").id
    named["split namesake"] = memory.graph.split("Sam", memories=[namesake.id]).id
    edits = {"dropped from core": diet, "edited in a topic": brother, "dropped from a topic": retired}
    return named | {name: each.id for name, each in (edits | {"topic": topic, "namesake's message": namesake}).items()}


def work_on_tasks(memory):
    task = memory.task("Book a hotel in Bergen", checkpoint={"cart": []})
    task.grow("search hotels", "H-42 and H-7 are free.")
    boundary = task.compress("Found H-42 and H-7.", checkpoint={"cart": ["H-42"]})
    task.grow("hold H-7", "Held.", side_effects=True)
    task.revise(reason="It has no lift")
    step = task.grow("book H-42", "Booked H-42.")
    done = memory.task("Renew the passport")
    done.grow("fill in the form", "Sent.")
    done.finish(lesson="Bring two photographs.")
    return {"open task": task.id, "boundary": boundary.id, "step": step.id, "finished task": done.id}


def keep_secrets(memory):
    door = memory.vault.add("Door code", "4711")
    locker = memory.vault.add("Locker", "line one\nline twö")
    memory.vault.set_sensitivity(locker.id, "medium")
    said = memory.add("The wifi password is Tr0ub4dor&3x")
    gone = memory.vault.add("Old safe", "marzipan-9931")
    memory.vault.forget(gone.id)
    memory.vault.reveal(door.id, reason="At the door")
    caught = next(item for item in memory.vault.list() if said.id in item.sources)
    return {"door code": door.id, "locker": locker.id, "wifi": caught.id, "forgotten secret": gone.id}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        keep(Path(sys.argv[1]), Path(folder))
