import pytest

from duebook import Refusal
from duebook.book.tasks.changes.project_changes import MergeProjects

LATER_WORK = {
    "text": {"op": "edit", "task": "t2", "text": "b!"},
    "note": {"op": "note", "task": "t2", "text": "Found the cause"},
    "claim": {"op": "claim", "task": "t2"},
    "done": {"op": "complete", "task": "t2"},
    "waited for by t3": {"op": "edit", "task": "t3", "after": ["t2"]},
}


def texts(book):
    return [task.text for task in book.tasks(include_done=True)]


def test_an_agents_plan_needs_its_number_and_can_be_redone(machine, book):
    filed = machine.open("a").add(["a", {"text": "b", "after": ["#1"]}], list="S", create_list=True)
    before = book.tasks()
    with pytest.raises(Refusal, match="give its revision number"):
        book.undo()
    undone = book.undo(filed.revision)
    assert (texts(book), len(book.lists())) == ([], 3)
    with pytest.raises(Refusal, match="already undone by revision 2"):
        book.undo(filed.revision)
    book.undo(undone.revision)
    assert book.tasks() == before
    assert [task.id for task in book.tasks(search="b")] == ["t2"]
    book.undo(filed.revision)
    assert texts(book) == []


@pytest.mark.parametrize("cause", LATER_WORK)
def test_undo_never_destroys_later_work(machine, book, cause):
    filed = book.add(["a", "b"])
    agent = machine.open("agent")
    agent.add("c")
    later = agent.update([LATER_WORK[cause]])
    with pytest.raises(Refusal, match=f'The task t2 "b.?" .*{cause}'):
        book.undo(filed.revision)
    assert len(texts(book)) == 3
    book.undo(later.revision)
    book.undo(filed.revision)
    assert texts(book) == ["c"]


def test_undoing_an_edit_keeps_later_edits_of_other_fields(book):
    book.add("a")
    renamed = book.update([{"op": "edit", "task": "t1", "text": "b"}])
    book.update([{"op": "edit", "task": "t1", "priority": "high"}])
    book.undo(renamed.revision)
    assert [(task.text, task.priority) for task in book.tasks()] == [("a", "high")]


def test_a_list_made_for_a_plan_stays_for_later_tasks(book):
    filed = book.add("a", list="S", create_list=True)
    book.add("b", list="S")
    assert book.undo(filed.revision).kept == ['the list "S" holds later tasks']
    assert [(task.text, task.list_name) for task in book.tasks()] == [("b", "S")]


def test_undo_is_refused_where_the_old_place_or_name_is_gone(book):
    book.add("a", list="S", create_list=True)
    moved = book.update([{"op": "move", "task": "t1", "list": "Other"}])
    removed = book.update_lists([{"op": "list.remove", "list": "S"}])
    with pytest.raises(Refusal, match="in a list that has been removed"):
        book.undo(moved.revision)
    book.update_lists([{"op": "list.create", "name": "s"}])
    with pytest.raises(Refusal, match="already called"):
        book.undo(removed.revision)


def test_without_a_number_it_walks_back_through_the_persons_changes_here(machine):
    shop, blog = (machine.open(cwd=machine.repository(name)) for name in ("shop", "blog"))
    shop.add("one")
    shop.add("two")
    blog.add("elsewhere")
    shop.undo()
    assert texts(shop) == ["one"]
    shop.undo()
    assert (texts(shop), texts(blog)) == ([], ["elsewhere"])


def test_the_log_says_who_changed_which_fields(machine, book):
    book.add(["a", "b"])
    machine.open("s1").update([{"op": "edit", "task": "t1", "text": "A", "priority": "low"}])
    latest, first = book.log()
    assert (first.author, first.summary) == ("owner", "filed 2 tasks")
    assert (latest.author, latest.session, latest.summary) == ("Agent s1", "s1", "edited 1 task")
    (change,) = latest.changes
    assert change.old == {"text": "a", "priority": None}
    assert change.new == {"text": "A", "priority": "low"}
    assert [revision.revision for revision in book.log(task="t2")] == [1]


def test_a_later_edit_counts_even_when_it_set_the_same_value(machine, book):
    book.add("a")
    for who, priority in ((book, "high"), (machine.open("a"), "low"), (machine.open("b"), "high")):
        who.update([{"op": "edit", "task": "t1", "priority": priority}])
    with pytest.raises(Refusal, match=r"changed since \(priority\), in revision 3"):
        book.undo()


def test_undo_does_not_close_a_task_that_was_claimed_since(machine, book):
    book.add("a")
    book.update([{"op": "complete", "task": "t1"}])
    book.update([{"op": "complete", "task": "t1", "done": False}])
    machine.open("a").next(claim=True)
    with pytest.raises(Refusal, match="while it is claimed"):
        book.undo()


def test_a_task_whose_filing_was_undone_can_still_be_erased(book):
    book.add("password hunter2")
    book.undo()
    assert book.update([{"op": "remove", "task": "t1", "permanent": True}]).applied
    assert "hunter2" not in repr(book.log())
    assert not book.update([{"op": "remove", "task": "t1", "permanent": True}]).applied


def test_a_list_does_not_come_back_into_a_merged_project(machine, book):
    old = machine.open(cwd=machine.repository("old"))
    machine.open(cwd=machine.repository("new")).add("a")
    old.update_lists([{"op": "list.create", "name": "E"}])
    removed = old.update_lists([{"op": "list.remove", "list": "E"}])
    book.call(MergeProjects, name="old", into="new")
    with pytest.raises(Refusal, match="merged into another"):
        book.undo(removed.revision)


@pytest.mark.parametrize("list_name", ["In progress", "Personal"])
def test_a_change_made_on_the_board_is_the_latest_in_the_project_that_sees_it(machine, list_name):
    shop, board = machine.open(cwd=machine.repository("shop")), machine.open()
    shop.add("A", list=list_name)
    shop.add("B")
    board.update([{"op": "complete", "task": "t1"}])
    machine.open(project="blog").add("Elsewhere")
    board.update([{"op": "complete", "task": "t3"}])
    assert shop.undo().undone.summary == "completed 1 task"
    assert sorted((task.text, task.done) for task in board.tasks(include_done=True)) == [
        ("A", False),
        ("B", False),
        ("Elsewhere", True),
    ]
