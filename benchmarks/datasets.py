"""Reads public data sets, in their official formats, as messages and labelled questions."""

import json
import lzma
import random
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from keepsay._text.passages import sentences

LOCOMO_CATEGORIES = {1: "multi-hop", 2: "temporal", 3: "open-domain", 4: "single-hop"}
UNDATED = datetime(2024, 1, 1, tzinfo=UTC)
CUES_PER_STORE = 20


@dataclass(frozen=True)
class Question:
    """`evidence` holds positions in the conversation's messages. `now` is set where the data set dates its question.

    With a `sentence`, only that part of the evidence has to be quoted.
    """

    text: str
    category: str
    answers: tuple[str, ...] = ()
    evidence: tuple[int, ...] = ()
    now: datetime | None = None
    sentence: str = ""


@dataclass(frozen=True)
class Conversation:
    """`messages` are ready for `Memory.add_many`, and carry no labels."""

    name: str
    messages: list[dict[str, Any]]
    questions: list[Question]


def locomo(path: Path) -> list[Conversation]:
    """A file such as locomo10.json, or its folder. The adversarial category is left out."""
    return [_locomo(sample) for sample in _samples(path)]


def beam(path: Path) -> list[Conversation]:
    """A folder of chats, each a folder with chat.json and probing_questions/."""
    return [_beam(chat.parent) for chat in sorted(path.rglob("chat.json"))]


def longmemeval(path: Path) -> list[Conversation]:
    """A file such as longmemeval_s.json, or its folder. Each question has a history of its own."""
    return [_longmemeval(sample) for sample in _samples(path)]


def prefeval(path: Path) -> list[Conversation]:
    """PrefEval's persona-driven items, as a JSON object by topic, or its folder. A store gets a chat of each."""
    topics = [items for file in _files(path) for items in _read(file).values()]
    return [_prefeval(number, items) for number, items in enumerate(zip(*topics, strict=False))]


def locomo_plus(path: Path, hosts: Sequence[Conversation]) -> list[Conversation]:
    """LoCoMo-Plus's cues as JSON, or its folder. Twenty at a time are planted in LoCoMo's conversations."""
    cues = list(_samples(path))
    count = max(1, len(cues) // CUES_PER_STORE)
    return [_planted(number, hosts[number % len(hosts)], cues[number::count]) for number in range(count)]


def fact_consolidation(path: Path) -> list[Conversation]:
    """MemoryAgentBench's Conflict_Resolution as JSON, or its folder. It labels answers and no evidence."""
    return [_fact_consolidation(sample) for sample in _samples(path)]


def in_bursts(conversation: Conversation) -> Conversation:
    """Each sentence as a message of its own, as in a messenger.

    Of an evidence message, the sentence that fits best is evidence, and so is any other with a word of the answer.
    """
    messages: list[dict[str, Any]] = []
    pieces: list[range] = []
    for message in conversation.messages:
        texts = [span.of(message["text"]) for span in sentences(message["text"])]
        pieces.append(range(len(messages), len(messages) + len(texts)))
        messages += [{**message, "text": text} for text in texts]

    def evidence_in(question: Question, position: int) -> set[int]:
        answer, asked = _stems(" ".join(question.answers)), _stems(question.text)

        def overlap(piece: int) -> tuple[int, int]:
            stems = _stems(messages[piece]["text"])
            return 2 * len(stems & answer) + len(stems & asked), len(stems)

        telling = {piece for piece in pieces[position] if _stems(messages[piece]["text"]) & answer}
        return {max(pieces[position], key=overlap), *telling}

    questions = [
        replace(each, evidence=tuple(sorted(piece for at in each.evidence for piece in evidence_in(each, at))))
        for each in conversation.questions
    ]
    return Conversation(f"{conversation.name}-bursts", messages, questions)


def _stems(text: str) -> set[str]:
    return {word[:5] for word in re.findall(r"\w{4,}", text.lower())}


def _samples(path: Path) -> Iterator[Any]:
    for file in _files(path):
        yield from _read(file)


def _files(path: Path) -> list[Path]:
    return sorted([*path.glob("*.json"), *path.glob("*.json.xz")]) if path.is_dir() else [path]


def _read(file: Path) -> Any:
    return json.loads(lzma.decompress(file.read_bytes()) if file.suffix == ".xz" else file.read_bytes())


def _time(text: str, layout: str) -> datetime:
    return datetime.strptime(text, layout).replace(tzinfo=UTC)


def _locomo(sample: Any) -> Conversation:
    chat = sample["conversation"]
    messages: list[dict[str, Any]] = []
    positions = {}
    for session in (key for key in chat if re.fullmatch(r"session_\d+", key)):
        at = _time(chat[f"{session}_date_time"], "%I:%M %p on %d %B, %Y")
        for turn in chat[session]:
            caption = f" [photo: {turn['blip_caption']}]" if turn.get("blip_caption") else ""
            positions[turn["dia_id"]] = len(messages)
            messages.append({"text": turn["text"] + caption, "speaker": turn["speaker"], "at": at, "session": session})
    questions = []
    for each in sample["qa"]:
        if category := LOCOMO_CATEGORIES.get(each["category"]):
            labels = re.findall(r"D\d+:\d+", " ".join(each.get("evidence", [])))
            evidence = sorted({positions[label] for label in labels if label in positions})
            questions.append(Question(each["question"], category, (str(each["answer"]),), tuple(evidence)))
    return Conversation(sample["sample_id"], messages, questions)


def _beam(folder: Path) -> Conversation:
    messages: list[dict[str, Any]] = []
    positions = {}
    at = UNDATED
    for batch in json.loads((folder / "chat.json").read_bytes()):
        for turn in (turn for exchange in batch["turns"] for turn in exchange):
            if anchor := turn.get("time_anchor"):
                at = _time(anchor, "%B-%d-%Y")
            positions[turn["id"]] = len(messages)
            text = re.sub(r"->->[^\n]{0,20}\s*\Z", "", turn["content"]).strip()
            messages.append({"text": text, "role": turn["role"], "at": at, "session": f"chat-{batch['batch_number']}"})
    questions = []
    for category, group in json.loads((folder / "probing_questions" / "probing_questions.json").read_bytes()).items():
        for each in group:
            evidence = sorted({positions[id] for id in _leaves(each.get("source_chat_ids")) if id in positions})
            answers = tuple(str(each[key]) for key in ("answer", "ideal_answer", "ideal_summary") if key in each)
            questions.append(Question(each["question"], category, answers, tuple(evidence)))
    return Conversation(f"beam-{folder.name}", messages, questions)


def _leaves(value: Any) -> list[Any]:
    if isinstance(value, dict | list):
        return [leaf for part in (value.values() if isinstance(value, dict) else value) for leaf in _leaves(part)]
    return [value]


def _longmemeval(sample: Any) -> Conversation:
    layout = "%Y/%m/%d (%a) %H:%M"
    messages: list[dict[str, Any]] = []
    evidence = []
    # Sessions are numbered afresh, because their ids give the evidence away.
    for number, (date, turns) in enumerate(zip(sample["haystack_dates"], sample["haystack_sessions"], strict=True)):
        for turn in (turn for turn in turns if turn["content"].strip()):
            if turn.get("has_answer"):
                evidence.append(len(messages))
            at = _time(date, layout)
            messages.append({"text": turn["content"], "role": turn["role"], "at": at, "session": f"chat-{number}"})
    now = _time(sample["question_date"], layout)
    question = Question(sample["question"], sample["question_type"], (str(sample["answer"]),), tuple(evidence), now)
    return Conversation(sample["question_id"], messages, [question])


def _prefeval(number: int, items: Sequence[Any]) -> Conversation:
    """No turn is labelled, so the evidence is the user's sentence that shares most words with the stated preference."""
    messages: list[dict[str, Any]] = []
    questions = []
    for day, item in enumerate(items):
        wanted, said = _stems(item["preference"]), []
        for turn in item["conversation"].values():
            for role in (role for role in ("user", "assistant") if turn.get(role)):
                if role == "user":
                    said += [(span.of(turn[role]), len(messages)) for span in sentences(turn[role])]
                at = UNDATED + timedelta(days=day)
                messages.append({"text": turn[role], "role": role, "at": at, "session": f"chat-{day}"})
        sentence, position = max(said, key=lambda each: len(_stems(each[0]) & wanted))
        questions.append(Question(item["question"], "request", (item["preference"],), (position,), sentence=sentence))
    return Conversation(f"prefeval-{number}", messages, questions)


def _planted(number: int, host: Conversation, cues: Sequence[Any]) -> Conversation:
    """Each cue goes into the middle of a session, so that only its words tell it from the rest."""
    places = dict(zip(random.Random(number).sample(range(len(host.messages)), len(cues)), cues, strict=True))
    speakers = dict(zip("AB", dict.fromkeys(message["speaker"] for message in host.messages), strict=False))
    messages: list[dict[str, Any]] = []
    questions = []
    for position, message in enumerate(host.messages):
        messages.append(message)
        if cue := places.get(position):
            remark = cue["trigger_query"].removeprefix("A:").strip()
            questions.append(Question(remark, cue["relation_type"], evidence=(len(messages),)))
            for who, text in re.findall(r"\b([AB]): *(.+?)\s*(?=\b[AB]:|\Z)", cue["cue_dialogue"], re.DOTALL):
                messages.append({**message, "text": text, "speaker": speakers[who]})
    return Conversation(f"{host.name}-plus-{number}", messages, questions)


def _fact_consolidation(sample: Any) -> Conversation:
    name = sample["metadata"]["source"].removeprefix("factconsolidation_")
    facts = re.findall(r"^\d+\. (.+)$", sample["context"], re.MULTILINE)
    messages = [{"text": fact, "at": UNDATED + timedelta(minutes=number)} for number, fact in enumerate(facts)]
    category = "multi-hop" if name.startswith("mh") else "single-hop"
    pairs = zip(sample["questions"], sample["answers"], strict=True)
    return Conversation(name, messages, [Question(text, category, tuple(answers)) for text, answers in pairs])
