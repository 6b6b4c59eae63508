"""Memora's changes of taste: is the record of a preference outdated once a later session updates or deletes it?

python -m benchmarks.memora PATH/weekly.json.xz

Each persona's preference sessions go into one memory. No model was trained on any persona.
"""

import argparse
import json
import lzma
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from benchmarks.audit import all_records
from keepsay import Memory


def outcomes(memory: Memory, sessions: list[dict]) -> Iterator[tuple[str, bool]]:
    said, fate, latest = {}, {}, {}
    for number, session in enumerate(each for each in sessions if each["session_type"] == "preference"):
        details, operation = session["operation_details"], session["operation"]
        turns = [turn for turn in session["conversation"] if turn["speaker"] == "user_agent"]
        events = memory.add_many({"text": turn["message"], "at": session["date"]} for turn in turns)
        if operation != "add" and (old := details.get("old_item", details["item"])) in latest:
            fate[latest.pop(old)] = operation
        if operation != "delete":
            marked = {event.id for event, turn in zip(events, turns, strict=True) if turn["share_memory"]}
            said[number], latest[details["item"]] = (details["item"].lower(), marked), number
    memory.consolidate()
    records = all_records(memory)
    for number, (item, marked) in said.items():
        stating = [record for record in records if marked.intersection(record.sources)]
        stating = [record for record in stating if item in record.text.lower()] or stating
        yield "A stated preference gets a record", bool(stating)
        measure = {"update": "Updated", "delete": "Deleted"}.get(fate.get(number), "Still true")
        yield f"{measure}, and marked outdated", any(record.superseded for record in stating)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("path", type=Path)
    personas, results = json.loads(lzma.decompress(parser.parse_args().path.read_bytes())), defaultdict(list)
    with (
        tempfile.TemporaryDirectory() as folder,
        Memory(Path(folder, "memory.db"), llm="none", embedder="none", background=False) as store,
    ):
        for number, persona in enumerate(personas.values()):
            for measure, outcome in outcomes(store.for_user(f"persona {number}"), persona["sessions"]):
                results[measure].append(outcome)
    for measure, found in sorted(results.items()):
        print(f"{measure}: {sum(found)} of {len(found)}")


if __name__ == "__main__":
    main()
