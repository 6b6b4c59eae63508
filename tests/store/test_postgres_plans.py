import pytest

from keepsay._graph.store import edges as edge_store
from keepsay._store import log, passages
from keepsay._store.filters import stored_scopes
from keepsay._store.users import Tx

ROWS_READ = "SELECT seq_tup_read + idx_tup_fetch FROM pg_stat_xact_user_tables WHERE relname = 'passages'"


@pytest.mark.parametrize(
    "look_up",
    [
        lambda tx, term: passages.postings(tx, term, tx.base_key, tx.end_key),
        lambda tx, term: edge_store.latest_with_terms(tx, [term], tx.end_key, 10),
    ],
)
def test_a_rare_word_is_found_without_reading_other_passages(postgres, open_memory, look_up):
    memory = open_memory(postgres.new_database())
    memory.add_many({"text": f"Shelf {number} holds the usual things."} for number in range(3_000))
    with memory._user_store.write() as tx:
        tx.connection.exec_driver_sql("ANALYZE passages")
        before = tx.connection.exec_driver_sql(ROWS_READ).scalar()
        # Enough calls for the driver to prepare the statement, and for the server to settle on one plan.
        assert all(look_up(tx, str(number)) for number in range(20))
        assert tx.connection.exec_driver_sql(ROWS_READ).scalar() - before < 1_000


def test_a_large_user_among_small_ones_finds_an_id_without_reading_their_other_events(postgres, open_memory):
    memory = open_memory(postgres.new_database())
    event, *_ = memory.add_many({"text": f"Shelf {number}."} for number in range(500))
    events_read = ROWS_READ.replace("passages", "events")
    with memory._user_store.write() as tx:
        tx.connection.exec_driver_sql(
            "INSERT INTO events (key, user_id, id, type, origin, sequence, at, utc_offset, learned_at, role,"
            " superseded, text) SELECT n::bigint << 36, n, 'a', 'message', '', 1, 0, 0, 0, 'user', false, '' "
            "FROM generate_series(2, 20000) n; ANALYZE events"
        )
        for user_id in range(2, 20):  # Enough calls for a prepared statement to settle on one plan.
            assert log.by_ids(Tx(tx.connection, user_id), ["a"])
        before = tx.connection.exec_driver_sql(events_read).scalar()
        assert log.by_ids(tx, [event.id])
        assert tx.connection.exec_driver_sql(events_read).scalar() - before < 10


def test_scopes_are_listed_without_reading_the_events_that_have_none(postgres, open_memory):
    memory = open_memory(postgres.new_database())
    memory.add_many({"text": f"Shelf {number}.", "scope": None if number else "attic"} for number in range(500))
    events_read = ROWS_READ.replace("passages", "events")
    with memory._user_store.write() as tx:
        tx.connection.exec_driver_sql("ANALYZE events")
        before = tx.connection.exec_driver_sql(events_read).scalar()
        assert stored_scopes(tx) == ["attic"]
        assert tx.connection.exec_driver_sql(events_read).scalar() - before < 10
