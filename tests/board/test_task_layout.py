"""What a list, a row and the panel show, at each width."""

from playwright.sync_api import expect

from tests.support.browser import LOOKS, go


def test_a_newcomer_makes_a_step(board):
    board.open_plan(["Loose"])
    board.button("New step").click()
    board.choose("Design")
    expect(board.capture).to_be_focused()
    board.page.keyboard.type("Sketch\nReview\n")
    board.shows("Loose", "Design", "Sketch", "Review")


def test_back_closes_a_panel_that_covers_the_list(board):
    board.page.set_viewport_size(LOOKS["phone"]["viewport"])
    plan = board.agent.add("First", list="Plan", create_list=True)
    board.open("agents")
    go(board.page, f"list/{plan.list_key}")
    for close in (board.page.go_back, board.panel.get_by_role("button", name="Close").click):
        board.row("First").click()
        expect(board.panel).to_be_visible()
        close()
        expect(board.panel).to_be_hidden()
        board.shows("First")
    board.eventually(lambda: board.page.evaluate("history.state"), None)
    board.page.go_back()
    expect(board.page.get_by_role("heading", level=1)).to_have_text("Agents")


def test_on_a_phone_a_tasks_list_is_named_inside_its_row(board):
    board.page.set_viewport_size(LOOKS["phone"]["viewport"])
    board.book.add([{"text": text, "due": "today"} for text in ("A", "B")], list="Personal")
    board.open("today")
    row, title, name = (
        board.row("A").locator(part).bounding_box() for part in (":scope", ".title", ".list-name")
    )
    assert name["x"] == title["x"]
    assert title["y"] < name["y"] < name["y"] + name["height"] < row["y"] + row["height"]


def test_the_lists_progress_is_whole_beside_the_panel(board):
    shop = board.machine.open(cwd=board.machine.repository("online-storefront"), real_time=True)
    plan = shop.add(["First"], list="Rewrite of the checkout, part two", create_list=True)
    board.open(f"list/{plan.list_key}")
    board.row("First").click()
    expect(board.panel).to_be_visible()
    expect(board.page.locator(".header .progress")).to_be_in_viewport(ratio=1)
    # The title is too long to fit, so the project's name has given it all its room.
    assert board.page.locator(".header .project").evaluate("(name) => name.clientWidth") == 0


def test_numbered_steps_keep_their_numbers_around_code(board):
    board.open_plan([{"text": "First", "description": "1. Build\n\n```\nmake\n```\n\n2. Run"}])
    board.row("First").click()
    expect(board.panel.locator("ol").last).to_have_attribute("start", "2")


def test_a_drag_that_can_change_nothing_says_why(board):
    board.open_plan(["First", "Second"])
    board.press("v")
    board.shows("Waiting 0", "Ready 2", "First", "Second", "Claimed 0", "Done 0")
    board.drag(board.row("Second"), board.row("First"), 0.2)
    expect(board.toast).to_contain_text("switch to Rows")
    board.drag(board.row("Second"), board.page.get_by_role("region", name="Waiting"))
    expect(board.toast).to_contain_text("choose what it waits for")
