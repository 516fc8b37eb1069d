import os
import resource
import shutil
import sqlite3
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import psycopg
import pytest

from duebook import Refusal
from duebook.store.connect import store_at
from tests.support.machine import Machine
from tests.support.postgres import IS_ROOT, Postgres


def execute(address, script):
    if "://" in address:
        with psycopg.connect(address, autocommit=True) as connection:
            connection.execute(script)
    else:
        Path(address).parent.mkdir(exist_ok=True)
        with closing(sqlite3.connect(address)) as connection:
            connection.executescript(script)


def contents(address):
    if "://" not in address:
        return Path(address).read_bytes()
    with psycopg.connect(address) as connection:
        tables = connection.execute(
            "SELECT tablename FROM pg_tables WHERE schemaname = current_schema()"
        )
        return {
            t: connection.execute(f"SELECT * FROM {t}").fetchall() for (t,) in tables.fetchall()
        }


def assert_refused_untouched(machine, words):
    before = contents(machine.address)
    assert words in machine.run("add", "a", status=1)
    assert words in machine.run("list", status=1)
    assert contents(machine.address) == before


def test_a_newer_book_is_refused_and_left_as_it_was(machine, book):
    book.add("a")
    is_file = "://" not in machine.address
    if is_file:
        book.close()  # two copies of SQLite in one process would release each other's locks
    execute(
        machine.address,
        "PRAGMA user_version = 99" if is_file else "UPDATE duebook SET version = 99",
    )
    with pytest.raises(Refusal, match="newer duebook"):
        book.add("b")
    assert_refused_untouched(machine, "was written by a newer duebook")


def test_another_programs_database_is_refused_and_left_as_it_was(machine):
    execute(machine.address, "CREATE TABLE tasks (title TEXT); INSERT INTO tasks VALUES ('theirs')")
    assert_refused_untouched(machine, "is not a duebook database")


def test_an_unrelated_table_beside_a_postgresql_book_is_left_alone(tmp_path, postgres):
    with Machine(tmp_path, postgres.new_book()) as machine:
        execute(machine.address, "CREATE TABLE spatial_ref_sys AS SELECT 4326 AS srid")
        assert machine.open().add("a").ids == ["t1"]
        assert contents(machine.address)["spatial_ref_sys"] == [(4326,)]


@pytest.mark.parametrize("content", [b"\n", b'{"todos": []}', b"Shopping list\n" * 500])
def test_a_file_that_is_no_database_is_refused_and_left_as_it_was(laptop, content):
    Path(laptop.address).parent.mkdir()
    Path(laptop.address).write_bytes(content)
    assert_refused_untouched(laptop, "is not a duebook database")


def test_another_programs_unfolded_log_stays_unfolded(laptop):
    Path(laptop.address).parent.mkdir()
    script = (
        "import os, sqlite3; db = sqlite3.connect(os.environ['DUEBOOK_DB']);"
        "db.executescript('PRAGMA journal_mode = WAL; CREATE TABLE t (x)'); os._exit(0)"
    )
    laptop.spawn(sys.executable, "-c", script).wait()
    log = Path(f"{laptop.address}-wal").read_bytes()
    assert_refused_untouched(laptop, "is not a duebook database")
    assert Path(f"{laptop.address}-wal").read_bytes() == log


def test_a_new_book_is_for_its_owner_alone(laptop):
    laptop.open().add("a")
    folder = Path(laptop.address).parent
    assert {path.stat().st_mode & 0o077 for path in (folder, *folder.iterdir())} == {0}


def test_a_disk_that_takes_no_more_gives_a_sentence_and_then_recovers(laptop, forks):
    agent = laptop.agent()
    agent.call("backlog_add", tasks=["before"])
    (server,) = forks.running(DUEBOOK_DB=laptop.address)
    server.rlimit(resource.RLIMIT_FSIZE, (300_000, resource.RLIM_INFINITY))
    plan = [{"text": "big", "description": "x" * 40_000}] * 20
    reply = agent.refused("backlog_add", tasks=plan)
    assert "disk" in reply
    assert reply.endswith("try again. Nothing was written.")
    server.rlimit(resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
    agent.call("backlog_add", tasks=plan)
    assert len(laptop.json("list")) == 21


def test_a_read_only_folder_gives_a_sentence_and_then_recovers(tmp_path):
    # Root may write anywhere, so act as someone else, in a folder that they can reach.
    with tempfile.TemporaryDirectory() as name, Machine(tmp_path, f"{name}/book.db") as machine:
        book = machine.open()
        book.add("before")
        book.close()
        folder = Path(name)
        if IS_ROOT:
            for path in (folder, *folder.iterdir()):
                shutil.chown(path, 65534)
        folder.chmod(0o500)
        try:
            os.seteuid(65534 if IS_ROOT else os.geteuid())
            with pytest.raises(Refusal, match="Check the permissions"):
                book.add("refused")
        finally:
            os.seteuid(os.getuid())
            folder.chmod(0o700)
        book.add("after")
        assert [task.text for task in book.tasks()] == ["before", "after"]


@pytest.mark.usefixtures("postgres")
def test_postgres_going_away_gives_a_sentence_and_then_recovers(tmp_path):
    with (
        Postgres() as server,
        Machine(tmp_path, server.address.replace("@", ":hunter2@")) as machine,
    ):
        agent = machine.agent()
        agent.call("backlog_add", tasks=["before"])
        server.stop()
        reply = agent.refused("backlog_add", tasks=["refused"])
        assert "Check that the server is running" in reply
        assert "hunter2" not in reply + machine.run("list", status=1)
        server.start()
        agent.call("backlog_add", tasks=["after"])
        server.stop()
        server.start()
        agent.call("backlog_add", tasks=["unnoticed"])
        assert [task["text"] for task in machine.json("list")] == ["before", "after", "unnoticed"]


def test_erased_words_leave_the_log_once_a_long_reader_has_gone(laptop):
    book = laptop.open()
    book.add("zqxjkvbwpm")
    with closing(store_at(laptop.address)) as reader, reader.transaction(write=False):
        book.update([{"op": "remove", "task": "t1", "permanent": True}])
    book.add("Later")
    assert not any(
        b"zqxjkv" in path.read_bytes() for path in Path(laptop.address).parent.glob("duebook.db*")
    )
