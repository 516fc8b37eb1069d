"""Search, and the palette."""

from playwright.sync_api import expect

PLAN = ["Sketch the logo", {"text": "Pick a font", "tags": ["design"]}, "Design the API", "Ship"]


def box(board):
    return board.page.get_by_role("textbox", name="Search")


def test_search_is_in_the_sidebar_and_its_words_outlive_a_reload_and_back(board):
    board.open_plan([*PLAN, "50% off / 半价 & more?"])
    board.sidebar.get_by_role("link", name="Search").click()
    expect(box(board)).to_be_focused()
    board.page.keyboard.type("% off / 半价 &")
    board.shows("50% off / 半价 & more?")
    board.page.reload()
    expect(box(board)).to_have_value("% off / 半价 &")
    board.page.keyboard.type(" more")
    board.sidebar.get_by_role("link", name="Today").click()
    expect(box(board)).to_have_count(0)
    board.page.go_back()
    expect(box(board)).to_have_value("% off / 半价 & more")
    board.shows("50% off / 半价 & more?")
    board.press("ArrowDown")
    expect(board.page.locator(".row")).to_be_focused()
    board.press("/")
    expect(box(board)).to_be_focused()
    expect(box(board)).to_have_value("% off / 半价 & more")
    board.page.go_back()
    expect(board.page.get_by_role("heading", level=1)).to_have_text("Plan")


def test_enter_waits_for_the_results_of_what_was_typed(board, network):
    board.open_plan(PLAN)
    board.press("/")
    expect(board.page.locator(".row")).to_have_count(4)
    with network.holding("tasks"):
        box(board).fill("ship")
        board.press("Enter", "Enter")
        expect(box(board)).to_be_focused()
    expect(board.row("Ship")).to_be_focused()
    board.press("Enter")
    expect(board.panel.get_by_role("textbox", name="Title")).to_have_value("Ship")


def test_late_results_do_not_take_the_focus_from_someone_who_types_on(board, network):
    board.open_plan(PLAN)
    board.press("/")
    expect(board.page.locator(".row")).to_have_count(4)
    with network.holding("tasks"):
        box(board).fill("pick")
        board.press("Enter", "Space", "a")
    board.shows("Pick a font")
    board.page.keyboard.type(" font")
    expect(box(board)).to_have_value("pick a font")


def test_the_palette_finds_done_tasks_after_the_open_ones(board, network):
    board.open_plan([*(f"Invoice {n}" for n in range(25)), "Invoice on sales", "Sketch"])
    board.agent.update([{"op": "complete", "task": f"t{n}"} for n in (*range(1, 26), 27)])
    board.press("Control+k")
    board.dialog.get_by_role("combobox").fill("invoice")
    options = board.dialog.get_by_role("option")
    expect(options.first).to_contain_text("Invoice on sales")
    expect(options.nth(1)).to_contain_text("Done · Plan · t1")
    with network.holding("tasks"):
        board.dialog.get_by_role("combobox").fill("sketch")
        board.press("Enter")
    expect(board.panel.get_by_role("textbox", name="Title")).to_have_value("Sketch")


def test_search_finds_a_tag_and_a_task_by_its_number(board):
    board.open_plan(PLAN)
    board.press("/")
    box(board).fill("#design")
    board.shows("Pick a font")
    box(board).fill("t4")
    board.shows("Ship")


def test_a_task_from_the_palette_is_scrolled_to_and_takes_the_keys(board):
    board.agent.add([*(f"Chore {n}" for n in range(90)), "Needle"], list="Plan", create_list=True)
    board.book.add(["Milk"], list="Personal")
    board.open("today")
    board.sidebar.get_by_role("link", name="Personal").click()
    board.shows("Milk")
    board.command("needle")
    expect(board.row("Needle")).to_be_in_viewport()
    board.press("Enter")
    expect(board.page.get_by_role("heading", level=1)).to_have_text("Plan")
    board.press("Space")
    board.eventually(board.stored("done", search="needle", include_done=True), [True])
