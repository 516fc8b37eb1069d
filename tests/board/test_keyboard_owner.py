"""Keys go where the person means them to, and act on the task that the person sees."""

from playwright.sync_api import expect

from tests.support.browser import go

SHORTCUTS = "cap x"
"""As shortcuts, these would claim, pin, complete and select."""


def untouched(board, **options):
    tasks = board.book.tasks(include_done=True, **options)
    assert tasks
    assert [task.text for task in tasks if task.done or task.pinned or task.claimed_by] == []


def start_note(board, row):
    board.row(row).click()
    note = board.panel.get_by_role("textbox", name="Add a note")
    note.click()
    board.page.keyboard.type("Half ")
    return note


def remove_plan(board):
    board.server.call(
        "change-lists", ops=[{"op": "list.remove", "list": "Plan", "archive_tasks": True}]
    )
    expect(board.sidebar.get_by_role("link", name="Plan")).to_have_count(0)


def test_a_note_keeps_its_text_and_focus_when_its_list_is_removed(board):
    board.book.add([{"text": "Bystander", "due": "today"}])
    board.open_plan(["First"])
    note = start_note(board, "First")
    remove_plan(board)
    expect(board.panel).to_contain_text("This task is in the archive")
    board.page.keyboard.type(SHORTCUTS)
    expect(note).to_have_value(f"Half {SHORTCUTS}")
    untouched(board)


def test_a_note_keeps_its_text_and_focus_when_its_task_is_undone(board):
    board.open_plan(["Bystander"])
    filing = board.agent.add("Doomed", list="Plan").revision
    note = start_note(board, "Doomed")
    board.book.undo(filing)
    expect(board.panel.get_by_role("alert")).to_contain_text("not there any more")
    board.page.keyboard.type(SHORTCUTS)
    expect(note).to_have_value(f"Half {SHORTCUTS}")
    board.audit()
    board.page.reload()
    board.shows("Bystander")
    board.command("unsaved texts")
    board.choose("half")
    expect(board.panel.locator(".unsent")).to_have_text(f"Half {SHORTCUTS}")
    untouched(board)


def test_a_new_task_for_a_removed_list_goes_to_another(board):
    board.open_plan(["First"])
    board.press("n")
    board.page.keyboard.type("Buy a ")
    remove_plan(board)
    expect(board.page.get_by_role("alert")).to_contain_text("not there any more")
    board.page.keyboard.type(f"{SHORTCUTS}\n")
    board.choose("personal")
    board.eventually(board.stored("text", "list_name"), [(f"Buy a {SHORTCUTS}", "Personal")])


def test_a_refused_title_keeps_the_keys(board):
    board.open_plan(["First"])
    title = board.page.get_by_role("textbox", name="Title")
    board.page.route("**/api/update-many", lambda route: route.abort())
    for opening, refused, reason in [("e", "", "empty"), ("Enter", "Lost ", "does not answer")]:
        board.row("First").focus()
        board.press("j", opening)
        title.fill(refused)
        board.press("Enter")
        expect(board.page.locator(".field").get_by_role("alert")).to_contain_text(reason)
        expect(title).to_be_focused()
        board.page.keyboard.type(SHORTCUTS)
        expect(title).to_have_value(refused + SHORTCUTS)
        board.press("Escape")
    untouched(board)


def test_keys_for_a_box_that_has_closed_do_nothing_until_escape(board, network):
    board.open_plan(["First"])
    board.press("j", "#")
    with network.holding("update-many"):
        board.page.keyboard.type("ops\nn")
    expect(board.dialog).to_be_hidden()
    board.page.keyboard.type(SHORTCUTS)
    expect(board.toast).to_contain_text("Press Esc")
    board.press("Escape", "!")
    board.choose("high")
    board.eventually(board.stored("tags", "priority"), [(["ops"], "high")])
    untouched(board)


def test_a_steps_name_can_be_typed_before_the_steps_have_loaded(board, network):
    board.open_plan(["First"])
    board.press("j")
    with network.holding("steps"):
        board.page.keyboard.type(f"s{SHORTCUTS}\n")
    board.eventually(board.stored("group"), [SHORTCUTS])
    untouched(board)


def test_the_cursor_does_not_pass_on_when_someone_else_takes_its_row(board):
    board.open_plan(["First", "Second", "Third"])
    board.press("j", "j")
    board.agent.update([{"op": "complete", "task": "t2"}])
    expect(board.toast).to_contain_text("“Second” has left this view")
    board.press("Space", "j", "p")
    board.eventually(board.stored("text", "pinned"), [("First", False), ("Third", True)])


def test_a_menu_acts_on_the_task_that_it_was_opened_for(board):
    board.open_plan(["First", "Second"])
    board.row("First").click(button="right")
    board.agent.update([{"op": "move", "task": "t1", "list": "Other"}])
    board.shows("Second")
    board.choose("pin")
    board.eventually(lambda: [task.text for task in board.book.tasks() if task.pinned], ["First"])


def test_a_late_reply_to_an_addition_leaves_the_cursor_alone(board, network):
    board.open_plan(["First"])
    with network.holding("add"):
        board.page.keyboard.type("nSecond\n")
        board.press("Escape", "j")
    board.shows("First", "Second")
    board.press("p")
    board.eventually(board.stored("pinned"), [True, False])


def test_the_panel_never_shows_one_task_while_another_is_selected(board):
    board.open_plan(["A", "B", "C"])
    board.row("A").click()
    for _ in range(2):
        board.row("C").click(modifiers=["Control"])
    expect(board.page.locator(".row.selected .title")).to_have_text(["A"])
    expect(board.panel).to_be_hidden()
    board.row("C").click()
    board.panel.get_by_role("button", name="More").click()
    board.choose("archive")
    board.eventually(board.stored("text"), ["A", "B"])


def test_enter_in_the_palette_waits_for_the_results_of_what_was_typed(board, network):
    board.open_plan(["Apple", "Pear"])
    board.press("Control+k")
    board.dialog.get_by_role("combobox").fill("apple")
    expect(board.dialog.get_by_role("option")).to_contain_text(["Apple"])
    with network.holding("tasks"):
        board.dialog.get_by_role("combobox").fill("pear")
        board.press("Enter", "Enter")
    expect(board.panel.get_by_role("textbox", name="Title")).to_have_value("Pear")


def test_a_task_opened_from_the_palette_has_the_keys_and_its_row_is_in_sight(board):
    tasks = [{"text": f"Task {n}", "group": f"Step {n // 50}"} for n in range(150)]
    board.open_plan([*tasks, {"text": "Needle", "group": "Step 2"}, "Finished"])
    board.agent.update([{"op": "complete", "task": "t152"}])
    board.button("Step 1").click()
    for text in ("Needle", "Task 77", "Finished"):
        go(board.page, "today")
        board.sidebar.get_by_role("link", name="Plan").click()
        board.command(text)
        expect(board.panel).to_be_focused()
        expect(board.row(text)).to_be_in_viewport()
    board.press("Space")
    board.eventually(board.stored("done", ids=["t152"]), [False])


def test_the_first_click_after_typing_a_description_counts(board):
    board.open_plan(["First"])
    board.row("First").click()
    board.button("Add a description").click()
    board.page.keyboard.type("In detail")
    board.panel.get_by_title("Due date").click(delay=100)
    expect(board.dialog).to_contain_text("Due date")
    board.eventually(board.stored("description"), ["In detail"])
