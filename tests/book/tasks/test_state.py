from duebook.book.board.pages import ListSteps
from duebook.book.board.today import GetToday


def states(book):
    return [task.state for task in book.tasks(include_done=True) + book.tasks(archived=True)]


def test_the_first_state_that_applies_wins_and_a_lapsed_claim_does_not_count(machine, book):
    book.add(["ready", *({"text": "x", "after": ["#1"]} for _ in range(4)), "lapses"])
    machine.open("a", lease=60).update([{"op": "claim", "task": "t6"}])
    ops = [("claim", "t3"), ("complete", "t4"), ("complete", "t5"), ("remove", "t5")]
    book.update([{"op": op, "task": task} for op, task in ops])
    assert states(book) == ["ready", "waiting", "claimed", "done", "claimed", "archived"]
    machine.clock.advance(minutes=2)
    (lapsed,) = book.tasks(ids="t6")
    assert (lapsed.state, lapsed.claimed_by, lapsed.claim_lapsed) == ("ready", "Agent a", True)


def test_now_ready_names_only_what_next_would_give(machine, book):
    book.add(["first", *({"text": text, "after": ["#1"]} for text in ("parked", "mine", "free"))])
    book.update([{"op": "ask", "task": "t2", "text": "Why?"}, {"op": "claim", "task": "t3"}])
    assert machine.run("done", "t1") == 'Completed t1 "first"\nNow ready: t4 "free"\n'
    assert states(book) == ["done", "question", "claimed", "ready"]


def test_listings_name_only_open_links_and_mark_a_task_that_its_step_holds_back(machine, book):
    tasks = [
        {"text": "a", "group": "One"},
        {"text": "b", "group": "One", "after": ["#1"]},
        {"text": "c", "group": "Two"},
    ]
    book.add(tasks, steps_in_order=True)
    book.update([{"op": "complete", "task": "t1"}])
    assert "[t2] b\nStep: Two\n[t3] c (waiting)\n" in machine.agent().call("backlog_list")
    assert 't2  b\n  Two\n    [ ] t3  c  (waits for the step "One")' in machine.run("list")
    page = book.call(ListSteps, list="wip", folded=["Two"])
    assert ([len(step.tasks) for step in page.sections], page.any_waiting) == ([1, 0], True)


def test_a_time_is_overdue_at_once_and_a_day_at_its_end_in_every_view(machine, book):
    book.add([{"text": due, "due": due} for due in ("today 9:00", "today 15:00", "today")])
    for hours, expected in [(0, ["t1"]), (4, ["t1", "t2"]), (8, ["t1", "t2", "t3"])]:
        machine.clock.advance(hours=hours)
        assert [task.id for task in book.tasks() if task.overdue] == expected
        assert sorted(each.id for each in book.agenda(overdue=True) if each.overdue) == expected
        late = book.call(GetToday).sections[0]
        assert (late.name, sorted(task.id for task in late.tasks)) == ("overdue", expected)
    book.update([{"op": "complete", "task": "t1"}])
    assert not book.tasks(ids="t1")[0].overdue
