"""A store on three PostgreSQL servers: moving users, killing the move, and stopping a server."""

import itertools
import json
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import psycopg
import pytest
from click.testing import CliRunner

from keepsay import StoreError
from keepsay._adapters.cli import cli
from keepsay._api.host import shards
from keepsay._store import accounts, moving
from keepsay._store.tables import all_tables
from tests.support.postgres import Postgres
from tests.support.timing import eventually

# It moves a user, and dies without warning just before its nth commit of a write.
MOVER = """
import itertools, os, sys
from keepsay import Memory
from keepsay._api.host import shards
from keepsay._store.database import Database
from contextlib import contextmanager

sound, commits = Database.transaction, itertools.count(1)

@contextmanager
def dying(database, *, writes, **options):
    with sound(database, writes=writes, **options) as begun:
        yield begun
        if writes and next(commits) == fatal:
            os._exit(9)

Database.transaction = dying
Memory(sys.argv[1], embedder="none", background=False).close()
shards.moving.accounts.tables()
for line in sys.stdin:
    fatal, shard = int(line.split()[0]), line.split()[1]
    if not (child := os.fork()):
        shards.move(Memory(sys.argv[1], embedder="none", background=False), "ana", shard)
        os._exit(0)
    print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)
"""


@pytest.fixture(scope="module")
def servers(postgres):
    with Postgres() as main, Postgres() as east:
        yield {"main": main, "east": east, "west": postgres}


@pytest.fixture
def store(servers, open_memory, monkeypatch):
    monkeypatch.setenv("KEEPSAY_UNDERSTANDING", "none")
    urls = {name: server.new_database() for name, server in servers.items()}
    # It is open before there are shards, as a running server would be.
    memory = open_memory(urls["main"])
    for name in ("east", "west"):
        command(urls["main"], "add", name, urls[name])
    return SimpleNamespace(url=urls["main"], urls=urls, memory=memory)


def command(url, *words, fails=False):
    done = CliRunner().invoke(cli, ["shards", *words, "--store", url], env={"KEEPSAY_EMBEDDER": "none"})
    assert done.exit_code == fails, done.output
    return done.output


def rows(url):
    """Every row of every user in one database."""
    parts = (f"SELECT '{table.name}', t::text FROM keepsay.{table.name} t" for table in accounts.tables())
    with psycopg.connect(url) as connection:
        return sorted(connection.execute(" UNION ALL ".join(parts)))


def holders(store):
    return [name for name, url in store.urls.items() if rows(url)]


def one_user_in_each(store):
    for name in ("ana", "bo", "cy"):
        store.memory.for_user(name).add(f"{name} keeps bees.")
    listed = {shard: json.loads(command(store.url, "list", shard, "--json")) for shard in store.urls}
    return {shard: store.memory.for_user(name) for shard, (name,) in listed.items()}


def texts(memory):
    return [event.text for event in memory.events(limit=1000).items]


def test_every_row_has_its_user_in_its_key():
    whole_store = {"api_keys", "properties", "shards", "spare_copies", "users"}
    assert set(all_tables().tables) - whole_store == {table.name for table in accounts.tables()}
    for table in accounts.tables():
        first = next(iter(table.primary_key))
        assert first.name in ("user_id", "key") or first.foreign_keys, table.name


def test_a_move_takes_every_row_and_open_memories_follow(store, open_memory):
    ana = store.memory.for_user("ana")
    ana.profile(names=["Ana Ruiz"])
    ana.limits(quota={"events": 50})
    ana.add_many([{"text": "Tomas moved to Oslo because of his job.\t\\N"}, {"text": "My password is hunter2-Xq9"}])
    ana.correct(ana.remember("The shed is green.").id, "The shed is red.")
    ana.task("Paint the shed").grow("buy paint", "bought")
    ana.consolidate()
    ana.add("This one's jobs are still waiting.")

    def seen(memory):
        secrets = [memory.vault.reveal(item.id) for item in memory.vault.list()]
        return texts(memory), memory.records().items, memory.profile(), memory.limits(), memory.users().items, secrets

    (home,) = holders(store)
    expected = seen(ana)
    for shard in ("west", "main", "east", "west"):
        before = rows(store.urls[home])
        command(store.url, "move", "ana", "--to", home := shard)
        assert (holders(store), rows(store.urls[shard])) == ([shard], before)
        assert seen(ana) == seen(open_memory(store.url, "ana")) == expected
    assert ana.search("Where did Tomas move?")[0].text.startswith("Tomas moved")
    assert (ana.status().pending, ana.consolidate().pending) == ({"embed": 1, "derive": 1}, {})
    assert "Move them first" in command(store.url, "remove", "west", fails=True)
    command(store.url, "remove", "east")
    assert [each["name"] for each in json.loads(command(store.url, "list", "--json"))] == ["main", "west"]


def test_a_move_that_is_killed_at_any_commit_loses_nothing(store, open_memory):
    writer, behind = store.memory.for_user("ana"), open_memory(store.url, "ana")
    said = [writer.add("Before any move.").text]
    program = [sys.executable, "-c", MOVER, store.url]
    with subprocess.Popen(program, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as mover:
        for source, target in (("main", "east"), ("east", "west"), ("west", "main")):
            for fatal in itertools.count(1):
                shards.move(store.memory, "ana", target)
                said.append(behind.add("It remembers the address of an earlier stay.").text)
                shards.move(store.memory, "ana", source)
                print(fatal, target, file=mover.stdin, flush=True)
                was_killed = int(mover.stdout.readline())
                said += [each.add(f"After kill {fatal} on the way to {target}.").text for each in (behind, writer)]
                assert texts(writer) == texts(behind) == said
                moving.remove_spare_copies(store.memory._user_store.runtime.directory)
                assert len(holders(store)) == 1
                if not was_killed:
                    break
            assert (fatal > 4, holders(store)) == (True, [target])


def test_writes_and_reads_during_moves_are_whole(store, open_memory):
    ana, done = open_memory(store.url, "ana", background=True), threading.Event()
    ana.add("Note 0")

    def use():
        for number in itertools.takewhile(lambda _: not done.is_set(), itertools.count(1)):
            ana.add(f"Note {number}")
            assert len(texts(ana)) == number + 1
            assert ana.search(f"note {number}")[0].text == f"Note {number}"

    with ThreadPoolExecutor() as threads:
        using = threads.submit(use)
        try:
            for shard in ["east", "west", "main"] * 3:
                shards.move(store.memory, "ana", shard)
        finally:
            done.set()
        using.result()
    assert eventually(lambda: not ana.status().pending)


def test_a_server_that_is_down_affects_only_its_users(store, servers, open_memory):
    users = one_user_in_each(store)
    with servers["east"].away():
        started = open_memory(store.url, background=True)
        started._store.background.serve_everyone()
        with pytest.raises(StoreError):
            users["east"].add("Lost, and known to be.")
        for memory in (users["main"], users["west"], *(started.for_user(f"new-{number}") for number in range(3))):
            memory.add("The east is down.")
            assert memory.search("east")[0].text == "The east is down."
            assert eventually(lambda memory=memory: not memory.status().pending)
        assert len(started.users().items) == 6
        assert "unreachable" in command(store.url, "list")
        command(store.url, "move", users["west"].user, "--to", "east", fails=True)
        assert len(texts(users["west"])) == 2
    assert texts(users["east"]) == [f"{users['east'].user} keeps bees."]
    with servers["main"].away():
        users["west"].add("Those whose address is known go on.")
        assert len(texts(users["west"])) == 3


def test_users_are_listed_limited_and_deleted_wherever_they_are(store, open_memory):
    users = one_user_in_each(store)
    elsewhere = open_memory(store.url, users["east"].user)
    elsewhere.add("One more.")
    assert {each.name: each.events for each in store.memory.users()} == {
        memory.user: 1 + (shard == "east") for shard, memory in users.items()
    }
    assert all([hit.text for hit in each.search("bees", 1)] == [f"{each.user} keeps bees."] for each in users.values())
    assert [store.memory.delete_user(each.user) for each in users.values()] == [1, 2, 1]
    assert (holders(store), store.memory.users().items, texts(elsewhere)) == ([], [], [])
    for url in store.urls.values():
        with psycopg.connect(url) as connection:
            assert connection.execute("SELECT name FROM keepsay.users").fetchall() == []
    elsewhere.add("A new life.")
    assert texts(users["east"]) == ["A new life."]


def test_memory_is_shared_across_shards_and_with_nobody_else(store, servers):
    users = one_user_in_each(store)
    reader = store.memory.for_user(users["west"].user, shared=[users["east"].user])
    for shard in ("east", "main", "west", "east"):
        shards.move(store.memory, users["east"].user, shard)
        assert {hit.user for hit in reader.search("bees")} == {users["west"].user, users["east"].user}
        assert [hit.user for hit in users["main"].search("bees")] == [users["main"].user]
    reader.add("My own wasps.")
    assert (len(texts(users["west"])), len(texts(users["east"]))) == (2, 1)
    with servers["east"].away(), pytest.raises(StoreError):
        reader.search("bees")


def test_what_cannot_be_a_shard_is_refused(store, servers, open_memory, file_store):
    other = servers["west"].new_database()
    with_password = other.replace("keepsay@", "keepsay:hunter2@")
    refusal = command(store.url, "add", "north", with_password, fails=True)
    assert ("PGPASSFILE" in refusal, "hunter2" in refusal) == (True, False)
    assert "is empty" in command(store.url, "add", "east", other, fails=True)
    open_memory(other)
    for url in (other, store.url, store.urls["east"]):
        assert "Name an empty database" in command(store.url, "add", "north", url, fails=True)
    assert "Only a PostgreSQL store" in command(file_store, "add", "north", other, fails=True)
    assert "no user" in command(store.url, "move", "nobody", "--to", "east", fails=True)
    assert "no shard" in command(store.url, "move", "nobody", "--to", "north", fails=True)
    with pytest.raises(StoreError, match="main database"):
        open_memory(store.urls["east"])
