from itertools import groupby

import pytest

from duebook.book.tasks.changes.project_changes import MergeProjects
from tests.support.books import take


def plan(*texts):
    """Each task is in the step that its first letter names, or in none for `-`."""
    return [{"text": text, "group": text[0].strip("-")} for text in texts]


def layout(book, **options):
    return " ".join(task.text for task in book.tasks(include_done=True, **options))


def steps(book):
    return [name for name, _ in groupby(task.group for task in book.tasks(include_done=True))]


def change(book, *ops):
    result = book.update([{"op": op, "task": task, **fields} for op, task, fields in ops])
    assert not result.refused, result.outcomes
    return result


@pytest.mark.parametrize("in_order", [True, False])
def test_a_new_task_joins_its_step_and_the_reply_says_so(machine, in_order):
    agent = machine.agent()
    agent.call("backlog_add", tasks=[{"text": "A", "group": "Build"}], steps_in_order=in_order)
    reply = agent.call("backlog_add", tasks=[{"text": "Release", "group": "Ship"}])
    assert "Joined" not in reply
    reply = agent.call("backlog_add", tasks=[{"text": "Bug", "group": "Build"}])
    assert "Joined an existing step: t3." in reply
    assert [(task["text"], task["state"]) for task in machine.json("list")] == [
        ("A", "ready"),
        ("Bug", "ready"),
        ("Release", "waiting" if in_order else "ready"),
    ]
    assert "Joined an existing step: t4." in machine.run("add", "Notes", "--step", "Ship")


@pytest.mark.parametrize(
    ("given", "expected", "joined", "repeated"),
    [
        ("a2 c2", "a1 a2 c1 c2", 2, 0),
        ("a2 b1 c2", "a1 a2 b1 c1 c2", 2, 0),
        ("b1 c2 d1", "a1 b1 c1 c2 d1", 1, 0),
        ("a2 -1", "a1 a2 c1 -1", 1, 0),
        ("c2 a2", "a1 c1 c2 a2", 1, 1),
        ("x1 y1 x2", "a1 c1 x1 y1 x2", 0, 0),
    ],
)
def test_the_order_of_a_call_always_holds(book, given, expected, joined, repeated):
    book.add(plan("a1", "c1"))
    filed = book.add(plan(*given.split()))
    assert (layout(book), len(filed.joined), len(filed.repeated)) == (expected, joined, repeated)


@pytest.mark.parametrize(
    ("given", "expected", "headings"),
    [("-1", "a1 -1 a2 b1", "ab"), ("x1", "x1 a1 a2 b1", "xab"), ("b2", "a1 a2 b2 b1", "ab")],
)
def test_filing_ahead_of_a_task_cuts_no_step(book, given, expected, headings):
    book.add(plan("a1", "a2", "b1"))
    book.add(plan(given), before="t2")
    assert (layout(book), steps(book)) == (expected, list(headings))


@pytest.mark.parametrize("back", ["restore", "undo"])
@pytest.mark.parametrize("before", [None, "t3"])
def test_a_task_that_comes_back_rejoins_its_step(book, back, before):
    book.add(plan("d1", "b1", "b2"))
    archived = change(book, ("remove", "t2", {}))
    book.add(plan("d2"), before=before)
    if back == "undo":
        book.undo(archived.revision)
    else:
        change(book, ("restore", "t2", {}))
    assert layout(book) == "d1 d2 b1 b2"


def test_renaming_a_step_to_anothers_name_merges_them_and_undo_parts_them(book):
    book.add(plan("a1", "b1", "c1", "c2"))
    renamed = change(book, ("edit", "t3", {"group": "a"}), ("edit", "t4", {"group": "a"}))
    assert (layout(book), steps(book)) == ("a1 c1 c2 b1", ["a", "b"])
    assert renamed.notice == "To keep each step in one piece, moved t3 after t1, t4 after t3."
    book.undo()
    assert (layout(book), steps(book)) == ("a1 b1 c1 c2", ["a", "b", "c"])


@pytest.mark.parametrize("group", ["new", None])
def test_a_task_that_leaves_the_middle_of_a_step_goes_after_it(book, group):
    book.add(plan("a1", "a2", "a3", "b1"))
    change(book, ("edit", "t2", {"group": group}))
    assert (layout(book), steps(book)) == ("a1 a3 a2 b1", ["a", group, "b"])


def test_a_step_is_renamed_or_moved_a_task_at_a_time_in_one_batch(book):
    book.add(plan("a1", "a2", "a3", "b1", "b2"))
    renamed = change(book, *(("edit", task, {"group": "x"}) for task in ("t2", "t3", "t1")))
    assert (layout(book), renamed.notice) == ("a1 a2 a3 b1 b2", None)
    change(book, *(("move", task, {"before": "t1", "group": "b"}) for task in ("t4", "t5")))
    assert (layout(book), steps(book)) == ("b1 b2 a1 a2 a3", ["b", "x"])


def test_a_step_that_was_doubled_on_purpose_stays_so(book):
    book.add(plan("a1", "b1", "a2"))
    change(book, ("edit", "t2", {"group": "c"}))
    change(book, ("edit", "t1", {"group": "z"}), ("edit", "t3", {"group": "z"}))
    change(book, ("remove", "t2", {}))
    book.undo()
    assert (layout(book), steps(book)) == ("a1 b1 a2", ["z", "c", "z"])


def test_an_import_joins_the_steps_that_the_list_has(book):
    source = "## Build\n- [ ] Code\n{}## Ship\n- [ ] Release\n"
    take(book, "plan.md", source.format(""))
    take(book, "plan.md", source.format("- [ ] Test\n"))
    assert layout(book) == "Code Test Release"


@pytest.mark.parametrize("ordered", ["old", "new"])
def test_merging_projects_keeps_the_order_of_steps(machine, book, ordered):
    for name, texts in (("old", ["backup", "drop"]), ("new", [])):
        project = machine.open(project=name)
        project.update_lists(
            [{"op": "list.create", "name": "DB", "steps_in_order": name == ordered}]
        )
        if texts:
            project.add(plan(*texts), list="DB")
    book.call(MergeProjects, name="old", into="new")
    agent = machine.open("a", project="new")
    assert (agent.next(claim=True).text, agent.next()) == ("backup", None)
    book.undo()
    assert [each.project for each in book.lists() if each.steps_in_order] == [ordered]


def test_a_write_that_ends_where_it_began_is_no_revision(book):
    book.add(plan("a1", "a2", "b1"))
    assert (
        book.update([{"op": "move", "task": "t2", "list": "wip"}]).outcomes[0].code == "NO_CHANGE"
    )
    assert (
        change(book, ("complete", "t1", {}), ("complete", "t1", {"done": False})).revision is None
    )
    assert book.undo().undone.summary == "filed 3 tasks"


def test_a_move_that_would_split_a_step_says_where_the_task_went(book):
    book.add(plan("a1", "b1", "b2"))
    moved = change(book, ("move", "t1", {"before": "t3", "group": "a"}))
    assert moved.outcomes[0].message.endswith("would have split a step, so it is not there")
    assert moved.notice == "To keep each step in one piece, moved t1 after t3."


def test_a_refused_operation_does_not_reorder_the_rest_of_its_batch(book):
    book.add(plan("a1", "a2", "a3", "a4", "b1"))
    ops = [{"op": "edit", "task": task, "group": "n"} for task in ("t2", "t3", "t1", "t4")]
    result = book.update([*ops[:2], {"op": "edit", "task": "t5", "after": ["t5"]}, *ops[2:]])
    assert [outcome.code for outcome in result.outcomes] == [None, None, "LOOP", None, None]
    assert (layout(book), steps(book)) == ("a1 a2 a3 a4 b1", ["n", "b"])


def test_archived_tasks_do_not_decide_where_merged_ones_go(machine, book):
    machine.open(project="new").add(plan("a1", "b1"))
    old = machine.open(project="old")
    old.add(plan("b0", "a2", "b9", "a3", "b2"))
    change(old, ("remove", "t3", {}), ("remove", "t5", {}))
    book.call(MergeProjects, name="old", into="new")
    assert layout(book) == "a1 a2 a3 b1 b2"


def test_a_step_that_the_given_order_doubles_is_always_named(book):
    book.add(plan("a1", "b1", "c1"))
    assert book.add(plan("c2", "x1", "a2"), before="t1").repeated == ["t4"]
    remarks = take(book, "plan.md", "## b\n- [ ] b2\n## a\n- [ ] a3\n").remarks
    reason = "Put under a second heading of its step, to keep the source's order"
    assert remarks == {reason: ['"a3" (line 4)']}


def test_a_grown_file_comes_in_without_its_link_to_a_later_step(book):
    book.update_lists([{"op": "list.edit", "list": "wip", "steps_in_order": True}])
    rows = "id,text,group,after\n1,one,Build,\n2,two,Ship,\n"
    take(book, "plan.csv", rows)
    result = take(book, "plan.csv", f"{rows}3,three,Build,1 2\n4,four,Ship,2 3\n")
    assert list(result.remarks) == ["Dependency left out, as it would close a loop"]
    assert [(task.text, task.after) for task in book.tasks()] == [
        ("one", []),
        ("three", ["t1"]),
        ("two", []),
        ("four", ["t2", "t3"]),
    ]
