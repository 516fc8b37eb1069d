"""Events that span days, dragging between days and hours, and the agenda's pages."""

from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from playwright.sync_api import expect

from tests.board.network import held_replies
from tests.board.test_agenda import WEEK, at, starts
from tests.support.browser import LOOKS, go
from tests.support.machine import ZONE

MONTH = "agenda/month/2031-05-01"


def entry(board, title):
    return board.page.locator("main").get_by_role("button", name=title)


def covers(board, bar):
    """The days of May 2031 whose cells a bar lies over."""
    box = bar.bounding_box()
    y, days = box["y"] + box["height"] / 2, []
    for cell in board.page.locator('.cell[data-at^="2031-05"]').all():
        place = cell.bounding_box()
        middle = place["x"] + place["width"] / 2
        if place["y"] < y < place["y"] + place["height"] and 0 < middle - box["x"] < box["width"]:
            days.append(int(cell.get_attribute("data-at")[8:]))
    return days


def test_a_night_is_labelled_by_its_start_on_one_day_and_its_end_on_the_next(board):
    board.book.add_events(
        {"title": "Ferry", "start": "2031-05-07T22:00", "end": "2031-05-08T06:00"}
    )
    board.book.add_events({"title": "Shift", "start": "yesterday 22:00", "end": "today 23:59"})
    board.open(WEEK)
    expect(entry(board, "Ferry").locator(".time")).to_have_text(["22:00", "until 06:00"])
    go(board.page, MONTH)
    expect(board.page.locator(".month .bar .time")).to_have_text(["22:00", "until 06:00"])
    assert covers(board, entry(board, "Ferry")) == [7, 8]
    go(board.page, "agenda/upcoming/2031-05-01")
    expect(entry(board, "Ferry").locator(".time")).to_have_text(["from 22:00", "until 06:00"])
    go(board.page, "today")
    expect(entry(board, "Shift").locator(".time")).to_have_text("until 23:59")


@pytest.mark.parametrize("size", [{"width": 1280, "height": 800}, LOOKS["phone"]["viewport"]])
def test_a_long_event_is_one_bar_a_week_and_a_full_day_stays_in_its_cell(board, size):
    trip = {"title": "Trip", "start": "2031-05-08T14:00", "end": "2031-05-13T11:00"}
    calls = [{"title": f"Call {n}", "start": f"2031-05-09T1{n}:00"} for n in range(6)]
    board.book.add_events(
        [trip, {"title": "Fair", "start": "2031-05-06", "end": "2031-05-08"}, *calls]
    )
    board.open(MONTH)
    board.page.set_viewport_size(size)
    expect(entry(board, "Trip")).to_have_count(2)
    assert [covers(board, bar) for bar in entry(board, "Trip").all()] == [[8, 9, 10, 11], [12, 13]]
    assert covers(board, entry(board, "Fair")) == [6, 7, 8]
    assert (
        entry(board, "Fair").bounding_box()["y"] != entry(board, "Trip").first.bounding_box()["y"]
    )
    more, cell = entry(board, "and 4 more"), at(board, "09").bounding_box()
    assert more.evaluate("(more) => more.scrollHeight <= more.clientHeight")
    assert more.bounding_box()["y"] + more.bounding_box()["height"] <= cell["y"] + cell["height"]
    board.audit()
    go(board.page, WEEK)
    expect(entry(board, "Trip")).to_have_count(1)
    assert covers(board, entry(board, "Trip")) == [8, 9, 10, 11]


def test_an_all_day_event_is_dragged_into_the_hours_and_back(board):
    board.book.add_events({"title": "Off", "start": "2031-05-06"})
    board.open(WEEK)

    def times():
        (event,) = board.book.events()
        return event.start[8:16], event.end and event.end[8:16]

    board.drag(entry(board, "Off"), at(board, "07T15:00"))
    board.eventually(times, ("07T15:00", "07T16:00"))
    board.drag(entry(board, "Off"), at(board, "08"))
    board.eventually(times, ("08", None))


@pytest.mark.parametrize("rule", [None, "weekly"])
def test_a_second_drag_does_not_wait_for_the_first_ones_reply(board, rule):
    board.book.add_events({"title": "Sync", "start": "2031-05-06T10:00", "recurrence": rule})
    board.open(MONTH)
    first, second = ("13", "14") if rule else ("06", "14")
    with held_replies(board.page, "change-events"):
        for source, target in ((first, second), (second, "15")):
            board.drag(at(board, source).get_by_role("button", name="Sync"), at(board, target))
            if rule:
                board.choose("following")
        expect(at(board, "15").get_by_role("button", name="Sync")).to_be_visible()
    days = ["06", "15", "22"] if rule else ["15"]
    board.eventually(starts(board, "2031-05-23"), [("Sync", f"{day} 10:00") for day in days])


def test_a_week_in_two_months_names_both(board):
    board.open("agenda/week/2027-03-29")
    expect(board.page.get_by_role("heading", level=1)).to_have_text("Mar – Apr 2027")


def test_upcoming_rolls_over_at_midnight(board):
    board.book.add_events(
        [{"title": "Old", "start": "today"}, {"title": "New", "start": "tomorrow"}]
    )
    board.page.clock.install()
    board.open("agenda/month")
    board.button("Upcoming").click()
    expect(board.page.locator(".lines .entry .label")).to_have_text(["Old", "New"])
    tomorrow = (datetime.now(ZoneInfo(ZONE)) + timedelta(1)).isoformat()
    board.page.route(
        "**/api/locale", lambda route: route.fulfill(json=route.fetch().json() | {"now": tomorrow})
    )
    board.page.clock.fast_forward("02:00")
    expect(board.page.locator(".lines .entry .label")).to_have_text(["New"])
