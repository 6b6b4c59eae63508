import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from keepsay._store.tables import all_tables


def is_declared(name, kind, parents):
    """The word index is made by the migrations alone, since it differs between the databases."""
    return name != "lexemes" and not (kind in ("table", "index") and name.startswith("words"))


@pytest.mark.filterwarnings("ignore:Did not recognize type 'halfvec'", "ignore:Couldn't determine database type")
def test_the_migrations_make_the_tables_that_the_code_declares(memory):
    with memory._user_store.read() as tx:
        context = MigrationContext.configure(tx.connection, opts={"include_name": is_declared})
        assert compare_metadata(context, all_tables()) == []
