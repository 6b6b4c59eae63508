import asyncio
import json
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import BaseModel

from keepsay import InputError, MissingExtraError, ModelError, Tool
from keepsay._models.llm import Image, Message, UnsupportedError
from keepsay._models.llm_hosted import open_llm
from tests.support.llm import Completion, LLMServer, ScriptedLLM, Status, call

RIGHT = '{"facts": ["right"]}'
HELLO = [Message("user", "hello")]


class Facts(BaseModel):
    facts: list[str]


def facts(llm):
    return llm.typed("List the facts.", "Some text.", Facts).facts


def look_up(word: str) -> str:
    """Look a word up."""
    return word


@pytest.fixture(autouse=True)
def no_provider_settings(monkeypatch):
    for name in ("OPENAI_API_KEY", "OPENAI_BASE_URL", "OLLAMA_BASE_URL", "ANTHROPIC_API_KEY", "KEEPSAY_LLM_KEY"):
        monkeypatch.delenv(name, raising=False)


@pytest.mark.parametrize(
    "reply",
    [
        RIGHT,
        f"Sure {{of course}}, here it is:\n```json\n{RIGHT}\n```\nAnything else?",
        '<think>{"facts": ["wrong"]}</think>' + RIGHT,
        '{"facts": ["wrong"]}</think>' + RIGHT,
        '{"note": "first"} ' + RIGHT,
    ],
)
def test_json_is_found_among_prose_and_reasoning(reply):
    with LLMServer(reply) as server:
        assert facts(open_llm(server.spec)) == ["right"]


@pytest.mark.parametrize(
    "reply",
    [
        "Usage limit reached, resets at 5pm",
        '{"facts": "none"}',
        Completion('<think>{"facts": ["wrong"]}', finish_reason="length"),
        '{"draft": {"facts": ["wrong"]}, "fa',
        '{"a":' * 5000,
        Completion(""),
        Completion(None, reasoning=RIGHT),
        Completion(RIGHT, finish_reason="length"),
        Status(200, "<html>A proxy's page</html>", {"Content-Type": "text/html"}),
        Status(200, "{not json"),
        Status(200, "{}"),
        Status(200, "[]"),
        Status(200, '{"id"', {"Content-Length": 99}),
        Status(401),
    ],
    ids=lambda reply: repr(reply)[:40],
)
def test_an_unusable_reply_is_an_error_and_never_an_empty_result(reply):
    with LLMServer(reply) as server, pytest.raises(ModelError):
        facts(open_llm(server.spec))


@given(st.lists(st.text(alphabet='{}[]":, \\\n`é')), st.text(alphabet='{}[]":, \\\n`'))
def test_the_answer_survives_any_reasoning_before_it_and_any_prose_after(wanted, noise):
    assert facts(ScriptedLLM(f"<think>{noise}</think>{json.dumps({'facts': wanted})}{noise}")) == wanted


def test_short_rate_limits_are_sat_out():
    busy = Status(429, headers={"Retry-After": "0"})
    with LLMServer(busy, busy, RIGHT) as server:
        assert facts(open_llm(server.spec)) == ["right"]


@pytest.mark.parametrize(("wait", "requests"), [(0, 3), (90, 1)])
def test_a_lasting_rate_limit_says_when_to_come_back(wait, requests):
    with LLMServer(Status(429, headers={"Retry-After": str(wait)})) as server, pytest.raises(ModelError) as caught:
        facts(open_llm(server.spec))
    assert (caught.value.retry_after, len(server.requests)) == (wait, requests)


def test_a_silent_server_times_out():
    released = threading.Event()
    with LLMServer(lambda _: released.wait() and RIGHT) as server:
        with pytest.raises(ModelError, match="in time"):
            facts(open_llm(server.spec, {"timeout": 0.2}))
        released.set()


def test_a_stopped_server_is_a_model_error():
    with LLMServer(RIGHT) as server:
        llm = open_llm(server.spec)
    with pytest.raises(ModelError, match="address"):
        facts(llm)


def test_a_server_that_refuses_schemas_is_asked_in_the_prompt_from_then_on():
    with LLMServer(lambda body: Status(400) if "response_format" in body else RIGHT) as server:
        llm = open_llm(server.spec)
        assert facts(llm) == facts(llm) == ["right"]
    assert ["response_format" in body for body in server.requests] == [True, False, False]
    assert '"facts"' in server.requests[-1]["messages"][0]["content"]


def test_options_reach_the_server_and_nothing_is_set_unasked():
    with LLMServer(RIGHT) as server:
        facts(open_llm(server.spec))
        facts(open_llm(server.spec, {"temperature": 0.3, "max_tokens": 50, "extra_body": {"think": False}}))
    plain, tuned = server.requests
    assert not {"temperature", "think", "reasoning_effort"} & plain.keys()
    assert (tuned["temperature"], tuned["max_tokens"], tuned["think"]) == (0.3, 50, False)


@pytest.mark.parametrize(("provider", "variable"), [("openai", "OPENAI_BASE_URL"), ("ollama", "OLLAMA_BASE_URL")])
def test_the_usual_address_variables_are_honoured(monkeypatch, provider, variable):
    with LLMServer(RIGHT) as server:
        monkeypatch.setenv(variable, server.url)
        assert facts(open_llm(f"{provider}:family:8b")) == ["right"]
    assert server.requests[0]["model"] == "family:8b"


def test_a_providers_key_is_not_sent_to_another_address(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "for-openai")
    with LLMServer(RIGHT) as server:
        facts(open_llm(server.spec))
        monkeypatch.setenv("KEEPSAY_LLM_KEY", "for-this-server")
        facts(open_llm(server.spec))
    assert [headers["Authorization"] for headers in server.headers] == ["Bearer none", "Bearer for-this-server"]


def test_images_are_sent_inline():
    with LLMServer(RIGHT) as server:
        open_llm(server.spec).typed("Look.", "What is this?", Facts, images=[Image(data=b"abc")])
    assert "data:image/png;base64,YWJj" in json.dumps(server.requests[0])


def test_a_turn_with_tools_and_its_result():
    tools = [Tool.of(look_up)]
    with LLMServer(call("look_up", word="fig"), "A fruit.", Status(400)) as server:
        llm = open_llm(server.spec)
        asked = llm.turn("Help.", HELLO, tools)
        result = Message("tool", tools[0](asked.calls[0].arguments), answers=asked.calls[0])
        assert llm.turn("Help.", [*HELLO, asked, result], tools).text == "A fruit."
        with pytest.raises(UnsupportedError):
            llm.turn("Help.", HELLO, tools)
    assert server.requests[1]["messages"][-1] == {"role": "tool", "tool_call_id": "call-look_up", "content": "fig"}


def test_a_stream_arrives_in_pieces_and_may_be_left_early():
    with LLMServer("One two three") as server:
        llm = open_llm(server.spec)
        assert list(llm.stream("Chat.", HELLO)) == ["One", " two", " three"]
        left = llm.stream("Chat.", HELLO)
        assert next(left) == "One"
        left.close()
        assert (list(left), left.text) == ([], None)


@pytest.mark.parametrize(
    "reply",
    [
        Completion("One two", finish_reason="length"),
        Completion(""),
        Status(401),
        Status(200, "data: {", {"Content-Type": "text/event-stream", "Content-Length": 99}),
    ],
)
def test_a_broken_stream_is_an_error(reply):
    with LLMServer(reply) as server, pytest.raises(ModelError):
        list(open_llm(server.spec).stream("Chat.", HELLO))


def test_it_works_from_threads_and_inside_a_running_loop():
    async def inside_a_loop(llm):
        return facts(llm)

    with LLMServer(RIGHT) as server, ThreadPoolExecutor(4) as pool:
        llm = open_llm(server.spec)
        assert list(pool.map(facts, [llm] * 4)) == [["right"]] * 4
        assert asyncio.run(inside_a_loop(llm)) == ["right"]


@pytest.mark.parametrize(
    ("spec", "options"),
    [
        (spec, {})
        for spec in (
            "gpt-5",
            "openai:",
            "acme:big",
            "openai:a@localhost:8000",
            "openai:a@http://[",
            "openai:a@http://b:c",
        )
    ]
    + [("ollama:a", {"heat": 1}), ("ollama:a", {"timeout": "long"})],
)
def test_a_bad_name_or_option_is_refused_at_once(spec, options):
    with pytest.raises(InputError):
        open_llm(spec, options)


def test_a_missing_key_or_extra_is_explained(monkeypatch):
    with pytest.raises(ModelError, match="OPENAI_API_KEY"):
        facts(open_llm("openai:any"))
    monkeypatch.setattr("keepsay._models.llm_hosted.find_spec", lambda _: None)
    with pytest.raises(MissingExtraError, match=r"\[llm\]"):
        open_llm("openai:any")


def test_naming_a_model_imports_no_provider():
    code = "import sys; from keepsay._models.llm_hosted import open_llm; open_llm('openai:a'); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"pydantic_ai", "openai"} & set(loaded)
