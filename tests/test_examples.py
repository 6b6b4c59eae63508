"""The chat example runs against a loopback model server, which must be shown what memory holds."""

import json
import os
import subprocess
import sys
from pathlib import Path

from tests.support.llm import LLMServer

EXAMPLE = Path(__file__).parents[1] / "examples" / "chat_loop.py"
QUESTION = "Where does my sister live?"


def test_the_task_agent_uses_the_store_that_is_named(file_memory, file_store):
    settings = {"KEEPSAY_STORE": file_store, "KEEPSAY_EMBEDDER": "none", "KEEPSAY_UNDERSTANDING": "none"}
    subprocess.run([sys.executable, EXAMPLE.with_name("task_agent.py")], env=os.environ | settings, check=True)
    assert len(file_memory.tasks().items) == 2


def test_the_chat_loop_recalls_and_remembers(real_memory, file_store):
    real_memory.add("My sister lives in Porto.")
    with LLMServer("By the sea.") as server:
        settings = {
            "KEEPSAY_STORE": file_store,
            "OPENAI_BASE_URL": server.spec.partition("@")[2],
            "OPENAI_API_KEY": "x",
        }
        command = [sys.executable, EXAMPLE, "any"]
        done = subprocess.run(command, input=QUESTION, env=os.environ | settings, capture_output=True, text=True)
    assert done.stdout == "By the sea.\n", done.stderr
    assert json.dumps(server.requests[-1]["messages"]).count("Porto") == 1
    assert [event.text for event in real_memory.events().items[1:]] == [QUESTION, "By the sea."]
