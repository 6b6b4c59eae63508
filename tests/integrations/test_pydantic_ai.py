import asyncio

from pydantic_ai import Agent, ModelResponse, TextPart, ToolCallPart
from pydantic_ai.models.function import FunctionModel

from keepsay.integrations.pydantic_ai import KeepsayToolset


def run(toolset, prompt, *calls):
    """What the model was shown at each step: its instructions, its tools and the latest part."""
    script, shown = [*(ToolCallPart(*each) for each in calls), TextPart("Done.")], []

    def model(messages, info):
        shown.append((info.instructions or "", [each.name for each in info.function_tools], messages[-1].parts[-1]))
        return ModelResponse(parts=[script.pop(0)])

    asyncio.run(Agent(FunctionModel(model), toolsets=[toolset]).run(prompt))
    return shown


def test_an_agent_recalls_what_it_remembered_in_its_scope(file_memory):
    file_memory.add("My sister has a boat.", scope="other")
    file_memory.add("My sister is called Ines.")
    toolset = KeepsayToolset(file_memory, scope="family")
    run(toolset, "Hello", ("remember", {"text": "My sister lives in Porto."}))
    first, second = run(toolset, ["Where does my sister live?"], ("search", {"query": "sister"}))
    for text in (first[0], second[2].content):
        assert ("Porto" in text, "Ines" in text, "boat" in text) == (True, True, False)
    assert [event.text for event in file_memory.events(scope="family")] == ["My sister lives in Porto."]


def test_a_bad_call_goes_back_to_the_model(file_memory):
    _, (_, _, part) = run(KeepsayToolset(file_memory), "Hello", ("search", {"words": "sister"}))
    assert part.outcome == "retried"
    assert "It takes: query" in part.content


def test_writing_and_recalling_can_be_turned_off(file_memory):
    file_memory.add("My sister lives in Porto.")
    ((instructions, tools, _),) = run(KeepsayToolset(file_memory, max_tokens=0, read_only=True), "My sister?")
    assert (instructions, tools) == ("", [tool.name for tool in file_memory.tools()])
