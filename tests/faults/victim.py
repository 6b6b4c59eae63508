"""Works on a store until it is killed. Each line that it prints acknowledges one write."""

import itertools
import json
import sys
from pathlib import Path

from keepsay import Memory
from keepsay._jobs import run
from keepsay._store import upgrade
from tests.support.embedders import WordEmbedder

TOWNS = ("Oslo", "Rome", "Lima", "Porto", "Kyoto")


def statement(number):
    town = TOWNS[number % len(TOWNS)]
    return f"Person{number % 7} lives in {town}. I visited {town} yesterday because mark{number}x called."


def main(store, activity, first):
    run.LEASE_SECONDS = 0.3
    if activity == "migrate":
        upgrade.MIGRATIONS = Path(store).with_name("migrations")
        from keepsay._store import migrations  # noqa: F401 - loaded before the clock starts

        print("ready", flush=True)
        Memory(store, embedder="none").close()
        return
    memory = Memory(store, embedder=WordEmbedder(), background=False)
    print("ready", flush=True)
    for number in itertools.count(first, 20):
        messages = [{"text": statement(n), "ref": n, "session": n // 5} for n in range(number, number + 20)]
        if activity == "import":
            file = Path(sys.argv[4], f"{number}.jsonl")
            file.write_text("".join(json.dumps(message) + "\n" for message in messages))
            memory.import_files(file)
            print("imported", number, flush=True)
            continue
        if activity == "add":
            for message in messages:
                print("added", memory.add(**message).id, flush=True)
            continue
        events = memory.add_many(messages[:6])
        print(*(f"added {event.id}" for event in events), sep="\n", flush=True)
        memory.consolidate()
        for event in events[:3] if activity == "forget" else ():
            print("forgetting", event.id, flush=True)
            memory.forget(event.id)
            print("forgot", event.id, event.ref, flush=True)


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], int(sys.argv[3]))
