import asyncio
import json
import os
import re
import subprocess
import sys
from contextlib import asynccontextmanager

import httpx2
import pytest
from mcp import Client, MCPError, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

from keepsay._api.host import keys
from tests.support.serving import AUTHORIZED, TOKEN, serving

WIDE = "Đà Nẵng 東京 🎉"
# An embedder's library that prints as it loads, and again as it works.
NOISY = """
import os
from keepsay._adapters import cli
from keepsay._api import opening
from tests.support.embedders import WordEmbedder
class Noisy(WordEmbedder):
    def embed(self, texts, *, query=False):
        os.write(1, b"embedding\\n")
        return super().embed(texts)
def open_noisily(spec):
    print("loading")
    os.write(1, b"loaded\\n")
    return Noisy()
opening.open_embedder = open_noisily
cli.main()
"""


def over_stdio(store, *options):
    environment = os.environ | {"KEEPSAY_EMBEDDER": "none", "PYTHONIOENCODING": "cp1252"}
    arguments = ["-m", "keepsay", "mcp", "--store", store, *options]
    return Client(StdioServerParameters(command=sys.executable, args=arguments, env=environment))


async def said(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert not result.is_error, result.content
    return result.content[0].text


def reference(text):
    return re.search(r"\[([a-z]+)\]", text)[1]


def test_a_client_remembers_recalls_corrects_and_forgets(file_store, file_memory):
    file_memory.add("I keep bees on the roof. I love honey.")
    file_memory.consolidate()

    async def session():
        async with over_stdio(file_store) as client:
            hints = {tool.name: tool.annotations for tool in (await client.list_tools()).tools}
            assert [name for name, hint in hints.items() if hint.destructive_hint] == ["forget"]
            assert all(hints[name].read_only_hint for name in ("search", "context", "read_topic", "task_state"))
            assert "reveal" not in hints

            await said(client, "remember", text=f"We went to {WIDE}")
            assert WIDE in await said(client, "search", query="東京")
            fact = reference(await said(client, "remember", text="I live in Rome.", kind="core"))
            fact = reference(await said(client, "correct", reference=fact, text="I live in Oslo."))
            assert "Oslo" in await said(client, "context", query="Where do I live?")
            assert "Oslo" in (await client.read_resource("keepsay://core/human")).contents[0].text
            topic = re.search(
                r"keepsay://topics/\w+", (await client.read_resource("keepsay://topics")).contents[0].text
            )
            assert (await client.read_resource(topic[0])).contents[0].text
            await said(client, "forget", reference=fact)
            failed = await client.call_tool("forget", {"reference": fact})
            assert failed.is_error
            assert fact in failed.content[0].text

            task = re.search(r"id is (\w+)", await said(client, "task_start", goal="Book a room"))[1]
            await said(client, "task_grow", task=task, action="look", observation="H-42 is free")
            assert "H-42" in await said(client, "task_state", task=task)

    asyncio.run(session())


def test_http_gives_each_key_its_own_memory_and_tools(file_store, file_memory):
    item = file_memory.vault.add("door code", "4711")
    file_memory.for_user("acme").add("Acme's heron")
    shared = {"acme": "read", "wiki": "write"}
    ana = keys.create(file_memory.for_user("ana"), ["read", "write"], shared=shared)[1]
    bo = keys.create(file_memory.for_user("bo"), ["read"], shared={"wiki": "write"})[1]

    @asynccontextmanager
    async def connected(url, token):
        async with (
            httpx2.AsyncClient(headers={"Authorization": f"Bearer {token}"}, timeout=60) as http,
            Client(streamable_http_client(url, http_client=http)) as client,
        ):
            yield client

    async def session(url):
        async with connected(url, TOKEN) as owner, connected(url, ana) as anas, connected(url, bo) as bos:
            assert await said(owner, "reveal", reference=item.id, reason="At the door") == "4711"
            await said(anas, "remember", text="Ana's heron")
            await said(anas, "remember_shared", memory="wiki", text="Wiki's heron")
            assert (await anas.call_tool("remember_shared", {"memory": "acme", "text": "No"})).is_error
            texts = await asyncio.gather(*(said(each, "search", query="heron") for each in (anas, bos, anas, bos)))
            seen = [sorted(re.findall(r"(\w+)'s heron", text)) for text in texts]
            assert seen == [["Acme", "Ana", "Wiki"], ["Wiki"]] * 2
            assert "ana (shared by wiki)" in texts[1]
            assert "reveal" not in [tool.name for tool in (await anas.list_tools()).tools]
            assert all(tool.annotations.read_only_hint for tool in (await bos.list_tools()).tools)
            with pytest.raises(MCPError, match="Unknown tool"):
                await bos.call_tool("remember", {"text": "No"})

    with serving(file_store, "mcp", "--http", "--allow-reveal") as server:
        url = f"{server.url}/mcp"
        asyncio.run(session(url))
        assert httpx2.post(url).status_code == 401
        assert httpx2.post(url, headers=AUTHORIZED | {"Origin": "http://other.example"}).status_code == 403
        assert httpx2.post(f"{url}?user=ana", headers={"Authorization": f"Bearer {bo}"}).status_code == 403
        file_memory.delete_user("ana")
        assert httpx2.post(url, headers={"Authorization": f"Bearer {ana}"}).status_code == 401


def test_nothing_but_the_protocol_is_printed_and_a_lone_surrogate_is_survived(file_store):
    greeting = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    calls = [
        {"id": 1, "method": "initialize", "params": greeting},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/call", "params": {"name": "remember", "arguments": {"text": "A heron"}}},
        {"id": 3, "method": "tools/call", "params": {"name": "remember", "arguments": {"text": "Half \ud83d"}}},
        {"id": 4, "method": "tools/call", "params": {"name": "search", "arguments": {"query": "heron"}}},
    ]
    command = [sys.executable, "-c", NOISY, "mcp", "--store", file_store]
    replies = {}
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as server:
        for call in calls:
            print(json.dumps({"jsonrpc": "2.0", **call}), file=server.stdin, flush=True)
            while call.get("id") in (1, 2, 4) and call["id"] not in replies:
                reply = json.loads(server.stdout.readline())
                replies[reply.get("id")] = reply
        assert all(json.loads(line)["jsonrpc"] for line in server.communicate()[0].splitlines())
    assert "A heron" in replies[4]["result"]["content"][0]["text"]
