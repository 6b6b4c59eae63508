"""Whatever is passed to a public method, it works or raises a KeepsayError."""

import inspect
from contextlib import suppress
from datetime import datetime

import pytest

from keepsay import Core, Graph, KeepsayError, Memory, Packs, Task, Topics, Vault

JUNK = [None, "", -1, 10**30, 1.5, b"x", "a\0b", "a\ud800", "~nobody-here/x", "x" * 600, [None], {1: 2}, datetime.max]  # noqa: DTZ901
# A callback's errors are its own, and any text is a passphrase, which takes seconds to stretch.
LEFT_OUT = ("progress", "passphrase")


@pytest.mark.parametrize("kind", [Memory, Core, Graph, Packs, Task, Topics, Vault], ids=lambda kind: kind.__name__)
def test_no_argument_causes_a_foreign_error(kind, open_memory, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    memory = open_memory(embedder="none")
    event = memory.add("My sister Ines lives in Porto. My password is hunter22")
    memory.consolidate()
    items, topic = memory.packs.choose(everything=True), memory.topics.read(memory.topics.list()[0].id)
    memory.packs.create("sound.pack", items)
    memory.packs.publish("sound.pack", catalogue="site")
    sound = dict.fromkeys(["text", "query", "question", "message", "user", "name", "entity", "into", "of"], "Ines")
    sound |= dict.fromkeys(["action", "caption", "pattern", "folder", "other"], "word") | {"value": "4711"}
    sound |= {"id": event.id, "messages": [{"text": "Hi"}], "block": "human", "sensitivity": "low", "items": items}
    sound |= {"topic": topic.id, "markdown": topic.text, "pack": "sound.pack", "paths": "absent"}
    sound |= {"facts": [topic.sections[0].records[0].id], "to": topic.id}
    sound["path"] = "sound.pack" if kind is Packs else "copy"
    also = {"task": {"goal": "A goal"}, "choose": {"kind": "semantic"}, "publish": {"catalogue": "site"}}
    also |= {"rename": {"title": "New"}, "split": {"title": "Part"}} if kind is Topics else {}
    also |= {"search": {"catalogue": "site"}} if kind is Packs else {}

    def subject():
        if kind is not Task:
            return memory if kind is Memory else getattr(memory, kind.__name__.lower())
        task = memory.task("A goal")
        task.grow("look", "Nothing there.")
        return task

    foreign = []
    for name, method in inspect.getmembers(kind, inspect.isfunction):
        parameters = [] if name[0] == "_" else list(inspect.signature(method).parameters.values())[1:]
        needed = {
            each.name: sound[each.name] for each in parameters if each.default is each.empty and each.name in sound
        }
        for varied in (each.name for each in parameters if each.name not in LEFT_OUT):
            for junk in JUNK:
                try:
                    with suppress(KeepsayError):
                        method(subject(), **needed | also.get(name, {}) | {varied: junk})
                except Exception as error:  # noqa: BLE001
                    foreign.append((name, varied, junk, error))
    assert foreign == []


@pytest.mark.parametrize("store", ["", 7, b"x", "a\0b", "~nobody-here/memory.db"])
def test_a_store_that_is_no_path_is_refused(store):
    with pytest.raises(KeepsayError, match="store"):
        Memory(store)
