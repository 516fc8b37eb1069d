"""A book's file that is deleted, replaced or copied while processes have it open."""

import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from duebook import Refusal
from duebook.store import sqlite_connection
from duebook.store.connect import store_at
from tests.store.helpers import eventually, shell, texts, texts_in_file
from tests.support.books import is_sound
from tests.support.machine import DUEBOOK
from tests.support.server import Server, until

WRITE_AND_DIE = "import duebook, os; book = duebook.open(); book.add('Logged'); os._exit(0)"


def log_size(machine):
    return Path(f"{machine.address}-wal").stat().st_size


def other_book(machine, count):
    path = machine.folder / "other.db"
    names = [f"Other {number}" for number in range(count)]
    plan = "".join(f"- [ ] {name}\n" for name in names)
    machine.run("--db", path, "import", "-", stdin=plan)
    return path, names


def test_the_write_that_begins_a_book_in_place_of_a_deleted_one_says_so(laptop):
    with laptop.open() as book:
        assert book.add("Before").notice is None
    shell("rm", *Path(laptop.address).parent.glob("duebook.db*"))
    assert "duebook backup list" in laptop.run("add", "After")
    assert "duebook backup list" not in laptop.run("add", "Later")


def test_an_agent_writes_to_the_book_that_was_imported_after_a_deletion(laptop):
    agent = laptop.agent()
    agent.call("backlog_add", tasks=["Before"])
    laptop.run("export", "--output", "book.json")
    shell("rm", *Path(laptop.address).parent.glob("duebook.db*"))
    assert "is gone" in agent.refused("backlog_list")
    assert "Imported the whole book" in laptop.run("import", "book.json")
    agent.call("backlog_add", tasks=["After"])
    assert texts(laptop) == ["Before", "After"]


@pytest.mark.parametrize("endings", [[""], ["", "-wal", "-shm"], ["-wal", "-shm"], ["-shm"]])
def test_no_write_goes_to_a_deleted_file(laptop, endings):
    book = laptop.open()
    book.add("Before")
    shell("rm", *(laptop.address + ending for ending in endings))
    book.add("After")
    assert "After" in texts(laptop)
    assert is_sound(laptop)


@pytest.mark.parametrize("tool", ["cp", "mv"])
@pytest.mark.parametrize("log", ["full", "empty"])
@pytest.mark.parametrize("first", ["running", "new"])
@pytest.mark.parametrize(("own", "other"), [(1, 900), (200, 1)])
def test_a_file_put_in_the_books_place_is_the_book(
    laptop, monkeypatch, tool, log, first, own, other
):
    monkeypatch.setattr(sqlite_connection, "IDLE_SECONDS", 0.05 if log == "empty" else 600)
    path, names = other_book(laptop, other)
    book, second = laptop.open(), laptop.open()
    book.add([{"text": "Own", "description": "words " * 300}] * own)
    second.tasks()
    eventually(lambda: bool(log_size(laptop)) == (log == "full"))
    shell(tool, path, laptop.address)
    if first == "new":
        assert texts(laptop) == names
    book.add("After")
    second.add("Second")
    assert texts(laptop) == [*names, "After", "Second"]
    book.close()
    second.close()
    assert texts_in_file(laptop.address) == [*names, "After", "Second"]


@pytest.mark.parametrize("tool", ["cp", "mv"])
def test_a_backup_put_in_the_books_place_is_not_overlaid_by_later_writes(laptop, tool):
    agent, server = laptop.agent(), Server(laptop)
    agent.call("backlog_add", tasks=["Kept"])
    laptop.run("backup", "--output", "copy.db")
    agent.call("backlog_add", tasks=["Dropped"])
    live = server.live()
    until(live, "revision", lambda data: data["revision"] == 2)
    shell(tool, laptop.home / "copy.db", laptop.address)
    until(live, "revision", lambda data: data["revision"] == 1)
    agent.call("backlog_add", tasks=["After"])
    assert texts(laptop) == ["Kept", "After"]
    assert is_sound(laptop)


def test_a_killed_process_log_goes_with_its_own_file_only(laptop):
    path, names = other_book(laptop, 3)
    laptop.run("add", "First")
    laptop.spawn(sys.executable, "-c", WRITE_AND_DIE).wait()
    assert log_size(laptop)
    shell("cp", "-r", Path(laptop.address).parent, laptop.folder / "moved")
    assert texts(laptop, "--db", laptop.folder / "moved" / "duebook.db") == ["First", "Logged"]
    shell("cp", path, laptop.address)
    assert texts(laptop) == names


def test_a_log_that_another_program_has_partly_checkpointed_is_kept(laptop):
    laptop.run("add", "First")
    script = (
        "import apsw, duebook, os; book = duebook.open(); book.add('Second');"
        "reader, other = (apsw.Connection(book.address) for _ in 'ab');"
        "reader.execute('BEGIN; SELECT * FROM tasks').fetchall();"
        "other.execute('UPDATE lists SET name = ? WHERE id = 1', ['Logged']);"
        "other.execute('PRAGMA wal_checkpoint').fetchall(); os._exit(0)"
    )
    laptop.spawn(sys.executable, "-c", script).wait()
    assert "Second" in texts_in_file(laptop.address)
    assert [task["list"] for task in laptop.json("list")] == ["Logged", "Logged"]


def test_a_write_during_which_the_file_is_replaced_is_refused(laptop):
    path, names = other_book(laptop, 2)
    laptop.run("add", "First")
    with closing(store_at(laptop.address)) as db, db.transaction(write=True):
        db.run("DELETE FROM tasks")
        shell("mv", path, laptop.address)
        with pytest.raises(Refusal, match="replaced or deleted"):
            db.commit()
    assert texts(laptop) == names


def test_a_write_whose_log_is_deleted_and_made_anew_is_not_acknowledged(laptop):
    laptop.run("add", "First")
    with closing(store_at(laptop.address)) as db:
        with db.transaction(write=False):
            pass
        with db.transaction(write=True):
            db.run("UPDATE tasks SET text = 'Changed'")
            shell("rm", f"{laptop.address}-wal", f"{laptop.address}-shm")
            laptop.agent().call("backlog_list")
            with pytest.raises(Refusal, match="may be missing"):
                db.commit()
    assert texts(laptop) == ["First"]


def test_the_file_alone_is_whole_soon_after_the_last_write(laptop):
    agent = laptop.agent()
    Server(laptop)
    for number in range(40):
        agent.call("backlog_add", tasks=[f"Task {number}"])
    eventually(lambda: not log_size(laptop))
    assert len(texts_in_file(laptop.address)) == 40
    laptop.run("add", "From a command")
    eventually(lambda: not log_size(laptop))
    assert len(texts_in_file(laptop.address)) == 41


def test_a_script_that_never_closes_the_book_leaves_one_whole_file(laptop):
    laptop.spawn(
        sys.executable, "-c", "import duebook; book = duebook.open(); book.add('A')"
    ).wait()
    assert [path.name for path in Path(laptop.address).parent.glob("duebook.db*")] == ["duebook.db"]
    assert texts_in_file(laptop.address) == ["A"]


def test_a_busy_book_is_reported_as_busy(machine):
    machine.run("add", "First")
    impatient = (
        "from duebook.store import base; base.BUSY_SECONDS = 1;from duebook.cli import main; main()"
    )
    with closing(store_at(machine.address)) as db, db.transaction(write=True):
        command = (sys.executable, "-c", impatient, "add", "Second")
        refusal = machine.spawn(*command, stderr=subprocess.PIPE, text=True).communicate()[1]
    assert refusal.startswith("The book is busy")
    assert machine.spawn(DUEBOOK, "add", "Second").wait() == 0
