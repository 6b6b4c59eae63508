import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest

from keepsay import BudgetError, InputError, ModelError
from keepsay._models.llm import Message
from tests.support.llm import LLMServer, ScriptedLLM
from tests.support.timing import stop_clock_at

HELLO = [Message("user", "hello")]


def say(memory):
    return memory._user_store.llm.turn("Chat.", HELLO)


def calls_allowed(memory, attempts):
    def attempt(_):
        try:
            return bool(say(memory))
        except BudgetError:
            return False

    with ThreadPoolExecutor(4) as pool:
        return sum(pool.map(attempt, range(attempts)))


def test_status_shows_the_calls_and_tokens_that_the_server_reports(open_memory):
    with LLMServer("Hi there") as server:
        memory = open_memory(llm=server.spec)
        say(memory)
        list(memory._user_store.llm.stream("Chat.", HELLO))
    (today,) = memory.status().usage
    assert (today.calls, today.input_tokens, today.output_tokens) == (2, 22, 14)
    assert memory.for_user("bo").status().usage == []


def test_the_budget_holds_across_threads_and_restarts_and_renews_daily(store, open_memory, monkeypatch):
    monkeypatch.setenv("KEEPSAY_LLM_DAILY_CALLS", "10")
    llm, evening = ScriptedLLM("Hi"), datetime(2026, 3, 1, 23, tzinfo=UTC)

    def opened_at(now):
        memory = open_memory(store, llm=llm)
        stop_clock_at(memory, now)
        return memory

    assert calls_allowed(opened_at(evening), 30) == len(llm.requests) == 10
    with pytest.raises(BudgetError, match="KEEPSAY_LLM_DAILY_CALLS") as caught:
        say(opened_at(evening))
    assert caught.value.retry_after == 3600
    assert calls_allowed(opened_at(evening + timedelta(hours=2)), 3) == 3


def test_processes_share_one_budget(open_memory, file_store, monkeypatch):
    monkeypatch.setenv("KEEPSAY_LLM_DAILY_CALLS", "7")
    memory = open_memory(llm=ScriptedLLM("Hi"))
    program = (
        "import sys; from keepsay import Memory; from tests.support.llm import ScriptedLLM\n"
        "memory = Memory(sys.argv[1], llm=ScriptedLLM('Hi'), embedder='none', background=False)\n"
        "print(sum(not memory.ask('Who?').quoted for _ in range(10)))"
    )
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    others = [
        subprocess.Popen([sys.executable, "-c", program, file_store], stdout=subprocess.PIPE, env=environment)
        for _ in range(2)
    ]
    assert sum(int(other.communicate()[0]) for other in others) == memory.status().usage[0].calls == 7


def test_a_prompt_that_would_pass_the_token_budget_is_not_sent(open_memory, monkeypatch):
    monkeypatch.setenv("KEEPSAY_LLM_DAILY_TOKENS", "100")
    llm = ScriptedLLM("Hi")
    with pytest.raises(BudgetError, match="KEEPSAY_LLM_DAILY_TOKENS"):
        list(open_memory(llm=llm).chat("word " * 200))
    assert llm.requests == []


def test_a_failed_call_counts(open_memory):
    memory = open_memory(llm=ScriptedLLM(ModelError("down")))
    with pytest.raises(ModelError):
        list(memory.chat("hello"))
    assert memory.status().usage[0].calls == 1


def test_no_credential_reaches_a_model(open_memory):
    llm, key = ScriptedLLM("Hi"), "ghp_" + "a1B2c3D4e5F6" * 3
    said = [Message("user", "Use postgres://app:s3cretPw9@db/main"), Message("tool", f"token {key}")]
    open_memory(llm=llm)._user_store.llm.turn(f"The key is {key}", said)
    assert key not in llm.requests[0].text
    assert "s3cretPw9" not in llm.requests[0].text
    assert "@db/main" in llm.requests[0].text


@pytest.mark.parametrize(
    ("name", "value"), [("DAILY_CALLS", "-1"), ("DAILY_TOKENS", "lots"), ("OPTIONS", "{"), ("OPTIONS", "[1]")]
)
def test_a_bad_setting_is_named(open_memory, monkeypatch, name, value):
    monkeypatch.setenv(f"KEEPSAY_LLM_{name}", value)
    with pytest.raises(InputError, match=f"KEEPSAY_LLM_{name}"):
        open_memory(llm="ollama:any")
