"""Uids: of lists and notes, and the start of a task's in place of its id."""

import json

import pytest

from duebook import Refusal
from duebook.book.transfer.imported_task import ImportedTask
from duebook.book.transfer.task_import import Import
from tests.support.books import export, fill


def file_with_uids(book, *starts):
    entries = [ImportedTask(f"Task {start}", uid=start.ljust(32, "f")) for start in starts]
    book.run(Import(entries=entries), book.caller)


def test_the_start_of_a_uid_works_wherever_an_id_does(machine, book):
    file_with_uids(book, "abcdef01", "1234567", "0a0a0a0")
    book.update([{"op": "edit", "task": "1234567", "after": ["ABCDEF0"]}])
    assert [task.after for task in book.tasks(ids=["1234567f"])] == [["t1"]]
    assert len(book.log(task="1234567")) == 2
    assert [task.id for task in book.tasks(search="0a0a0a0ff")] == ["t3"]
    assert book.update_many(["0a0a0a0", "t3"], {"op": "move", "before": "abcdef0"}).applied == 1
    assert [task.id for task in book.tasks()] == ["t3", "t1", "t2"]
    assert "Now ready: t2" in machine.run("done", "abcdef01")


def test_a_start_that_is_short_or_fits_several_tasks_is_refused(book):
    file_with_uids(book, "abcdef01", "abcdef02")
    with pytest.raises(Refusal, match=r"Several tasks .*: t1, t2\. Give one"):
        book.log(task="abcdef0")
    with pytest.raises(Refusal, match="No task has the id"):
        book.log(task="abcdef")
    assert book.update_many(["abcdef0"], {"op": "complete"}).refused == 1


def test_a_uid_of_another_project_says_so_and_makes_none_here_ambiguous(machine):
    shop, docs = machine.open(project="shop"), machine.open(project="docs")
    file_with_uids(shop, "abcdef01")
    file_with_uids(docs, "abcdef02")
    assert [task.id for task in docs.tasks(ids=["abcdef0"])] == ["t2"]
    with pytest.raises(Refusal, match='t1 belongs to the project "shop"'):
        docs.log(task="abcdef01")


def test_every_list_and_note_has_its_own_uid(machine):
    exported = json.loads(export(fill(machine)))
    uids = [row["uid"] for row in (*exported["lists"], *exported["notes"])]
    assert len(set(uids)) == len(uids) > 6
    assert {len(uid) for uid in uids} == {32}
