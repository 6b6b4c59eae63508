import json
from collections import defaultdict

import numpy as np
import pytest

from benchmarks import datasets, fit, recall
from keepsay._recall.weights import WEIGHTS

LOCOMO = {
    "sample_id": "made-up",
    "conversation": {
        "session_1_date_time": "1:05 pm on 8 May, 2023",
        "session_1": [
            {"speaker": "Ana", "dia_id": "D1:1", "text": "Hi! I bought a kiln. It is huge.", "blip_caption": "a shed"},
            {"speaker": "Bo", "dia_id": "D1:2", "text": "I am learning to sail."},
        ],
    },
    "qa": [
        {"question": "What did Ana buy?", "answer": "a kiln", "evidence": ["D1:1; D9:9"], "category": 4},
        {"question": "What is Bo learning?", "answer": "sailing", "evidence": ["D1:2"], "category": 1},
        {"question": "What did Bo buy?", "adversarial_answer": "a kiln", "evidence": ["D1:1"], "category": 5},
    ],
}


@pytest.fixture
def locomo(tmp_path):
    (tmp_path / "locomo.json").write_text(json.dumps([LOCOMO]))
    return tmp_path / "locomo.json"


def test_locomo_is_read_without_its_labels_or_adversarial_questions(locomo):
    (conversation,) = datasets.locomo(locomo)
    assert set(conversation.messages[0]) == {"text", "speaker", "at", "session"}
    assert conversation.messages[0]["text"].endswith("[photo: a shed]")
    assert [question.evidence for question in conversation.questions] == [(0,), (1,)]
    bursts = datasets.in_bursts(conversation)
    assert [bursts.messages[at]["text"] for at in bursts.questions[0].evidence] == ["I bought a kiln."]


def test_beam_is_read_without_its_generators_marks(tmp_path):
    turns = [{"role": "user", "id": 4, "time_anchor": "March-15-2024", "content": "I use Flask ->-> 1,1"}]
    (tmp_path / "1/probing_questions").mkdir(parents=True)
    (tmp_path / "1/chat.json").write_text(json.dumps([{"batch_number": 1, "turns": [turns]}]))
    questions = {"update": [{"question": "What do I use?", "source_chat_ids": {"first": [4]}}]}
    (tmp_path / "1/probing_questions/probing_questions.json").write_text(json.dumps(questions))
    (conversation,) = datasets.beam(tmp_path)
    assert (conversation.messages[0]["text"], conversation.messages[0]["at"].day) == ("I use Flask", 15)
    assert conversation.questions[0].evidence == (0,)


def test_evidence_counts_whole_or_for_fifty_words_on_end():
    words = [f"w{n}" for n in range(80)]
    assert recall.is_quoted("Hi, there!", recall.plain("Ana: hi there"))
    assert not recall.is_quoted("Hi, there!", recall.plain("chi therein"))
    assert recall.is_quoted(" ".join(words), recall.plain(" ".join(words[10:60])))
    assert not recall.is_quoted(" ".join(words), recall.plain(" ".join(words[10:59])))


def test_evidence_past_the_counted_characters_is_missed(locomo):
    (conversation,), scores = datasets.locomo(locomo), defaultdict(list)
    first, second = (message["text"] for message in conversation.messages)
    recall.measure(conversation, lambda question: first + " " * recall.COUNTED_CHARACTERS + second, scores)
    assert scores["all"] == [1, 0]


def test_the_benchmark_prints_the_baseline_and_each_ablation(locomo, capsys):
    recall.main(["--locomo", str(locomo), "--ablate", "--embedder", "none"])
    printed = capsys.readouterr().out
    assert all(f"| {row} | " in printed for row in ("BM25", "Keepsay", *recall.ABLATIONS))


def test_the_fit_finds_the_signal_that_tells_and_keeps_its_bounds():
    chance, names = np.random.default_rng(0), list(WEIGHTS)
    tables = [chance.random((20, len(names)), np.float32) for _ in range(200)]
    telling = [table[:, names.index("meaning")] - table[:, names.index("words")] for table in tables]
    found = fit.fit(
        [fit.Example("LoCoMo", True, t, 1.0 * (s == s.max())) for t, s in zip(tables, telling, strict=True)],
        {"past": 0.5},
    )
    assert found["meaning"] > 2
    assert (found["words"], found["past"]) == (0, 0.5)


def test_the_shipped_weights_keep_their_bounds():
    for name, weight in WEIGHTS.items():
        low, high = fit.BOUNDS.get(name, (0, np.inf))
        assert low <= weight <= high, name
