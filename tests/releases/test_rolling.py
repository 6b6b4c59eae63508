"""Release 0.1's own server and worker run while today's code upgrades their PostgreSQL store."""

import itertools
import tarfile
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx

from tests.support.serving import AUTHORIZED, serving
from tests.support.timing import eventually


def test_the_first_release_goes_on_reading_and_refuses_writes_clearly(postgres, open_memory, tmp_path, monkeypatch):
    monkeypatch.setenv("KEEPSAY_UNDERSTANDING", "none")
    with tarfile.open(Path(__file__).with_name("0.1.0") / "source.tar.xz") as source:
        source.extractall(tmp_path, filter="data")
    # Its worker next writes when its upkeep is due, which would be in a minute.
    (tmp_path / "sitecustomize.py").write_text("from keepsay._worker import background; background.UPKEEP_SECONDS = 1")
    store, acknowledged, is_upgraded = postgres.new_database(), [], threading.Event()
    # Without --no-worker it runs the slow path too.
    with (
        serving(store, env={"PYTHONPATH": str(tmp_path)}) as old,
        httpx.Client(base_url=f"{old.url}/v1", headers=AUTHORIZED, params={"user": "ana"}, timeout=120) as http,
        ThreadPoolExecutor() as threads,
    ):

        def add_until_refused():
            for number in itertools.count():
                was_upgraded = is_upgraded.is_set()
                answer = http.post("/add", json={"text": f"Hive {number} is calm."})
                if answer.is_error or was_upgraded:
                    return answer
                acknowledged.append(f"Hive {number} is calm.")
            return None

        adding = threads.submit(add_until_refused)
        try:
            assert eventually(lambda: len(acknowledged) > 3 or adding.done())
            new = open_memory(store, "ana", embedder="none")
        finally:
            is_upgraded.set()
        for refusal in (adding.result(), http.post("/forget", json={"everything": True})):
            assert refusal.status_code == 503
            assert "A newer Keepsay has upgraded this store" in refusal.json()["error"]["message"]
        new.add("The new release keeps wasps.")
        new.remember("The shed is green.")
        assert eventually(lambda: "can only read it" in old.log.read_text())
        assert new.status().failures == []
        assert new.consolidate().pending == {}
        for query, text in (("wasps", "The new release keeps wasps."), ("hive 2", "Hive 2 is calm.")):
            assert http.post("/search", json={"query": query}).json()[0]["text"] == text
        assert "The shed is green." in http.post("/context", json={"query": "shed"}).json()["text"]
    assert [event.text for event in new.events(limit=10_000).items][:-2] == acknowledged
    assert new.users().items[0].events == len(acknowledged) + 2
