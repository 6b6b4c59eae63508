from pathlib import Path

import pytest


@pytest.fixture(autouse=True)
def no_trained_models(own_settings, monkeypatch):
    monkeypatch.setenv("KEEPSAY_UNDERSTANDING", "none")


@pytest.fixture
def stored_bytes(file_store):
    return lambda: b"".join(each.read_bytes() for each in Path(file_store).parent.glob("memory.db*"))
