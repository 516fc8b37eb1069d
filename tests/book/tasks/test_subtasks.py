"""Subtasks: where they stand, what they wait for, and what each operation does to a family."""

import pytest

from duebook import Refusal
from duebook.book.integrity import CheckBook
from duebook.book.tasks.changes.mixed_update import UpdateBacklog
from duebook.book.tasks.changes.project_changes import MergeProjects


@pytest.fixture
def family(book):
    """t1 has the subtasks t2 and t3 in the step Build. t4 follows there, and t5 in Ship."""
    book.add(
        [
            {"text": "Login", "group": "Build"},
            {"text": "Form", "parent": "#1"},
            {"text": "Session", "parent": "#1", "group": "Elsewhere"},
            {"text": "Logout", "group": "Build"},
            {"text": "Deploy", "group": "Ship"},
        ],
        list="Sprint",
        create_list=True,
    )
    yield book
    report = book.call(CheckBook)
    assert (report.faults, report.loops) == ([], [])


def outline(book, **options):
    """`t1 >t2 t3`, where `>` marks a subtask, which must stand under its own parent."""
    words, head = [], None
    for task in book.tasks(**{"include_done": True, **options}):
        assert options or task.parent in (None, head)
        head = task.parent or task.id
        words.append(f">{task.id}" if task.parent else task.id)
    return " ".join(words)


def get(book, task_id):
    return book.tasks(ids=[task_id])[0]


def states(book):
    return " ".join(task.state for task in book.tasks(include_done=True))


def do(book, op, task, **fields):
    (outcome,) = book.update([{"op": op, "task": task, **fields}]).outcomes
    assert outcome.ok, outcome.message
    return outcome.message


def refused(book, op, task, **fields):
    (outcome,) = book.update([{"op": op, "task": task, **fields}]).outcomes
    assert not outcome.ok, outcome.message
    return outcome


def test_subtasks_are_filed_under_their_parent_in_its_list_and_step(family):
    filed = family.add([{"text": "Cookie", "parent": "t1", "group": "Ship"}], list="Personal")
    assert filed.list_name == "Sprint"
    assert filed.remarks() == ["Under t1, in its list and step: t6."]
    assert family.log()[0].summary == "filed 1 task"
    family.add(["Before a subtask"], list="Sprint", before="t3")
    family.add([{"text": "Last of its step", "group": "Build"}], list="Sprint", before="t4")
    family.add([{"text": "Early", "parent": "#2"}, "Late"], list="Sprint", before="t2")
    assert outline(family) == "t10 >t9 t1 >t2 >t7 >t3 >t6 t8 t4 t5"
    assert {(t.list_name, t.group) for t in family.tasks() if t.parent == "t1"} == {
        ("Sprint", "Build")
    }


def test_a_subtask_of_a_subtask_is_its_next_sibling(family):
    deep = [{"text": "A", "parent": "t2"}, {"text": "B", "parent": "t1"}]
    filed = family.add([*deep, {"text": "C", "parent": "#1"}])
    assert outline(family) == "t1 >t2 >t6 >t8 >t3 >t7 t4 t5"
    assert "sibling" in filed.remarks()[0] and filed.splits[0].too_deep == ["t6", "t8"]
    assert "beside t2, under t1" in do(family, "edit", "t5", parent="t2")
    assert outline(family) == "t1 >t2 >t5 >t6 >t8 >t3 >t7 t4"


def test_a_parent_waits_for_its_subtasks_and_is_then_ready_for_a_last_check(family):
    assert family.next().id == "t2"
    assert get(family, "t1").waiting_on == ["t2", "t3"]
    assert family.update([{"op": "complete", "task": "t2"}]).ready == []
    parent = get(family, "t1")
    assert (parent.subtasks.done, parent.subtasks.total, parent.waiting_on) == (1, 2, ["t3"])
    (ready,) = family.update([{"op": "remove", "task": "t3"}]).ready
    assert (ready.id, ready.subtasks.total) == ("t1", 1) and "last check" in ready.as_now_ready(60)
    assert family.next().id == "t1"


def test_subtasks_wait_for_whatever_their_parent_waits_for(family, machine):
    do(family, "edit", "t1", after=["t4"])
    assert states(family) == "waiting waiting waiting ready ready"
    assert get(family, "t2").waiting_on == ["t4"]
    assert [t.id for t in family.update([{"op": "complete", "task": "t4"}]).ready] == ["t2", "t3"]
    do(family, "ask", "t1", text="Which provider?")
    assert states(family) == "question waiting waiting done ready"
    assert get(family, "t2").waiting_on == ["t1"]
    do(family, "answer", "t1", text="Ours")
    do(family, "edit", "t1", start="2027-01-04")
    do(family, "edit", "t3", start="2027-01-06")
    assert states(family) == "later later later done ready"
    assert [task.not_before for task in family.tasks()][1:3] == ["2027-01-04", "2027-01-06"]
    machine.clock.advance(days=2)
    assert states(family) == "waiting ready later done ready"


def test_subtasks_are_for_their_parents_assignee_unless_given_one(family, machine):
    do(family, "edit", "t1", assignee="me")
    do(family, "edit", "t3", assignee="Agent a")
    agent = machine.open("a")
    assert [task.assignee for task in family.tasks()][:3] == ["me", "me", "Agent a"]
    assert agent.next().id == "t3"
    assert 'assigned to "me"' in refused(agent, "claim", "t2").message
    assert [task.id for task in family.tasks(assignee="none")] == ["t4", "t5"]
    do(family, "edit", "t2", clear=["parent"])
    assert agent.next().id == "t3" and get(family, "t2").assignee is None


def test_filing_under_a_held_task_splits_it(machine):
    agent = machine.agent()
    agent.call("backlog_add", tasks=["Large"])
    agent.call("backlog_next", claim=True)
    parts = [{"text": text, "parent": "t1"} for text in ("One", "Two")]
    reply = agent.call("backlog_add", tasks=parts)
    assert "Your claim on t1 has ended" in reply and "Claim the first, t2." in reply
    rows = agent.call("backlog_list")
    assert "[t1] Large (0 of 2 subtasks; waiting)\n[t2] One (subtask of t1)\n" in rows
    assert 'Part of t1 "Large".' in agent.call("backlog_next", claim=True)
    refusal = agent.refused("backlog_update", ops=[{"op": "complete", "task": "t1"}])
    assert "has open subtasks: t2, t3. Complete or remove them first." in refusal
    ops = [{"op": "complete", "task": task} for task in ("t2", "t3")]
    assert 'Now ready: t1 "Large" (its subtasks are closed' in agent.call("backlog_update", ops=ops)


def test_another_callers_subtask_leaves_the_claim_and_protects_its_own(family, machine):
    holder, other = machine.open("a"), machine.open("b")
    do(holder, "claim", "t4")
    other.add([{"text": "Extra", "parent": "t4"}])
    assert get(family, "t4").state == "claimed"
    do(holder, "claim", "t2")
    assert refused(other, "remove", "t1").code == "HELD"
    do(family, "remove", "t1")
    assert get(family, "t2").claimed_by is None


def test_a_family_moves_together(family):
    assert "its 2 subtasks went with it" in do(family, "move", "t1", before="t5")
    assert outline(family) == "t4 t1 >t2 >t3 t5"
    assert refused(family, "move", "t1", before="t5").code == "NO_CHANGE"
    assert refused(family, "move", "t1", before="t3").code == "NO_CHANGE"
    do(family, "edit", "t1", group="Build")
    family.update_lists([{"op": "step.rename", "list": "Sprint", "step": "Build", "name": "Make"}])
    assert [task.group for task in family.tasks()] == ["Make"] * 4 + ["Ship"]
    emptying = [{"op": "move", "task": task, "list": "Personal"} for task in ("t5", "t1", "t4")]
    result = family.call(UpdateBacklog, ops=[*emptying, {"op": "list.remove", "list": "Sprint"}])
    assert result.applied == 4 and outline(family) == "t5 t1 >t2 >t3 t4"


def test_a_family_that_would_split_a_step_is_regrouped_whole(family):
    family.add([{"text": "Announce", "group": "Ship"}], list="Sprint")
    result = family.update([{"op": "move", "task": "t1", "before": "t6", "group": "Build"}])
    assert outline(family) == "t4 t1 >t2 >t3 t5 t6"
    assert result.notice == "To keep each step in one piece, moved t1 after t4."


@pytest.mark.parametrize(
    ("op", "task", "fields", "expected"),
    [
        ("move", "t5", {"parent": "t1"}, "t1 >t2 >t3 >t5 t4"),
        ("move", "t5", {"parent": "t1", "before": "t2"}, "t1 >t5 >t2 >t3 t4"),
        ("move", "t5", {"before": "t3"}, "t1 >t2 >t5 >t3 t4"),
        ("move", "t3", {"before": "t2"}, "t1 >t3 >t2 t4 t5"),
        ("move", "t2", {"parent": "t1", "before": "t4"}, "t1 >t3 >t2 t4 t5"),
        ("move", "t2", {"parent": None}, "t1 >t3 t2 t4 t5"),
        ("move", "t2", {"before": "t5"}, "t1 >t3 t4 t2 t5"),
        ("move", "t2", {"group": "Ship"}, "t1 >t3 t4 t5 t2"),
        ("move", "t2", {"list": "Personal"}, "t2 t1 >t3 t4 t5"),
        ("edit", "t2", {"group": "Ship"}, "t1 >t3 t4 t2 t5"),
        ("edit", "t2", {"clear": ["parent"]}, "t1 >t3 t2 t4 t5"),
        ("edit", "t2", {"parent": "t5"}, "t1 >t3 t4 t5 >t2"),
        ("edit", "t1", {"parent": "t5"}, "t4 t5 >t1 >t2 >t3"),
        ("move", "t1", {"parent": "t4"}, "t4 >t1 >t2 >t3 t5"),
    ],
)
def test_indenting_and_outdenting_can_be_undone(family, op, task, fields, expected):
    before = family.tasks()
    message = do(family, op, task, **fields)
    assert outline(family) == expected
    has_left = task == "t2" and ">t2" not in expected
    assert ("no longer a subtask of t1" in message) == has_left
    assert ("its 2 subtasks went beside it" in message) == (task == "t1")
    family.undo()
    assert family.tasks() == before


def test_a_task_with_subtasks_that_is_put_before_a_subtask_goes_before_that_family(family):
    family.add([{"text": "Rollback", "parent": "t5"}])
    do(family, "move", "t5", before="t3")
    assert outline(family) == "t5 >t6 t1 >t2 >t3 t4"


def test_a_family_is_archived_and_restored_together_except_those_archived_before(family):
    family.update([{"op": "remove", "task": "t2"}, {"op": "remove", "task": "t1"}])
    assert outline(family) == "t4 t5" and outline(family, archived=True) == "t1 >t2 >t3"
    with pytest.raises(Refusal, match="is archived, so it takes no subtasks"):
        family.add([{"text": "Late", "parent": "t1"}])
    do(family, "restore", "t1")
    assert outline(family) == "t1 >t3 t4 t5"
    do(family, "remove", "t1")
    assert "restored its parent t1" in do(family, "restore", "t2")
    assert outline(family) == "t1 >t2 >t3 t4 t5"


def test_nothing_is_filed_between_a_parent_and_its_archived_subtasks(family):
    family.update([{"op": "remove", "task": task} for task in ("t3", "t4")])
    family.add([{"text": "New", "group": "Build"}], list="Sprint")
    do(family, "restore", "t3")
    assert outline(family) == "t1 >t2 >t3 t6 t5"


def test_a_removed_lists_families_can_be_restored_in_the_default_list(family):
    family.update_lists([{"op": "list.remove", "list": "Sprint", "archive_tasks": True}])
    do(family, "restore", "t1")
    assert outline(family) == "t1 >t2 >t3"
    assert {task.list_name for task in family.tasks()} == {"In progress"}


def test_merged_projects_keep_their_families(machine):
    for name in ("old", "new"):
        machine.open(project=name).add([name, {"text": "Part", "parent": "#1"}])
    book = machine.open()
    book.call(MergeProjects, name="old", into="new")
    assert outline(book) == "t3 >t4 t1 >t2"
    book.undo()
    assert outline(machine.open(project="old")) == "t1 >t2"


def test_a_permanent_delete_takes_the_subtasks_and_their_words(family):
    family.update([{"op": "note", "task": "t2", "text": "Secret"}, {"op": "remove", "task": "t3"}])
    assert "its 2 subtasks went with it" in do(family, "remove", "t1", permanent=True)
    assert outline(family) == "t4 t5" and family.tasks(archived=True) == []
    history = str(family.log(changes=100))
    assert not any(word in history for word in ("Login", "Form", "Session", "Secret"))


def test_a_permanent_delete_of_an_undone_family_leaves_the_counts_alone(family):
    family.add(["Secret", {"text": "Part", "parent": "#1"}], list="Sprint")
    family.undo()
    do(family, "remove", "t6", permanent=True)
    history = str(family.log(changes=100))
    assert "Secret" not in history and "Part" not in history
    assert outline(family) == "t1 >t2 >t3 t4 t5"


def test_a_persons_tick_completes_the_family_and_frees_what_waits_for_a_subtask(family):
    do(family, "edit", "t4", after=["t3"])
    result = family.update([{"op": "complete", "task": "t1"}])
    assert "with its 2 open subtasks" in result.outcomes[0].message
    assert states(family) == "done done done ready ready"
    assert [task.id for task in result.ready] == ["t4"]
    family.undo()
    assert states(family) == "waiting ready ready waiting ready"


def test_a_done_parent_reopens_when_it_gains_an_open_subtask(family):
    do(family, "complete", "t1")
    assert "reopened its parent t1" in do(family, "reopen", "t2")
    do(family, "complete", "t1")
    assert (
        "t1 was done, and is open again." in family.add({"text": "x", "parent": "t2"}).remarks()[0]
    )
    do(family, "complete", "t1")
    assert "reopened its parent t1" in do(family, "move", "t4", parent="t3")
    assert get(family, "t1").state == "waiting"


def test_an_agent_cannot_approve_subtasks_by_completing_their_parent(family, machine):
    agent = machine.open("a")
    family.update_lists([{"op": "list.edit", "list": "Sprint", "review": True}])
    agent.update([{"op": "complete", "task": task} for task in ("t2", "t3")])
    do(family, "move", "t1", list="Personal")
    assert "has open subtasks: t2, t3" in refused(agent, "complete", "t1").message


def test_approving_a_parent_approves_its_subtasks(family, machine):
    family.update_lists([{"op": "list.edit", "list": "Sprint", "review": True}])
    machine.open("a").update([{"op": "complete", "task": task} for task in ("t2", "t3", "t1")])
    assert states(family) == "review review review ready ready"
    family.update_many(["t1"], {"op": "approve"})
    assert [(task.state, task.done_by) for task in family.tasks(include_done=True)][:3] == [
        ("done", get(family, "t1").done_by)
    ] * 3


@pytest.mark.parametrize(
    ("op", "expected", "done"),
    [
        ({"op": "move", "list": "Personal"}, "t1 >t2 >t3 t4 t5", 0),
        ({"op": "move", "before": "t5"}, "t1 >t2 >t3 t4 t5", 0),
        ({"op": "edit", "group": "Ship"}, "t1 >t2 >t3 t4 t5", 0),
        ({"op": "move", "parent": "t5"}, "t5 >t1 >t2 >t3 >t4", 0),
        ({"op": "complete"}, "t1 >t2 >t3 t4 t5", 4),
        ({"op": "remove"}, "t5", 0),
        ({"op": "remove", "permanent": True}, "t5", 0),
    ],
)
def test_a_selection_with_a_parent_and_some_subtasks_keeps_the_family(family, op, expected, done):
    result = family.update_many(["t3", "t1", "t4"], op)
    assert result.applied == 3 and outline(family) == expected
    assert sum(each.done for each in family.lists()) == done


@pytest.mark.parametrize("op", ["move", "edit"])
def test_a_selection_keeps_its_order_when_it_is_indented_or_outdented(family, op):
    family.update_many(["t4", "t5"], {"op": op, "parent": "t2"})
    assert outline(family) == "t1 >t2 >t4 >t5 >t3"
    family.update_many(["t2", "t5", "t3"], {"op": op, "parent": None})
    assert outline(family) == "t1 >t4 t2 t5 t3"


def test_a_selection_of_subtasks_reopens_and_restores_its_parent_once(family):
    do(family, "complete", "t1")
    assert family.update_many(["t2", "t3"], {"op": "reopen"}).applied == 2
    assert states(family) == "waiting ready ready ready ready"
    family.update_many(["t1", "t2"], {"op": "remove"})
    assert family.update_many(["t2", "t3"], {"op": "restore"}).applied == 2
    assert outline(family) == "t1 >t2 >t3 t4 t5"


@pytest.mark.parametrize(
    ("task", "fields", "words"),
    [
        ("t2", {"after": ["t1"]}, 't2 "Form" cannot wait for its parent t1'),
        ("t1", {"after": ["t2"]}, 't1 "Login" waits for its subtask t2 "Form" without a link'),
        ("t1", {"parent": "t1"}, "cannot be a subtask of itself"),
        ("t1", {"parent": "t2"}, "first clear that subtask's parent"),
        ("t1", {"after": ["t4"]}, 'waits for t4 "Logout" (as its parent t1 does)'),
        ("t3", {"after": ["t5"]}, 't5 "Deploy" waits for t1 "Login" waits for its subtask t3'),
        ("t5", {"parent": "t1"}, "cannot wait for its parent t1"),
        ("t2", {"parent": "t4"}, "waits for its subtask t2"),
    ],
)
def test_a_loop_through_a_family_is_refused(family, task, fields, words):
    do(family, "edit", "t4", after=["t2"])
    do(family, "edit", "t5", after=["t1"])
    before = family.tasks()
    outcome = refused(family, "edit", task, **fields)
    assert outcome.code == "LOOP" and words in outcome.message
    assert family.tasks() == before


def test_a_loop_through_a_family_and_ordered_steps_is_refused(family):
    family.update_lists([{"op": "list.edit", "list": "Sprint", "steps_in_order": True}])
    family.add([{"text": "Outside"}, {"text": "Part", "parent": "#1"}], list="Personal")
    do(family, "edit", "t6", after=["t5"])
    assert "the step before" in refused(family, "edit", "t2", after=["t7"]).message
    with pytest.raises(Refusal, match="cannot be a subtask of itself"):
        family.add([{"text": "A", "parent": "#2"}, {"text": "B", "parent": "#1"}])


@pytest.mark.parametrize(
    ("first", "later", "words"),
    [
        ({"op": "complete", "task": "t2"}, {"op": "complete", "task": "t1"}, "completed since"),
        ({"op": "remove", "task": "t2"}, {"op": "remove", "task": "t1"}, "archived since"),
        (
            {"op": "move", "task": "t2", "parent": None},
            {"op": "move", "task": "t1", "parent": "t5"},
            "is now one itself",
        ),
        (
            {"op": "move", "task": "t2", "parent": None},
            {"op": "move", "task": "t4", "parent": "t2"},
            "has gained the subtask t4",
        ),
    ],
)
def test_an_undo_that_would_break_a_family_offers_what_is_in_the_way(family, first, later, words):
    before = family.tasks()
    revision, in_the_way = family.update([first]).revision, family.update([later]).revision
    with pytest.raises(Refusal, match=words) as refusal:
        family.undo(revision)
    assert [each.revision for each in refusal.value.details["later"]] == [in_the_way]
    family.undo(revision, with_later=[in_the_way])
    assert family.tasks() == before


def test_later_subtasks_follow_an_undone_move_but_block_undoing_their_parents_filing(family):
    parent = family.add(["Parent"], list="Sprint").revision
    move = family.update([{"op": "move", "task": "t6", "list": "Personal"}]).revision
    subtask = family.add([{"text": "Part", "parent": "t6"}]).revision
    family.undo(move)
    assert outline(family).endswith("t5 t6 >t7")
    with pytest.raises(Refusal, match="has gained the subtask t7"):
        family.undo(parent)
    family.undo(subtask)
    family.undo(parent)
    assert outline(family) == "t1 >t2 >t3 t4 t5"


def test_the_command_line_indents_subtasks(laptop):
    laptop.run("add", "Login")
    assert "Under t1" in laptop.run("add", "Form", "Session", "--parent", "t1")
    laptop.run("done", "t2")
    rows = laptop.run("list").splitlines()[-2:]
    assert rows == ["  [ ] t1  Login  (1 of 2 subtasks)", "      [ ] t3  Session"]
    assert "Subtasks: t2, t3" in laptop.run("show", "t1")
    assert 'Now ready: t1 "Login" (its subtasks' in laptop.run("done", "t3")


@pytest.mark.parametrize(
    ("change", "first"),
    [
        (lambda book: do(book, "reject", "t3", text="No tests"), "t3"),
        (lambda book: book.update_many(["t3"], {"op": "reject", "text": "No tests"}), "t3"),
        (lambda book: do(book, "reopen", "t3"), "t3"),
        (lambda book: do(book, "move", "t5", parent="t1"), "t5"),
        (lambda book: book.add({"text": "More", "parent": "t1"}), "t6"),
    ],
)
def test_a_parent_leaves_review_when_a_subtask_needs_work(family, machine, change, first):
    """Or no agent could take that subtask, and approving the parent would tick it undone."""
    family.update_lists([{"op": "list.edit", "list": "Sprint", "review": True}])
    machine.open("a").update([{"op": "complete", "task": task} for task in ("t2", "t3", "t1")])
    do(family, "edit", "t2", text="The form")
    assert get(family, "t1").state == "review"
    change(family)
    assert [get(family, task).state for task in ("t1", "t2")] == ["waiting", "review"]
    assert machine.open("b").next().id == first
    family.undo()
    assert get(family, "t1").state == "review"
