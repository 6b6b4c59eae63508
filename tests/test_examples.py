"""Each example runs against a loopback model server, which must be shown what memory holds."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.llm import LLMServer, call

EXAMPLES = Path(__file__).parents[1] / "examples"
QUESTION = "Where does my sister live?"


@pytest.mark.parametrize(
    ("example", "arguments", "replies"),
    [
        ("chat_loop.py", ["any"], []),
        ("pydantic_ai_agent.py", ["openai-chat:any", QUESTION], [call("search", query="sister")]),
        ("langgraph_agent.py", ["any", QUESTION], []),
    ],
    ids=["openai", "pydantic-ai", "langgraph"],
)
def test_an_example_recalls_and_remembers(real_memory, file_store, example, arguments, replies):
    real_memory.add("My sister lives in Porto.")
    with LLMServer(*replies, "By the sea.") as server:
        settings = {
            "KEEPSAY_STORE": file_store,
            "OPENAI_BASE_URL": server.spec.partition("@")[2],
            "OPENAI_API_KEY": "x",
        }
        command = [sys.executable, EXAMPLES / example, *arguments]
        done = subprocess.run(command, input=QUESTION, env=os.environ | settings, capture_output=True, text=True)
    assert done.stdout == "By the sea.\n", done.stderr
    assert json.dumps(server.requests[-1]["messages"]).count("Porto") == 1 + len(replies)
    assert [event.text for event in real_memory.events().items[1:]] == [QUESTION, "By the sea."]
