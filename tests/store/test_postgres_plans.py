import pytest

from keepsay._graph.store import edges as edge_store
from keepsay._store import passages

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
