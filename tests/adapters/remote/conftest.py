from uuid import uuid4

import pytest

import keepsay
from keepsay._api.host import keys
from tests.support.serving import TOKEN, serving

SETTINGS = {"KEEPSAY_UNDERSTANDING": "none", "KEEPSAY_VAULT_KEY": "a key that only these tests use", "TZ": "UTC"}


@pytest.fixture(autouse=True)
def the_servers_settings(own_settings, monkeypatch):
    for name, value in SETTINGS.items():
        monkeypatch.setenv(name, value)


@pytest.fixture(scope="session")
def served_store(tmp_path_factory):
    return tmp_path_factory.mktemp("served") / "memory.db"


@pytest.fixture(scope="session")
def url(served_store):
    """One real server for all of these tests. Each test has a user of its own."""
    settings = SETTINGS | {"KEEPSAY_CONFIG": str(served_store.with_name("config.toml")), "KEEPSAY_LLM": "none"}
    with serving(served_store, "serve", "--no-worker", "--rate", "100000", env=settings) as server:
        yield server.url


@pytest.fixture
def user():
    return f"user/{uuid4().hex} é"


@pytest.fixture
def remote(url, user):
    with keepsay.connect(url, TOKEN, user) as memory:
        yield memory


@pytest.fixture
def new_key(url, served_store, open_memory, user):
    """Gives the token of a new key that reaches `user` alone."""
    return lambda *scopes: keys.create(open_memory(served_store, user, embedder="none"), scopes)[1]
