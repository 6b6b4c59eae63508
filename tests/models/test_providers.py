"""Each provider's own rules, and streams that go wrong."""

import json
import threading
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import BaseModel, Field
from pydantic_ai.exceptions import ModelRequestRejectedError
from pydantic_ai.messages import ModelResponse, TextPart
from pydantic_ai.models.function import FunctionModel
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.providers.openai import OpenAIProvider

from keepsay import ModelError
from keepsay._models.custom import as_llm
from keepsay._models.llm import CutOffError, Message
from keepsay._models.llm_hosted import open_llm
from tests.models.providers import Anthropic, Azure, Gemini, Ollama, OpenAI, TextEmbeddingsInference, refusal
from tests.support.llm import Completion, LLMServer, Status

RIGHT = '{"facts": ["right"]}'
HELLO = [Message("user", "hello")]


class Facts(BaseModel):
    facts: list[str] = Field(max_length=60)


def facts(llm):
    return llm.typed("List the facts.", "Some text.", Facts, max_items=5).facts


def root(server):
    return server.url.removesuffix("/v1")


@pytest.mark.parametrize("is_openai_itself", [True, False])
def test_a_reasoning_model_gets_its_tools_over_responses(open_memory, monkeypatch, is_openai_itself):
    with OpenAI("Oslo.") as server:
        if is_openai_itself:
            monkeypatch.setattr("keepsay._models.llm_providers.OPENAI_HOST", "127.0.0.1")
        memory = open_memory(llm=f"openai:gpt-alias@{server.url}")
        answer = memory.ask("Where do I live?")
    assert (answer.text, answer.rounds) == ("Oslo.", 1)
    assert server.paths == ["/v1/chat/completions"] * (not is_openai_itself) + ["/v1/responses"] * 2
    assert all(body["store"] is False for body in server.requests)


@pytest.mark.parametrize(
    ("provider", "spec", "schema_key"),
    [
        (OpenAI, "openai-responses:gpt-5.6@{}/v1", "json_schema"),
        (Azure, "azure:prod@{}", "json_schema"),
        (Azure, "azure:prod@{}?api-version=2025-04-01-preview", "json_schema"),
        (Azure, "openai:prod@{}/openai/deployments/prod?api-version=2024-10-21", "json_schema"),
        (Gemini, "google:gemini-3-flash-preview@{}", "responseJsonSchema"),
        (Anthropic, "anthropic:claude-sonnet-5-5@{}", "output_config"),
    ],
)
def test_a_schema_is_taken_at_the_first_try(monkeypatch, provider, spec, schema_key):
    monkeypatch.setenv("KEEPSAY_LLM_KEY", "azure-key")
    with provider(RIGHT) as server:
        assert facts(open_llm(spec.format(root(server)))) == ["right"]
    assert (len(server.paths), schema_key in json.dumps(server.requests)) == (1, True)
    assert provider is not Anthropic or "cache_control" in server.requests[0]["system"][-1]


def test_ollama_is_told_not_to_think_and_where_to_end_a_list():
    with Ollama(RIGHT) as server:
        assert facts(open_llm(f"ollama:my-own@{server.url}", {"thinking": False})) == ["right"]
    assert server.requests[0]["response_format"]["json_schema"]["schema"]["properties"]["facts"]["maxItems"] == 5


def test_embeddings_go_in_batches_that_text_embeddings_inference_takes(open_memory):
    with TextEmbeddingsInference() as server:
        memory = open_memory(embedder=f"openai:small@{server.url}")
        memory.add_many({"text": f"Line {n}", "role": "assistant"} for n in range(70))
        assert memory.consolidate().pending == {}


def test_any_of_pydantic_ais_providers_by_name(monkeypatch):
    with LLMServer(RIGHT) as server:
        monkeypatch.setenv("VLLM_BASE_URL", server.url)
        assert facts(open_llm("vllm:any")) == ["right"]


def test_a_pydantic_ai_model_object_serves_call_after_call_with_its_own_settings(open_memory):
    with LLMServer("Hello there.") as server:
        provider = OpenAIProvider(base_url=server.url, api_key="mine")
        memory = open_memory(llm=OpenAIChatModel("own", provider=provider, settings={"max_tokens": 77}))
        assert [memory.chat("Hi").text, memory.ask("Who?").text] == ["Hello there."] * 2
    assert (memory.status().llm, server.requests[1]["max_completion_tokens"]) == ("openai:own", 77)


def test_a_request_that_the_library_rejects_is_asked_in_a_plainer_form():
    def reply(messages, info):
        if info.model_request_parameters.output_object:
            raise ModelRequestRejectedError("own", "No schemas here.")
        return ModelResponse([TextPart(RIGHT)])

    assert facts(as_llm(FunctionModel(reply))) == ["right"]


def test_responses_items_are_left_out_of_a_transcript(file_memory):
    items = [
        {"type": "message", "role": "user", "content": [{"type": "input_text", "text": "Weather?"}]},
        {"type": "reasoning", "summary": [], "content": [{"type": "reasoning_text", "text": "Hmm."}]},
        {"type": "function_call", "call_id": "1", "name": "weather", "arguments": "{}"},
        {"type": "function_call_output", "call_id": "1", "output": "Rain"},
        {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "It rains."}]},
    ]
    assert [event.text for event in file_memory.add_many(items)] == ["Weather?", "It rains."]


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        (refusal("Incorrect API key provided.", 401), "did not accept the key (HTTP 401: Incorrect API key provided)"),
        (refusal("No such model.", 404), "(HTTP 404: No such model)"),
        (Status(403, "<html>Blocked</html>"), "(HTTP 403)"),
        (Status(200, "{}"), "cannot be read"),
    ],
)
def test_an_error_is_a_plain_sentence(reply, words):
    with LLMServer(reply) as server, pytest.raises(ModelError) as caught:
        open_llm(server.spec).turn("Help.", HELLO)
    assert words in str(caught.value)
    assert not set("{}<'") & set(str(caught.value))


@pytest.mark.parametrize("finish_reason", [None, "length", "content_filter"])
def test_a_reply_that_was_cut_off_says_so_and_is_not_remembered(open_memory, finish_reason):
    with LLMServer(Completion("The dose is 5", finish_reason=finish_reason)) as server:
        memory = open_memory(llm=server.spec)
        with pytest.raises(CutOffError):
            list(memory.chat("What dose?"))
    assert [event.text for event in memory.events()] == ["What dose?"]


def test_a_hung_chat_is_stopped_from_another_thread_or_by_its_silence(open_memory, monkeypatch):
    released = threading.Event()

    def hang(_):
        reply.close()
        released.wait()

    with LLMServer(hang) as server:
        memory = open_memory(llm=server.spec)
        reply = memory.chat("Hello?")
        assert reply.text == ""
        monkeypatch.setattr("keepsay._models.llm_hosted.STREAM_SILENCE_SECONDS", 0.1)
        with pytest.raises(ModelError, match="in time"):
            list(open_llm(server.spec).stream("Chat.", HELLO))
        released.set()
    assert [event.role for event in memory.events()] == ["user"]


def test_reasoning_with_no_opening_tag_is_held_back(monkeypatch):
    with LLMServer("Let me see. </think> It is Oslo.") as server:
        monkeypatch.setattr("keepsay._models.llm_hosted.FIRST_HOLD_SECONDS", 600)
        assert "".join(open_llm(server.spec).stream("Chat.", HELLO)) == "It is Oslo."
        monkeypatch.setattr("keepsay._models.llm_hosted.FIRST_HOLD_SECONDS", 0)
        llm = open_llm(server.spec)
        too_late = llm.stream("Chat.", HELLO)
        assert ("think" in "".join(too_late), too_late.text) == (False, "It is Oslo.")
        assert "".join(llm.stream("Chat.", HELLO)) == "It is Oslo."


@given(st.sets(st.integers(1, 30)))
def test_reasoning_is_hidden_wherever_the_pieces_break(breaks):
    text, places = "<think>a < b</think>\n1 < 2 <b>", [0, *sorted(breaks), None]

    class InPieces:
        name = "pieces"

        def complete(self, messages, *, schema):
            return [text[start:end] for start, end in pairwise(places)]

    assert "".join(as_llm(InPieces()).stream("Chat.", HELLO)) == "1 < 2 <b>"
