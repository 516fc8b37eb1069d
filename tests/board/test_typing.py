"""Other keyboards, input methods, and text that must stay in sight."""

from playwright.sync_api import expect


def key_down(board, **event):
    board.page.locator(":focus").dispatch_event("keydown", event)


def test_an_input_methods_enter_and_escape_are_its_own(board):
    board.open_plan(["First"])
    method = board.page.context.new_cdp_session(board.page)
    for opening, text in [("n", "报告"), ("e", "任务"), ("#", "工作")]:
        board.press(opening)
        box = board.page.locator(":is(textarea, input):focus")
        box.wait_for()
        method.send(
            "Input.imeSetComposition", {"text": "j", "selectionStart": 1, "selectionEnd": 1}
        )
        key_down(board, key="Enter", isComposing=True)
        key_down(board, key="Escape", isComposing=True)
        method.send("Input.insertText", {"text": text})
        key_down(board, key="Enter", keyCode=229)  # as Safari sends it
        assert box.input_value().endswith(text)
        board.press("Enter")
        if opening == "n":
            board.row(text).wait_for()
            board.press("Escape")
    board.eventually(board.stored("text", "tags"), [("First", []), ("报告任务", ["工作"])])


def test_a_symbols_shortcut_works_whatever_modifiers_type_it(board):
    board.open_plan(["First"])
    board.press("Shift+Digit1", "Shift+Digit2", "Shift+Digit3", "j")
    expect(board.row("First")).to_be_focused()
    for held in ({"ctrlKey": True, "altKey": True}, {"altKey": True, "shiftKey": True}):
        key_down(board, key="#", code="Digit3", **held)
        expect(board.dialog).to_contain_text("Add a tag")
        board.press("Escape")
        expect(board.row("First")).to_be_focused()
    key_down(board, key="&", code="Digit1")
    expect(board.page.get_by_role("heading", level=1)).to_have_text("Today")


def test_a_title_of_any_length_is_whole_in_the_panel(board):
    board.open_plan(["First"])
    board.row("First").click()
    hidden = board.panel.get_by_role("textbox", name="Title").evaluate(
        """(box) => Array.from({ length: 190 }, (_, n) => "i".repeat(n)).filter((text) => {
          box.value = box.parentNode.dataset.text = text;
          return box.scrollHeight > box.clientHeight;
        })"""
    )
    assert hidden == []


def test_cancelling_the_date_cancels_the_reminder(board):
    board.open_plan(["First"])
    board.press("j", "r")
    expect(board.dialog).to_contain_text("Due date")
    board.press("Escape")
    expect(board.row("First")).to_be_focused()
    board.press("p")
    board.eventually(board.stored("pinned"), [True])


def test_leaving_a_field_by_tab_or_click_reaches_the_next(board):
    board.open_plan(["First"])
    board.press("j", "Enter")
    title = board.panel.get_by_role("textbox", name="Title")
    note = board.panel.get_by_role("textbox", name="Add a note")
    title.fill("Renamed")
    board.press("Tab", "Enter")
    board.page.keyboard.type("In detail")
    board.press("Tab")
    expect(board.panel.get_by_title("Due date")).to_be_focused()
    title.click()
    note.click()
    board.page.keyboard.type("a note")
    expect(note).to_have_value("a note")
    board.eventually(board.stored("text", "description"), [("Renamed", "In detail")])


def test_a_toast_offers_to_undo_only_what_it_names(board):
    board.open_plan(["First", "Second"])
    board.press("j", "Delete")
    expect(board.toast).to_contain_text("archived")
    board.press("p")
    board.row("Second").get_by_label("Pinned").wait_for()
    board.agent.add("Third", list="Plan")
    board.shows("Second", "Third")  # so the page has had its own answer
    assert board.toast.count() == 0


def test_a_newcomer_types_one_task_after_another(board):
    board.open()
    board.press("n")
    board.page.keyboard.type("Call tomorrow\n")
    expect(board.sidebar.get_by_role("link", name="In progress 1")).to_be_visible()
    board.page.keyboard.type("Buy milk\n")
    board.shows("Due today", "Buy milk")
    board.press("Control+4")
    board.shows("Call", "Buy milk")
