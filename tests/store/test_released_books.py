"""Every released format opens, whole. `./dev released_book` makes the books."""

import gzip
from contextlib import closing
from pathlib import Path

import apsw
import pytest

from duebook import Refusal
from duebook.store import base
from duebook.store.connect import store_at
from scripts.released_book import RELEASED, file_plan

FORMATS = sorted(int(path.stem) for path in RELEASED.glob("*.json"))


def install(machine, version, monkeypatch, variant=""):
    """Put a released book at the machine's address, as that release left it."""
    is_file = "://" not in machine.address
    file = Path(machine.address) if is_file else machine.folder / "released.db"
    file.parent.mkdir(exist_ok=True)
    file.write_bytes(gzip.decompress((RELEASED / f"{version}{variant}.db.gz").read_bytes()))
    if is_file:
        return
    with monkeypatch.context() as patch, closing(apsw.Connection(str(file))) as source:
        for later in [number for number in base.migrations() if number > version]:
            patch.delitem(base.migrations(), later)
        with closing(store_at(machine.address)) as db, db.transaction(write=True):
            for table, columns in postgres_columns(db).items():
                if table != "duebook":
                    names = ", ".join(f'"{name}"' for name, _ in columns)
                    casts = ", ".join(f"?::text::{kind}" for _, kind in columns)
                    db.run(f"DELETE FROM {table}")
                    rows = source.execute(f"SELECT {names} FROM {table}")
                    db.run_many(f"INSERT INTO {table} ({names}) VALUES ({casts})", rows)
            db.commit()


def postgres_columns(db):
    tables = {}
    for table, *column in db.rows(
        "SELECT table_name, column_name, data_type FROM information_schema.columns "
        "WHERE table_schema = current_schema() ORDER BY 1, 2"
    ):
        tables.setdefault(table, []).append(column)
    return tables


def schema(address):
    with closing(store_at(address)) as db, db.transaction(write=False):
        if "://" in address:
            return postgres_columns(db)
        return db.rows("SELECT name, sql FROM sqlite_schema ORDER BY name")


def check_contents(machine):
    book = machine.open("chat", project="shop")
    assert [
        (t.id, t.text, t.done, t.due, t.after, t.claimed_by) for t in book.tasks(include_done=True)
    ] == [
        ("t1", "Draw mockups", True, None, [], None),
        ("t2", "修复登录页面", False, "2027-05-04", ["t1"], "Agent chat"),
        ("t3", "Überweisung prüfen", False, "2027-05-04T16:00:00+02:00", [], None),
    ]
    assert [note.text for note in book.tasks(search="登录")[0].notes] == ["See the log"]
    assert [task.description for task in book.tasks(archived=True)] == ["Two\nlines"]
    assert [item["content"] for item in book.todo_read()] == ["Lint"]
    starts = [
        event.start.isoformat()[:16]
        for event in book.agenda("2027-01-01", "2027-12-31", tasks=False)
    ]
    assert starts == ["2027-01-08T16:00", "2027-01-14T09:00", "2027-01-29T16:00", "2027-06-09"]
    assert len(book.log()) == 9
    book.undo(9)
    book.undo(8)
    assert len(book.agenda("2027-01-15", "2027-01-22")) == 2
    book.undo(6)
    assert [task.text for task in book.tasks(list="Personal")] == ["Undone"]
    assert book.add("New").ids == ["t7"]


def test_the_current_format_has_a_released_book():
    assert FORMATS[-1] == max(base.migrations()), "run ./dev released_book"


@pytest.mark.parametrize("version", FORMATS)
def test_a_released_book_opens_with_the_schema_of_a_new_one(machine, version, monkeypatch, request):
    install(machine, version, monkeypatch)
    check_contents(machine)
    assert [token["name"] for token in machine.json("tokens", "list")] == ["build"]
    is_file = "://" not in machine.address
    new = (
        str(machine.folder / "new.db")
        if is_file
        else request.getfixturevalue("postgres").new_book()
    )
    assert schema(machine.address) == schema(new)


@pytest.mark.parametrize("version", FORMATS)
def test_a_request_repeated_across_an_upgrade_gets_its_first_answer(machine, version, monkeypatch):
    install(machine, version, monkeypatch)
    again = file_plan(machine.open("chat", project="shop"))
    assert (again.ids[0], again.revision, again.request_id_reused) == ("t1", 1, False)
    check_contents(machine)


@pytest.mark.parametrize("version", FORMATS)
def test_a_released_export_imports(machine, version):
    machine.run("import", RELEASED / f"{version}.json")
    check_contents(machine)


def test_tasks_tagged_for_a_person_become_questions_and_their_past_can_be_undone(
    machine, monkeypatch
):
    install(machine, 5, monkeypatch, "-parked")
    book = machine.open(project="none")
    machine.clock.now = book.log()[0].at  # while the agent's claim is live

    def shown():
        return [
            (task.state, task.tags, task.question and task.question.text) for task in book.tasks()
        ]

    reason = 'Which one, "gzip" or zstd?\nSee 日志'
    assert shown() == [
        ("question", ["perf", "io"], reason),
        ("claimed", [], None),
        ("question", ['é"x'], "This task needs a person."),
        ("claimed", ['no "needs-person'], None),
        ("ready", [], None),
    ]
    assert book.tasks()[0].question.author == "Codex"
    assert [task.id for task in book.tasks(tags=["io"])] == ["t1"]
    for revision in (9, 8, 7):
        book.undo(revision)
    assert shown()[4] == ("question", [], "May I?")
    for revision in (6, 5, 4):
        book.undo(revision)
    assert shown()[0] == ("question", ["perf"], reason)
    book.undo(3)
    assert (book.tasks()[0].question, book.tasks()[0].claimed_by) == (None, "Codex")
    book.undo(2)
    book.undo(book.undo(1).revision)
    assert [state for state, _, _ in shown()] == ["ready", "ready", "question", "ready", "ready"]


def test_a_failed_upgrade_leaves_the_book_usable(machine, monkeypatch):
    install(machine, FORMATS[-1], monkeypatch)
    broken = machine.folder / "broken.sql"
    broken.write_text("DELETE FROM tasks; DROP TABLE notes; SELECT * FROM nowhere;")
    with monkeypatch.context() as patch:
        patch.setitem(base.migrations(), max(base.migrations()) + 1, broken)
        with pytest.raises(Refusal, match="nowhere"):
            machine.open().tasks()
    check_contents(machine)
