"""Getting the built-in models, doing without them, and choosing the multilingual ones."""

import json
import subprocess
import sys

import pytest

from keepsay import InputError
from keepsay._store import properties

SPANISH = [
    "Ayer fuimos al mercado con mis padres y compramos fruta.",
    "¿Puedes ayudarme con una carta para el casero, por favor?",
    "Trabajo como enfermera en el hospital desde hace tres años.",
    "Mi hermana quiere venir de visita durante las vacaciones.",
    "Hoy hace mucho calor y tengo ganas de dormir.",
]


def test_without_the_models_adding_and_searching_work_and_status_says_what_waits(keepsay, tmp_path):
    offline = {"HF_HUB_CACHE": str(tmp_path / "empty"), "HF_HUB_OFFLINE": "1"}
    keepsay("add", "I live in Rome.", env=offline)
    assert "Rome" in keepsay("search", "Rome", env=offline).stdout
    (failure,) = json.loads(keepsay("status", "--json", env=offline).stdout)["failures"]
    assert (failure["stage"], failure["events"]) == ("derive", 1)
    assert "cannot be downloaded" in failure["error"]
    assert json.loads(keepsay("consolidate", "--json").stdout)["records"] == {"core": 1}


def test_a_search_loads_neither_model_and_nothing_loads_torch(file_memory, file_store):
    file_memory.add("I live in Rome.")
    file_memory.consolidate()
    program = (
        "import sys, keepsay\n"
        "memory = keepsay.Memory(sys.argv[1], embedder='none', background=False)\n"
        "assert memory.search('Rome') and 'keepsay._models.encoder' not in sys.modules\n"
        "memory.remember('I moved to Oslo.')\n"
        "assert 'keepsay._models.encoder' in sys.modules and 'torch' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", program, file_store], check=True)


def test_switched_off_they_leave_the_exact_rules_and_the_records_that_they_made(open_memory, monkeypatch):
    first = open_memory()
    first.add("I'm allergic to nuts.")
    first.consolidate()
    monkeypatch.setenv("KEEPSAY_UNDERSTANDING", "none")
    second = open_memory()
    second.add_many([{"text": "I'm vegetarian."}, {"text": "The capital of Peru is Lima."}])
    assert second.consolidate().records == {"core": 1, "semantic": 1}
    assert first.consolidate().records == {"core": 2, "semantic": 1}


def test_a_store_remembers_that_it_is_multilingual_and_open_memories_follow(open_memory):
    english = open_memory(embedder=None)
    english.add("Vivo en Madrid.", at="2026-01-01")
    english.add("Me he mudado a Lisboa.", at="2026-06-01")
    english.add("Ich bin allergisch gegen Erdnüsse.", at="2026-06-02")
    english.consolidate()
    open_memory(embedder=None, multilingual=True).close()
    memory = open_memory(embedder=None)
    assert "multilingual" in memory.consolidate().embedder
    assert [(hit.text, hit.superseded) for hit in memory.search("¿Dónde vivo?", 2)] == [
        ("Me he mudado a Lisboa.", False),
        ("Vivo en Madrid.", True),
    ]
    assert "Erdnüsse" in memory.search("Which food must I avoid?")[0].text
    status = english.consolidate()
    assert (status.embedder, status.pending, status.warnings) == (memory.status().embedder, {}, [])
    with memory._user_store.read() as tx:
        assert properties.get(tx.connection, properties.SCALE_OF + status.embedder)


def test_status_suggests_it_only_when_much_is_not_english(file_memory):
    file_memory.add_many({"text": f"Could you help me with the letter to my landlord, {n}?"} for n in range(8))
    file_memory.add_many({"text": f"x = load(path_{n}) + 1  # see docs/api.md"} for n in range(8))
    assert file_memory.status().warnings == []
    file_memory.add_many({"text": text} for text in SPANISH)
    (warning,) = file_memory.status().warnings
    assert "--multilingual" in warning


def test_a_choice_that_is_not_yes_or_no_is_refused(open_memory, monkeypatch):
    monkeypatch.setenv("KEEPSAY_MULTILINGUAL", "spanish")
    with pytest.raises(InputError, match="true or false"):
        open_memory()
