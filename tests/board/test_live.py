"""What the person is doing survives other writers, and a server that stops."""

import re

from playwright.sync_api import expect

CARET = "box => [box.value, box.selectionStart]"


def edit(book, task, **fields):
    book.update([{"op": "edit", "task": task, **fields}])


def test_an_agents_writes_leave_typing_focus_and_scroll_alone(board):
    board.open_plan([f"Task {n}" for n in range(50)])
    board.row("Task 40").click()
    board.panel.get_by_role("button", name="Add a description").click()
    board.page.keyboard.type("Half a thought")
    board.press("ArrowLeft", "ArrowLeft")
    top = board.row("Task 40").bounding_box()["y"]
    board.agent.add(["Ahead of all", "And another"], list="Plan", before="t1")
    edit(board.agent, "t41", priority="high")
    edit(board.agent, "t42", text="Renamed")
    expect(board.row("Renamed")).to_be_visible()
    expect(board.panel.get_by_title("Priority")).to_have_text("High")
    box = board.panel.get_by_role("textbox", name="Description")
    expect(box).to_be_focused()
    assert box.evaluate(CARET) == ["Half a thought", 12]
    assert board.row("Task 40").bounding_box()["y"] == top
    board.press("Control+Enter")
    board.eventually(
        board.stored("description", "priority", ids=["t41"]), [("Half a thought", "high")]
    )


def test_a_row_stays_while_it_is_typed_in(board):
    board.open_plan(["First", "Second"])
    board.press("j", "e")
    board.page.keyboard.type(" and")
    board.agent.update([{"op": "move", "task": "t1", "list": "Other"}])
    expect(board.sidebar.get_by_role("link", name="Other 1")).to_be_visible()
    board.page.keyboard.type(" best")
    board.press("Enter")
    board.shows("Second")
    board.eventually(board.stored("text", list="Other"), ["First and best"])


def test_a_field_changed_meanwhile_is_reported_and_the_text_is_kept(board):
    board.open_plan(["First"])
    board.row("First").click()
    title = board.panel.get_by_role("textbox", name="Title")
    for theirs, answer, kept in [("Theirs", "Keep mine", "Mine"), ("Again", "Use theirs", "Again")]:
        title.fill("Mine" if answer == "Keep mine" else "Mine too")
        edit(board.agent, "t1", text=theirs)
        expect(board.panel.get_by_role("alert")).to_contain_text(theirs)
        board.press("Enter")
        expect(title).to_have_value(re.compile("Mine"))
        assert board.stored("text")() == [theirs]
        board.panel.get_by_role("button", name=answer).click()
        board.eventually(board.stored("text"), [kept])
        expect(title).to_have_value(kept)


def test_a_conflict_that_the_page_has_not_heard_of_is_refused_by_the_book(board):
    board.page.route("**/api/live", lambda route: None)
    board.open_plan(["First"])
    board.press("j", "e")
    board.page.keyboard.type(" of mine")
    edit(board.agent, "t1", text="Theirs")
    board.press("Enter")
    expect(board.page.get_by_role("alert")).to_contain_text("Theirs")
    expect(board.page.get_by_role("textbox", name="Title")).to_have_value("First of mine")
    assert board.stored("text")() == ["Theirs"]


def test_nothing_typed_is_lost_while_the_server_is_unreachable(board_on_each_database):
    board = board_on_each_database
    board.open_plan(["First"])
    board.row("First").click()
    note = board.panel.get_by_role("textbox", name="Add a note")
    note.wait_for()
    board.server.stop()
    expect(board.page.get_by_text("What you type is kept here")).to_be_visible()
    board.row("First").get_by_role("checkbox").click()
    expect(board.toast).to_contain_text("does not answer")
    expect(board.row("First").get_by_role("checkbox")).not_to_be_checked()
    for box, text in [(note, "A note"), (board.capture, "Second")]:
        box.fill(text)
        board.press("Enter")
        expect(box).to_have_value(text)
    board.agent.add("Filed meanwhile", list="Plan")
    board.server.start()
    board.shows("First", "Filed meanwhile")
    expect(board.page.get_by_text("What you type is kept here")).to_be_hidden()
    expect(note).to_have_value("A note")
    board.page.reload()
    board.capture.press("Enter")
    board.shows("First", "Filed meanwhile", "Second")


def test_a_hidden_tab_closes_its_stream_and_catches_up_when_shown(board):
    hide = """hidden => {
      Object.defineProperty(document, "hidden", { value: hidden, configurable: true });
      document.dispatchEvent(new Event("visibilitychange"));
    }"""
    board.open_plan(["First"])
    with board.page.expect_event("requestfailed", lambda request: request.url.endswith("/live")):
        board.page.evaluate(hide, True)
    board.agent.add("Second", list="Plan")
    board.page.evaluate(hide, False)
    board.shows("First", "Second")
