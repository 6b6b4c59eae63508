import pytest

from tests.support.understanding import ScriptedUnderstanding


@pytest.fixture(autouse=True)
def scripted_understanding(monkeypatch):
    """These tests are about what becomes of the models' answers. tests/extract has the models themselves."""
    monkeypatch.setattr("keepsay._api.opening.Understanding", lambda *_, **__: ScriptedUnderstanding())


@pytest.fixture
def tell():
    """Adds messages, a day apart from `start`, and finishes the slow path."""

    def add_all(memory, *texts, start=1, **details):
        events = [memory.add(text, at=f"2024-01-{day:02}", **details) for day, text in enumerate(texts, start)]
        assert memory.consolidate().failures == []
        return events

    return add_all
