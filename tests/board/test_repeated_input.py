"""A double click or a held key acts once, and not also on what takes the first one's place."""

from playwright.sync_api import expect


def double_click(board, control, until):
    """The second click comes once the page has changed."""
    control.hover()
    for count in (1, 2):
        board.page.mouse.down(click_count=count)
        board.page.mouse.up(click_count=count)
        until()


def test_a_double_click_restores_one_task(board):
    board.agent.add(["First", "Second"])
    board.book.update([{"op": "remove", "task": task} for task in ("t1", "t2")])
    board.open("archive")
    rows = board.page.locator(".row")
    expect(rows).to_have_count(2)
    restore = rows.first.get_by_role("button", name="Restore")
    double_click(board, restore, lambda: expect(rows).to_have_count(1))
    board.press("Control+z")
    expect(board.toast).to_contain_text("Undone")
    assert board.book.tasks() == []


def test_a_double_click_removes_one_tag(board):
    board.open_plan([{"text": "First", "tags": ["t1", "t2"]}])
    board.row("First").click()
    tags = board.panel.locator(".chip")
    double_click(board, board.button("Remove t1"), lambda: expect(tags).to_have_text(["t2"]))
    board.press("p")
    board.eventually(board.stored("tags", "pinned"), [(["t2"], True)])


def test_a_held_key_moves_the_cursor_on_but_archives_one_task(board):
    board.open_plan(["First", "Second", "Third", "Fourth"])
    for key in ("ArrowDown", "Delete"):
        for _ in range(2):
            board.page.keyboard.down(key)
        board.page.keyboard.up(key)
    board.press("p")
    pinned = [("First", False), ("Third", True), ("Fourth", False)]
    board.eventually(board.stored("text", "pinned"), pinned)
