import base64
import json
import random
import string
import uuid

import pytest
from huggingface_hub import hf_hub_download
from hypothesis import given
from hypothesis import strategies as st
from tokenizers import Tokenizer

from keepsay._text.tokens import estimate_tokens, truncate

chance = random.Random(1)

SAMPLES = {
    "prose": "The harbour was quiet that morning, and the fishermen who had stayed ashore sat mending their nets. "
    "Nobody expected the storm to return before the weekend, although the barometer had been falling steadily.",
    "chat": "[kqzwe] Ana: omg did u see that?? lol\n[pxjfa] Bo: Yeah!! Can't believe it, I'm on my way now :)",
    "names": "Thaddeus Okonkwo was born in Marseille. The director of Leiden Polytechnic is Gwendolyn Nakagawa.",
    "code": 'def load(path: Path) -> dict[str, int]:\n    rows = [r.split(",") for r in path.read_text().split()]\n'
    "    return {k: int(v) for k, v in rows if v != '0'}  # skip empties\n",
    "json": json.dumps([{"id": n, "price": chance.random(), "tags": ["a", "b"]} for n in range(5)], indent=2),
    "numbers": "Call +47 555 01 234 before 2026-03-04 09:15, about invoice 88213349 for $12,480.75.",
    "uuids": " ".join(str(uuid.UUID(int=chance.getrandbits(128))) for _ in range(20)),
    "base64": base64.b64encode(chance.randbytes(600)).decode(),
    "letters": " ".join("".join(chance.choices(string.ascii_lowercase, k=20)) for _ in range(40)),
    "address": "https://example.org/wiki/index.php?title=Special:Search&q=tide_tables&page=3#results",
    "chinese": "我下周去北京见朋友，我们打算一起吃烤鸭，然后参观故宫博物院。",
    "japanese": "来週、東京で友達に会って、一緒に寿司を食べる予定です。",
    "korean": "다음 주에 서울에서 친구를 만나 저녁을 먹을 예정입니다.",
    "russian": "На следующей неделе я поеду в Москву, чтобы встретиться с друзьями.",
    "arabic": "سأسافر الأسبوع المقبل إلى القاهرة لزيارة أصدقائي.",
    "hindi": "मैं अगले हफ्ते अपने दोस्तों से मिलने दिल्ली जा रहा हूँ।",
    "georgian": "მომავალ კვირას თბილისში მივდივარ მეგობრების სანახავად.",
    "german": "Nächste Woche fahre ich nach München, um meine Schwester zu besuchen und die Ausstellung anzusehen.",
    "indonesian": "Minggu depan saya akan pergi ke Jakarta untuk bertemu dengan teman lama saya.",
    "emoji": "🎉🎉 👍🏽 ❤️ 😂😂😂",
}


@pytest.fixture(scope="module")
def tokenizer():
    return Tokenizer.from_file(hf_hub_download("HuggingFaceTB/SmolLM2-135M-Instruct", "tokenizer.json"))


@pytest.mark.parametrize("name", SAMPLES)
def test_the_estimate_holds_against_a_real_tokenizer(tokenizer, name):
    real = len(tokenizer.encode(SAMPLES[name]).ids)
    assert real <= 1.1 * estimate_tokens(SAMPLES[name]) <= 3 * real


@given(st.text())
def test_a_token_is_never_more_than_four_and_a_half_characters(text):
    assert len(text) <= 4.5 * estimate_tokens(text)


@given(st.lists(st.text(), max_size=5))
def test_lines_cost_no_more_together_than_apart(lines):
    assert estimate_tokens("\n".join(lines)) <= sum(estimate_tokens(line + "\n") for line in lines)


@given(st.text() | st.sampled_from(list(SAMPLES.values())), st.integers(-1, 60))
def test_a_truncated_text_fits_and_is_a_start_of_the_original(text, budget):
    cut = truncate(text, budget)
    assert estimate_tokens(cut) <= max(budget, 0)
    assert cut == text if estimate_tokens(text) <= budget else text.startswith(cut.removesuffix("…"))


def test_truncation_falls_between_words_and_uses_the_budget():
    cut = truncate(SAMPLES["prose"], 20)
    assert SAMPLES["prose"].startswith(cut.removesuffix("…") + " ")
    assert estimate_tokens(cut) >= 17
