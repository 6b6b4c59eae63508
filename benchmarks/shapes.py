"""Other shapes of store and question, made from labelled conversations, so that the fit suits more than one kind."""

import random
import re
from collections import Counter
from dataclasses import replace
from pathlib import Path

from benchmarks.datasets import UNDATED, Conversation, Question
from keepsay._text.words import STOP_WORDS

SMALL_SIZES = (3, 5, 8, 12, 20, 30, 50)


def typed_in_haste(conversation: Conversation) -> Conversation:
    """No capitals and no closing punctuation, as many people write in a messenger."""
    messages = [
        {**message, "text": message["text"].lower().rstrip(".!?") or message["text"]}
        for message in conversation.messages
    ]
    return Conversation(f"{conversation.name}-haste", messages, conversation.questions)


def small_stores(conversation: Conversation, count: int) -> list[Conversation]:
    """A few questions' evidence among unrelated messages, in no order and no session."""
    chance = random.Random(conversation.name)
    single = [question for question in conversation.questions if len(question.evidence) == 1]
    stores = []
    for number in range(count if single else 0):
        size = min(SMALL_SIZES[number % len(SMALL_SIZES)], len(conversation.messages))
        questions = chance.sample(single, min(len(single), 1 + size // 4))
        held = [question.evidence[0] for question in questions] + chance.sample(range(len(conversation.messages)), size)
        positions = list(dict.fromkeys(held))[:size]
        chance.shuffle(positions)
        messages = [{**conversation.messages[position], "session": None, "at": UNDATED} for position in positions]
        asked = [replace(question, evidence=(positions.index(question.evidence[0]),)) for question in questions]
        stores.append(Conversation(f"{conversation.name}-small-{number}", messages, asked))
    return stores


def notes(fold: int, folds: int) -> list[Conversation]:
    """Stores of unrelated notes, asked in other words. Each fold asks about its own notes, among any others."""
    lines = Path(__file__).with_name("notes.txt").read_text(encoding="utf-8").splitlines()[1:]
    pairs, chance, stores = [line.split(" | ") for line in lines], random.Random(fold), []
    for number, size in enumerate((16, 30, 50)):
        asked = pairs[fold::folds]
        held = [*asked, *chance.sample([pair for pair in pairs if pair not in asked], max(0, size - len(asked)))]
        chance.shuffle(held)
        messages = [{"text": note, "at": UNDATED, "session": "chat" if number == 1 else None} for note, _ in held]
        questions = [Question(pair[1], "note", evidence=(held.index(pair),)) for pair in asked]
        stores.append(Conversation(f"notes-{fold}-{number}", messages, questions))
    return stores


def look_ups(conversation: Conversation, count: int) -> Conversation:
    """The same messages, searched as one does a half-remembered line: by two or three of its rarer words."""
    chance = random.Random(conversation.name)
    words = [set(re.findall(r"[a-z]{4,}", message["text"].lower())) - STOP_WORDS for message in conversation.messages]
    seen = Counter(word for held in words for word in held)
    questions = []
    for position in chance.sample(range(len(words)), min(count, len(words))):
        rarer = sorted(words[position], key=lambda word: (seen[word], word))[:5]
        asked = chance.sample(rarer, min(len(rarer), chance.choice((2, 3))))
        if len(asked) > 1 and sum(held.issuperset(asked) for held in words) == 1:
            questions.append(Question(" ".join(asked), "look-up", evidence=(position,)))
    return replace(conversation, questions=questions)
