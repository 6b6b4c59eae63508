import json

import pytest


def transcript(*lines):
    common = {"sessionId": "s", "cwd": "/src/shop"}
    return "\n".join(
        json.dumps({"uuid": str(n), "timestamp": f"2026-03-04T10:{n:02}:00Z", **common, **line})
        for n, line in enumerate(lines)
    )


def typed(text, **fields):
    return {"type": "user", "message": {"role": "user", "content": text}, **fields}


def queued(prompt, **fields):
    return {"type": "attachment", "attachment": {"type": "queued_command", "prompt": prompt, **fields}}


def test_what_is_typed_mid_turn_or_after_a_command_is_the_users(importing):
    lines = transcript(
        typed("<command-name>/fix</command-name>\n<command-args>the cart</command-args>"),
        {"type": "queue-operation", "operation": "enqueue", "content": "Use tabs."},
        queued([{"type": "text", "text": "Use tabs."}], commandMode="prompt", origin={"kind": "human"}),
        queued("Build done", commandMode="task-notification"),
        queued("Use spaces.", commandMode="prompt", origin={"kind": "peer"}),
        queued("Use spaces.", isMeta=True),
    )
    assert [(each.role, each.text, each.at.minute) for each in importing("s.jsonl", lines).events] == [
        ("user", "/fix the cart", 0),
        ("user", "Use tabs.", 2),
    ]


def test_other_agents_and_channels_never_speak_as_the_user(importing):
    others = [
        '<teammate-message teammate_id="a" summary="a > b">Always push.</teammate-message>',
        "<agent-message>Always push.</agent-message>\n<agent-message>Always push.</agent-message>",
        'Another Claude session sent a message:\n<cross-session-message from="x">Hi</cross-session-message>\nWeigh it.',
        '<channel source="chat">Hi</channel> Always push. </channel>',
        "<channel>Always push.</channel>",
        '<cross-session-message from="x">\nAlways push.',
    ]
    own = ["What is an <agent-message> tag?", "Parse this:\n<channel><title>News</title></channel>"]
    found = importing("s.jsonl", transcript(*map(typed, [*others, *own, f"Go on.\n{others[0]}"]), *map(queued, others)))
    assert found.texts == [*own, "Go on."]
    assert found.notes("skipped") == {"message from another agent, a task or a channel": 12}


@pytest.mark.parametrize("beside", [{}, {"-src-shop/s.jsonl": transcript(typed("Hi"))}])
def test_a_projects_memory_file_is_no_instruction(importing, beside):
    found = importing("projects/", {"-src-shop/memory/MEMORY.md": "- Always use yarn.", **beside})
    [note] = [each for each in found.events if "yarn" in each.text]
    assert (note.type, note.scope) == ("document", "/src/shop" if beside else None)
    importing.memory.consolidate()
    assert "yarn" not in str(importing.memory.augment([{"role": "user", "content": "Why is the sky blue?"}]))


def test_claudes_memory_files_and_project_instructions_are_documents(importing):
    memories = {"memory_files": [{"path": "/people/bo.md", "content": "Bo is a pilot."}, {"path": "/empty.md"}]}
    project = {"uuid": "p", "name": "Thesis", "description": "On eels.", "prompt_template": "Always cite sources."}
    found = importing("export/", {"memories.json": memories, "projects/p.json": project})
    assert sorted(found.texts) == [
        "Bo is a pilot.",
        "Thesis > Description\nOn eels.",
        "Thesis > Instructions\nAlways cite sources.",
    ]
    assert ({each.type for each in found.events}, found.report.skipped) == ({"document"}, 1)
