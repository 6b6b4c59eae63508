"""A program written for mem0. `scripts/record-mem0` runs it on the real package, and the tests on Keepsay.

python tests/integrations/mem0_calls.py FOLDER      # with mem0ai installed: writes mem0-MAJOR.json there
"""

import json
import os
import re
import sys
import tempfile
import zlib
from datetime import datetime
from importlib.metadata import version
from pathlib import Path

CHAT = [
    {"role": "system", "content": "Be brief."},
    {"role": "user", "content": "My sister lives in Porto.", "name": "Ana"},
    {"role": "assistant", "content": "Trains reach it in three hours."},
]


def calls(memory, major):
    """Each call's name and result."""

    def chosen(filters=None, **ids):
        return {"filters": ids | (filters or {})} if major == 2 else {**ids, "filters": filters}

    def refused(call):
        try:
            call()
        except ValueError:
            return "ValueError"

    one = {"top_k" if major == 2 else "limit": 1}
    tea = memory.add("I drink green tea.", user_id="ana", metadata={"cups": 3, "topic": "food"}, infer=False)
    id = tea["results"][0]["id"]
    yield "add text", tea
    yield "add chat", memory.add(CHAT, user_id="ana", agent_id="guide", run_id="r1", infer=False)
    yield "add dict", memory.add({"role": "user", "content": "I drink black tea."}, user_id="bo", infer=False)
    yield "add for an agent", memory.add("Always cite sources.", agent_id="guide", infer=False)
    yield "get", memory.get(id)
    yield "get_all of a user", memory.get_all(**chosen(user_id="ana"))
    yield "get_all of an agent", memory.get_all(**chosen(agent_id="guide"))
    yield "get_all of a run", memory.get_all(**chosen(user_id="ana", run_id="r1"))
    yield "get_all of nobody", memory.get_all(**chosen(user_id="cy"))
    yield "get_all by metadata", memory.get_all(**chosen({"topic": "food"}, user_id="ana"))
    yield "search", memory.search("green tea", **chosen(user_id="bo"), **one)
    yield "search in a chat", memory.search("sister Porto", **chosen(user_id="ana"), **one)
    yield "search by range", memory.search("tea", **chosen({"cups": {"gte": 2}}, user_id="ana"))
    yield "search out of range", memory.search("tea", **chosen({"cups": {"gt": 3}}, user_id="ana"))
    yield "search by list", memory.search("tea", **chosen({"topic": {"in": ["food", "art"]}}, user_id="ana"))
    yield "search by OR", memory.search("tea", **chosen({"OR": [{"cups": 3}, {"cups": 4}]}, user_id="ana"))
    yield "update", memory.update(id, data="I drink mint tea.", metadata={"cups": 4, "topic": "food"})
    yield "get after update", memory.get(id)
    yield "history", memory.history(id)
    if major == 2:
        yield "update metadata", memory.update(id, metadata={"cups": 5, "user_id": "bo"})
        yield "get after metadata", memory.get(id)
        yield "history after metadata", memory.history(id)
        memory.add("The sale is on.", user_id="bo", expiration_date="2020-01-01", infer=False)
        yield "without expired", memory.get_all(**chosen(user_id="bo"))
        yield "with expired", memory.get_all(**chosen(user_id="bo"), show_expired=True)
        yield "search with no id", refused(lambda: memory.search("tea"))
    yield "delete", memory.delete(id)
    yield "get after delete", memory.get(id)
    yield "delete again", refused(lambda: memory.delete(id))
    yield "update after delete", refused(lambda: memory.update(id, "I drink water."))
    yield "delete_all with no id", refused(memory.delete_all)
    yield "delete_all", memory.delete_all(agent_id="guide")
    yield "get_all after delete_all", [memory.get_all(**chosen(user_id=name)) for name in ("ana", "bo")]
    yield "add with inference", memory.add("I play the cello.", user_id="cy")
    yield "reset", memory.reset()
    yield "get_all after reset", memory.get_all(**chosen(user_id="bo"))


def comparable(value, name=""):
    """Ids, times and scores differ between any two runs, and mem0 lists memories in no order."""
    if isinstance(value, dict):
        return {key: comparable(each, key) for key, each in value.items()}
    if isinstance(value, list):
        listed = list(map(comparable, value))
        return sorted(listed, key=lambda item: item["memory"]) if name == "results" else listed
    if value is not None and name.endswith("_at"):
        return "aware time" if datetime.fromisoformat(value).tzinfo else "naive time"
    return type(value).__name__ if value is not None and name in ("id", "memory_id", "score") else value


class StandIn:
    """mem0's embedder and language model. Its own are replaced before they are ever called."""

    def embed(self, text, memory_action=None):
        places = {zlib.crc32(word.encode()) % 64 for word in re.findall(r"\w+", text.lower())}
        return [float(place in places) for place in range(64)]

    def embed_batch(self, texts, memory_action=None):
        return list(map(self.embed, texts))

    def generate_response(self, **request):
        fact = "I play the cello."
        return json.dumps({"facts": [fact], "memory": [{"id": "0", "text": fact, "event": "ADD"}]})


def real_memory(folder):
    os.environ |= {"MEM0_TELEMETRY": "False", "MEM0_DIR": folder, "OPENAI_API_KEY": "unused"}
    from mem0 import Memory

    vectors = {"provider": "qdrant", "config": {"path": f"{folder}/vectors", "embedding_model_dims": 64}}
    memory = Memory.from_config({"vector_store": vectors})
    memory.embedding_model = memory.llm = StandIn()
    return memory


def record(destination):
    major = int(version("mem0ai").partition(".")[0])
    with tempfile.TemporaryDirectory() as folder:
        memory, recorded = real_memory(folder), {"version": version("mem0ai"), "calls": {}}
        for name, result in calls(memory, major):
            recorded["calls"][name] = comparable(result)
            if name == "history":
                rows = memory.vector_store.list(None, 100)[0]
                recorded["rows"] = [{"id": row.id, "payload": dict(row.payload)} for row in rows]
                recorded["export"] = {"results": [memory.get(row.id) for row in rows]}
    Path(destination, f"mem0-{major}.json").write_text(json.dumps(recorded, indent=1) + "\n")


if __name__ == "__main__":
    record(sys.argv[1])
