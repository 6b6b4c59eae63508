"""`ask` and `chat` with no language model. The trained answerer reads here, so the cases are plain ones."""

import pytest

from keepsay import Memory, ModelError

SAID = [
    "Hi, I'm Noor and I'm 36.",
    "My rent is £850 a month.",
    "We've got a whippet called Domino.",
    "Dentist is on 14 January at 3pm, can you remember that?",
    "Rent's gone up to £920.",
    "The parcel arrives tomorrow.",
]


@pytest.fixture(scope="module")
def noor(tmp_path_factory):
    with Memory(tmp_path_factory.mktemp("noor") / "memory.db", "noor", "none", background=False) as memory:
        memory.add_many({"text": text, "at": f"2026-01-0{day}"} for day, text in enumerate(SAID, 1))
        memory.add("I live in Tartu.", speaker="Ilse", at="2026-01-08")
        memory.consolidate()
        yield memory


@pytest.mark.parametrize(
    ("question", "words", "day"),
    [
        ("What is my name?", "Noor", 1),
        ("How old am I?", "36", 1),
        ("How old is Noor?", "36", 1),
        ("what's my dog called", "Domino", 3),
        ("what kind of dog do i have", "whippet", 3),
        ("When is the dentist?", "14 January at 3pm", 4),
        ("What is my rent?", "£920", 5),
        ("When does the parcel arrive?", "tomorrow = 7 January 2026", 6),
        ("Where does Ilse live?", "Tartu", 8),
    ],
)
def test_the_answer_leads_with_the_current_words_dated_and_cited(noor, question, words, day):
    answer = noor.ask(question)
    (hit,) = answer.hits
    lead = answer.text.splitlines()[0]
    assert words in lead
    assert hit.text not in lead
    assert lead.endswith(f"said 2026-01-0{day}) [{hit.id[:8]}]")


@pytest.mark.parametrize("question", ["What is my brother's name?", "How old is my dog?", "Where do I live?"])
def test_a_near_miss_is_no_answer(noor, question):
    answer = noor.ask(question)
    assert (answer.text, answer.found, answer.hits) == ("I don't have that in memory.", False, [])


def test_a_sentence_about_someone_else_does_not_hide_the_next(file_memory):
    file_memory.add("My sister Ines lives in Porto. I am allergic to hazelnuts.")
    assert "I am allergic to hazelnuts." in file_memory.ask("Am I allergic to hazelnuts?").text
    assert not file_memory.ask("Am I allergic to peanuts?").found
    assert not file_memory.ask("Is my brother allergic to hazelnuts?").found


def test_asking_again_and_again_does_not_change_the_answer(noor):
    replies = {noor.chat("What is my rent?", session="rent").text for _ in range(12)}
    assert [reply.startswith('"£920"') for reply in replies] == [True]


@pytest.mark.parametrize(
    "told", ["The vet is on 2 May, can you remember that?", "Can you note that the vet is on 2 May?"]
)
def test_a_statement_in_the_form_of_a_question_is_noted_and_quoted(file_memory, told):
    assert file_memory.chat(told).text == "Noted."
    assert told in file_memory.ask("When is the vet?").text


def test_a_question_that_gave_a_record_is_quoted_and_a_bare_one_is_not(file_memory):
    told = file_memory.add("What should I get my daughter Freya for her ninth birthday?")
    file_memory.add("Do I live in Rome?")
    file_memory.consolidate()
    assert [hit.id for hit in file_memory.ask("What is my daughter called?").hits] == [told.id]
    assert not file_memory.ask("Where do I live?").found


def test_without_the_answerer_the_best_matches_are_quoted(file_memory, monkeypatch):
    def fail(*_):
        raise ModelError("The model cannot be downloaded.")

    file_memory.add("My rent is £850 a month.")
    monkeypatch.setattr("keepsay._extract.understanding.Understanding.find_answers", fail)
    answer = file_memory.ask("What is my rent?")
    assert "£850" in answer.text
    assert "cannot be downloaded" in answer.note


def test_a_question_in_another_language_gets_the_best_matches(file_memory):
    file_memory.add("Meine Miete ist 850 Euro.")
    assert "850 Euro" in file_memory.ask("Was ist meine Miete?").text


def test_what_the_user_restored_leads_over_later_news(real_memory):
    real_memory.add("I live in Rome.", at="2026-01-01")
    real_memory.consolidate()
    (rome,) = real_memory.records()
    real_memory.correct(rome.id, "I live in Oslo.")
    assert real_memory.ask("Where do I live?").text.startswith('"Oslo"')
    real_memory.restore(rome.id)
    assert real_memory.ask("Where do I live?").text.startswith('"Rome"')


def test_what_was_written_to_core_memory_answers(real_memory):
    real_memory.core.set("human", "Name: Aurelio. 47 years old.")
    real_memory.add_many({"text": f"The old name of street {n} was Mill Lane."} for n in range(12))
    assert "Aurelio" in real_memory.ask("What is my name?").text.splitlines()[0]
    assert "47" in real_memory.ask("How old am I?").text.splitlines()[0]


def test_a_later_message_on_another_matter_does_not_take_the_answers_place(open_memory):
    memory = open_memory(embedder=None)
    memory.add("I'm allergic to penicillin, is amoxicillin safe for me?", at="2026-01-05")
    memory.add("I can't stand coriander.", at="2026-03-05")
    memory.consolidate()
    assert "penicillin" in memory.ask("What am I allergic to?").hits[0].text
