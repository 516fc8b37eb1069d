"""Every field of a task, through every place that must know of it."""

import re

import pytest

from duebook.book.core.records import Task
from duebook.book.tasks.fields import EMPTY, FIELDS, TaskFields
from duebook.cli.edit_tasks import edit
from duebook.formats import spreadsheet
from duebook.mcp.tools import BY_NAME
from tests.support.books import export, take
from tests.support.machine import ROOT, Machine

EXAMPLES = {
    "text": ("Cut the tokens", "Déployer 上线"),
    "group": ("Build", "Ship"),
    "description": ("Two\nlines", "One"),
    "priority": ("high", "low"),
    "tags": (["css", "ui"], ["ops"]),
    "due": ("2027-05-04", "2027-05-04T16:00:00+02:00"),
    "after": (["t1"], ["t2", "t1"]),
    "alarm_minutes_before": (0, 15),
    "color": ("#3b82f6", "#ef4444"),
    "pinned": (True, False),
    "parent": ("t1", "t2"),
    "start": ("2027-05-03", "2027-05-03T09:00:00+02:00"),
    "recurrence": ("FREQ=WEEKLY;BYDAY=TU", "FREQ=MONTHLY;BYMONTHDAY=4"),
    "assignee": ("Codex", "me"),
    "url": ("https://example.org/issues/7", "http://example.org"),
}
"""Two values for each field, as callers both give and get them. The first is not empty."""
SET_BY_DUEBOOK = {
    *("id", "uid", "list_id", "position", "created_at", "done", "done_at", "archived"),
    *("holder", "former_holder", "branch", "series", "found_in", "question", "in_review"),
    *("returned", "sent_by", "summary", "done_by", "evidence", "archive_reason"),
    "archived_with_parent",
    "filed_as",
}


def test_each_field_is_in_the_record_the_table_and_this_test():
    assert list(FIELDS) == list(TaskFields.__struct_fields__)
    assert FIELDS.keys() == set(Task.__struct_fields__) - SET_BY_DUEBOOK == EXAMPLES.keys()
    blank = Task(1, "uid", 1, "0", "", 0)
    assert {name: getattr(blank, name) for name in EMPTY} == EMPTY


@pytest.mark.parametrize("name", FIELDS)
def test_each_door_knows_the_field(name):
    assert name in BY_NAME["backlog_update"].schema()["properties"]["ops"]["items"]["properties"]
    assert name in [option.name for option in edit.params], "add an option in cli/options.py"
    in_csv = [column.field for column in spreadsheet.COLUMNS.values()]
    assert name in (*in_csv, *spreadsheet.LEFT_OUT), "see formats/spreadsheet.py"
    (revision,) = (ROOT / "src/duebook/web/static").glob("*/revision.js")
    assert re.search(rf"^  {name}: t\(", revision.read_text("utf-8"), re.M), f"see {revision}"
    assert f"`{name}`" in (ROOT / "docs/command-line.md").read_text("utf-8"), "document it"


@pytest.mark.parametrize("name", FIELDS)
def test_a_field_is_added_edited_cleared_shown_and_undone(machine, name):
    book, (first, second) = machine.open(project="shop"), EXAMPLES[name]

    def shown():
        return getattr(book.tasks(ids="t3")[0], name)

    def edit_task(**fields):
        return book.update([{"op": "edit", "task": "t3", **fields}]).outcomes[0]

    book.add(["a", "b"])
    book.add({"text": "c", name: first})
    assert shown() == first
    assert edit_task(**{name: second}, was={name: first}).ok
    assert shown() == second
    assert name in book.log(task="t3")[0].changes[0].new
    assert edit_task(**{name: first}, was={name: first}).code == "CONFLICT"
    book.undo()
    assert shown() == first
    for clearing in [{"clear": [name]}, {name: None}] if name in EMPTY else []:
        assert edit_task(**clearing).ok
        assert shown() == getattr(book.tasks(ids="t1")[0], name) != first
        book.undo()
        assert shown() == first
    book.undo(book.undo().revision)  # the task leaves the book, and comes back from its history
    assert shown() == first


@pytest.mark.parametrize("route", ["empty book", "used book", "project", "csv"])
def test_every_field_survives_export_and_import(machine, tmp_path_factory, route):
    book = machine.open(project="shop")
    filled = [{name: values[which] for name, values in EXAMPLES.items()} for which in (0, 1)]
    # The second is a subtask of the first, and so in its step.
    filled[0]["parent"] = None
    filled[1] |= {"parent": "t3", "group": filled[0]["group"]}
    book.add(["a", "b"])
    for task in filled:
        book.add(task)
    folder = tmp_path_factory.mktemp("other")
    with Machine(folder, str(folder / "book.db")) as other:
        copy = other.open()
        if route == "used book":
            copy.update_lists([{"op": "list.create", "name": "Own"}])
        file_format = "csv" if route == "csv" else "json"
        scope = "shop" if route == "project" else None
        take(copy, f"export.{file_format}", export(book, file_format, scope))
        names = FIELDS.keys() - set(spreadsheet.LEFT_OUT if route == "csv" else ())
        assert [{name: getattr(task, name) for name in names} for task in copy.tasks()[2:]] == [
            {name: task[name] for name in names} for task in filled
        ]
