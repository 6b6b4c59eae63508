import pytest


@pytest.fixture
def tell():
    """Adds messages, a day apart from `start`, and finishes the slow path."""

    def add_all(memory, *texts, start=1, **details):
        events = [memory.add(text, at=f"2024-01-{day:02}", **details) for day, text in enumerate(texts, start)]
        assert memory.consolidate().failures == []
        return events

    return add_all
