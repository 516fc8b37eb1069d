"""Subtasks: under their parent, folded, moved by keys and by dragging, and added in the panel."""

from playwright.sync_api import expect

from tests.support.browser import go

FAMILY = [
    "Before",
    "Parent",
    {"text": "One", "parent": "#2"},
    {"text": "Two", "parent": "#2"},
    "After",
]


def has_outline(board, *lines):
    """Expect these titles in the book and on the page, with a dash before each subtask."""
    board.eventually(
        lambda: [f"- {task.text}" if task.parent else task.text for task in board.book.tasks()],
        list(lines),
    )
    titles = """rows => rows.map((row) =>
        (row.matches(".nested") ? "- " : "") + row.querySelector(".title").textContent)"""
    board.eventually(lambda: board.page.locator(".row").evaluate_all(titles), list(lines))


def test_subtasks_stand_under_their_parent_and_fold(board):
    board.open_plan(FAMILY)
    assert board.row("One").bounding_box()["x"] > board.row("Parent").bounding_box()["x"]
    board.agent.update([{"op": "complete", "task": "t3"}])
    board.shows("Before", "Parent", "Two", "After")
    board.audit()
    board.button("1 of 2").click()
    board.shows("Before", "Parent", "After")
    board.page.reload()
    board.shows("Before", "Parent", "After")
    board.press("j", "j", "ArrowRight")
    board.shows("Before", "Parent", "Two", "After")
    board.press("j", "ArrowLeft")
    board.shows("Before", "Parent", "After")
    expect(board.row("Parent")).to_be_focused()
    board.command("Two")
    board.shows("Before", "Parent", "Two", "After")


def test_keys_indent_outdent_and_move_whole_families(board):
    board.open_plan(FAMILY)
    board.press("j", "Alt+ArrowDown")
    has_outline(board, "Parent", "- One", "- Two", "Before", "After")
    board.press(">")
    has_outline(board, "Parent", "- One", "- Two", "- Before", "After")
    board.press("Alt+ArrowUp", "Alt+ArrowUp", "Alt+ArrowUp")
    has_outline(board, "Parent", "- Before", "- One", "- Two", "After")
    board.press("Alt+ArrowDown", "Alt+ArrowDown", "Alt+ArrowDown")
    has_outline(board, "Parent", "- One", "- Two", "- Before", "After")
    board.press("<")
    has_outline(board, "Parent", "- One", "- Two", "Before", "After")
    board.press("k", "k", "k", "Alt+ArrowDown", "Alt+ArrowDown")
    has_outline(board, "Before", "After", "Parent", "- One", "- Two")
    board.press(">")
    expect(board.toast).to_contain_text("A task that has subtasks cannot become one.")
    board.press("Control+z")
    has_outline(board, "Before", "Parent", "- One", "- Two", "After")


def test_dragging_joins_a_family_leaves_it_and_carries_it(board):
    board.open_plan(FAMILY)
    board.drag(board.row("Before"), board.row("Two"), 0.25)
    has_outline(board, "Parent", "- One", "- Before", "- Two", "After")
    board.drag(board.row("One"), board.row("After"), 0.75)
    has_outline(board, "Parent", "- Before", "- Two", "After", "One")
    board.drag(board.row("Parent"), board.row("One"), 0.75)
    has_outline(board, "After", "One", "Parent", "- Before", "- Two")
    left, right = {"x": 60, "y": 18}, {"x": 200, "y": 18}
    board.row("One").drag_to(
        board.row("After"), source_position=left, target_position=right, steps=3
    )
    has_outline(board, "After", "- One", "Parent", "- Before", "- Two")
    board.drag(board.row("Parent"), board.row("After"), 0.25)
    has_outline(board, "Parent", "- Before", "- Two", "After", "- One")
    board.drag(board.row("Parent"), board.row("One"), 0.25)
    has_outline(board, "After", "- One", "Parent", "- Before", "- Two")


def test_a_selection_of_parents_and_subtasks_moves_and_is_archived_as_one(board):
    board.open_plan(FAMILY)
    board.press("j", "j", "Shift+ArrowDown", "Alt+ArrowUp")
    has_outline(board, "Parent", "- One", "- Two", "Before", "After")
    board.press("Control+a", "m")
    board.choose("Personal")
    board.eventually(board.stored("parent", list="Personal"), [None, "t2", "t2", None, None])
    board.press("Control+z")
    has_outline(board, "Parent", "- One", "- Two", "Before", "After")
    board.press("Control+a", "Delete")
    expect(board.toast).to_contain_text("5 tasks archived")
    has_outline(board)


def test_the_panel_adds_subtasks_once_and_keeps_what_was_typed(board, network):
    board.open_plan(["Parent", "Other"])
    board.press("j", "+")
    box = board.panel.get_by_role("textbox", name="Add a subtask")
    expect(box).to_be_focused()
    network.drop_replies("add", 1)
    board.page.keyboard.type("One #api\nTwo\nThree")
    has_outline(board, "Parent", "- One", "- Two", "Other")
    board.page.reload()
    board.row("Parent").locator(".title").click()
    expect(box).to_have_value("Three")
    board.panel.get_by_role("checkbox", name="One").click()
    expect(board.panel.get_by_role("heading", name="Subtasks")).to_have_text("Subtasks 1 of 2")
    expect(board.panel.locator(".state")).to_have_text("Waits for its subtasks")
    board.panel.get_by_role("button", name="Two").click()
    board.panel.get_by_role("button", name="Take out of its parent").click()
    has_outline(board, "Parent", "Two", "Other")
    board.command("Make a subtask of…")
    board.choose("Other")
    has_outline(board, "Parent", "Other", "- Two")
    board.panel.get_by_role("button", name="Other").click()
    expect(box).to_be_visible()
    board.audit()


def test_a_subtask_away_from_its_parent_names_it(board):
    board.open_plan(["Launch", {"text": "Post", "parent": "#1", "due": "today"}])
    expect(board.row("Post").locator(".parent-name")).to_have_count(0)
    board.press("v")
    for view in (None, "today", "search/q=post"):
        if view:
            go(board.page, view)
        expect(board.page.locator("[data-task=t2] .parent-name")).to_have_text("Launch")
    board.audit()


def test_a_family_goes_on_across_pages(board):
    subtasks = [{"text": f"Part {n}", "parent": "#1"} for n in range(100)]
    board.open_plan(["Parent", *subtasks, "After"])
    expect(board.page.locator(".row.nested")).to_have_count(59)
    board.button("Show more").scroll_into_view_if_needed()
    expect(board.page.locator(".row.nested")).to_have_count(100)
    board.button("0 of 100").click()
    board.shows("Parent", "After")


def test_space_on_a_subtasks_tick_in_the_panel_completes_that_one_alone(board):
    board.open_plan(FAMILY)
    board.row("Parent").locator(".title").click()
    board.panel.get_by_role("checkbox", name="One").press("Space")
    board.shows("Before", "Parent", "Two", "After")
    assert board.stored("text")() == ["Before", "Parent", "Two", "After"]
