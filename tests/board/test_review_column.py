"""The review switch of a list, and its column."""

import pytest
from playwright.sync_api import expect


def test_finished_work_waits_in_review_until_it_is_dragged_on_or_back(board):
    board.open_plan(["Form", "Schema", "Icons"])
    board.press("v")
    column = board.page.get_by_role("region")
    expect(column.get_by_role("heading")).to_have_text(
        ["Waiting 0", "Ready 3", "Claimed 0", "Done 0"]
    )
    board.button("List menu").click()
    board.choose("Review what")
    board.eventually(lambda: [each.name for each in board.book.lists() if each.review], ["Plan"])
    board.agent.update([{"op": "complete", "task": each, "text": "Did"} for each in ("t1", "t2")])
    review, ready, done = (
        board.page.locator(f"[data-column={name}]") for name in ("review", "ready", "done")
    )
    expect(review.locator(".title")).to_have_text(["Form", "Schema"])
    board.audit()
    board.drag(board.row("Icons"), review)
    expect(board.toast).to_contain_text("when an agent finishes it")
    board.drag(board.row("Form"), done)
    expect(done.locator(".title")).to_have_text(["Form"])
    board.drag(board.row("Schema"), ready)
    board.choose("Add an index")
    expect(ready.locator(".title")).to_have_text(["Schema", "Icons"])
    assert board.agent.next(list="Plan").notes[-1].text == "Add an index"


def test_a_tick_approves_only_the_work_that_was_on_screen(board, network):
    board.open_plan(["Form"])
    board.book.update_lists([{"op": "list.edit", "list": "Plan", "review": True}])
    board.agent.update([{"op": "complete", "task": "t1", "text": "First try"}])
    expect(board.row("Form").locator(".metadata")).to_have_text("Review")
    tick = board.row("Form").get_by_role("checkbox")
    with network.holding("steps"):
        board.agent.update([{"op": "complete", "task": "t1", "text": "Second try"}])
        tick.click()
        expect(board.toast).to_contain_text("Someone else changed this")
    expect(tick).not_to_be_checked()
    assert board.stored("state")() == ["review"]


def test_ticking_several_leaves_in_review_what_has_changed_since_it_was_shown(board, network):
    board.open_plan(["Form", "Icons"])
    board.book.update_lists([{"op": "list.edit", "list": "Plan", "review": True}])
    board.agent.update([{"op": "complete", "task": each, "text": "Did"} for each in ("t1", "t2")])
    expect(board.row("Icons").locator(".metadata")).to_have_text("Review")
    board.press("Control+a")
    with network.holding("steps"):
        board.agent.update([{"op": "complete", "task": "t1", "text": "Second try"}])
        board.press("Space")
        board.eventually(board.stored("text", "state"), [("Form", "review")])


@pytest.mark.parametrize(("column", "others"), [("done", []), ("ready", [("Icons", "ready")])])
def test_dragging_several_leaves_in_review_what_has_changed_since_it_was_shown(
    board, network, column, others
):
    board.open_plan(["Form", "Icons"])
    board.book.update_lists([{"op": "list.edit", "list": "Plan", "review": True}])
    board.agent.update([{"op": "complete", "task": each, "text": "Did"} for each in ("t1", "t2")])
    board.press("v")
    expect(board.page.locator("[data-column=review] .title")).to_have_text(["Form", "Icons"])
    board.press("Control+a")
    expect(board.page.get_by_text("2 selected")).to_be_visible()
    with network.holding("columns"):
        board.agent.update([{"op": "complete", "task": "t1", "text": "Second try"}])
        board.drag(board.row("Form"), board.page.locator(f"[data-column={column}]"))
        if column == "ready":
            board.dialog.get_by_role("combobox").fill("Add tests")
            expect(board.dialog.get_by_role("option")).to_be_visible()
            board.press("Enter")
        expect(board.page.get_by_text("Someone else changed this")).to_be_visible()
        assert board.stored("text", "state")() == [("Form", "review"), *others]


def test_a_drop_that_would_lose_a_submission_or_do_nothing_says_why(board):
    board.open_plan(["Form", "Icons", {"text": "Ship", "start": "+9d"}])
    board.book.add([{"text": "Tag it", "parent": "t3"}])
    board.book.update_lists([{"op": "list.edit", "list": "Plan", "review": True}])
    board.agent.update([{"op": "complete", "task": "t1", "text": "Did"}])
    board.press("v")
    ready, claimed = (board.page.locator(f"[data-column={name}]") for name in ("ready", "claimed"))
    expect(ready.locator(".title")).to_have_text(["Icons"])
    board.drag(board.row("Form"), claimed)
    expect(board.toast).to_contain_text("approved or rejected first")
    board.button("Later 2").click()
    board.drag(board.row("Tag it"), ready)
    expect(board.toast).to_contain_text("put off with its parent")
    board.press("Control+a")
    board.drag(board.row("Form"), ready)
    expect(board.toast).to_contain_text("approved or rejected first")
    assert board.stored("state")() == ["review", "ready", "later", "later"]
