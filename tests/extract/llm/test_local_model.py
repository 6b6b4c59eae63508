"""The whole slow path against a real server. The model is tiny and mostly wrong, which memory must survive."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from keepsay._models.llm_hosted import open_llm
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


def test_a_real_model_consolidates_answers_and_chats(local_model, open_memory):
    memory = open_memory(user="Ana", llm=open_llm(local_model, {"temperature": 0, "max_tokens": 400}))
    event = memory.add(SAID)
    status = memory.consolidate()

    (usage,) = status.usage
    assert usage.calls > 0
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
