"""A user's own embedder and language model."""

import itertools
from types import SimpleNamespace

import pytest

from keepsay import InputError, Memory, ModelError


def embedder(embed):
    return SimpleNamespace(name="mine", embed=lambda texts, query: embed(texts))


def llm(complete):
    return SimpleNamespace(name="mine", complete=lambda messages, schema: complete(messages))


def failing(_):
    raise ConnectionError("sk-private")


@pytest.fixture(autouse=True)
def no_understanding(own_settings, monkeypatch):
    monkeypatch.setenv("KEEPSAY_UNDERSTANDING", "none")


def test_plain_unscaled_lists_serve_as_vectors(open_memory):
    birds = embedder(lambda texts: [[900, 1] if "heron" in text or "bird" in text else [1, 900] for text in texts])
    memory = open_memory(embedder=birds)
    memory.add_many([{"text": "A kiln"}, {"text": "A heron"}, {"text": "A loom"}])
    assert (memory.consolidate().embedder, memory.search("bird")[0].text) == ("mine", "A heron")


@pytest.mark.parametrize(
    ("embed", "problem"),
    [
        (failing, "raised ConnectionError"),
        (lambda texts: None, "shape ()"),
        (lambda texts: [[1, 2]] * (len(texts) + 1), "shape"),
        (lambda texts: [["a", "b"] for _ in texts], "Its list is not that"),
        (lambda texts: [[0, 0] for _ in texts], "all zeros"),
        (lambda texts: [[float("nan"), 1] for _ in texts], "NaN"),
    ],
)
def test_a_faulty_embedder_is_named_and_search_goes_by_words(open_memory, embed, problem):
    memory = open_memory(embedder=embedder(embed))
    memory.add("A heron")
    (failure,) = memory.consolidate().failures
    assert "The embedder mine" in failure.error
    assert problem in failure.error
    assert "sk-private" not in failure.error
    assert memory.search("heron")[0].text == "A heron"


def test_vectors_of_another_size_are_not_stored(open_memory):
    memory = open_memory(embedder=embedder(lambda texts: [[1] * (3 if "kiln" in text else 2) for text in texts]))
    memory.add("A heron")
    memory.consolidate()
    memory.add("A kiln")
    assert "one size" in memory.consolidate().failures[0].error
    assert memory.search("heron")[0].text == "A heron"


def test_a_language_model_answers_in_one_call_and_streams(open_memory):
    memory = open_memory(llm=llm(lambda messages: iter(["In berth 12", f" [{event.id[:8]}]."])))
    event = memory.add("The boat is in berth 12.")
    answer = memory.ask("Where is the boat?")
    assert ([hit.id for hit in answer.hits], answer.note, memory.status().usage[0].calls) == ([event.id], None, 1)
    assert next(iter(memory.chat("Where is the boat?"))) == "In berth 12"


def test_the_slow_path_gives_a_language_model_its_schema(open_memory):
    seen = []
    memory = open_memory(llm=SimpleNamespace(name="mine", complete=lambda m, schema: seen.append((m, schema)) or "No."))
    memory.add("My sister Ines teaches at the conservatory.")
    assert "not the JSON" in memory.consolidate().failures[0].error
    messages, schema = seen[0]
    assert ([each["role"] for each in messages], schema["type"]) == (["system", "user"], "object")


@pytest.mark.parametrize(
    ("complete", "problem"),
    [
        (failing, "raised ConnectionError"),
        (lambda messages: map(failing, messages), "raised ConnectionError"),
        (lambda messages: None, "not NoneType"),
        (lambda messages: {"content": "Yes"}, "not dict"),
        (lambda messages: " ", "empty reply"),
        (lambda messages: itertools.repeat("on and on " * 1000), "over the limit"),
    ],
)
def test_a_faulty_language_model_is_a_model_error(open_memory, complete, problem):
    memory = open_memory(llm=llm(complete))
    memory.add("The boat is in berth 12.")
    answer = memory.ask("Where is the boat?")
    assert answer.quoted
    assert problem in answer.note
    with pytest.raises(ModelError, match=problem):
        list(memory.chat("Where is the boat?"))


async def awaited(*_, **__):
    return "Yes"


@pytest.mark.parametrize("argument", ["llm", "embedder"])
@pytest.mark.parametrize(
    "given", [len, SimpleNamespace(embed=len, complete=len), SimpleNamespace(name="a", embed=awaited, complete=awaited)]
)
def test_an_object_of_the_wrong_shape_is_refused_at_once(file_store, argument, given):
    with pytest.raises(InputError, match=f"The {argument}"):
        Memory(file_store, **{argument: given})
