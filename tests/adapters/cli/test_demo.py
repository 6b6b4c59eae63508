import json


def test_the_demo_answers_its_own_questions(keepsay):
    answers = json.loads(keepsay("demo", "--json", env={"KEEPSAY_EMBEDDER": "Xenova/all-MiniLM-L6-v2"}).stdout)
    found = [" ".join(hit["text"] for hit in hits if not hit["superseded"]) for hits in answers.values()]
    expected = ["Bergen", "half marathon", "tendon", "inflamed tendon", "Tromsø", "[vault:"]
    assert [words for words, text in zip(expected, found, strict=True) if words not in text] == []
    assert ["Lyon" in hit["text"] for hit in answers["Where does Noor live?"] if hit["superseded"]] == [True]
    chain = [hit["text"] for hit in answers["Where was Noor's manager born?"][:2]]
    assert {("manager is Kari" in text, "Tromsø" in text) for text in chain} == {(True, False), (False, True)}


def test_the_demo_keeps_out_of_real_memories(keepsay, file_store):
    keepsay("add", "Something real", "--user", "noor")
    assert "Name another --user" in keepsay("demo", "--store", file_store, check=False).stderr


def test_the_owners_own_fact_comes_before_the_same_fact_about_another(keepsay, file_store, open_memory):
    keepsay("demo", "--json", "--store", file_store)
    memory = open_memory(user="noor", embedder=None)
    memory.consolidate()
    answers = {"Where does Noor live": "Bergen", "where do i live": "Bergen", "Where does my sister live": "Porto"}
    assert [query for query, town in answers.items() if town not in memory.search(query)[0].text] == []
