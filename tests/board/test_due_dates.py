"""Changing a task's day or hour, and what Today is."""

from datetime import date, timedelta

from playwright.sync_api import expect


def dues(board):
    return lambda: [task.due[:16] for task in board.book.tasks()]


def book_today(board):
    return date.fromisoformat(board.server.call("locale")["now"][:10])


def test_reschedule_moves_all_that_is_overdue_and_keeps_each_hour(board):
    late = ["2020-01-01 09:30", *["2020-01-02"] * 99]
    board.book.add([{"text": f"Late {n}", "due": due} for n, due in enumerate(late)])
    board.open("today")
    board.button("Reschedule").click()
    board.choose("tomorrow")
    tomorrow = book_today(board) + timedelta(1)
    board.eventually(dues(board), [f"{tomorrow}T09:30", *[str(tomorrow)] * 99])


def test_an_hour_alone_keeps_the_day_and_a_day_alone_keeps_the_hour(board):
    board.open_plan([{"text": "First", "due": "2031-05-04"}])
    board.press("j")
    for typed, stored, shown in [
        ("16:00", "2031-05-04T16:00", "4 May 2031 16:00"),
        ("2031-05-06", "2031-05-06T16:00", "6 May 2031 16:00"),
        ("no hour", "2031-05-06", "6 May 2031"),
    ]:
        board.press("d")
        board.choose(typed)
        board.eventually(dues(board), [stored])
        expect(board.row("First")).to_contain_text(shown)


def test_the_board_opens_on_today_when_it_has_only_an_event(board):
    board.book.add("Some day", list="Personal")
    board.book.add_events({"title": "Holiday", "start": "today"})
    board.open()
    expect(board.page).to_have_url(f"{board.server.url}/#/today")
    expect(board.page.locator(".todays-events")).to_contain_text("Holiday")


def test_today_rolls_over_at_midnight(board):
    times = iter(["2031-05-04T23:59:59+02:00"])

    def tell_the_time(route):
        now = next(times, "2031-05-05T00:00:00+02:00")
        route.fulfill(json={**route.fetch().json(), "now": now})

    board.page.route("**/api/live", lambda route: None)  # so that only the clock can refresh
    board.page.route("**/api/locale", tell_the_time)
    board.open("today")
    expect(board.page.locator(".header")).to_contain_text("Monday 5 May")
