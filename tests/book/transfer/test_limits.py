from contextlib import closing

import pytest

from duebook import Refusal
from duebook.book.transfer import limits
from duebook.book.transfer.imported_task import ImportedNote, ImportedTask
from duebook.book.transfer.task_import import Import
from duebook.formats import item_counts
from duebook.formats.registry import read_file
from duebook.store.connect import store_at
from duebook.web.uploads import ImportUpload
from tests.support.books import export, fill, take
from tests.support.machine import Machine

ONE_ITEM = {
    "markdown": ("# Plan\n", "  - [ ] Task\n    - detail\n", ""),
    "beads": ("", '{"id": "a", "title": "Task", "status": "open"}\n', ""),
    "taskwarrior": ("", '{"description": "Task", "status": "pending"}\n', ""),
    "taskmaster": ('{"tasks": [', '{"id": 1, "title": "Task"},', '{"id": 2, "title": "Last"}]}'),
    "todotxt": ("", "Task\n\n", ""),
    "csv": ("text,description\n", 'Task,"two\nlines"\n,\n', ""),
    "todoist": ("TYPE,CONTENT\n", "task,Task\n,\n", ""),
    "ics": ("BEGIN:VCALENDAR\n", "BEGIN:VTODO\nSUMMARY:Task\nEND:VTODO\n", "END:VCALENDAR\n"),
}
CALENDAR = (
    "BEGIN:VCALENDAR\nBEGIN:VEVENT\nUID:a\nSUMMARY:Retro\nDTSTART:20270504T160000Z\n"
    "END:VEVENT\nEND:VCALENDAR\n"
)


@pytest.fixture
def limit_of_100(monkeypatch):
    for module in (limits, item_counts):
        monkeypatch.setattr(module, "ITEM_LIMIT", 100)


@pytest.mark.parametrize("name", ONE_ITEM)
@pytest.mark.usefixtures("limit_of_100")
def test_a_file_far_past_the_limit_is_refused_unread_and_one_within_it_is_read(name):
    start, item, end = ONE_ITEM[name]
    assert read_file("", (start + item * 99 + end).encode(), name).entries
    with pytest.raises(Refusal, match="over 100 tasks, notes and events"):
        read_file("", (start + item * 200 + end).encode(), name)


@pytest.mark.parametrize(
    ("name", "start", "item"),
    [
        ("plan.md", "", "-\t[ ] Task\n"),
        ("plan.md", "", "-\tTask\n"),
        ("plan.md", "", "## [ ] Task\n"),
        ("tasks.csv", 'text\nBuy a 5" disk\n', "Task\n"),
        ("tasks.csv", "text,description\n", 'Task,"say ""one""\ntwo\nthree"\n'),
    ],
)
@pytest.mark.usefixtures("limit_of_100")
def test_items_are_counted_as_their_reader_finds_them(name, start, item):
    assert len(read_file(name, (start + item * 99).encode()).entries) >= 99
    with pytest.raises(Refusal, match="over 100 tasks, notes and events"):
        read_file(name, (start + item * 200).encode())


@pytest.mark.parametrize("dry_run", [False, True])
@pytest.mark.usefixtures("limit_of_100")
def test_the_book_counts_tasks_and_notes_exactly(book, dry_run):
    entries = [ImportedTask(str(n), notes=[ImportedNote("Note")]) for n in range(50)]
    with pytest.raises(Refusal, match="limit for one import"):
        book.run(Import(entries=[*entries, ImportedTask("More")], dry_run=dry_run), book.caller)
    assert book.run(Import(entries=entries, dry_run=dry_run), book.caller).tasks == 50


@pytest.mark.usefixtures("limit_of_100")
def test_the_boards_import_has_the_same_limit(book):
    source = Import(entries=[ImportedTask(str(n)) for n in range(101)])
    with pytest.raises(Refusal, match="limit for one import"):
        book.run(ImportUpload(source=source), book.caller)


@pytest.mark.usefixtures("limit_of_100")
def test_a_projects_export_far_past_the_limit_is_refused_unread(machine):
    book = machine.open(project="shop")
    book.add(["Task"] * 200)
    with pytest.raises(Refusal, match="over 100 tasks, notes and events"):
        read_file("shop.json", export(book, project="shop").encode())


@pytest.mark.usefixtures("limit_of_100")
def test_a_backup_of_any_size_is_restored(machine, book, tmp_path_factory):
    book.add(["Task"] * 200)
    folder = tmp_path_factory.mktemp("other")
    with Machine(folder, str(folder / "book.db")) as other:
        assert take(other.open(), "book.json", export(book)).restored


@pytest.mark.parametrize("source", ["plan.md", "calendar.ics", "book.json", "project.json"])
def test_a_dry_run_needs_no_write_lock_and_says_what_the_import_does(
    machine, book, tmp_path_factory, source
):
    folder = tmp_path_factory.mktemp("other")
    with Machine(folder, str(folder / "book.db")) as other:
        filled = fill(other)
        content = {
            "plan.md": "## Build\n- [ ] Code\n  - [x] Part\n",
            "calendar.ics": CALENDAR,
            "book.json": export(filled),
            "project.json": export(filled, project="shop"),
        }[source]
    book.add("Here already")
    options = {"list_name": "New"} if source == "plan.md" else {}
    with closing(store_at(machine.address)) as db, db.transaction(write=True):
        tried = take(book, source, content, dry_run=True, **options)
    assert len(book.log()) == 1
    done = take(book, source, content, **options)
    assert [line.replace("Would import", "Imported") for line in tried.sentences()] == (
        done.sentences()
    )


def test_what_others_write_between_an_imports_plan_and_its_write_is_respected(machine, book):
    class Interrupted(Import):
        def plan(self, tx):
            super().plan(tx)
            take(machine.open(), "plan.md", "- [ ] One\n")

    entries = read_file("plan.md", b"- [ ] One\n- [ ] Two\n").entries
    result = book.run(
        Interrupted(entries=entries, format_name="markdown", file_name="plan.md"), book.caller
    )
    assert (result.tasks, result.known) == (1, 1)
    assert [task.text for task in book.tasks()] == ["One", "Two"]
