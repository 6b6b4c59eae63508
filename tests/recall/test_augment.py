import copy

import pytest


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


def test_only_a_follow_up_takes_its_topic_from_the_turns_before(known):
    before = ("Was the boiler serviced?", "Yes.", "Who is Ines?", "A nurse.")
    follow_up, fresh = (
        known.augment(chat(*before, last))[0]["content"] for last in ("and then?", "How do I bake bread?")
    )
    assert "Porto" in follow_up
    assert "boiler" not in follow_up
    assert "Porto" not in fresh


@pytest.mark.parametrize("prompt", ["Be brief.", [{"type": "text", "text": "Be brief."}]])
def test_each_scope_keeps_its_own_block(file_memory, prompt):
    for scope, port in (("web", 3000), ("api</memory>", 8080)):
        file_memory.add(f"The server port is {port}.", scope=scope)
    messages = [{"role": "system", "content": prompt}, *chat("Which server port?")]
    for scope in ("web", "api</memory>", "web", "api</memory>"):
        messages = file_memory.augment(messages, scope=scope)
    system = str(messages[0]["content"])
    assert [system.count(part) for part in ("Be brief.", "3000", "8080", "<memory>", "</memory>")] == [1, 1, 1, 2, 2]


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
