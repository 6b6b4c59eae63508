import asyncio
import threading

import pytest

from keepsay import AsyncMemory, AsyncTask, InputError, Memory, Task
from tests.support.embedders import WordEmbedder


@pytest.mark.parametrize(("blocking", "awaited"), [(Memory, AsyncMemory), (Task, AsyncTask)])
def test_it_offers_all_that_the_blocking_class_does(blocking, awaited):
    assert {name for name in dir(blocking) if name[0] != "_"} <= set(dir(awaited))


def test_interleaved_writes_of_two_users_do_not_cross(store):
    async def work():
        async with AsyncMemory(store, embedder=WordEmbedder()) as memory:
            a, b = memory.for_user("a"), memory.for_user("b")
            await asyncio.gather(*(own.add(f"{name} {n}") for n in range(50) for name, own in (("a", a), ("b", b))))
            return [[event.text[0] for event in (await own.events()).items] for own in (a, b)]

    assert asyncio.run(work()) == [["a"] * 50, ["b"] * 50]


def test_closing_an_unused_memory_creates_no_store(tmp_path):
    asyncio.run(AsyncMemory(tmp_path / "unused.db").close())
    assert not (tmp_path / "unused.db").exists()


def test_the_loop_runs_while_a_call_waits(file_store):
    loop_has_run = threading.Event()

    class Waiting(WordEmbedder):
        def embed(self, texts, *, query=False):
            assert loop_has_run.wait(60)
            return super().embed(texts)

    async def work():
        async with AsyncMemory(file_store, embedder=Waiting(), background=False) as memory:
            await memory.add("A heron")
            searching = asyncio.create_task(memory.search("heron"))
            await asyncio.sleep(0.05)
            loop_has_run.set()
            assert (await searching)[0].text == "A heron"

    asyncio.run(work())


def test_parts_tasks_chat_and_errors(file_store):
    async def work():
        async with AsyncMemory(file_store, embedder=WordEmbedder()) as memory:
            item = await memory.vault.add("door code", "4711")
            assert await memory.vault.reveal(item.id) == "4711"
            task = await memory.task("Book a room")
            await task.grow("look", "H-42 is free")
            assert "H-42" in (await (await memory.task(id=task.id)).state()).text
            await memory.add("The boat is in berth 12.")
            reply = await memory.chat("Which berth is the boat in?")
            assert "".join([piece async for piece in reply]) == await reply.text()
            assert "berth 12" in await reply.text()
            with pytest.raises(InputError):
                await memory.add("")

    asyncio.run(work())
