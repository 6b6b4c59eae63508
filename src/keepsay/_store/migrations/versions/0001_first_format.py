"""Format 1."""

from alembic import op

from keepsay._store.tables import all_tables

revision = "0001"
down_revision = None


def upgrade() -> None:
    all_tables().create_all(op.get_bind(), checkfirst=False)
    _create_word_index()


def _create_word_index() -> None:
    if op.get_bind().dialect.name == "sqlite":
        op.execute(
            "CREATE VIRTUAL TABLE words USING fts5"
            "(terms, content=passages, content_rowid=key, tokenize=ascii, detail=none, columnsize=0)"
        )
        op.execute(
            "CREATE TRIGGER unindex_passage AFTER DELETE ON passages BEGIN"
            " INSERT INTO words (words, rowid, terms) VALUES ('delete', old.key, old.terms); END"
        )
    else:
        # Each lexeme starts with its user's number, so that a search never reads another user's postings.
        op.execute(
            "ALTER TABLE passages ADD COLUMN lexemes tsvector GENERATED ALWAYS AS (array_to_tsvector(string_to_array("
            "user_id::text || ':' || replace(terms, ' ', ' ' || user_id::text || ':'), ' '))) STORED"
        )
        op.execute("CREATE INDEX words ON passages USING gin (lexemes) WITH (fastupdate = off)")
