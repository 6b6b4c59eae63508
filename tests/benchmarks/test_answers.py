import json

import pytest

from benchmarks import answers, replay, samples
from tests.support.llm import LLMServer, Status

TURNS = [{"speaker": "Ana", "dia_id": "D1:1", "text": "I moved to Oslo."}]
QUESTIONS = [
    {"question": "Where did Ana move?", "answer": "goldcity", "category": 4, "evidence": ["D1:1"]},
    {"question": "When did Ana move?", "answer": "goldday", "category": 2, "evidence": ["D1:1"]},
]


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    for name, value in {
        "EMBEDDER": "none",
        "UNDERSTANDING": "none",
        "LLM_DAILY_CALLS": "",
        "LLM_DAILY_TOKENS": "",
    }.items():
        monkeypatch.setenv(f"KEEPSAY_{name}", value)
    chat = {"session_1": TURNS, "session_1_date_time": "1:56 pm on 8 May, 2023"}
    (tmp_path / "set.json").write_text(json.dumps([{"sample_id": "a", "conversation": chat, "qa": QUESTIONS}]))

    def main(*options):
        answers.main([str(tmp_path), "locomo", str(tmp_path / "set.json"), "--only", "ask", *options])
        return capsys.readouterr().out

    return main


def test_a_replay_goes_round_by_round_and_shows_the_reader_no_label(run, tmp_path):
    (tmp_path / "replies").mkdir()
    while "wait for replies" in (printed := run()):
        for path in (tmp_path / "requests").iterdir():
            request = json.loads(path.read_bytes())
            if request["role"] == "judge":
                reply = {"text": json.dumps({"correct": "goldcity" in str(request)})}
            else:
                assert not any(label in str(request) for label in ("gold", "single-hop", "D1:1"))
                searched = request["messages"][-1]["role"] == "tool"
                reply = (
                    {"text": "Oslo"} if searched else {"calls": [{"name": "grep", "arguments": {"pattern": "Oslo"}}]}
                )
            (tmp_path / "replies" / path.name).write_text(json.dumps(reply))
    assert ("50.0% of 2" in printed, "2.00 calls" in printed) == (True, True)


def test_a_run_with_a_provider_resumes_and_counts_its_tokens(run):
    with LLMServer("Goldcity", Status(401), "No idea", Grade={"correct": True}) as server:
        with pytest.raises(SystemExit, match="carry on"):
            run("--llm", server.spec, "--judge", server.spec)
        printed = run("--llm", server.spec, "--judge", server.spec)
    assert ("100.0% of 2" in printed, "18 tokens" in printed, len(server.requests)) == (True, True, 5)


def test_samples_keep_their_shares_and_intervals_are_wilsons():
    assert "".join(samples.stratified("a" * 30 + "b" * 10, 8, str)) == "aaaaaabb"
    first, following, both = (
        samples.stratified(range(40), n, lambda _: "", skip) for n, skip in [(8, 0), (8, 8), (16, 0)]
    )
    assert sorted(first + following) == both
    assert replay.share([True] * 140 + [False] * 10) == "93.3% of 150 (88 to 96)"
