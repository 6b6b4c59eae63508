import json

from keepsay._models.embedder import DEFAULT_EMBEDDER


def test_the_demo_answers_its_own_questions(keepsay):
    answers = json.loads(keepsay("demo", "--json", env={"KEEPSAY_EMBEDDER": DEFAULT_EMBEDDER}).stdout)
    found = [" ".join(hit["text"] for hit in hits if not hit["superseded"]) for hits in answers.values()]
    expected = ["Bergen", "half marathon", "hazelnuts", "inflamed tendon", "Tromsø", "[vault:"]
    assert [words for words, text in zip(expected, found, strict=True) if words not in text] == []


def test_the_demo_keeps_out_of_real_memories(keepsay, file_store):
    keepsay("add", "Something real", "--user", "noor")
    assert "Name another --user" in keepsay("demo", "--store", file_store, check=False).stderr
