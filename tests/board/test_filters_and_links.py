"""Filtering a list, assignees, and what a task links to."""

from playwright.sync_api import expect

from tests.support.browser import go


def filter_by(board, text):
    board.press("f")
    board.choose(text)


def test_a_filter_is_kept_in_the_address_and_in_every_layout(board):
    board.open_plan(
        [
            {"text": "Schema", "tags": ["a/b & c"], "assignee": "Codex"},
            {"text": "Form", "tags": ["a/b & c"], "after": ["#1"]},
            {"text": "Invoice", "assignee": "me"},
        ]
    )
    filter_by(board, "#a/b")
    board.shows("Schema", "Form")
    filter_by(board, "waiting")
    board.shows("Form")
    board.page.reload()
    board.shows("Form")
    board.audit()
    board.button("Remove Waiting").click()
    filter_by(board, "codex")
    for layout in ("Columns", "Picture", "Rows"):
        board.button(layout).click()
        expect(board.page.locator(".row .title")).to_have_text(["Schema"])
    board.capture.fill("Index")
    board.press("Enter")
    board.shows("Schema", "Index")
    board.book.update(
        [{"op": "edit", "task": each, "clear": ["assignee"]} for each in ("t1", "t4")]
    )
    board.shows("Nothing matches.")
    board.button("Clear the filter").click()
    filter_by(board, "you")
    board.shows("Invoice")
    board.page.go_back()
    board.shows("Schema", "Form", "Invoice", "Index")


def test_select_all_takes_what_the_filter_lets_through_beyond_the_loaded_rows(board):
    tasks = [{"text": f"Task {n}", "tags": ["odd"] if n % 2 else []} for n in range(180)]
    board.open_plan([*tasks, {"text": "Folded away", "tags": ["odd"], "start": "someday"}])
    filter_by(board, "odd")
    expect(board.page.locator(".row .title").first).to_have_text("Task 1")
    board.press("Control+a", "Delete")
    expect(board.toast).to_contain_text("90 tasks archived")
    assert board.stored("text", tags=["odd"])() == ["Folded away"]


def test_an_assignee_and_a_link_are_set_in_the_panel_and_shown_on_the_row(board):
    board.open_plan(["Fix", "Plain"])
    board.press("j", "@")
    board.choose("Codex")
    board.press("Enter")
    board.panel.get_by_role("button", name="Link").click()
    board.dialog.get_by_role("combobox").fill("javascript:alert(1)")
    board.press("Enter")
    expect(board.dialog.get_by_role("alert")).to_contain_text("http")
    board.choose("www.example.com/issues/7")
    expect(board.row("Fix").locator(".metadata > *")).to_have_text(["example.com", "Codex"])
    link = board.row("Fix").get_by_role("link")
    expect(link).to_have_attribute("href", "https://www.example.com/issues/7")
    expect(link).to_have_attribute("rel", "noopener noreferrer")
    expect(board.row("Plain")).to_have_text("Plaint2")
    board.panel.get_by_title("Assignee").click()
    board.choose("you")
    board.button("Change the link").click()
    board.choose("")
    board.eventually(board.stored("assignee", "url"), [("me", None), (None, None)])


def test_tasks_lead_to_where_they_were_found_and_to_the_ids_in_their_texts(board):
    board.open_plan(["Checkout", "Basket"])
    board.agent.update([{"op": "claim", "task": "t1"}])
    board.agent.add([{"text": "Rounding", "description": "As in t2, not `t1`."}], list="Plan")
    title = board.panel.get_by_role("textbox", name="Title")
    board.row("Rounding").locator(".title").click()
    board.panel.locator(".properties > div", has_text="Found in").get_by_text("Checkout").click()
    board.panel.locator(".properties > div", has_text="Led to").get_by_text("Rounding").click()
    expect(title).to_have_value("Rounding")
    expect(board.panel.locator(".description a")).to_have_text(["t2"])
    board.panel.get_by_role("link", name="t2").press("Enter")
    expect(title).to_have_value("Basket")
    expect(board.page.get_by_role("heading", level=1)).to_have_text("Plan")


def test_the_archive_shows_why_a_task_was_removed(board):
    board.open_plan(["Fax support", "Other"])
    board.press("j")
    board.command("with a reason")
    board.choose("Nobody has a <b>fax</b>")
    board.shows("Other")
    go(board.page, "archive")
    expect(board.row("Fax support")).to_contain_text("Nobody has a <b>fax</b>")
    board.row("Fax support").locator(".title").click()
    expect(board.panel.locator(".banner")).to_contain_text("Nobody has a <b>fax</b>")
    board.audit()


def test_no_key_acts_on_the_rows_from_before_a_filter_whose_reply_is_late(board, network):
    board.open_plan([{"text": "Obsolete", "tags": ["old"]}, "Wanted"])
    with network.holding("steps"):
        filter_by(board, "#old")
        expect(board.button("Remove old")).to_be_visible()
        board.press("Control+a", "Delete")
    board.shows("Obsolete")
    board.press("Control+a", "Delete")
    board.eventually(board.stored("text"), ["Wanted"])


def test_the_agents_at_work_are_offered_as_assignees(board):
    board.open_plan(["Fix", "Held"])
    board.agent.update([{"op": "claim", "task": "t2"}])
    board.press("j", "@")
    board.choose("cla")
    board.eventually(board.stored("assignee"), ["Claude Code", None])
