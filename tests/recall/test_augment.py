import copy

import pytest

from keepsay._recall.augment import topic_of


def chat(*turns):
    return [{"role": ("user", "assistant")[n % 2], "content": turn} for n, turn in enumerate(turns)]


@pytest.fixture
def known(real_memory):
    said = (
        "My name is Ana.",
        "Ines works as a nurse in Porto.",
        "Ines has a brother called Rui, who repairs violins.",
        "Marta has a brother called Leo, who sells boats.",
        "The boiler was serviced on Monday.",
    )
    real_memory.add_many({"text": text, "session": n} for n, text in enumerate(said))
    real_memory.consolidate()
    return real_memory


def test_a_follow_up_takes_its_topic_from_the_turns_before():
    assert topic_of(chat("Rain?", "No.", "Who is Ines?", "A nurse.", "and her brother?")) == (
        "Who is Ines? A nurse. and her brother?"
    )
    assert topic_of(chat("Who is Ines?", "A nurse.", "How do I bake bread?", "Like so")) == "How do I bake bread?"


def test_memory_joins_the_system_prompt_once_and_the_input_is_untouched(known):
    messages = [
        {"role": "system", "content": "Be brief."},
        *chat("Where does Ines work?", "In Porto.", "and her brother?"),
    ]
    before = copy.deepcopy(messages)
    augmented = known.augment(known.augment(messages))
    assert messages == before
    assert augmented[1:] == messages[1:]
    assert augmented[0]["content"].startswith("Be brief.\n\n<memory>")
    assert augmented[0]["content"].count("<memory>") == 1
    assert "violins" in augmented[0]["content"]


def test_an_unrelated_question_gets_core_memory_alone(known):
    system = known.augment(chat("What is the derivative of a sine wave?"))[0]["content"]
    assert "Ana" in system
    assert not any(word in system for word in ("Ines", "Marta", "boiler"))


def test_a_system_prompt_in_parts_keeps_its_parts(known):
    part = {"type": "text", "text": "Be brief.", "cache_control": {"type": "ephemeral"}}
    first, memory = known.augment(known.augment([{"role": "system", "content": [part]}, *chat("The boiler?")]))[0][
        "content"
    ]
    assert first == part
    assert "serviced" in memory["text"]


def test_an_empty_memory_adds_nothing(file_memory):
    assert file_memory.augment(chat("Hello")) == chat("Hello")
    assert file_memory.augment([]) == []
