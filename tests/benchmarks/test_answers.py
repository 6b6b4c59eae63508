import json

import pytest

from benchmarks import answers
from tests.support.llm import LLMServer, Status

TURNS = [{"speaker": "Ana", "dia_id": "D1:1", "text": "I moved to Oslo."}]
QUESTIONS = [
    {"question": "Where did Ana move?", "answer": "goldcity", "category": 4, "evidence": ["D1:1"]},
    {"question": "When did Ana move?", "answer": "goldday", "category": 2, "evidence": ["D1:1"]},
]


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("KEEPSAY_EMBEDDER", "none")
    chat = {"session_1": TURNS, "session_1_date_time": "1:56 pm on 8 May, 2023"}
    (tmp_path / "set.json").write_text(json.dumps([{"sample_id": "a", "conversation": chat, "qa": QUESTIONS}]))

    def main(action, *options):
        answers.main([action, "locomo", str(tmp_path / "set.json"), str(tmp_path / "out.jsonl"), *options])
        return capsys.readouterr().out, list(answers.read_lines(tmp_path / "out.jsonl").values())

    return main


def test_a_run_resumes_counts_tokens_and_shows_the_reader_no_label(run):
    with LLMServer("Goldcity", Status(401), "No idea") as server:
        with pytest.raises(SystemExit, match="carry on"):
            run("run", "--llm", server.spec)
        printed, lines = run("run", "--llm", server.spec)
    assert [(line["answer"], line["input_tokens"]) for line in lines] == [("Goldcity", 11), ("No idea", 11)]
    assert "f1 50 " in printed
    assert len(server.requests) == 3
    assert not any(label in json.dumps(server.requests) for label in ("gold", "single-hop", "D1:1"))


def test_contexts_are_written_and_answers_from_elsewhere_are_judged_once(run, tmp_path):
    _, lines = run("contexts")
    assert all("I moved to Oslo." in line["context"] and "gold" not in json.dumps(line) for line in lines)
    (tmp_path / "out.jsonl").write_text(json.dumps({"id": lines[0]["id"], "answer": "A city of gold"}) + "\n")
    with LLMServer({"correct": True}) as server:
        run("score", "--judge", server.spec)
        printed, _ = run("score", "--judge", server.spec)
    assert ("1 of 2" in printed, "judged 100" in printed, len(server.requests)) == (True, True, 1)


def test_the_measures():
    assert answers.measures("The harbour, in Oslo.", ["Oslo", "Bergen"]) == {
        "f1": 50,
        "exact": 0,
        "contains": 100,
        "declined": 0,
    }
    assert answers.measures("50 mg", ["5"])["contains"] == 0
