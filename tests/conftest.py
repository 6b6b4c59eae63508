import os
import subprocess
import sys
from unittest.mock import patch

import pytest
from hypothesis import HealthCheck, settings

from keepsay import Memory
from keepsay._models.encoder import Encoder
from tests.support.embedders import WordEmbedder
from tests.support.postgres import NotInstalledError, Postgres

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"Under CI no test may be skipped: {report.longrepr}"
    return report


@pytest.fixture(autouse=True)
def own_settings(tmp_path_factory, monkeypatch):
    """No test sees the developer's own store, settings, keys or time zone."""
    home = tmp_path_factory.mktemp("home")
    for name in [
        name for name in os.environ if name.startswith("KEEPSAY_") or name.endswith(("_API_KEY", "_BASE_URL"))
    ]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("KEEPSAY_STORE", str(home / "default.db"))
    monkeypatch.setenv("KEEPSAY_CONFIG", str(home / "config/config.toml"))
    monkeypatch.setenv("KEEPSAY_HOOK_HELPER_SECONDS", "0")
    monkeypatch.setenv("TZ", "UTC")


@pytest.fixture(scope="session", autouse=True)
def remembered_model_results():
    """Most tests repeat a few sentences, and the trained models give the same for each every time."""
    encode, results = Encoder.encode, {}

    def encode_once(encoder, texts):
        new = [text for text in dict.fromkeys(texts) if (encoder, text) not in results]
        results.update(((encoder, text), each) for text, each in zip(new, encode(encoder, new), strict=True))
        return [results[encoder, text] for text in texts]

    with patch.object(Encoder, "encode", encode_once):
        yield


@pytest.fixture(scope="session")
def postgres():
    try:
        server = Postgres()
    except NotInstalledError as error:
        pytest.skip(f"PostgreSQL cannot be installed: {error}")
    with server:
        yield server


@pytest.fixture
def file_store(tmp_path):
    return str(tmp_path / "store" / "memory.db")


@pytest.fixture(params=["sqlite", "postgres"])
def store(request):
    """An empty store of each dialect."""
    if request.param == "sqlite":
        return request.getfixturevalue("file_store")
    return request.getfixturevalue("postgres").new_database()


@pytest.fixture
def open_memory(file_store):
    """Opens memories that close with the test. They have a stand-in embedder and no thread, unless told otherwise."""
    opened = []

    def open_one(store=file_store, user=None, llm=None, **options):
        opened.append(Memory(store, user, llm, **{"embedder": WordEmbedder(), "background": False} | options))
        return opened[-1]

    yield open_one
    for each in opened:
        each.close()


@pytest.fixture
def memory(store, open_memory):
    """On each dialect."""
    return open_memory(store)


@pytest.fixture
def file_memory(open_memory):
    return open_memory()


@pytest.fixture
def real_memory(open_memory):
    """With the default embedder."""
    return open_memory(embedder=None)


@pytest.fixture
def keepsay(file_store):
    """Runs the command in a process of its own, on `file_store`, by words alone unless `env` names an embedder."""

    def run(*arguments, input=None, env=None, check=True):
        environment = os.environ | {"KEEPSAY_STORE": file_store, "KEEPSAY_EMBEDDER": "none"} | (env or {})
        command = [sys.executable, "-m", "keepsay", *map(str, arguments)]
        done = subprocess.run(command, input=input or "", env=environment, capture_output=True, encoding="utf-8")
        assert not check or done.returncode == 0, done.stderr
        return done

    return run
