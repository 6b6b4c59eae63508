"""One server and one browser for each module, and for each test a user, a key and a page of its own."""

import uuid

import pytest
from playwright.sync_api import expect

from keepsay import Memory
from keepsay._api.host import keys
from tests.support.browser import chromium
from tests.support.serving import serving

PATIENCE_MS = 60_000

expect.set_options(timeout=PATIENCE_MS)


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("app")


@pytest.fixture(scope="module")
def server(home):
    # It starts before any test's own settings are made. With no display named, it cannot record a real screen.
    settings = {"KEEPSAY_CONFIG": str(home / "config.toml"), "KEEPSAY_LLM": "none", "KEEPSAY_USER": "owner"}
    with serving(home / "memory.db", "serve", "--no-worker", env=settings | {"DISPLAY": ""}) as served:
        yield served


@pytest.fixture
def noor(server, home, monkeypatch):
    monkeypatch.setenv("KEEPSAY_CONFIG", str(home / "config.toml"))
    with Memory(home / "memory.db", uuid.uuid4().hex, embedder="none", background=False) as memory:
        memory.profile(names=["Noor"], timezone="UTC")
        for text, role, at in [
            ("I live in Lyon.", "user", "2024-01-11"),
            ("Lyon is lovely in spring.", "assistant", "2024-01-11"),
            ("My sister Ines lives in Porto. I am allergic to hazelnuts.", "user", "2024-01-11"),
            ("I moved to Bergen.", "user", "2024-08-16"),
        ]:
            memory.add(text, role=role, at=at, session=at)
        memory.consolidate()
        yield memory


@pytest.fixture
def key(noor):
    def make(scopes=("read", "write", "reveal")):
        return keys.create(noor, scopes)[1]

    return make


@pytest.fixture
def page(browser):
    """A test fails on any error or warning in the console that it has not taken out of `page.complaints`."""
    with browser.new_context(locale="en-GB", reduced_motion="reduce") as context:
        context.set_default_timeout(PATIENCE_MS)
        page = context.new_page()
        page.complaints, page.requested = [], []
        page.on("console", lambda line: line.type in ("error", "warning") and page.complaints.append(line.text))
        page.on("pageerror", lambda error: page.complaints.append(error.stack))
        page.on("request", lambda request: page.requested.append(request.url))
        yield page
    assert page.complaints == []


@pytest.fixture
def visit(page, server, key):
    """Signs in as Noor, and gives a function that goes to an address."""
    page.goto(f"{server.url}/#token={key()}")
    expect(page.get_by_role("heading", name="Hello, Noor.")).to_be_visible()
    return lambda address: page.goto(f"{server.url}/#/{address}")
