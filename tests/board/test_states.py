"""The board shows the state that the book gives each task, and what the book calls overdue."""

from datetime import UTC, datetime, timedelta

from playwright.sync_api import expect

from tests.support.browser import go


def says(board, text, *words):
    """Expect a task's row to show exactly these marks beside its title."""
    expect(board.row(text).locator(".metadata > *")).to_have_text(list(words))


def test_ready_marks_exactly_the_tasks_that_next_gives(board):
    board.machine.clock.now = datetime.now(UTC) - timedelta(days=30)
    board.open_plan(
        [
            {"text": "Free", "group": "Design"},
            {"text": "Abandoned", "group": "Design"},
            {"text": "Held", "group": "Design"},
            {"text": "Blocked", "group": "Design", "after": ["#1"]},
            {"text": "Handed over", "group": "Design"},
            {"text": "Next step", "group": "Build"},
        ]
    )
    board.book.update_lists([{"op": "list.edit", "list": "Plan", "steps_in_order": True}])
    board.machine.open("old", client="Codex").update([{"op": "claim", "task": "t2"}])
    board.agent.update([{"op": "claim", "task": "t3"}, {"op": "ask", "task": "t5", "text": "Ok?"}])

    says(board, "Held", "Claude Code")
    says(board, "Free", "Ready")
    says(board, "Abandoned", "Codex · claim lapsed", "Ready")
    says(board, "Blocked", "Waits for t1")
    says(board, "Handed over", "Question")
    says(board, "Next step", "Waits for Design")
    ticks = board.page.locator(".row .tick")
    borders = ticks.evaluate_all("ticks => ticks.map(tick => getComputedStyle(tick).borderStyle)")
    assert borders == ["solid", "solid", "solid", "dashed", "dashed", "dashed"]
    for text, state in [("Abandoned", "Ready"), ("Handed over", "Question")]:
        board.row(text).locator(".title").click()
        expect(board.panel.locator(".state")).to_have_text(state)
    board.audit()
    board.press("Escape", "v")
    board.shows(
        *("Waiting 3", "Handed over", "Blocked", "Next step"),
        *("Ready 2", "Free", "Abandoned"),
        *("Claimed 1", "Held"),
        "Done 0",
    )

    agents = [board.machine.open(name, real_time=True) for name in ("a", "b", "c")]
    given = [agent.next(list="Plan", claim=True) for agent in agents]
    assert [task and task.text for task in given] == ["Free", "Abandoned", None]


def test_the_claim_key_takes_over_a_lapsed_claim(board):
    board.machine.clock.now = datetime.now(UTC) - timedelta(days=30)
    board.open_plan(["Abandoned"])
    board.machine.open("old", client="Codex").update([{"op": "claim", "task": "t1"}])
    says(board, "Abandoned", "Codex · claim lapsed")
    board.press("j", "c")
    says(board, "Abandoned", "You")


def test_ready_marks_stay_when_the_waiting_task_is_folded_away(board):
    board.open_plan(
        [{"text": "Sketch", "group": "Design"}, {"text": "Code", "group": "Build", "after": ["#1"]}]
    )
    board.button("Build").click()
    board.shows("Design", "Sketch", "Build")
    says(board, "Sketch", "Ready")
    board.agent.update([{"op": "edit", "task": "t2", "after": []}])
    says(board, "Sketch")


def test_ready_marks_show_when_the_waiting_task_is_not_loaded_yet(board):
    board.open_plan([*(f"Task {n}" for n in range(100)), {"text": "Last", "after": ["#1"]}])
    says(board, "Task 0", "Ready")
    expect(board.row("Last")).to_have_count(0)


def test_a_task_due_earlier_today_is_overdue_in_every_view(board):
    board.open_plan([{"text": "Timed", "due": "today 00:00"}, {"text": "All day", "due": "today"}])
    says(board, "Timed", "Overdue · Today 00:00")
    says(board, "All day", "Today")
    board.row("Timed").locator(".title").click()
    expect(board.panel.get_by_title("Due date")).to_have_text("Overdue · Today 00:00")
    go(board.page, "today")
    board.shows("Overdue", "Timed", "Due today", "All day")
    for layout in ("month", "week", "upcoming"):
        go(board.page, f"agenda/{layout}")
        expect(board.page.locator(".entry")).to_have_count(2)
        expect(board.page.locator(".entry.overdue .label")).to_have_text(["Timed"])
        board.audit()


def test_a_move_that_keeps_a_step_together_is_reported_and_in_the_history(board):
    steps = {"Sketch": "Design", "Code": "Build", "Review": "Check"}
    board.open_plan([{"text": text, "group": step} for text, step in steps.items()])
    board.button("Rename the step").last.click()
    board.choose("Design")
    board.shows("Design", "Sketch", "Review", "Build", "Code")
    expect(board.toast).to_contain_text("Step renamed · Other tasks were moved")
    go(board.page, "agents")
    expect(board.page.locator(".revision").first).to_contain_text("moved to keep its step together")
