"""Calendars on the board, with a real CalDAV server and a feed."""

import pytest
from playwright.sync_api import expect

from duebook.book.auth.tokens import AddToken
from duebook.common.caller import SCOPES
from tests.support import caldav
from tests.support.browser import go
from tests.support.caldav import PASSWORD, calendar_text, vevent
from tests.support.waiting import eventually
from tests.support.web_servers import Site

WEEK = "agenda/week/2031-05-05"
PLANNING = vevent(
    "planning", "<b>Planning</b>", "DURATION:PT1H", "LOCATION:Lyon", start="20310505T080000Z"
)


@pytest.fixture
def feed():
    with Site(lambda _: (200, {}, calendar_text(PLANNING).encode())) as site:
        yield site


def dialog(board, name):
    return board.page.get_by_role("dialog", name=name, exact=True)


def test_a_subscription_is_added_coloured_hidden_and_removed_and_stays_read_only(board, feed):
    board.open(WEEK)
    board.button("Calendars").click()
    board.button("Add a calendar").click()
    form = dialog(board, "Add a calendar")
    form.get_by_label("Name", exact=True).fill("<b>Work</b>")
    form.get_by_label("Address").fill(f"{feed.url}/private-token.ics")
    board.button("Connect").click()
    work = board.page.get_by_role("article", name="Work")
    expect(work).to_contain_text("Subscription · read-only · 127.0.0.1")
    work.get_by_role("button", name="Colour").click()
    board.page.get_by_role("option", name="Red").click()
    expect(work.locator(".dot")).to_have_css("--color", "#ef4444")
    board.press("Escape")

    entry = board.page.get_by_role("button", name="Planning")
    for layout in ("month", "upcoming", "week"):
        go(board.page, f"agenda/{layout}/2031-05-05")
        expect(entry).to_have_css("--accent", "#ef4444")
    expect(entry.locator(".resize-handle")).to_have_count(0)
    board.drag(entry, board.page.locator('[data-at="2031-05-06T12:00"]'))
    entry.click()
    expect(board.dialog).to_contain_text("Change it in the calendar “<b>Work</b>”.")
    expect(board.dialog).to_contain_text("Lyon")
    expect(board.dialog.get_by_role("textbox")).to_have_count(0)
    expect(board.toast).to_have_count(0)
    board.audit()
    board.press("Escape")

    board.button("Calendars").click()
    work.get_by_label("Show").click()
    expect(entry).to_have_count(0)
    work.get_by_role("button", name="Remove").click()
    board.dialog.last.get_by_role("button", name="Remove").click()
    expect(work).to_have_count(0)
    assert board.book.events() == []
    assert "private-token" not in board.page.evaluate(
        "JSON.stringify([localStorage, sessionStorage])"
    )


def test_a_failing_calendar_is_pointed_out_and_only_its_owner_manages_it(board, feed):
    board.book.add_calendar("Work", f"{feed.url}/work.ics")
    token = board.book.call(AddToken, name="team", scopes=list(SCOPES), personal=True).token
    warning = board.page.locator(".calendar-warning")
    board.page.goto(f"{board.server.url}/#code={token}")
    expect(board.sidebar).to_be_visible()
    working, feed.answer = feed.answer, lambda _: (200, {}, b"<html>Sign in</html>")
    board.book.sync_calendars()
    expect(warning).to_contain_text("Work · It cannot be synced. Last refreshed: ")
    go(board.page, WEEK)
    expect(board.page.get_by_role("button", name="Planning")).to_be_visible()
    expect(board.button("Calendars")).to_have_count(0)

    board.page.evaluate("localStorage.clear()")
    board.page.reload()
    board.open(WEEK)
    warning.get_by_role("button").click()
    expect(board.dialog).to_contain_text(board.book.calendars()[0].error)
    board.audit()
    feed.answer = working
    board.button("Sync now").click()
    expect(board.dialog).to_contain_text("Nothing new.")
    expect(warning).to_have_count(0)


def test_an_event_goes_in_the_chosen_calendar_of_an_account(board, tmp_path):
    radicale = board.machine.enter_context(caldav.Server("radicale", tmp_path))
    phone = radicale.new_phone("Home")
    phone.another("Club")
    board.open(WEEK)
    board.command("Calendars")
    board.button("Add a calendar").click()
    form = dialog(board, "Add a calendar")
    form.get_by_label("Name", exact=True).fill("Mine")
    form.get_by_label("Address").fill(f"http://127.0.0.1:{radicale.port}")
    form.get_by_label("User name").fill(phone.user)
    form.get_by_label("Password").fill("wrong")
    form.get_by_label("Put new events in this calendar").check()
    board.button("Connect").click()
    expect(form.get_by_role("alert")).to_contain_text("password was refused")
    form.get_by_label("Password").fill(PASSWORD)
    board.button("Connect").click()
    board.button("Home").click()
    expect(form).to_have_count(0)  # the calendar is listed before its first sync is over
    expect(board.page.get_by_label("New events go here")).to_be_checked()
    board.press("Escape")

    board.page.locator('[data-at="2031-05-06T10:30"]').click()
    board.dialog.get_by_label("Title").fill("Retro")
    expect(board.dialog.get_by_label("Calendar")).to_have_value("Home")
    board.button("Save").click()
    eventually(lambda: phone.titles() == ["Retro"])
    board.page.get_by_role("button", name="Retro").click()
    board.dialog.get_by_label("Calendar").select_option(label="Only in duebook")
    board.button("Save").click()
    eventually(lambda: phone.titles() == [])
    assert [(each.title, each.calendar) for each in board.book.events()] == [("Retro", None)]


def test_a_calendar_is_renamed_emptied_on_request_and_connected_again(board, feed):
    many = [vevent(f"old-{number}", "Old", start="20310506T080000Z") for number in range(12)]
    only_planning = feed.answer
    feed.answer = lambda _: (200, {}, calendar_text(PLANNING, *many).encode())
    board.book.add_calendar("Work", f"{feed.url}/work.ics")
    board.open(WEEK)
    board.command("Calendars")
    board.button("Rename the calendar").click()
    board.page.get_by_role("combobox").fill("Office")
    expect(board.page.get_by_role("option", name="Office")).to_be_visible()
    board.press("Enter")
    expect(board.dialog).to_have_count(1)
    office = board.page.get_by_role("article", name="Office")
    expect(office).to_contain_text("13 events")

    feed.answer = only_planning
    board.button("Sync now").press("Enter")
    expect(office.get_by_role("alert")).to_contain_text("would remove many events")
    expect(board.button("Sync now")).to_be_focused()
    board.button("Remove them").click()
    expect(office).to_contain_text("· 1 event")

    board.book.remove_calendar("Office")
    board.book.undo()
    expect(office).to_contain_text("Its address is not on this machine.")
    board.button("Connect again").click()
    dialog(board, "Connect “Office” again").get_by_label("Address").fill(f"{feed.url}/new.ics")
    board.press("Enter")
    expect(office).to_contain_text("Last refreshed")
    assert [(each.events, each.connected) for each in board.book.calendars()] == [(1, True)]
