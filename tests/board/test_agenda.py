import re
from datetime import UTC, datetime, timedelta

from playwright.sync_api import expect

from tests.support.browser import go, open_page

WEEK = "agenda/week/2031-05-05"  # a Monday


def starts(board, last="2031-05-13"):
    return lambda: [
        (event.title, f"{event.start:%d %H:%M}") for event in board.book.agenda("2031-05-01", last)
    ]


def at(board, moment):
    return board.page.locator(f'[data-at="2031-05-{moment}"]')


def test_an_event_is_created_changed_and_removed(board):
    board.open(WEEK)
    at(board, "06T10:30").click()
    form = board.dialog
    form.get_by_label("Title").fill("Retro")
    form.get_by_label("Ends").fill("2031-05-06T09:00")
    form.get_by_label("Reminder").select_option(label="15 minutes before")
    form.get_by_role("button", name="Save").click()
    expect(form.get_by_role("alert")).to_contain_text("before the start")
    form.get_by_label("Ends").fill("2031-05-06T12:00")
    form.locator("form").evaluate("form => { form.requestSubmit(); form.requestSubmit() }")
    entry = board.page.get_by_role("button", name="Retro")
    entry.click()
    form.get_by_label("Starts").fill("2031-05-07T14:00")
    expect(form.get_by_label("Ends")).to_have_value("2031-05-07T15:30")
    form.get_by_label("Location").fill("Mine")
    board.agent.update_events({"event_id": "e1", "description": "Theirs", "location": "Theirs"})
    form.get_by_role("button", name="Save").click()
    expect(form.get_by_role("alert")).to_contain_text("changed by someone else")
    form.get_by_role("button", name="Keep mine").click()
    board.eventually(starts(board), [("Retro", "07 14:00")])
    (event,) = board.book.agenda("2031-05-07")
    assert (event.location, event.description, event.alarm_minutes_before) == ("Mine", "Theirs", 15)
    expect(entry).to_contain_text("14:00")
    entry.click()
    form.get_by_label("All day").check()
    form.get_by_label("Ends").fill("2031-05-09")
    form.get_by_role("button", name="Save").click()
    expect(at(board, "07").locator(".bar")).to_have_css("--days", "3")
    entry.click()
    form.get_by_role("button", name="Remove").click()
    expect(entry).to_have_count(0)
    board.press("Control+z")
    expect(entry).to_have_count(1)


def test_one_occurrence_or_the_series_is_dragged(board):
    times = {"start": "2031-05-05T10:00", "end": "2031-05-05T10:30"}
    board.book.add_events({"title": "Sync", **times, "recurrence": "weekly"})
    board.open(WEEK)
    entry = board.page.get_by_role("button", name="Sync")
    board.drag(entry, at(board, "06T14:00"))
    board.choose("series")
    board.eventually(starts(board), [("Sync", "06 14:00"), ("Sync", "13 14:00")])
    expect(entry).to_have_count(1)
    board.drag(entry.locator(".resize-handle"), at(board, "06T15:30"))
    board.choose("occurrence")
    ends = [(16, 0), (14, 30)]
    agenda = board.book.agenda
    board.eventually(
        lambda: [(event.end.hour, event.end.minute) for event in agenda("2031-05-06", days=8)], ends
    )
    board.page.get_by_role("button", name="Month").click()
    board.drag(at(board, "13").get_by_role("button", name="Sync"), at(board, "08"))
    board.choose("occurrence")
    board.eventually(starts(board), [("Sync", "06 14:00"), ("Sync", "08 14:00")])
    at(board, "06").get_by_role("button", name="Sync").click()
    board.dialog.get_by_role("button", name="Remove").click()
    board.page.get_by_role("option", name="This occurrence").click()
    board.eventually(starts(board, "2031-05-20"), [("Sync", "08 14:00"), ("Sync", "20 14:00")])


def test_a_drag_whose_reply_was_lost_can_be_made_again_later(board, network):
    board.book.add_events({"title": "Sync", "start": "2031-05-05T10:00"})
    board.open(WEEK)
    entry = board.page.get_by_role("button", name="Sync")
    network.drop_replies("change-events")
    board.drag(entry, at(board, "06T14:00"))
    expect(board.page.get_by_text("does not answer")).to_be_visible()
    network.drop_replies("change-events", 0)
    for place in ("05T10:00", "06T14:00"):
        with board.page.expect_response("**/api/change-events"):
            board.drag(entry, at(board, place))
        board.eventually(starts(board), [("Sync", place.replace("T", " "))])
        expect(entry).to_contain_text(place[-5:])


def test_due_tasks_are_in_the_agenda_and_the_keys_turn_its_pages(board):
    board.book.add([{"text": "Pay", "due": "2031-06-10"}])
    board.open("agenda/month/2031-05-31")
    board.press("ArrowRight")
    expect(board.page.get_by_role("heading", level=1)).to_have_text("June 2031")
    entry = board.page.locator("main").get_by_role("button", name="Pay")
    board.drag(entry, board.page.locator('[data-at="2031-06-12"]'))
    board.eventually(board.stored("due"), ["2031-06-12"])
    board.press("v", "v")
    expect(board.page.locator(".lines h2")).to_contain_text("12 Jun 2031")
    entry.click()
    board.panel.get_by_role("checkbox").click()
    expect(board.page.get_by_text("Nothing is planned")).to_be_visible()


def test_a_reminder_rings_on_the_board_until_it_is_snoozed_or_dismissed(board):
    board.open()
    soon = (datetime.now(UTC) + timedelta(minutes=10)).isoformat()
    board.book.add_events({"title": "Call", "start": soon, "alarm_minutes_before": 15})
    board.book.add([{"text": "Pay", "due": soon, "alarm_minutes_before": 15}])
    cards = board.page.locator(".notification")
    cards.filter(has_text="Call").get_by_role("button", name="Snooze").click()
    board.choose("1 hour")
    expect(cards.locator("strong")).to_have_text(["Pay"])
    board.page.reload()
    expect(cards.locator("strong")).to_have_text(["Pay"])
    cards.get_by_role("button", name="Dismiss").click()
    expect(cards).to_have_count(0)


def test_a_rule_is_put_in_words_and_a_form_closed_by_mistake_can_be_reopened(board):
    rule = "FREQ=WEEKLY;BYDAY=MO,WE"
    board.book.add_events({"title": "Sync", "start": "2031-05-05T10:00", "recurrence": rule})
    board.open(WEEK)
    board.page.get_by_role("button", name="Sync").first.click()
    repeats = board.dialog.get_by_label("Repeats")
    expect(repeats.locator(":checked")).to_have_text("Every Monday and Wednesday")
    repeats.select_option(label="Every weekday")
    board.dialog.get_by_label("Description").fill("A long thought")
    board.press("Escape")
    board.toast.get_by_role("button", name="Reopen").click()
    board.dialog.get_by_role("button", name="Save").click()
    board.page.get_by_role("option", name="The series").click()
    expect(board.page.get_by_role("button", name="Sync")).to_have_count(5)
    assert {event.description for event in board.book.agenda("2031-05-05", days=7)} == {
        "A long thought"
    }


def test_times_are_in_the_browsers_zone_and_whole_days_stay_put(browser, board):
    page = board.page = open_page(browser, board.machine, timezone_id="America/Los_Angeles")
    events = [
        {"title": "Sync", "start": "2031-05-07T03:00"},
        {"title": "Off", "start": "2031-05-08"},
    ]
    board.book.add_events(events)
    board.open(WEEK)
    expect(at(board, "08").get_by_role("button", name="Off")).to_be_visible()
    entry = page.get_by_role("button", name="Sync")
    expect(entry).to_contain_text("18:00")
    board.drag(entry, at(board, "06T12:00"))
    board.eventually(starts(board), [("Sync", "06 21:00"), ("Off", "08 00:00")])
    go(page, "today")
    page.get_by_role("textbox", name="New task").fill("Call 2031-05-06 17:00")
    board.press("Enter")
    board.eventually(board.stored("due"), ["2031-05-07T02:00:00+02:00"])

    board.book.add([{"text": "Pay", "due": "tomorrow", "alarm_minutes_before": 2880}])
    board.book.add([{"text": "Ring", "due": "tomorrow 20:00", "alarm_minutes_before": 2880}])
    cards = page.locator(".notification")
    expect(cards.filter(has_text="Ring")).to_contain_text(re.compile("1[12]:00"))
    cards.filter(has_text="Pay").get_by_role("button", name="Dismiss").click()
    expect(cards).to_have_count(1)
