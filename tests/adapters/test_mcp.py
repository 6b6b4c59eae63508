import asyncio
import json
import os
import re
import subprocess
import sys

import httpx2
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

from tests.support.serving import AUTHORIZED, serving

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


def test_http_needs_the_token_and_reveals_only_when_allowed(file_store, file_memory):
    item = file_memory.vault.add("door code", "4711")

    async def session(url):
        async with httpx2.AsyncClient(headers=AUTHORIZED) as http:
            assert (await http.post(url, headers={"Authorization": ""})).status_code == 401
            assert (await http.post(url, headers={"Origin": "http://other.example"})).status_code == 403
            async with Client(streamable_http_client(url, http_client=http)) as client:
                return await said(client, "reveal", reference=item.id, reason="At the door")

    with serving(file_store, "mcp", "--http", "--allow-reveal") as server:
        assert asyncio.run(session(f"{server.url}/mcp")) == "4711"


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
