import asyncio
import json

from fastapi.testclient import TestClient
from mcp import Client

from keepsay._adapters.hooks import turns
from keepsay._adapters.mcp.server import build
from keepsay._adapters.web.app import create_app
from keepsay._adapters.web.gate import Rules
from tests.support.serving import AUTHORIZED, TOKEN

TEXT, AT = "I saw the dentist yesterday.", "2023-05-24T00:30:00+09:00"


def test_a_dated_message_gives_the_same_memory_by_every_way_in(file_memory, keepsay, tmp_path):
    ways = {name: file_memory.for_user(f"by-{name}") for name in ("python", "cli", "rest", "mcp", "hook", "import")}

    async def through_mcp():
        async with Client(build(ways["mcp"], may_reveal=False)) as client:
            await client.call_tool("remember", {"text": TEXT, "at": AT})

    ways["python"].add(TEXT, at=AT)
    keepsay("add", TEXT, "--at", AT, "--user", "by-cli")
    api = TestClient(create_app(ways["rest"], Rules(token=TOKEN)), "http://localhost", headers=AUTHORIZED)
    api.post("/v1/add", json={"text": TEXT, "at": AT})
    asyncio.run(through_mcp())
    turns.captured(ways["hook"], {"hook_event_name": "UserPromptSubmit", "prompt": TEXT, "timestamp": AT})
    (tmp_path / "chat.jsonl").write_text(json.dumps({"text": TEXT, "at": AT}))
    ways["import"].import_files(tmp_path / "chat.jsonl")

    for name, memory in ways.items():
        memory.consolidate()
        (event,), (record,) = memory.events().items, memory.records().items
        assert (name, event.text, event.at.isoformat(), record.kind) == (name, TEXT, AT, "episodic")
        assert "yesterday = 23 May 2023" in memory.context("dentist").text
