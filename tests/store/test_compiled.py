"""Statements that run on the driver's cursor give what SQLAlchemy's own execution gives."""

from sqlalchemy import bindparam, select

from keepsay._store.log import events

SPEAKERS = ["Åsa", "𠮷田 🙂", 'O\'Neil "Bo"', "a\\b", "{1,2}", "NULL", "7", "%s :name"]
BY_SPEAKER = (
    select(*events.c["speaker", "at", "expires_at", "metadata", "superseded"])
    .where(events.c.user_id == bindparam("user"), events.c.type.in_(["message", "write"]))
    .where(events.c.speaker.in_(bindparam("names", expanding=True)))
    .order_by(events.c.key)
)


def test_a_list_of_any_length_finds_the_same_rows(memory):
    memory.add_many({"text": "Hello.", "speaker": name, "metadata": {"name": name}} for name in SPEAKERS)
    with memory._user_store.read() as tx:
        for count in range(len(SPEAKERS) + 1):
            names = SPEAKERS[:count]
            expected = tx.connection.execute(BY_SPEAKER, {"user": tx.user_id, "names": names})
            found = tx.rows(BY_SPEAKER, names=names)
            assert repr(found) == repr([tuple(row) for row in expected])
            assert [row[0] for row in found] == names
