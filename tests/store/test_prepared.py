"""The quick way to run a statement gives what SQLAlchemy's own way gives."""

from datetime import UTC, datetime

import pytest
from sqlalchemy import bindparam, select, text

from keepsay import StoreError
from keepsay._store.log import events

TYPED = (
    select(events.c.text, events.c.at, events.c.metadata, events.c.superseded, events.c.expires_at)
    .where(events.c.user_id == bindparam("user"), events.c.type == "message", events.c.at >= bindparam("since"))
    .where(events.c.speaker.in_(bindparam("names", expanding=True)))
    .order_by(events.c.key)
    .limit(3)
)


@pytest.mark.parametrize("names", [[], ["Ana"], ["Zoë 😀", 'a"b\\', "7"], ["Ana", "Zoë 😀", 'a"b\\', "7", "nobody"]])
def test_rows_are_those_of_the_ordinary_way(memory, names):
    for year, speaker in enumerate(["Ana", "Ana", "Zoë 😀", 'a"b\\', "7"], 2020):
        memory.add("Hello", speaker=speaker, at=datetime(year, 1, 1, tzinfo=UTC), metadata={"year": year})
    values = {"names": names, "since": datetime(2021, 1, 1, tzinfo=UTC)}
    with memory._user_store.read() as tx:
        expected = tx.connection.execute(TYPED, {"user": tx.user_id, **values}).all()
        assert len(expected) == min(len(names), 3)
        assert [repr(tuple(row)) for row in tx.rows(TYPED, **values)] == [repr(tuple(row)) for row in expected]


def test_a_failure_is_ours_and_undoes_the_transaction(memory):
    memory.add("Hello")

    def write():
        with memory._user_store.write() as tx:
            tx.run(text("UPDATE events SET text = :new"), [{"new": "Changed"}])
            tx.rows(text("SELECT missing FROM events"))

    with pytest.raises(StoreError, match="missing"):
        write()
    assert [event.text for event in memory.events().items] == ["Hello"]
