"""Runs a benchmark's model calls through a provider, or through a folder that anyone can answer.

Without `--llm` or `--judge`, each request that has no reply yet is written to FOLDER/requests/KEY.json. Write the reply
to FOLDER/replies/KEY.json, as {"text": "..."} or {"calls": [{"name": "...", "arguments": {...}}]}, and run the same
command again. A request's `role` says who may see it: a judge's holds the right answer.
"""

import argparse
import atexit
import hashlib
import json
import math
import os
import shutil
import tempfile
import uuid
from collections import Counter
from collections.abc import Callable, Generator, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from keepsay import Memory
from keepsay._models.llm import LLM, Message, Reply, Request, ToolCall
from keepsay._models.llm_hosted import open_llm
from keepsay._text.tokens import estimate_tokens

Result = dict[str, Any]


class AwaitingReply(BaseException):
    """It is no Exception, so that Keepsay does not take it for a model's failure and carry on without the model."""


class Replayed(LLM):
    name = "replay"

    def __init__(self, folder: Path, role: str, step: str) -> None:
        self._folder, self._labels = folder, {"role": role, "step": step}

    def exchange(self, request: Request) -> Generator[str, None, Reply]:
        asked = _as_json(request)
        key = hashlib.sha256(json.dumps(asked).encode()).hexdigest()[:16]
        if (reply := _read(self._folder / "replies" / f"{key}.json")) is None:
            _write(self._folder / "requests" / f"{key}.json", self._labels | asked)
            raise AwaitingReply(key)
        calls = [
            ToolCall(id=f"call-{place}", name=each["name"], arguments=json.dumps(each.get("arguments", {})))
            for place, each in enumerate(reply.get("calls", ()))
        ]
        yield from ()
        return Reply(message=Message("assistant", reply.get("text", ""), calls=calls))


class Counted(LLM):
    """Counts a provider's own tokens, or else Keepsay's estimate, which errs high."""

    def __init__(self, llm: LLM) -> None:
        self.name, self._llm = llm.name, llm
        self.spent = Counter(calls=0, tokens=0)

    def exchange(self, request: Request) -> Generator[str, None, Reply]:
        reply = yield from self._llm.exchange(request)
        tools = "".join(json.dumps(each) for each in _as_json(request)["tools"])
        calls = (call for message in (*request.messages, reply.message) for call in message.calls)
        written = " ".join([request.text, tools, reply.message.text, *(call.name + call.arguments for call in calls)])
        self.spent.update(calls=1, tokens=reply.input_tokens + reply.output_tokens or estimate_tokens(written))
        return reply


class Run:
    """One benchmark's steps. A finished step is kept in FOLDER/steps, so delete those to measure a change."""

    def __init__(self, folder: Path, llm: str | None = None, judge: str | None = None) -> None:
        self.folder, self._llm, self._judge = folder, llm, judge
        self.waiting = 0
        for unit in ("CALLS", "TOKENS"):
            os.environ[f"KEEPSAY_LLM_DAILY_{unit}"] = str(10**12)

    def step(self, name: str, role: str, work: Callable[[LLM], Result]) -> Result | None:
        """What `work` gives, with the calls and tokens that it spent. None while it waits for a reply."""
        path = self.folder / "steps" / f"{name}.json"
        kept = _read(path)
        if kept is None or ("awaits" in kept and (self.folder / "replies" / f"{kept['awaits']}.json").exists()):
            named = self._judge if role == "judge" else self._llm
            llm = Counted(open_llm(named) if named else Replayed(self.folder, role, name))
            try:
                kept = work(llm) | dict(llm.spent)
            except AwaitingReply as request:
                kept = {"awaits": str(request)}
            _write(path, kept)
        self.waiting += "awaits" in kept
        return None if "awaits" in kept else kept

    def report_waiting(self) -> None:
        if self.waiting:
            print(f"{self.waiting} steps wait for replies to requests in {self.folder / 'requests'}.")


@cache
def _scratch() -> Memory:
    folder = tempfile.mkdtemp()
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return Memory(Path(folder, "memory.db"), llm="none", background=False)


def empty_memory(llm: LLM | None) -> Memory:
    return with_model(_scratch().for_user(f"user {uuid.uuid4().hex}"), llm)


def with_model(memory: Memory, llm: LLM | None) -> Memory:
    """Opening a store for each step would take longer than the steps do."""
    memory._user_store.runtime.llm = llm
    return memory


def arguments(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        description=description, epilog=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path, help="where requests, replies, stores and results are kept")
    parser.add_argument("--llm", help="the model that is measured")
    parser.add_argument("--judge", help="the model that grades")
    return parser


def share(outcomes: Sequence[bool]) -> str:
    """A percentage with Wilson's 95% interval."""
    if not (count := len(outcomes)):
        return "none yet"
    hits, z = sum(outcomes), 1.96
    middle, reach = hits + z * z / 2, z * math.sqrt(hits * (count - hits) / count + z * z / 4)
    low, high = (100 * (middle + each) / (count + z * z) for each in (-reach, reach))
    return f"{hits / count:.1%} of {count} ({abs(low):.0f} to {high:.0f})"


def _as_json(request: Request) -> dict[str, Any]:
    messages = [
        {"role": each.role, "text": each.text, "calls": [[call.name, call.arguments] for call in each.calls]}
        for each in request.messages
    ]
    tools = [{"name": each.name, "description": each.description, "parameters": each.schema} for each in request.tools]
    return {"instructions": request.instructions, "messages": messages, "tools": tools}


def _read(path: Path) -> Any:
    return json.loads(path.read_bytes()) if path.exists() else None


def _write(path: Path, value: object) -> None:
    """Several processes may work in one folder, so a file appears whole."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_suffix(f".{os.getpid()}")
    partial.write_text(json.dumps(value, ensure_ascii=False), encoding="utf-8")
    partial.replace(path)
