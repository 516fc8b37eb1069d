"""The snapshots that nobody has to think of."""

import gzip
import re
import resource
import shlex
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from duebook.store.backup_folder import BackupFolder
from scripts.released_book import RELEASED
from tests.store.helpers import damage_table, eventually, overwrite, shell, texts, texts_in_file
from tests.support.books import is_sound
from tests.support.machine import DUEBOOK
from tests.support.server import Server


def folder_of(machine):
    return BackupFolder.beside(Path(machine.address))


def name_at(at, reason="daily"):
    return f"{at:%Y%m%dT%H%M%S.%fZ}-{reason}.db"


def let_days_pass(machine, days):
    for backup in reversed(folder_of(machine).backups()):
        at = backup.at.astimezone(UTC) - timedelta(days=days)
        Path(backup.path).rename(Path(backup.path).with_name(name_at(at, backup.reason)))


def snapshots(machine, *options):
    return [texts_in_file(each["path"]) for each in machine.json(*options, "backup", "list")]


def test_the_first_write_of_each_day_makes_one_private_snapshot(laptop):
    laptop.run("list")
    assert "No backup yet" in laptop.run("backup", "list")
    laptop.run("add", "One")
    laptop.run("add", "Two")
    let_days_pass(laptop, 1)
    laptop.run("list")
    assert snapshots(laptop) == [["One"]]
    laptop.run("add", "Three")
    assert snapshots(laptop) == [["One", "Two", "Three"], ["One"]]
    root = folder_of(laptop).path.parent
    assert {path.stat().st_mode & 0o777 for path in (root, *root.rglob("*"))} == {0o600, 0o700}


def test_an_agent_makes_the_snapshot_while_it_runs(laptop):
    laptop.agent().call("backlog_add", tasks=["One"])
    eventually(lambda: snapshots(laptop) == [["One"]])


def test_five_commands_at_once_make_one_snapshot(laptop):
    commands = [laptop.spawn(DUEBOOK, "add", f"Task {number}") for number in range(5)]
    assert [command.wait() for command in commands] == [0] * 5
    assert len(snapshots(laptop)) == 1


def test_two_books_in_one_folder_have_their_own_snapshots(laptop):
    other = Path(laptop.address).with_suffix(".sqlite")
    laptop.run("add", "Mine")
    laptop.run("--db", other, "add", "Other")
    assert (snapshots(laptop), snapshots(laptop, "--db", other)) == ([["Mine"]], [["Other"]])


def test_a_snapshot_cut_short_by_a_kill_is_not_listed_and_is_made_by_the_next_write(laptop):
    script = (
        "import os, duebook; from duebook.store import snapshots;"
        "snapshots.check_pages = lambda path: os._exit(9); duebook.open().add('One')"
    )
    assert laptop.spawn(sys.executable, "-c", script).wait() == 9
    assert list(folder_of(laptop).path.glob("*.partial"))
    assert snapshots(laptop) == []
    laptop.run("add", "Two")
    assert snapshots(laptop) == [["One", "Two"]]
    assert not list(folder_of(laptop).path.glob("*.partial"))


def test_a_week_of_dailies_and_five_of_weeklies_are_kept(laptop):
    folder = folder_of(laptop)
    for _ in range(70):
        let_days_pass(laptop, 1)
        folder.new_path("daily.db").touch()
        folder.prune()
    ages = [(datetime.now(UTC) - each.at).days for each in folder.backups()]
    assert ages[:7] == list(range(7))
    assert 28 <= ages[-1] < 35
    assert len(ages) <= 13


def test_after_a_long_absence_the_last_snapshot_stays(laptop):
    for text in ("One", "Two", "Three"):
        let_days_pass(laptop, 90)
        laptop.run("add", text)
    assert snapshots(laptop) == [["One", "Two", "Three"], ["One", "Two"]]


def test_a_book_is_saved_before_it_is_upgraded(laptop):
    Path(laptop.address).parent.mkdir()
    Path(laptop.address).write_bytes(gzip.decompress((RELEASED / "5.db.gz").read_bytes()))
    before = texts(laptop)
    (saved,) = laptop.json("backup", "list")
    assert saved["reason"] == "before-upgrade"
    assert int.from_bytes(Path(saved["path"]).read_bytes()[60:64]) == 5
    laptop.run("add", "Later")
    laptop.run("backup", "restore", saved["path"], "--yes")
    assert texts(laptop) == before


def test_a_folder_that_takes_no_snapshot_fails_no_write_and_doctor_says_so(laptop):
    laptop.run("list")
    folder_of(laptop).path.parent.write_text("in the way")
    assert laptop.run("add", "One").endswith("t1  One\n")
    assert "FAIL  Backups: no snapshot can be written" in laptop.run("doctor", status=1)
    assert "cannot be written" in laptop.run("backup", status=1)
    folder_of(laptop).path.parent.unlink()
    assert "ok    Backups: the newest good snapshot" in laptop.run("doctor")


def test_a_disk_that_takes_no_snapshot_fails_no_write(laptop):
    with laptop.open() as book:
        book.add([{"text": "Big", "description": "x" * 40_000}] * 20)
    let_days_pass(laptop, 1)

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (400_000, 400_000))

    assert laptop.spawn(DUEBOOK, "add", "Small", preexec_fn=limit).wait() == 0
    assert "Small" in texts(laptop)
    assert len(list(folder_of(laptop).path.iterdir())) == 2  # yesterday's, and the lock


def test_a_damaged_book_pushes_out_no_snapshot(laptop):
    for text in ("One", "Two", "Three"):
        laptop.run("add", text)
        let_days_pass(laptop, 1)
    let_days_pass(laptop, 90)
    kept = laptop.json("backup", "list")
    damage_table(laptop.address, "erased")
    laptop.run("add", "Four")
    assert "is damaged" in laptop.run("backup", status=1)
    assert laptop.json("backup", "list") == kept


HARM = {
    "tasks": lambda path: damage_table(path, "tasks"),
    "counters": lambda path: damage_table(path, "counters"),
    "projects": lambda path: damage_table(path, "projects"),
    "header": lambda path: overwrite(path, 0),
    "truncated": lambda path: shell("truncate", "--size=20000", path),
}


@pytest.mark.parametrize("harm", HARM)
def test_damage_is_answered_with_the_command_that_mends_it(laptop, harm):
    laptop.run("add", "One")
    laptop.run("add", "Two")
    good, spoiled = (laptop.json("backup")["path"] for _ in range(2))
    damage_table(spoiled, "tasks")
    laptop.run("add", "Three")
    HARM[harm](laptop.address)
    replies = [laptop.run("doctor", status=1), laptop.run("add", "Four", status=1)]
    (command,) = {re.search("`duebook (backup restore .*)`", reply)[1] for reply in replies}
    assert good in command
    restored = laptop.json(*shlex.split(command), "--yes", env={"DUEBOOK_DB": "elsewhere.db"})
    assert Path(restored["replaced"]).name.endswith("-damaged.db")
    assert restored["replaced"] not in laptop.run("backup", "list")
    assert texts(laptop) == ["One", "Two"]
    assert is_sound(laptop)
    assert int(laptop.open().add("Next").ids[0][1:]) > 3


def test_a_tokens_holder_learns_no_path_from_damage(laptop):
    laptop.run("add", "One")
    token = re.search(r"duebook_\S+", laptop.run("tokens", "add", "guest", "--personal"))[0]
    damage_table(laptop.address, "tasks")
    server = Server(laptop)
    assert "backup restore" in server.agent().refused("backlog_add", tasks=["Two"])
    reply = server.agent(token).refused("backlog_add", tasks=["Two"])
    assert "database" in reply
    assert str(laptop.folder) not in reply


def test_doctor_names_the_snapshot_of_a_deleted_book(laptop):
    laptop.run("add", "One")
    (snapshot,) = laptop.json("backup", "list")
    Path(laptop.address).unlink()
    assert f"backup restore {snapshot['path']}" in laptop.run("doctor", status=1)
    laptop.run("list")
    assert f"backup restore {snapshot['path']}" in laptop.run("doctor", status=1)


def start_afresh(machine):
    """Delete a book, and let the new one outgrow it. Gives the old one's snapshot."""
    machine.run("add", "Old")
    let_days_pass(machine, 1)
    (snapshot,) = machine.json("backup", "list")
    Path(machine.address).unlink()
    machine.run("add", "New")
    machine.run("add", "Newer")
    return snapshot["path"]


def test_a_new_book_in_a_deleted_ones_place_does_not_hide_its_snapshot(laptop):
    path = start_afresh(laptop)
    assert f"backup restore {path}" in laptop.run("doctor", status=1)
    assert "new ones skip 10,000" in laptop.run("backup", "restore", path, "--yes")
    assert "ok    Backups" in laptop.run("doctor")


def test_a_backup_accepts_a_book_that_was_started_afresh(laptop):
    start_afresh(laptop)
    laptop.run("backup")
    assert "ok    Backups" in laptop.run("doctor")


def test_a_snapshot_dated_by_a_fast_clock_is_not_taken_for_the_newest(laptop):
    laptop.run("add", "One")
    let_days_pass(laptop, -365)
    laptop.run("add", "Two")
    damage_table(laptop.address, "tasks")
    named = re.search(r"backup restore (\S+)", laptop.run("doctor", status=1))[1]
    assert texts_in_file(named) == ["One", "Two"]
