import gc
import os

import pytest
from hypothesis import HealthCheck, settings

from keepsay import Memory
from tests.support import command, shortcuts
from tests.support.embedders import WordEmbedder
from tests.support.postgres import NotInstalledError, Postgres

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

# These run first, so that no worker is left with one of them at the end.
LONG = ("test_local_model.py", "adapters/app/", "adapters/web/", "releases/", "faults/", "exchange/", "adapters/")


def pytest_collection_modifyitems(config, items):
    if hasattr(config, "workerinput"):
        items.sort(key=lambda item: [*(part in item.nodeid.partition("::")[0] for part in LONG), True].index(True))


def pytest_collection_finish():
    # All that has been imported stays to the end, and searching it for garbage again and again is slow.
    gc.collect()
    gc.freeze()
    gc.set_threshold(20_000)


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
    shortcuts.repeat_vault_keys(monkeypatch)


@pytest.fixture(scope="session", autouse=True)
def take_shortcuts():
    with pytest.MonkeyPatch.context() as patch:
        for take in shortcuts.FOR_THE_SESSION:
            take(patch)
        yield


@pytest.fixture(scope="session")
def postgres():
    try:
        server = Postgres(autovacuum=False)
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
    return request.getfixturevalue("postgres").new_store()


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
    """Runs the command on `file_store`, by words alone unless `env` names an embedder.

    The hook gets a process of its own, and so does a command with `env`, even an empty one.
    """

    def run(*arguments, input="", env=None, check=True):
        way = command.in_this_process if env is None and arguments[0] != "hook" else command.in_a_process
        settings = {"KEEPSAY_STORE": file_store, "KEEPSAY_EMBEDDER": "none"} | (env or {})
        done = way(list(map(str, arguments)), input, settings)
        assert not check or done.returncode == 0, done.stderr
        return done

    return run
