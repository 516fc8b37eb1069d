import csv
import io
import json
from contextlib import closing

import pytest

from duebook.book.agenda.read import GetAgenda
from duebook.book.transfer import backup
from duebook.common.errors import Refusal
from duebook.store.connect import store_at
from tests.support.books import export, fill, take, visible
from tests.support.caldav import calendar_text, vevent
from tests.support.machine import Machine
from tests.support.web_servers import Site


@pytest.fixture
def other(tmp_path, address, postgres):
    """A second machine, with an empty book on the other database."""
    folder = tmp_path / "other"
    folder.mkdir()
    on_sqlite = address.endswith(".db")
    with Machine(folder, postgres.new_book() if on_sqlite else str(folder / "b.db")) as scratch:
        yield scratch


def test_a_book_moves_to_the_other_database_without_loss(machine, other):
    book, copy = fill(machine), other.open()
    machine.run("tokens", "add", "visitor")
    take(book, "plan.md", "- [ ] Imported")
    feed = machine.enter_context(
        Site(lambda _: (200, {}, calendar_text(vevent("a", "Lunch")).encode()))
    )
    book.add_calendar("Work", f"{feed.url}/swordfish.ics")
    machine.run("export", "--output", "book.json")
    exported = (machine.home / "book.json").read_text("utf-8")
    assert all(json.loads(exported)[table] for table in backup.EXPORTED)
    assert "swordfish" not in exported
    assert "visitor" not in exported
    shop = other.repository("shop", "https://example.com/acme/shop.git")
    path = machine.home / "book.json"
    assert "Would import the whole book" in other.run("import", path, "--dry-run", cwd=shop)
    assert not copy.log()
    assert "Imported the whole book" in other.run("import", path, cwd=shop)
    assert other.run("export", cwd=shop) == exported
    for read in (
        visible,
        lambda book: (book.log(), book.lists(), book.tasks(search="tokens first")),
    ):
        assert read(copy) == read(book)
    assert other.open("a", cwd=shop).todo_read()[0]["content"] == "Read the brief"
    assert take(copy, "plan.md", "- [x] Imported", dry_run=True).updated == 1
    assert copy.undo().undone == book.undo().undone
    assert copy.add("Next").ids == book.add("Next").ids


def test_every_table_is_exported_or_left_out_on_purpose(postgres, laptop):
    queries = {
        postgres.new_book(): "SELECT tablename FROM pg_tables WHERE schemaname = current_schema()",
        laptop.address: "SELECT name FROM pragma_table_list WHERE type IN ('table', 'virtual') "
        "AND name NOT LIKE 'sqlite%'",
    }
    for address, query in queries.items():
        with closing(store_at(address)) as db, db.transaction(write=False):
            assert {row[0] for row in db.rows(query)} - {*backup.LEFT_OUT} == {*backup.EXPORTED}


def test_a_book_that_is_not_empty_gains_what_it_lacks(machine, other):
    book, copy = fill(machine), other.open()
    copy.add("Mine")
    result = take(copy, "book.json", export(book))
    assert (result.tasks, result.events, result.restored) == (7, 2, False)
    assert "this book is not empty" in result.sentences()[-1]
    tasks, events = visible(copy)
    assert tasks.pop("Mine")
    assert (tasks, events) == visible(book)
    assert take(copy, "book.json", export(book)).revision is None
    copy.undo()
    assert visible(copy)[0].keys() == {"Mine"}


def test_a_project_travels_alone_and_reads_the_same_from_any_book(machine, other):
    book = fill(machine)
    exported = machine.run("export", "--project", "shop")
    for private in ("Dentist", "Retro", "Read the brief", str(machine.folder), '"id"', "history"):
        assert private not in exported
    other.open().add("Takes the first id")
    clone = other.repository("clone", "git@example.com:acme/shop.git")
    assert "Imported 6 tasks" in other.run("import", "-", stdin=exported)
    assert other.run("export", "--project", clone) == exported
    assert "Nothing new" in other.run("import", "-", stdin=exported, cwd=clone)
    # In another project of the same book it is a copy, made once.
    docs = machine.open(project="docs")
    assert [take(docs, "shop.json", exported).tasks for _ in range(2)] == [6, 0]
    uids = [task.uid for task in book.tasks(include_done=True)]
    assert len(uids) == len(set(uids))


def test_a_reformatted_export_is_restored_and_an_edited_one_is_checked(machine, other):
    book, document = other.open(), json.loads(export(fill(machine)))
    assert take(
        book, "b.json", json.dumps(document, indent=2, sort_keys=True), dry_run=True
    ).restored
    first, second = document["tasks"][:2]
    first |= {"text": "Red \x1b[31malert\n", "after": [second["id"], 999], "position": "?"}
    second |= {"after": [first["id"]], "holder": 77}
    document["projects"][0]["merged_into"] = 1
    document["counters"] = []
    document["lists"][0]["open_count"] = -5
    for field, value in (("list_id", 99), ("priority", "top"), ("color", "#"), ("text", 4)):
        tasks = [first | {field: value}, *document["tasks"][1:]]
        with pytest.raises(Refusal, match=r"line \d"):
            take(book, "b.json", json.dumps(document | {"tasks": tasks}))
    result = take(book, "b.json", json.dumps(document))
    assert "the file was changed after its export" in result.sentences()[-1]
    assert "close a loop" in " ".join(result.sentences())
    assert "Red alert" in visible(book)[0]
    assert sum(each.open for each in book.lists()) == len(book.tasks())
    assert book.add("Next").ids == ["t8"]
    assert book.call(GetAgenda).occurrences


def test_a_later_version_is_refused(laptop):
    with pytest.raises(Refusal, match="Upgrade duebook"):
        take(laptop.open(), "b.json", '{"duebook": 3, "scope": "galaxy"}')


def test_csv_cells_are_never_formulas_and_read_back_as_they_were(laptop):
    book = laptop.open(project="first")
    texts = ["=1+1", "+1", "-2", "@SUM(A1)", "'=quoted", "'plain", 'a;=2,"b"', "＝1"]
    book.add(
        [{"text": text, "group": text, "description": f" {text}", "tags": ["=x"]} for text in texts]
    )
    exported = laptop.run("export", "--format", "csv", "--project", "first")
    cells = [cell for row in csv.reader(io.StringIO(exported)) for cell in row]
    assert not [cell for cell in cells if cell.strip().startswith(tuple("=+-@＝"))]
    assert take(book, "tasks.csv", exported).known == len(texts)
    second = laptop.open(project="second")
    take(second, "tasks.csv", exported)
    assert [(t.text, t.group, t.tags) for t in second.tasks()] == [(t, t, ["=x"]) for t in texts]


@pytest.mark.parametrize(
    ("name", "kept"),
    [
        ("out.md", ["done", "group", "priority", "tags", "due"]),
        ("out.txt", ["done", "priority", "tags"]),
        ("out.csv", ["done", "group", "priority", "tags", "due", "list_name"]),
    ],
)
def test_plain_exports_read_back(laptop, name, kept):
    fill(laptop)
    laptop.run("export", "--project", "shop", "--output", name)
    laptop.run("import", name, "--project", laptop.repository("copy"))
    before, after = (
        [t for t in laptop.open(project=name).tasks(include_done=True) if t.project]
        for name in ("shop", "copy")
    )
    assert len(before) == 5
    for old, new in zip(before, after, strict=True):
        assert old.text in new.text
        assert all(getattr(old, name) in (getattr(new, name), None) for name in kept), old.text


def test_a_failed_export_keeps_the_previous_file(laptop):
    (laptop.home / "book.json").write_text("previous")
    assert "nowhere" in laptop.run("export", "--project", "nowhere", "-o", "book.json", status=1)
    assert (laptop.home / "book.json").read_text() == "previous"
    assert "cannot be written" in laptop.run("export", "-o", "no/such/folder.json", status=1)


def test_the_order_of_steps_in_progress_travels_with_its_project(laptop):
    first, second = (laptop.open(project=name) for name in ("first", "second"))
    first.add([{"text": "One", "group": "A"}, {"text": "Two", "group": "B", "priority": "high"}])
    first.update_lists([{"op": "list.edit", "list": "wip", "steps_in_order": True}])
    take(second, "first.json", export(first, project="first"))
    assert second.next().text == "One"


def test_a_whole_book_goes_into_a_project_only_as_one_list(laptop):
    exported = export(fill(laptop)).replace('"uid":"', '"uid":"other ')
    docs = laptop.repository("docs")
    assert "add --list" in laptop.run("import", "-", "--project", docs, stdin=exported, status=1)
    laptop.run("import", "-", "--list", "Old", stdin=exported, cwd=docs)
    assert {task.project for task in laptop.open(cwd=docs).tasks(list="Old")} == {"docs"}
