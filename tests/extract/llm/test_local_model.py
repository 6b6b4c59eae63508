"""The whole slow path against a real server. The model is tiny and mostly wrong, which memory must survive."""

import json
import os
import signal
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from keepsay._models.llm import LLM, Message
from keepsay._models.llm_hosted import open_llm
from tests.extract.llm.scripts import routing
from tests.support.postgres import free_port

SCRIPT = Path(__file__).parents[3] / "scripts/local-model"
UNAVAILABLE = 69
SAID = "I moved to Oslo last week."


@pytest.fixture
def local_model(tmp_path):
    environment = os.environ | {"PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])}
    errors = tmp_path / "local-model.log"
    command = [SCRIPT, "135M", str(free_port())]
    with (
        errors.open("w") as log,
        subprocess.Popen(command, stdout=subprocess.PIPE, stderr=log, env=environment, process_group=0) as server,
    ):
        try:
            spec = server.stdout.readline().decode().strip()
            if not spec and server.wait() == UNAVAILABLE:
                pytest.skip(errors.read_text().strip().splitlines()[-1])
            assert spec, errors.read_text()
            yield spec
        finally:
            if server.poll() is None:
                os.killpg(server.pid, signal.SIGTERM)


class RoutedToCore(LLM):
    """The real model, with its routing overruled: left alone, it sends events nowhere and no manager runs."""

    def __init__(self, spec):
        self._real = open_llm(spec, {"temperature": 0, "max_tokens": 400})
        self.name = self._real.name

    def exchange(self, request):
        reply = yield from self._real.exchange(request)
        if request.schema and request.schema.__name__ == "Routing":
            return replace(reply, message=Message("assistant", json.dumps(routing("core"))))
        return reply


def test_a_real_model_consolidates_answers_and_chats(local_model, open_memory):
    memory = open_memory(user="Ana", llm=RoutedToCore(local_model))
    event = memory.add(SAID)
    status = memory.consolidate()

    (usage,) = status.usage
    assert usage.calls > 1
    assert usage.output_tokens > 0
    # The server must take every request. The model may ramble until it is cut off, which has to show.
    assert all("cut off" in failure.error for failure in status.failures)
    assert sum(status.pending.values()) == sum(failure.events for failure in status.failures)
    hits = memory.search("Where does Ana live?")
    assert (hits[0].sources, hits[0].superseded) == ((event.id,), False)
    assert SAID in hits[0].text

    answer = memory.ask("Where did Ana move?", rounds=0)
    assert not answer.quoted or "cut off" in answer.note
    reply = memory.chat("Say hello.")
    assert next(piece for piece in reply if piece.strip())
    reply.close()
