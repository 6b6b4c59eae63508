import asyncio
import re

import anthropic
import pytest
from anthropic.lib.tools import ToolError
from anthropic.tools.memory import BetaLocalFilesystemMemoryTool

from keepsay.integrations.anthropic import AsyncKeepsayMemoryTool, KeepsayMemoryTool
from tests.support.llm import LLMServer, Status

NOTES = "/memories/people/ana.md"


def view(path, **more):
    return {"command": "view", "path": path, **more}


def create(path, text):
    return {"command": "create", "path": path, "file_text": text}


def replace(old, new):
    return {"command": "str_replace", "path": NOTES, "old_str": old, "new_str": new}


def insert(line, text, path=NOTES):
    return {"command": "insert", "path": path, "insert_line": line, "insert_text": text}


def rename(old, new):
    return {"command": "rename", "old_path": old, "new_path": new}


def delete(path):
    return {"command": "delete", "path": path}


COMMANDS = [
    view("/memories"),
    create(NOTES, "Likes tea\r\nThe wifi password is Blue-Heron-42\nLikes jazz"),
    create(NOTES, "again"),
    create(f"{NOTES}/inside", "x"),
    create("/memories/people", "x"),
    *(create(f"/memories/{name}", "") for name in ("empty", ".hidden/a", "a/b/c/d.md")),
    view("/memories"),
    view("/memories/a"),
    view("/memories/empty"),
    view("/memories/missing"),
    replace("Likes", "Loves"),
    replace("coffee", "tea"),
    replace("Heron-42", "Heron-43"),
    *(insert(line, "Has a cat\n") for line in (0, 4, 9, -1)),
    insert(0, "first", "/memories/empty"),
    view("/memories/empty"),
    *(view(NOTES, view_range=lines) for lines in ([2, 3], [3, -1], [0, 99])),
    rename(NOTES, "/memories/empty"),
    rename("/memories/people", "/memories/people/inner"),
    rename("/memories/missing", "/memories/found"),
    rename("/memories/people", "/memories/friends"),
    view("/memories/friends/ana.md"),
    view(NOTES),
    *map(delete, ["/memories/a", "/memories/a", "/memories/empty", "/memories", "/memories/"]),
    create("/memories/empty", "back"),
    view("/memories"),
    *(create(path, "x") for path in ("/memories/../x", "x")),
]


def outcome(tool, command):
    """Whether it was refused, and the lines or names that it shows."""
    try:
        shown = re.findall(r"^( *\d+|[\d.]+[BK])\t(.*)", tool.call(command), re.MULTILINE)
    except ToolError:
        return "refused"
    return sorted((left if left[-1].isdigit() else "", right) for left, right in shown)


def test_it_behaves_as_the_sdks_file_backend_does(file_memory, tmp_path, stored_bytes):
    ours, theirs = KeepsayMemoryTool(file_memory), BetaLocalFilesystemMemoryTool(str(tmp_path / "files"))
    for command in COMMANDS:
        assert outcome(ours, command) == outcome(theirs, command), command
    assert b"Blue-Heron" not in stored_bytes()


def test_errors_say_what_to_mend(file_memory):
    tool = KeepsayMemoryTool(file_memory)
    tool.call(create(NOTES, "a\nb\nc\na\nb"))
    for command, reason in [
        (replace("a\nb", "x"), "lines 1, 4"),
        (replace("", "x"), "old_str"),
        (create("/memoriesX", "x"), "lie in it"),
        ({"command": "create", "path": "/memories/b"}, "arguments"),
        ({"command": "format"}, "no command"),
        (view("/memories" + "/a" * 40), "32 levels"),
        (create("/memories/big", "x" * 11_000_000), "10 MB"),
    ]:
        with pytest.raises(ToolError, match=reason):
            tool.call(command)


def test_clearing_leaves_the_rest_of_memory(file_memory):
    file_memory.add("My bicycle is green.")
    tool = KeepsayMemoryTool(file_memory)
    tool.call(create(NOTES, "Likes tea"))
    tool.call(replace("tea", "jazz"))
    assert file_memory.search("jazz")[0].text == "Likes jazz"
    tool.clear_all_memory()
    assert [event.text for event in file_memory.events()] == ["My bicycle is green."]


def reply(command=None):
    block = {"type": "tool_use", "id": "t", "name": "memory", "input": command}
    message = anthropic.types.beta.BetaMessage.construct(
        id="m",
        type="message",
        role="assistant",
        model="any",
        content=[block if command else {"type": "text", "text": "Done."}],
        stop_reason="tool_use" if command else "end_turn",
        usage={"input_tokens": 1, "output_tokens": 1},
    )
    return Status(200, message.to_json())


def test_claude_reads_in_one_run_what_it_wrote_in_another(file_memory):
    request = {"model": "any", "max_tokens": 100, "messages": [{"role": "user", "content": "Hello"}]}

    async def read(url):
        async with anthropic.AsyncAnthropic(base_url=url, api_key="unused") as client:
            await client.beta.messages.tool_runner(**request, tools=[AsyncKeepsayMemoryTool(file_memory)]).until_done()

    script = [reply(create(NOTES, "Likes tea")), reply(), reply(view("/etc")), reply(view(NOTES)), reply()]
    with LLMServer(*script) as server, anthropic.Anthropic(base_url=server.url, api_key="unused") as client:
        client.beta.messages.tool_runner(**request, tools=[KeepsayMemoryTool(file_memory)]).until_done()
        asyncio.run(read(server.url))
    refused, shown = (request["messages"][-1]["content"][0] for request in server.requests[-2:])
    assert refused["is_error"]
    assert "     1\\tLikes tea" in str(shown)
    assert server.requests[0]["tools"] == [{"type": "memory_20250818", "name": "memory"}]
