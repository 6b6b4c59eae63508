import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from keepsay import InputError
from keepsay._sources.chats.claude_code import clean
from tests.support.exports import NOON, chatgpt_conversation, chatgpt_node, clock, drafts, read, texts, write


@pytest.fixture
def export(tmp_path):
    return lambda *conversations, **options: read(write(tmp_path / "conversations.json", conversations), **options)


@pytest.mark.parametrize("current", ["oslo", "gone", None])
def test_chatgpt_keeps_only_the_branch_last_shown(export, current):
    mapping = {
        "root": {"message": None, "parent": None},
        "oslo": chatgpt_node("root", "I live in Oslo", time=NOON + 60),
        "rome": chatgpt_node("root", "I live in Rome"),
    }
    [note, draft] = export({"id": "c", "mapping": mapping, "current_node": current})
    assert (note.reason, note.count) == ("message that was edited or retried", 1)
    assert (draft.text, clock(draft), draft.session) == ("I live in Oslo", "2026-03-04 12:01", "c")


def test_chatgpt_takes_deep_untitled_undated_and_looping_chats(export):
    loop = {"id": "loop", "create_time": NOON, "mapping": {"a": chatgpt_node("b", "A"), "b": chatgpt_node("a", "B")}}
    items = export(
        chatgpt_conversation("deep", *map(str, range(3000))),
        "junk",
        chatgpt_conversation("untitled", "No title", title=None),
        chatgpt_conversation("undated", "No time", time=None),
        {"id": "bare"},
        loop,
    )
    assert texts(items) == [*map(str, range(3000)), "No title", "No time", "A", "B"]
    assert [item.outcome for item in items if not drafts([item])] == ["failed", "warning", "skipped"]


def test_chatgpt_leaves_out_what_nobody_said(export):
    chat = chatgpt_conversation("c", *"12345678")
    changes = [
        {"author": {"role": "system"}},
        {"recipient": "bio"},
        {"metadata": {"is_visually_hidden_from_conversation": True}},
        {"content": {"content_type": "thoughts", "thoughts": []}},
        {
            "content": {
                "content_type": "multimodal_text",
                "parts": [{"asset_pointer": "x"}, {"text": "Spoken"}, "Typed"],
            }
        },
        {"content": {"content_type": "code", "text": "print(1)"}},
        {
            "content": {
                "parts": ['See \ue200entity\ue202["city","Oslo",0]\ue201\ue200cite\ue202turn0\ue201【3†source】.']
            }
        },
        {"content": {"content_type": "user_editable_context", "user_profile": "The user wrote:\n```I am a vet```"}},
    ]
    for number, change in enumerate(changes, 1):
        chat["mapping"][f"n{number}"]["message"] |= change
    private = chatgpt_conversation("p", "Secret", is_do_not_remember=True)
    assert texts(export(chat, private)) == ["Spoken\nTyped", "print(1)", "See Oslo.", "I am a vet"]


def test_half_an_emoji_spoils_nothing_else(export):
    said = ["cut \ud83d", "\ude00 cut", r"typed \ud83d", "😀" * 40_000, "31415" * 1000]
    assert texts(export(chatgpt_conversation("c", *said))) == ["cut \ufffd", "\ufffd cut", *said[2:]]


def claude_message(key, sender, text, **fields):
    return {"uuid": key, "sender": sender, "text": text, "created_at": f"2026-03-04T23:3{key}:00Z", **fields}


def test_claude_prefers_blocks_and_makes_documents_of_attachments(export):
    blocks = [{"type": "thinking", "thinking": "Hm"}, {"type": "text", "text": "Noted."}, {"type": "tool_use"}]
    lease = {"file_name": "lease.txt", "extracted_content": "I am the landlord."}
    messages = [
        claude_message("1", "human", "Read this", attachments=[lease]),
        claude_message("2", "assistant", "Hm Noted.", content=blocks),
        claude_message("3", "assistant", "```\nThis block is not supported on your current device yet.\n```\n\nDone."),
    ]
    found = export({"uuid": "c", "chat_messages": messages})
    assert [(each.type, each.role, each.text) for each in found] == [
        ("message", "user", "Read this"),
        ("document", "user", "I am the landlord."),
        ("message", "assistant", "Noted."),
        ("message", "assistant", "Done."),
    ]
    assert clock(found[0]) == "2026-03-05 00:31"
    assert found[1].metadata == {"title": "lease.txt"}


def test_claude_drops_a_retried_reply(export):
    messages = [
        claude_message("1", "human", "Hi", parent_message_uuid="root"),
        claude_message("2", "assistant", "First try", parent_message_uuid="1"),
        claude_message("3", "assistant", "Second try", parent_message_uuid="1"),
    ]
    assert texts(export({"uuid": "c", "chat_messages": messages})) == ["Hi", "Second try"]


def test_claude_memories_and_project_files_are_documents(export):
    memories = export({"conversations_memory": "Ana is a vet.", "project_memories": {"p": "Uses Rust."}})
    project = export({"prompt_template": "", "docs": [{"filename": "plan.md", "content": "Ship in May."}]})
    assert texts(memories + project) == ["Ana is a vet.", "Uses Rust.", "Ship in May."]
    assert {each.type for each in memories + project} == {"document"}


def test_a_claude_manifest_says_what_to_download(tmp_path):
    with pytest.raises(InputError, match="export_url"):
        read(write(tmp_path / "manifest.json", {"data_files": [{"export_url": "https://example.com/a.zip"}]}))


def test_claude_code_keeps_only_what_was_said(tmp_path):
    def line(key, role, content, **fields):
        common = {"sessionId": "s", "cwd": "/src/shop", "timestamp": "2026-03-04T11:00:00Z"}
        return {"type": role, "uuid": key, "message": {"id": "shared", "content": content}, **common, **fields}

    lines = [
        {"type": "file-history-snapshot"},
        line("1", "user", "Use tabs\u2028please<system-reminder>Be brief</system-reminder>"),
        line("2", "assistant", [{"type": "text", "text": "Will do."}]),
        line("3", "assistant", [{"type": "text", "text": "Done."}]),
        line("4", "user", [{"type": "tool_result", "content": "ok"}]),
        line("5", "user", "Summary so far", isCompactSummary=True),
        line("6", "user", "Subagent's brief", isSidechain=True),
        line("7", "user", "<command-name>/clear</command-name>\n<command-args></command-args>"),
        line("8", "user", "[Request interrupted by user]"),
        line("9", "assistant", "", message={"model": "<synthetic>", "content": "API error"}),
    ]
    transcript = "\n".join(json.dumps(each, ensure_ascii=False) for each in lines) + '\n{"type": "us'
    items = read(write(tmp_path / "s.jsonl", transcript))
    assert texts(items) == ["Use tabs\u2028please", "Will do.", "Done."]
    assert {(each.scope, each.session, clock(each)) for each in drafts(items)} == {
        ("/src/shop", "s", "2026-03-04 12:00")
    }
    assert len({each.ref for each in drafts(items)}) == 3
    assert (items[-1].outcome, items[-1].reason, items[-1].where) == ("failed", "not valid JSON", ("line 11",))


def test_cleaning_takes_injected_memory_and_leaves_a_mention_of_a_tag(file_memory):
    file_memory.add("I am a vet.")
    injected = file_memory.context("vet").text
    assert "vet" in injected
    assert clean(f"{injected}\nHello") == "Hello"
    assert clean("What is a <system-reminder> in <b>this</b>?") == "What is a <system-reminder> in <b>this</b>?"


FIELDS = """mapping current_node message parent author role content parts content_type create_time metadata recipient
    chat_messages sender text attachments extracted_content docs conversations_memory type ts subtype user blocks
    elements user_profile messages time timestamp id uuid parent_message_uuid from"""
ANY_JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.sampled_from(["user", "human", "message", "text", "", 1e300, NOON]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(FIELDS.split()), inner, max_size=6),
)


@given(record=ANY_JSON, format=st.sampled_from(["chatgpt", "claude", "claude-code", "slack", "json", "telegram"]))
def test_no_record_stops_the_one_after_it(tmp_path_factory, record, format):
    path = write(tmp_path_factory.getbasetemp() / "odd.json", [record, 7])
    assert read(path, format)[-1].reason == "not a JSON object"
