"""Work that hundreds of tests would repeat with the same result is done once. Subprocesses take no shortcut."""

import secrets
from functools import cache
from random import Random
from types import SimpleNamespace

from fastapi import FastAPI
from sqlalchemy import create_engine

from keepsay._adapters.web import app
from keepsay._models import embedder_onnx
from keepsay._models.embedder import DEFAULT_EMBEDDER
from keepsay._models.encoder import Encoder
from keepsay._models.hub import cached_folder
from keepsay._store import database, upgrade
from keepsay._vault import keys

_SCHEMA = """
    SELECT sql FROM sqlite_master
    WHERE sql NOT NULL AND name NOT LIKE 'sqlite%' AND NOT (type = 'table' AND name GLOB 'words_*') ORDER BY rowid
"""


def remember_model_results(patch):
    """Most tests repeat a few sentences, and the trained models give the same for each every time."""
    encode, results = Encoder.encode, {}

    def encode_once(encoder, texts):
        new = [text for text in dict.fromkeys(texts) if (encoder, text) not in results]
        results.update(((encoder, text), each) for text, each in zip(new, encode(encoder, new), strict=True))
        return [results[encoder, text] for text in texts]

    patch.setattr(Encoder, "encode", encode_once)


def share_default_embedder(patch):
    load = embedder_onnx._Model

    @cache
    def load_once(folder):
        model = load(folder)
        model.vector = cache(model.vector)
        return model

    def load_any(folder):
        return (load_once if folder == cached_folder(DEFAULT_EMBEDDER) else load)(folder)

    patch.setattr(embedder_onnx, "_Model", load_any)


def migrate_one_new_file(patch):
    """Later new files get the tables that the migrations gave the first. A store that has tables is migrated."""
    migrate, migrations, statements = upgrade._migrate, upgrade.MIGRATIONS, []

    def migrate_or_copy(connection):
        is_usual = database.is_sqlite(connection) and migrations == upgrade.MIGRATIONS
        if not is_usual or connection.exec_driver_sql(_SCHEMA).first():
            migrate(connection)
        elif statements:
            for statement in statements:
                database.sqlite_driver(connection).execute(statement)
        else:
            migrate(connection)
            version = connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar()
            tables = connection.exec_driver_sql(_SCHEMA).scalars()
            statements[:] = [*tables, f"INSERT INTO alembic_version VALUES ('{version}')"]

    patch.setattr(upgrade, "_migrate", migrate_or_copy)


def share_compiled_sql(patch):
    """SQLAlchemy keeps compiled statements for each engine and dialect, so each new store would compile them all."""
    first = create_engine("sqlite://", query_cache_size=5000)
    first.connect().close()  # The dialect learns the version of SQLite.
    first.dispose()

    def create_alike(*arguments, **options):
        engine = create_engine(*arguments, **options)
        engine.dialect, engine._compiled_cache = first.dialect, first._compiled_cache
        return engine

    patch.setattr(database, "create_engine", create_alike)


def share_routes(patch):
    """FastAPI builds each route's validators anew for each app. A route finds its memory through the request."""
    included = {}

    class Sharing(FastAPI):
        def include_router(self, router, **options):
            before = len(self.router.routes)
            super().include_router(router, **options)
            self.router.routes[before:] = included.setdefault(id(router), self.router.routes[before:])

    patch.setattr(app, "FastAPI", Sharing)


def do_not_wait_for_the_disk(patch):
    """That guards only against a loss of power. The tests that kill a writer run it in a subprocess."""
    patch.setattr(database, "_SQLITE_SETTINGS", (*database._SQLITE_SETTINGS, "synchronous=OFF"))


def repeat_vault_keys(patch):
    """For each test. All draw the same row of keys and of salts, so scrypt's slow results are found in its cache."""
    of_keys, of_salts = Random(1), Random(2)
    drawn = SimpleNamespace(
        token_urlsafe=lambda size: of_keys.randbytes(size).hex(),
        token_bytes=lambda size: (of_salts.randbytes if size == keys._SALT_BYTES else secrets.token_bytes)(size),
    )
    patch.setattr(keys, "secrets", drawn)


FOR_THE_SESSION = (
    remember_model_results,
    share_default_embedder,
    migrate_one_new_file,
    share_compiled_sql,
    share_routes,
    do_not_wait_for_the_disk,
)
