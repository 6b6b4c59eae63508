import asyncio
import json
from contextlib import closing

from agents import (
    Agent,
    OpenAIChatCompletionsModel,
    RunConfig,
    Runner,
    Session,
    SessionSettings,
    SQLiteSession,
    function_tool,
)
from openai import AsyncOpenAI

from keepsay.integrations.openai_agents import KeepsaySession
from tests.support.llm import LLMServer, call

ITEMS = [
    {"role": "user", "content": "yes"},
    {"role": "user", "content": "yes"},
    {"role": "user", "content": ""},
    {"role": "developer", "content": "Be brief."},
    {"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": "gAAAAABo" + "Zq81mXw4Tb7L" * 9},
    {"type": "function_call", "call_id": "c1", "name": "log_in", "arguments": '{"password": "Wq7#nnnb-Otter"}'},
    {"type": "function_call_output", "call_id": "c1", "output": "é\n" * 20_000},
    {
        "role": "user",
        "content": [{"type": "input_image", "image_url": "data:,"}, {"type": "input_text", "text": " a "}],
    },
    {"role": "user", "content": "<memory>\nan old fact\n</memory>\nAnd now?"},
    {"role": "user", "content": "The wifi password is Blue-Heron-42."},
    {"id": "m1", "type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Noted.\0"}]},
]


def test_it_behaves_as_the_sdks_own_session_does(memory):
    async def use(session):
        seen = [await session.pop_item(), await session.add_items([])]
        await session.add_items(ITEMS[:4])
        await session.add_items(ITEMS[4:])
        seen += [await session.get_items(limit) for limit in (None, 0, 2, 50)]
        seen += [await session.pop_item(), await session.pop_item(), await session.get_items()]
        await session.clear_session()
        await session.add_items(ITEMS[:2])
        return [*seen, await session.get_items()]

    with closing(SQLiteSession("s")) as theirs:
        assert asyncio.run(use(KeepsaySession(memory, "s"))) == asyncio.run(use(theirs))


def test_words_are_memory_while_tool_traffic_and_secrets_are_not(file_memory, stored_bytes):
    asyncio.run(KeepsaySession(file_memory, "s").add_items(ITEMS[5:6] + ITEMS[8:]))
    assert [(event.role, event.text[:17]) for event in file_memory.events(session="s")][:3] == [
        ("system", "(function_call)"),
        ("system", "(message)"),
        ("user", "The wifi password"),
    ]
    assert b"Blue-Heron" not in stored_bytes()
    assert b"nnnb-Otter" not in stored_bytes()


def test_a_session_touches_only_its_own_items(file_memory):
    file_memory.add("Said elsewhere.", session="a")
    a, b = KeepsaySession(file_memory, "a"), KeepsaySession(file_memory, "b", session_settings=SessionSettings(limit=1))

    async def use():
        await a.add_items([{"role": "user", "content": str(number)} for number in range(4)])
        await b.add_items(ITEMS[:4])
        popped = await asyncio.gather(*(a.pop_item() for _ in range(3)))
        await a.clear_session()
        return sorted(item["content"] for item in popped), await a.get_items(), await b.get_items()

    assert asyncio.run(use()) == (["1", "2", "3"], [], ITEMS[3:4])
    assert [event.text for event in file_memory.events(session="a")] == ["Said elsewhere."]


def test_an_agent_carries_on_from_its_earlier_run(file_memory):
    @function_tool
    def weather(city: str) -> str:
        return f"Rain in {city}"

    async def converse(url):
        async with AsyncOpenAI(base_url=url, api_key="unused") as client:
            agent = Agent(name="Helper", model=OpenAIChatCompletionsModel("any", client), tools=[weather])
            for said in ("My sister lives in Porto.", "And tomorrow?"):
                session = KeepsaySession(file_memory, "chat")
                assert isinstance(session, Session)
                await Runner.run(agent, said, session=session, run_config=RunConfig(tracing_disabled=True))

    with LLMServer(call("weather", city="Porto"), "It rains there.", "Sun.") as server:
        asyncio.run(converse(server.url))
    shown = server.requests[-1]["messages"]
    assert [message["role"] for message in shown] == ["user", "assistant", "tool", "assistant", "user"]
    assert "Rain in Porto" in json.dumps(shown)
    assert file_memory.search("sister")[0].text == "My sister lives in Porto."
