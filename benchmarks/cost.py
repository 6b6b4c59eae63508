"""What 100 messages cost with a language model, live and in bulk.

python -m benchmarks.cost locomo10.json

The model is a script that proposes a fact for every third event, and the clock is passed in. So the counts are of
Keepsay's own calls and prompts. Tokens are Keepsay's estimate, which errs high, with no discount for a cached prefix.
"""

import argparse
import json
import random
import tempfile
from collections.abc import Generator, Mapping, Sequence
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from benchmarks import datasets
from benchmarks.replay import Counted
from keepsay import Memory
from keepsay._jobs import run, upkeep
from keepsay._models.llm import LLM, Message, Reply, Request

MESSAGES = 100
TICK_SECONDS = 120


class Script(LLM):
    name = "script"
    characters = 0

    def exchange(self, request: Request) -> Generator[str, None, Reply]:
        assert request.schema
        reply: dict[str, list[Any]] = {name: [] for name in request.schema.model_fields}
        events = [json.loads(line) for line in request.messages[0].text.splitlines() if line.startswith('{"event"')]
        if request.schema.__name__ == "Routing":
            reply |= {name: [each["event"] for each in events] for name in ("core", "episodic", "semantic")}
        elif "semantic" in reply:
            reply["semantic"] = [_fact(each) for each in events[::3]]
        self.characters += len(request.text) + len(json.dumps(reply))
        yield from ()
        return Reply(message=Message("assistant", json.dumps(reply)))


def _fact(event: Mapping[str, Any]) -> dict[str, Any]:
    words = event["text"].split()[:8]
    said = {"quote": " ".join(words), "text": f"{event['by']} said {' '.join(words)}", "value": words[-1]}
    usual = {"attribute": "remark", "holds": True, "relation": "new", "known": None}
    return {"event": event["event"], "subject": event["by"]} | said | usual


def cost(messages: Sequence[Mapping[str, Any]], pauses: Sequence[float]) -> Mapping[str, int]:
    llm, now = Counted(script := Script()), datetime(2026, 3, 2, 9, tzinfo=UTC)
    with (
        tempfile.TemporaryDirectory() as folder,
        Memory(Path(folder, "memory.db"), llm=llm, background=False) as memory,
    ):
        user_store = memory._user_store
        user_store.runtime.clock = lambda: now
        for message, pause in zip(messages, pauses, strict=True):
            memory.add(message["text"], speaker=message["speaker"], session="chat")
            until = now + timedelta(seconds=pause)
            while now < until:  # This is what the background thread does.
                while run.run_next(user_store):
                    pass
                upkeep.run_if_due(user_store)
                now = min(until, now + timedelta(seconds=TICK_SECONDS))
        memory.consolidate()
    return {**llm.spent, "characters": script.characters}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("path", type=Path)
    messages, lot = datasets.locomo(parser.parse_args().path)[0].messages[:MESSAGES], random.Random(0)
    live = [lot.uniform(5, 120) for _ in messages]
    ways = {
        "in bulk": [0.0] * MESSAGES,
        "live, 5 to 120 seconds apart": live,
        "the same, in five sittings": [1200 if place % 20 == 19 else pause for place, pause in enumerate(live)],
    }
    for name, pauses in ways.items():
        spent = cost(messages, pauses)
        print(
            f"{name}: {spent['calls']} calls, {spent['tokens']:,} tokens, {spent['characters']:,} characters",
            flush=True,
        )


if __name__ == "__main__":
    main()
