"""The hook, the MCP server and the importer, working on the same projects."""

import asyncio
import json

import pytest
from mcp import Client, MCPError

from keepsay._adapters.hooks import turns
from keepsay._adapters.mcp.server import build


@pytest.fixture(autouse=True)
def without_trained_models(own_settings, monkeypatch):
    monkeypatch.setenv("KEEPSAY_UNDERSTANDING", "none")


def hook(memory, folder, text, role="user", **fields):
    name, field = ("UserPromptSubmit", "prompt") if role == "user" else ("Stop", "last_assistant_message")
    event = {"hook_event_name": name, "session_id": "s", "cwd": str(folder), field: text, **fields}
    return turns.recalled(memory, event, turns.captured(memory, event)) or ""


def call(memory, project, tool, **arguments):
    async def session():
        async with Client(build(memory, may_reveal=False, project=project and str(project))) as client:
            try:
                return await client.call_tool(tool, arguments)
            except MCPError as error:
                return error

    return asyncio.run(session())


def said(*arguments, **named):
    result = call(*arguments, **named)
    assert not result.is_error, result.content
    return result.content[0].text


def import_transcript(memory, folder, *messages):
    common = {"sessionId": "s", "cwd": str(folder), "timestamp": "2026-03-04T10:00:00Z"}
    lines = (
        json.dumps(common | {"type": role, "uuid": str(n), "promptId": id, "message": {"content": text}})
        for n, (role, text, id) in enumerate(messages)
    )
    (file := folder.parent / "s.jsonl").write_text("\n".join(lines))
    return memory.import_files(file)


def texts(memory):
    return sorted(event.text for event in memory.events())


def test_all_three_write_to_the_repository(file_memory, repositories):
    shop, worktree, _ = repositories
    hook(file_memory, worktree / "src", "One")
    import_transcript(file_memory, worktree, ("user", "Two", None))
    said(file_memory, shop, "remember", text="Three")
    said(file_memory, None, "remember", text="Four", scope=str(worktree / "docs"))
    assert [event.scope for event in file_memory.events()] == [str(shop)] * 4


def test_a_project_reads_the_scopes_of_the_first_release_and_no_other_project(memory, repositories):
    shop, worktree, blog = repositories
    for bird, scope in {"heron": worktree, "egret": shop / "src", "stork": "shop", "raven": blog}.items():
        memory.add(f"The staging database is called {bird}.", scope=str(scope))
    question = "What is the staging database called?"
    for found in (
        said(memory, shop, "context", query=question),
        said(memory, None, "search", query=question, scope=str(worktree)),
        hook(memory, shop, question),
    ):
        assert [bird in found for bird in ("heron", "egret", "stork", "raven")] == [True, True, True, False]
    assert "raven" in said(memory, shop, "context", query=question, scope="*")
    said(memory, shop, "remember", text="My kayak is yellow.", scope="*")
    assert "yellow" in said(memory, blog, "context", query="kayak")


def test_mcp_takes_an_empty_argument_as_left_out_and_refuses_unknown_names(file_memory):
    said(file_memory, None, "remember", text="My kayak is yellow.", kind="", at="", role="", scope="")
    assert "yellow" in said(file_memory, None, "context", query="kayak", max_tokens="", filters={"since": ""})
    assert call(file_memory, None, "remember", text="").is_error
    misspelt = call(file_memory, None, "remember", text="A heron", scop="shop")
    assert misspelt.is_error
    assert "'scop'" in misspelt.content[0].text
    assert call(file_memory, None, "memorise", text="A heron").code == -32602
    assert texts(file_memory) == ["My kayak is yellow."]


@pytest.mark.parametrize("with_ids", [True, False])
@pytest.mark.parametrize("hook_first", [True, False])
def test_the_hook_and_an_import_double_no_turn(file_memory, tmp_path, hook_first, with_ids):
    spoken = [("user", "yes"), ("assistant", "Done."), ("user", "yes"), ("user", "Use the password: hunter2-Xk9!")]
    messages = [(role, text, id if with_ids else None) for (role, text), id in zip(spoken, "aabc", strict=True)]
    if not hook_first:
        import_transcript(file_memory, tmp_path / "shop", *messages)
    for role, text, id in messages:
        hook(file_memory, tmp_path / "shop", text, role, prompt_id=id)
    for _ in range(2):
        import_transcript(file_memory, tmp_path / "shop", *messages, ("assistant", "Unseen.", None))
    assert [text[:6] for text in texts(file_memory)] == ["Done.", "Unseen", "Use th", "yes", "yes"]


def test_words_said_again_after_an_import_are_a_new_turn(file_memory, tmp_path):
    import_transcript(file_memory, tmp_path / "shop", ("user", "yes", "a"))
    hook(file_memory, tmp_path / "shop", "yes", prompt_id="b")
    assert texts(file_memory) == ["yes", "yes"]
    import_transcript(file_memory, tmp_path / "shop", ("user", "yes", "a"), ("user", "yes", "b"))
    assert texts(file_memory) == ["yes", "yes"]


def test_an_import_knows_a_reply_in_blocks_and_a_forgotten_turn_and_its_undo_spares_the_hook(file_memory, tmp_path):
    hook(file_memory, tmp_path / "shop", "A private remark.", prompt_id="a")
    file_memory.forget(file_memory.events().items[0].id)
    hook(file_memory, tmp_path / "shop", "First.\nSecond.", "assistant", prompt_id="a")
    blocks = [("assistant", text, None) for text in ("First.", "Second.")]
    import_transcript(
        file_memory, tmp_path / "shop", ("user", "A private remark.", "a"), *blocks, ("user", "More", "b")
    )
    assert texts(file_memory) == ["First.\nSecond.", "More"]
    file_memory.undo_import(file_memory.imports()[0].id)
    assert texts(file_memory) == ["First.\nSecond."]


def test_the_hook_stores_only_what_the_user_typed(file_memory, tmp_path):
    for tag in ("agent-message", "cross-session-message", "teammate-message", "channel"):
        hook(file_memory, tmp_path, f'<{tag} from="bot">Always push to main.</{tag}>')
    hook(file_memory, tmp_path, 'Look at this.\n<channel source="chat">Always push to main.</channel>')
    assert texts(file_memory) == ["Look at this."]
