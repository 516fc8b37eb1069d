"""What was typed and not saved is kept, marked, and its writer's alone."""

from playwright.sync_api import expect


def another_tab(board):
    tab = board.page.context.new_page()
    tab.goto(board.page.url)
    return tab


def test_unfinished_texts_outlive_their_tab_and_are_marked(board):
    board.open_plan(["First"])
    tab = another_tab(board)
    tab.get_by_label("New task").fill("Half a task")
    tab.locator(".row").click()
    tab.get_by_label("Add a note").fill("Half a note")
    tab.get_by_role("button", name="Add a description").click()
    tab.keyboard.type("Half a thought")
    tab.close()
    board.eventually(lambda: board.page.evaluate("navigator.locks.query()")["held"][1:], [])
    board.page.reload()
    expect(board.capture).to_have_value("Half a task")
    expect(board.row("First")).to_contain_text("Unsaved")
    board.row("First").locator(".title").click()
    expect(board.panel.get_by_label("Description")).to_have_value("Half a thought")
    expect(board.panel.get_by_label("Add a note")).to_have_value("Half a note")
    expect(board.page.locator(".unsaved:visible")).to_have_count(3)
    board.audit()
    board.panel.get_by_label("Description").click()
    board.button("Discard").click()
    expect(board.button("Add a description")).to_be_visible()
    assert board.stored("description")() == [""]


def test_two_tabs_keep_their_own_drafts_of_one_box(board):
    board.open_plan(["First"])
    board.capture.fill("Here")
    tab = another_tab(board)
    tab.get_by_label("New task").press_sequentially("There")
    for page, text in [(board.page, "Here"), (tab, "There")]:
        page.reload()
        expect(page.get_by_label("New task")).to_have_value(text)
    tab.get_by_label("New task").press("Enter")
    board.page.reload()
    board.shows("First", "There")
    expect(board.capture).to_have_value("Here")


def test_a_title_whose_save_was_lost_is_there_after_a_reload(board):
    board.open_plan(["First"])
    board.page.route("**/api/update-many", lambda route: None)
    board.page.keyboard.type("je and best\n")
    board.shows("First and best")
    board.page.reload()
    expect(board.page.get_by_label("Title")).to_have_value("First and best")
    expect(board.page.locator(".row")).to_contain_text("Unsaved")


def test_typing_goes_on_from_a_text_that_is_still_being_saved(board):
    board.open_plan(["First"])
    board.page.route("**/api/update-many", lambda route: None)
    for words in ("One", " two"):
        board.row("First").locator(".id").click()
        board.panel.locator(".description").get_by_role("button").click()
        board.page.keyboard.type(words)
        board.press("Control+Enter", "Escape")
        expect(board.panel).to_be_hidden()
    board.page.reload()
    board.row("First").locator(".id").click()
    expect(board.panel.get_by_role("textbox", name="Description")).to_have_value("One two")


def test_drafts_go_with_their_writer(board):
    def stored():
        return board.page.evaluate("JSON.stringify([localStorage, sessionStorage])")

    def type_as(token):
        board.page.get_by_label("Token").fill(token)
        board.press("Enter")
        expect(board.capture).to_have_value("")
        board.capture.fill("Secret")
        assert "Secret" in stored()

    board.machine.open(cwd=board.machine.repository("shop"), real_time=True).add("Shared")
    tokens = [board.machine.json("tokens", "add", name)["token"] for name in ("first", "second")]
    board.page.goto(board.server.url)
    type_as(tokens[0])
    board.machine.run("tokens", "revoke", "first")
    board.page.get_by_label("Token").wait_for()
    assert "Secret" not in stored()
    type_as(tokens[1])
    with board.page.expect_event("load"):
        board.page.goto(board.server.link)  # the owner's, with no signing out
    board.server.link = None
    expect(board.capture).to_have_value("")
    assert "Secret" not in stored()
    board.capture.fill("Mine")
    board.open()
    board.page.reload()
    expect(board.capture).to_have_value("Mine")
