import json

import pytest

from keepsay import InputError, ModelError
from keepsay._text.tokens import estimate_tokens
from tests.support.llm import LLMServer, ScriptedLLM, Status, ToolCall, call

QUESTION = "Why did Ana move to Oslo?"


@pytest.fixture
def events(open_memory):
    said = ["Ana moved to Oslo for a job at the harbour.", "The locker code is 4417.", "Bo bakes rye bread."]
    return open_memory().add_many(
        {"text": text, "at": f"2026-0{n}-10", "speaker": "Cy"} for n, text in enumerate(said, 1)
    )


@pytest.fixture
def ask(open_memory, events):
    def with_replies(*replies, **options):
        with_replies.llm = ScriptedLLM(*replies)
        return open_memory(llm=with_replies.llm).ask(QUESTION, **{"max_tokens": 45} | options)

    return with_replies


def test_without_a_model_the_answer_is_dated_quotations(file_memory, events):
    answer = file_memory.ask(QUESTION)
    assert (answer.quoted, answer.found, answer.hits[0].id) == (True, True, events[0].id)
    assert "no language model" in answer.text
    assert f'2026-01-10 Cy: "{events[0].text}"' in answer.text


def test_without_a_model_an_unrelated_question_finds_nothing(real_memory):
    real_memory.add_many([{"text": "Ana moved to Oslo for a job."}, {"text": "Bo bakes rye bread."}])
    answer = real_memory.ask("What is the boiling point of mercury?")
    assert (answer.text, answer.found, answer.hits) == ("I don't have that in memory.", False, [])


def test_an_answer_from_the_context_costs_one_call(ask, events):
    answer = ask(f"For a job [{events[0].id[:5]}].")
    assert (answer.text, answer.quoted, answer.note) == (f"For a job [{events[0].id[:8]}].", False, None)
    assert ([hit.id for hit in answer.hits], len(ask.llm.requests)) == ([events[0].id], 1)


def test_only_what_was_read_can_be_cited(ask, events):
    reply = f"4417 [{events[1].id[:8]}, zzzzzzzz]."
    unread = ask(reply)
    assert (unread.text, unread.hits) == ("4417.", [])
    assert "cites nothing" in unread.note
    read = ask(call("grep", pattern="locker"), reply)
    assert ([hit.id for hit in read.hits], read.rounds, read.note) == ([events[1].id], 1, None)
    assert "zzzz" not in read.text


def test_brackets_that_are_not_citations_stay(ask, events):
    reply = "Use items[index], see [docs](https://example.org) and [vault]."
    assert ask(f"{reply} Oslo[{events[0].id[:5]}]").text == f"{reply} Oslo [{events[0].id[:8]}]"


def test_it_says_when_memory_does_not_hold_the_answer(ask):
    answer = ask("Memory does not hold the answer.")
    assert (answer.found, answer.hits, answer.note) == (False, [], None)


def test_a_model_that_never_stops_is_made_to_answer(ask):
    answer = ask(lambda request: call("grep", pattern=f"rye|{len(request.messages)}x") if request.tools else "Rye.")
    assert (answer.text, answer.rounds, len(ask.llm.requests)) == ("Rye.", 7, 8)
    assert "Bo bakes rye bread." in ask.llm.requests[-1].text


def test_a_model_that_repeats_itself_is_stopped_early(ask):
    assert ask(lambda request: call("search", query="bread") if request.tools else "Rye.").rounds == 1


def test_reading_stays_within_its_budget(ask, open_memory):
    open_memory().add_many({"text": f"Entry {n} of the harbour log. " * 20} for n in range(60))

    def greedy(request):
        turn = len(request.messages)
        return [call("grep", pattern=f"harbour|{turn}x{n}") for n in range(20)] if request.tools else "Done."

    assert ask(greedy).rounds < 7
    assert sum("<memory>" in message.text for message in ask.llm.requests[1].messages[1:]) == 4
    assert max(estimate_tokens(request.text) for request in ask.llm.requests) < 11_000


@pytest.mark.parametrize(
    ("bad", "told"),
    [
        (call("forget", id="abcd"), "no such tool"),
        (call("grep", pattern="("), "RE2"),
        (call("timeline", since="whenever"), "whenever"),
        (call("read", reference="zzzzzz"), "zzzzzz"),
        (ToolCall(id="1", name="search", arguments='{"query": '), "Bad arguments"),
    ],
)
def test_a_bad_call_is_explained_to_the_model(ask, bad, told):
    assert ask(bad, "A job.").text == "A job."
    assert told in ask.llm.requests[1].messages[-1].text


def test_a_model_without_tools_answers_from_the_context(open_memory, events):
    with LLMServer(lambda body: Status(400) if "tools" in body else f"A job [{events[0].id[:5]}].") as server:
        answer = open_memory(llm=server.spec).ask(QUESTION)
    assert (answer.quoted, answer.hits[0].id) == (False, events[0].id)
    assert "without its tools" in answer.note


@pytest.mark.parametrize("reply", [ModelError("The model is down."), "", "[zzzzzzzz]"])
def test_a_failing_model_leaves_quotations_and_the_reason(ask, events, reply):
    answer = ask(reply)
    assert (answer.quoted, answer.hits[0].id, bool(answer.note)) == (True, events[0].id, True)


def test_no_rounds_means_no_tools_and_the_date_is_given(ask):
    ask("A job.", rounds=0, now="2026-06-10")
    (request,) = ask.llm.requests
    assert not request.tools
    assert "2026-06-10" in request.text


@pytest.mark.parametrize("options", [{"rounds": 8}, {"rounds": True}, {"max_tokens": 0}, {"now": "soonish"}])
def test_bad_arguments_are_refused(ask, options):
    with pytest.raises(InputError):
        ask("A job.", **options)


def test_the_command_prints_the_answer_and_its_sources(keepsay):
    event = json.loads(keepsay("add", "Ana moved to Oslo for a job.", "--json").stdout)
    assert "Ana moved to Oslo for a job." in json.loads(keepsay("ask", QUESTION, "--json").stdout)["text"]
    with LLMServer(f"For a job [{event['id'][:5]}].") as server:
        answer, sources = keepsay("ask", QUESTION, "--llm", server.spec).stdout.split("Sources:")
    assert answer.startswith("For a job")
    assert "Ana moved to Oslo for a job." in sources


def test_without_a_model_a_stated_cause_follows_its_effect(file_memory):
    for thing in ("sofa", "desk", "piano", "bins", "savings", "meeting"):
        file_memory.add(f"I moved the {thing}.", session=thing, at="2026-01-01")
    said = ["The landlord doubled the rent.", "That's why I moved house."]
    file_memory.add_many(({"text": text} for text in said), session="house")
    file_memory.consolidate()
    assert [hit.text for hit in file_memory.ask("Why did I move house?").hits[:2]] == said[::-1]


def test_a_quotation_spells_out_its_relative_dates(file_memory):
    file_memory.add("I saw the dentist yesterday.", at="2026-05-08")
    assert file_memory.ask("When did I see the dentist?").text.endswith('" (yesterday = 7 May 2026)')


def test_the_first_call_describes_few_tools_and_later_ones_all(ask):
    offered = []

    def model(request):
        offered.append({tool.name: set(tool.schema["properties"]) for tool in request.tools})
        return "Rye." if len(offered) > 1 else call("grep", pattern="rye")

    ask(model)
    first, second = offered
    assert first == {"search": {"query"}, "grep": {"pattern"}, "read": {"reference"}}
    assert second["grep"] == {"pattern", "before"}
    assert second.keys() - first.keys() == {"timeline", "follow", "list_topics", "read_topic"}
