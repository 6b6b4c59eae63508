"""Draws random records and replacements from real chats, for a reader to label, and times the models that made them.

python -m benchmarks.audit locomo PATH --seed 1 [--conversations 0 1] [--one-store]
"""

import argparse
import random
import tempfile
import time
from collections import Counter
from pathlib import Path

from benchmarks import datasets
from keepsay import Memory, Record


def all_records(memory: Memory) -> list[Record]:
    found, after = [], None
    while after or not found:
        page = memory.records(outdated=True, limit=1000, after=after)
        found, after = found + page.items, page.next
        if not page.items:
            break
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data_set", choices=["locomo", "beam", "longmemeval"])
    parser.add_argument("path", type=Path)
    parser.add_argument("--conversations", type=int, nargs="*", help="Their places in the file. [default: all]")
    parser.add_argument("--one-store", action="store_true", help="Give them all to one user, so that rivals abound.")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--size", type=int, default=100)
    options = parser.parse_args()

    conversations = getattr(datasets, options.data_set)(options.path)
    chosen = [conversations[place] for place in options.conversations or range(len(conversations))]
    with (
        tempfile.TemporaryDirectory() as folder,
        Memory(Path(folder, "memory.db"), llm="none", embedder="none", background=False) as store,
    ):
        users = {}
        for number, conversation in enumerate(chosen):
            name = f"user {0 if options.one_store else number}"
            users.setdefault(name, store.for_user(name)).add_many(conversation.messages)
        started, spent = time.monotonic(), time.process_time()
        for memory in users.values():
            memory.consolidate()
        seconds, spent = time.monotonic() - started, time.process_time() - spent
        found = [record for memory in users.values() for record in all_records(memory)]

    messages, by_id = sum(len(each.messages) for each in chosen), {record.id: record for record in found}
    replaced, chance = [record for record in found if record.superseded_by], random.Random(options.seed)
    print(f"{messages / seconds:.0f} messages a second; {1000 * spent / messages:.0f} ms of CPU each")
    print(f"{len(found)} records from {messages} messages: {dict(Counter(record.kind for record in found))}")
    for number, record in enumerate(chance.sample(found, min(options.size, len(found))), 1):
        print(f"{number}. [{record.kind}] {record.text[:400]}")
    print(f"{len(replaced)} records were replaced")
    for number, record in enumerate(chance.sample(replaced, min(options.size, len(replaced))), 1):
        odds = record.fields.get("replacement_odds", "")
        print(f"{number}. {record.text[:300]}\n   {odds} {by_id[record.superseded_by].text[:300]}")


if __name__ == "__main__":
    main()
