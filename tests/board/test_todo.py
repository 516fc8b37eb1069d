import re
from operator import attrgetter

from playwright.sync_api import expect

PLAN = [
    {"text": "Sketch", "group": "Design"},
    {"text": "Review", "group": "Design"},
    {"text": "Code", "group": "Build"},
    {"text": "Test", "group": "Build"},
]


def test_a_plan_filed_by_another_process_lands_on_the_empty_board(board_on_each_database):
    board = board_on_each_database
    board.open()
    expect(board.page.get_by_text("duebook connect")).to_be_visible()
    agent = board.machine.agent(cwd=board.machine.repository("shop"))
    agent.call("backlog_add", tasks=PLAN, list="Sprint 12", create_list=True)
    board.shows("Design", "Sketch", "Review", "Build", "Code", "Test")
    expect(board.sidebar.get_by_role("heading", name="shop")).to_be_visible()
    expect(board.sidebar.get_by_role("link", name="Sprint 12 4")).to_be_visible()
    assert board.page.errors == []


def test_one_line_adds_a_task_and_its_parsed_fields_are_shown_first(board):
    board.open_plan(PLAN)
    board.press("n")
    board.page.keyboard.type("Pay the bill 2031-05-04 9:30 #home !high")
    reading = board.page.locator(".parsed-fields .chip")
    expect(reading).to_have_text([re.compile("Sun.*4 May 2031 09:30"), "High", "home"])
    board.press("Enter")
    board.page.keyboard.type("Plan for friday")
    board.page.get_by_role("button", name="Keep it all as the title").click()
    board.press("Enter")
    board.page.get_by_role("button", name="Add to Design").click()
    board.capture.fill("- One\n- Two")
    board.press("Enter")
    board.shows(
        *("Design", "Sketch", "Review", "One", "Two", "Build", "Code", "Test"),
        *("No step", "Pay the bill", "Plan for friday"),
    )
    assert board.stored("due", "priority", "tags")()[-2:] == [
        ("2031-05-04T09:30:00+02:00", "high", ["home"]),
        (None, None, []),
    ]


def test_ticking_folding_and_undoing(board):
    board.open_plan(PLAN)
    board.row("Sketch").get_by_role("checkbox").click()
    board.shows("Design", "Review", "Build", "Code", "Test")
    expect(board.page.locator(".heading").first).to_contain_text("1 of 2")
    board.page.get_by_role("button", name="Show 1 completed").click()
    expect(board.row("Sketch").get_by_role("checkbox")).to_be_checked()
    board.press("Control+z")
    expect(board.row("Sketch").get_by_role("checkbox")).not_to_be_checked()
    board.toast.get_by_role("button", name="Redo").click()
    board.eventually(board.stored("text"), ["Review", "Code", "Test"])
    board.page.get_by_role("button", name="Build", exact=True).click()
    board.page.reload()
    board.shows("Design", "Review", "Build")


def test_the_keyboard_edits_orders_and_moves(board):
    board.open_plan(PLAN)
    board.press("ArrowDown", "e")
    board.page.keyboard.type(" it")
    board.press("Enter", "p", "Alt+ArrowDown", "Alt+ArrowDown")
    board.shows("Design", "Review", "Build", "Sketch it", "Code", "Test")
    expect(board.row("Sketch it")).to_be_focused()
    board.press("Shift+ArrowDown", "Alt+ArrowDown")
    board.eventually(board.stored("text"), ["Review", "Test", "Sketch it", "Code"])
    board.press("s")
    board.choose("Launch")
    board.shows("Design", "Review", "Build", "Test", "Launch", "Sketch it", "Code")
    board.press("m")
    board.choose("personal")
    board.shows("Design", "Review", "Build", "Test")
    moved = board.stored("text", "pinned", list="Personal")
    board.eventually(moved, [("Sketch it", True), ("Code", False)])
    board.press("Space")  # the cursor has passed to the nearest row
    board.eventually(board.stored("text", list="Plan"), ["Review"])


def test_dragging_between_rows_steps_and_lists(board):
    board.open_plan(PLAN)
    board.drag(board.row("Test"), board.row("Sketch"), 0.2)
    board.shows("Design", "Test", "Sketch", "Review", "Build", "Code")
    board.drag(board.row("Test"), board.row("Review"), 0.8)
    order = [("Sketch", "Design"), ("Review", "Design"), ("Test", "Design"), ("Code", "Build")]
    board.eventually(board.stored("text", "group"), order)
    expect(board.panel).to_be_hidden()
    for text in ("Sketch", "Code"):
        board.row(text).click(modifiers=["Control"])
    expect(board.page.get_by_role("toolbar")).to_contain_text("2 selected")
    board.drag(board.row("Code"), board.sidebar.get_by_role("link", name="Other"))
    board.eventually(board.stored("text", list="Other"), ["Sketch", "Code"])


def test_more_tasks_than_a_page_or_a_batch(board):
    board.open_plan([f"Task {n}" for n in range(200)])
    board.agent.add([f"Task {n}" for n in range(200, 250)], list="Plan")
    rows = board.page.locator(".row")
    for count in (60, 120, 240):
        expect(rows).to_have_count(count)
        board.page.locator(".page").evaluate("page => page.scrollTo(0, page.scrollHeight)")
    expect(rows).to_have_count(250)
    board.press("Control+a", "Delete")
    board.eventually(board.stored("id"), [])
    board.press("Control+z")
    expect(rows).to_have_count(250)


def test_search_archive_restore_and_delete_permanently(board):
    board.open_plan(PLAN)
    board.press("j", "Delete", "Delete")
    board.shows("Build", "Code", "Test")
    board.press("/")
    board.page.keyboard.type("cod")
    board.shows("Code")
    board.press("ArrowDown")
    expect(board.row("Code")).to_be_focused()
    board.press("5")
    board.shows("Sketch", "Review")
    board.row("Sketch").get_by_role("button", name="Restore").click()
    board.shows("Review")
    board.press("j", "Shift+Delete")
    board.dialog.get_by_role("button", name="Cancel").click()
    board.press("Shift+Delete")
    board.dialog.get_by_role("button", name="Delete permanently").click()
    board.eventually(board.stored("text", archived=True), [])
    assert board.stored("text")() == ["Sketch", "Code", "Test"]


def test_lists_are_created_renamed_coloured_and_removed(board):
    board.open()
    board.press("Shift+N")
    board.page.keyboard.type("Other\n")
    expect(board.dialog.get_by_role("alert")).to_contain_text("is taken")
    expect(board.dialog.get_by_role("combobox")).to_have_value("Other")
    board.choose("Garden")
    expect(board.page.get_by_role("heading", level=1)).to_have_text("Garden")
    board.command("rename")
    board.choose("Orchard")
    board.command("list's colour")
    board.choose("pink")
    board.command("each step wait")
    last = attrgetter("name", "color", "steps_in_order")
    board.eventually(lambda: last(board.book.lists()[-1]), ("Orchard", "#ec4899", True))
    board.book.add("Prune", list="Orchard")
    board.command("remove the list")
    board.eventually(board.stored("text", archived=True), ["Prune"])
    board.toast.get_by_role("button", name="Undo").click()
    board.eventually(board.stored("text", "list_name"), [("Prune", "Orchard")])


def test_the_panel_edits_every_part_of_a_task(board):
    board.open_plan(PLAN)
    board.row("Code").click()
    panel = board.panel
    panel.get_by_role("button", name="Add a description").click()
    board.page.keyboard.type("Use **bold** moves")
    board.press("Control+Enter")
    expect(panel.locator(".markdown strong")).to_have_text("bold")
    for name, text in [("Due date", "2031-05-04"), ("Reminder", "1 hour"), ("Priority", "low")]:
        panel.get_by_title(name).click()
        board.choose(text)
    for name, text in [("Add a tag", "api"), ("Wait for a task", "review")]:
        panel.get_by_title(name).click()
        board.choose(text)
    panel.get_by_role("textbox", name="Add a note").fill("Mind the cache")
    board.press("Enter")
    panel.get_by_role("textbox", name="Title").fill("Code it")
    board.press("Enter")
    fields = board.stored("text", "due", "alarm_minutes_before", "priority", "tags", ids=["t3"])
    board.eventually(fields, [("Code it", "2031-05-04", 60, "low", ["api"])])
    expect(panel.locator(".note")).to_contain_text("Mind the cache")
    expect(panel.locator(".revision").last).to_contain_text(re.compile("Claude Code.*filed"))
    expect(board.row("Code it")).to_contain_text("Waits for t2")
    board.row("Review").click()
    expect(panel.get_by_role("textbox", name="Title")).to_have_value("Review")
    panel.get_by_title("Wait for a task").click()
    board.page.keyboard.type("t3\n")
    expect(board.dialog.get_by_role("alert")).to_contain_text("would wait for each other")
    board.press("Escape")
    board.row("Code it").click()
    panel.get_by_role("button", name="Remove Review").click()
    board.eventually(board.stored("after", ids=["t3"]), [[]])


def test_rows_and_columns_say_what_is_ready_waiting_and_claimed(board):
    board.open_plan(["Sketch", {"text": "Code", "after": ["#1"]}, "Test"])
    board.agent.update([{"op": "claim", "task": "t1"}])
    item = {"content": "Draw", "priority": "low", "status": "pending"}
    board.agent.todo_write([{**item, "id": 1, "status": "completed"}, {**item, "id": 2}])
    facts = ["Claude Code · 1 of 2", "Waits for t1", "Ready"]
    expect(board.page.locator(".row .metadata")).to_have_text(facts)
    board.press("v")
    board.shows("Waiting 1", "Code", "Ready 1", "Test", "Claimed 1", "Sketch", "Done 0")
    board.drag(board.row("Sketch"), board.page.get_by_role("region", name="Done"))
    board.shows("Waiting 0", "Ready 2", "Code", "Test", "Claimed 0", "Done 1", "Sketch")
    board.drag(board.row("Test"), board.page.get_by_role("region", name="Claimed"))
    expect(board.row("Test")).to_contain_text("You")


def test_today_gathers_from_all_lists_and_offers_to_reschedule(board):
    board.book.add([{"text": "Late", "due": "2020-01-01"}, {"text": "Later", "due": "+9d"}])
    board.book.add([{"text": "Kept in sight", "pinned": True}], list="Other")
    board.open()
    board.capture.fill("Now")
    board.press("Enter")
    board.shows("Overdue", "Late", "Due today", "Now", "Pinned", "Kept in sight")
    board.page.get_by_role("button", name="Reschedule").click()
    board.choose("+3d")
    board.shows("Due today", "Now", "Pinned", "Kept in sight")
    board.press("Control+k")
    board.choose("later")
    expect(board.panel.get_by_role("textbox", name="Title")).to_have_value("Later")
    board.press("3", "Control+4")
    board.shows("Late", "Later", "Now")


def test_checklists_advance_and_the_feed_undoes_an_agents_change(board):
    board.open("agents")
    item = {"id": 1, "content": "Read the code", "priority": "low", "status": "in_progress"}
    board.agent.todo_write([item, {**item, "id": 2, "content": "Fix it", "status": "pending"}])
    card = board.page.locator(".conversation")
    expect(card).to_contain_text("0 of 2")
    board.agent.todo_write([{"id": 1, "status": "completed"}], merge=True)
    expect(card).to_contain_text("1 of 2")
    board.agent.add(PLAN)
    filing = board.page.locator(".revision", has_text="filed")
    expect(filing).to_contain_text("and 1 more")
    filing.get_by_role("button", name="Undo").click()
    board.eventually(board.stored("id"), [])
    expect(filing).to_contain_text("Undone")


def test_a_step_is_renamed_with_its_done_and_archived_tasks(board):
    board.open_plan([*PLAN, {"text": "Ship", "group": "Build"}])
    board.agent.update([{"op": "complete", "task": "t3"}, {"op": "remove", "task": "t5"}])
    board.page.get_by_role("button", name="Build", exact=True).click()
    board.page.get_by_role("button", name="Rename the step").last.click()
    board.choose("Make")
    board.shows("Design", "Sketch", "Review", "Make")
    groups = board.stored("group", ids=["t2", "t3", "t4", "t5"])
    assert groups() == ["Design", "Make", "Make", "Make"]
    board.press("j", "Shift+S")
    board.choose("Think")
    board.shows("Think", "Sketch", "Review", "Make")
    board.press("Control+z", "Control+z")
    board.eventually(groups, ["Design", "Build", "Build", "Build"])
