"""Draws a random sample of what the built-in managers claim, each beside its source, for a reader to label.

python -m benchmarks.audit locomo PATH --seed 1
"""

import argparse
import random
import time
from collections import Counter
from pathlib import Path

from benchmarks import datasets
from keepsay._base.entries import Entry
from keepsay._base.types import Profile
from keepsay._extract.claims import Batch, Claim
from keepsay._extract.rules import propose

MARGIN = 80


def claims_of(conversation: datasets.Conversation) -> list[tuple[Claim, Entry]]:
    entries = [
        Entry(id=str(key), key=key, type="message", learned_at=message["at"], **message)
        for key, message in enumerate(conversation.messages)
    ]
    claims = propose(Batch(entries=entries, profile=Profile(names=(), timezone="UTC")))
    return [(claim, entries[claim.event_key]) for claim in claims]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data_set", choices=["locomo", "beam", "longmemeval"])
    parser.add_argument("path", type=Path)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--size", type=int, default=100)
    options = parser.parse_args()

    conversations = getattr(datasets, options.data_set)(options.path)
    started = time.process_time()
    found = [pair for conversation in conversations for pair in claims_of(conversation)]
    messages = sum(len(conversation.messages) for conversation in conversations)
    print(f"{messages / (time.process_time() - started):.0f} messages a second")
    print(f"{len(found)} claims from {messages} messages: {dict(Counter(claim.kind for claim, _ in found))}")
    for number, (claim, entry) in enumerate(
        random.Random(options.seed).sample(found, min(options.size, len(found))), 1
    ):
        source = entry.text[max(0, claim.span.start - MARGIN) : claim.span.end + MARGIN]
        print(f"{number}. [{claim.kind}] {claim.text}\n   {entry.speaker or entry.role}: {' '.join(source.split())}")


if __name__ == "__main__":
    main()
