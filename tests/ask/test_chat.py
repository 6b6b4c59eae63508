import pytest

from keepsay import InputError, ModelError
from tests.support.llm import LLMServer, ScriptedLLM, Status


def said(memory):
    lines = next(tool for tool in memory.tools() if tool.name == "timeline")(since="2000-01-01").splitlines()[1:-1]
    return [line.split(" ", 2)[2] for line in lines]


def test_a_reply_streams_and_both_turns_are_remembered(store, open_memory):
    memory = open_memory(store, llm=ScriptedLLM("Nice to hear."))
    reply = memory.chat("I moved to Oslo.")
    assert list(reply) == ["Nice", " to", " hear."]
    assert reply.text == "Nice to hear."
    assert said(memory) == ['user: "I moved to Oslo."', 'assistant: "Nice to hear."']


def test_every_turn_recalls_and_a_session_carries_on_in_another_memory(open_memory):
    llm = ScriptedLLM("In Seville.", "A nurse.")
    event = open_memory().add("My sister Ines lives in Seville.")
    first = open_memory(llm=llm).chat("Where does my sister Ines live?")
    assert (first.text, [hit.id for hit in first.hits]) == ("In Seville.", [event.id])
    assert open_memory(llm=llm).chat("And her job?", session=first.session).text == "A nurse."
    assert [message.role for message in llm.requests[1].messages] == ["user", "assistant", "user"]
    assert all(event.text in request.instructions for request in llm.requests)


def test_a_reply_cites_what_it_recalled_and_is_remembered_without_that(open_memory):
    event = open_memory().add("My sister Ines lives in Seville.")
    written = f"In Seville [{event.id[:5]}], by the [river]."
    memory = open_memory(llm=ScriptedLLM(written))
    assert memory.chat("Where does my sister Ines live?").text == written
    assert memory.events().items[-1].text == "In Seville, by the [river]."


def test_history_is_bounded_and_opens_with_the_user(open_memory):
    llm = ScriptedLLM("Yes.")
    memory = open_memory(llm=llm)
    memory.add_many(({"text": f"Turn {n}", "role": ("user", "assistant")[n % 2]} for n in range(61)), session="long")
    assert memory.chat("Still there?", session="long").text == "Yes."
    assert len(llm.requests[0].messages) <= 20 + 1
    assert llm.requests[0].messages[0].role == "user"


def test_the_message_outlives_a_failed_or_abandoned_reply(open_memory):
    memory = open_memory(llm=ScriptedLLM(ModelError("down"), "One two three"))
    with pytest.raises(ModelError):
        list(memory.chat("First"))
    reply = memory.chat("Second")
    next(iter(reply))
    reply.close()
    assert said(memory) == ['user: "First"', 'user: "Second"']


def test_without_a_model_it_quotes_and_does_not_learn_its_own_quotations(file_memory):
    assert file_memory.chat("My sister Ines lives in Seville.").text == "Noted."
    reply = file_memory.chat("Where does my sister Ines live?")
    assert reply.quoted
    assert "My sister Ines lives in Seville." in reply.text
    assert len(said(file_memory)) == 2
    assert file_memory.chat("Where does my sister Ines live?").text == reply.text


def test_an_empty_message_is_refused(file_memory):
    with pytest.raises(InputError):
        file_memory.chat(" ")


def test_the_command_survives_a_failed_turn_and_shows_sources(keepsay):
    keepsay("add", "My sister Ines lives in Seville.")
    typed = "Hello\n\nWhere does my sister Ines live?\n/sources\n/quit\nNever read\n"
    replies = iter([Status(401), "In \x1b[31mSeville."])
    # The slow path calls the same model at times of its own, but never streams.
    with LLMServer(lambda body: next(replies) if body.get("stream") else "{}") as server:
        done = keepsay("chat", "--llm", server.spec, input=typed)
    assert "Error:" in done.stderr
    assert "\x1b" not in done.stdout
    assert done.stdout.index("Seville.") < done.stdout.index("My sister Ines lives in Seville.")
    assert sum(bool(body.get("stream")) for body in server.requests) == 2


@pytest.mark.parametrize(
    "question",
    ["where does Ines live", "what's the city of Ines", "Tell me where Ines lives.", "is my Ines in Seville"],
)
def test_a_question_without_its_mark_is_never_quoted_as_evidence(file_memory, question):
    assert file_memory.chat(question).text == "I don't have that in memory."
    fact = file_memory.add("Ines lives in the city of Seville.")
    assert [hit.id for hit in file_memory.chat(question).hits] == [fact.id]


@pytest.mark.parametrize(
    "told", ["When I was ten we lived in Seville", "What a day in Seville", "What is left of Seville is lovely."]
)
def test_a_statement_is_only_acknowledged_though_it_opens_like_a_question(file_memory, told):
    file_memory.add(told)
    reply = file_memory.chat(told)
    assert (reply.text, reply.hits) == ("Noted.", [])


def test_an_acknowledgement_names_what_was_replaced_and_forgetting_the_message_undoes_it(file_memory):
    file_memory.chat("I live in Lyon.")
    reply = file_memory.chat("I moved to Bergen.")
    assert reply.text == 'Noted. It replaces "The user: I live in Lyon."'
    file_memory.forget(reply.stored.id)
    assert [record.text for record in file_memory.records()] == ["The user: I live in Lyon."]


@pytest.mark.parametrize("llm", [None, ScriptedLLM("Done, I forgot.")])
def test_a_request_to_forget_finds_what_it_means_and_neither_stores_nor_destroys(open_memory, llm):
    memory = open_memory()
    for text in ("I live in Lyon. I am allergic to hazelnuts.", "My sister Ines lives in Porto.", "I moved to Bergen."):
        memory.add(text, session="a")
    memory.consolidate()
    for request, meant in [
        ("Please forget where I live", ["I live in Lyon.", "I moved to Bergen."]),
        ("could you erase my allergy to hazelnuts?", ["I am allergic to hazelnuts."]),
        ("Delete that.", ["I moved to Bergen."]),
        ("Forget my favourite opera.", []),
    ]:
        reply = open_memory(llm=llm).chat(request, session="a")
        assert reply.stored is None
        assert sorted(hit.text.removeprefix("The user: ") for hit in reply.hits if hit.score == 1) == meant
    assert len(memory.events().items) == 3
    for told in ("Don't forget that I teach on Mondays.", "I forgot my umbrella in Bergen."):
        assert memory.chat(told).stored.text == told


def test_the_command_forgets_only_what_is_confirmed(keepsay, file_memory):
    keepsay("chat", input="I have a parrot.\nForget my parrot.\nn\nI play the oboe.\nForget that.\ny\n")
    assert [event.text for event in file_memory.events()] == ["I have a parrot."]
