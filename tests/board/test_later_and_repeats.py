"""Tasks that are put off, and tasks that repeat."""

from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from playwright.sync_api import expect

from tests.support.browser import go
from tests.support.machine import ZONE


def day(ahead):
    return str(datetime.now(ZoneInfo(ZONE)).date() + timedelta(ahead))


def test_a_snoozed_task_is_folded_at_the_foot_and_comes_back(board):
    board.open_plan(["Apple", "Pear", "Plum"])
    board.press("j", "z")
    board.choose("someday")
    board.shows("Pear", "Plum", "Later 1")
    expect(board.row("Pear")).to_be_focused()
    board.press("z")
    board.choose("in 3 days")
    board.shows("Plum", "Later 2")
    assert board.stored("start")() == ["9999-12-31", day(3), None]
    board.button("Later 2").click()
    board.shows("Plum", "Later 2", "Apple", "Pear")
    expect(board.row("Apple").locator(".metadata")).to_have_text("Someday")
    board.audit()
    board.row("Apple").locator(".title").click()
    board.panel.get_by_title("Start").click()
    board.choose("now")
    board.shows("Apple", "Plum", "Later 1", "Pear")
    board.drag(board.row("Pear"), board.row("Apple"), 0.25)
    board.shows("Pear", "Apple", "Plum")


def test_snoozing_a_selection_in_today_takes_its_due_dates_along_in_one_undo(board):
    board.open_plan([{"text": "Call", "due": "today"}, {"text": "Read", "pinned": True}])
    go(board.page, "today")
    board.shows("Due today", "Call", "Pinned", "Read")
    board.press("Control+a")
    board.page.get_by_role("toolbar").get_by_role("button", name="Snooze").click()
    board.dialog.get_by_role("combobox").fill("blue moon")
    expect(board.dialog.get_by_role("alert")).to_contain_text("not a clear date")
    board.dialog.get_by_role("combobox").fill("tomorrow")
    expect(board.dialog.get_by_role("option")).to_contain_text("moves the due date")
    board.press("Enter")
    board.shows("Nothing is due today")
    assert board.stored("start", "due")() == [(day(1), day(1)), (day(1), None)]
    board.press("Control+z")
    board.shows("Due today", "Call", "Pinned", "Read")


def test_a_due_date_before_the_start_is_refused_in_the_boards_words(board):
    board.open_plan(["Now", {"text": "Call", "start": "+9d"}])
    board.command("Call")
    board.shows("Now", "Later 1", "Call")
    expect(board.panel.locator(".state")).to_have_text("Later")
    board.press("d")
    board.choose("today")
    expect(board.toast).to_contain_text("start")
    assert board.stored("due")() == [None, None]


def test_the_page_asks_again_at_the_moment_that_a_start_comes(board):
    start = datetime.now(UTC).replace(second=0, microsecond=0) + timedelta(minutes=30)
    board.page.add_init_script(
        """window.longTimers = [];
        const set = setTimeout;
        window.setTimeout = (run, ms) => {
          if (ms > 25 * 60_000 && ms <= 30 * 60_000) longTimers.push(run);
          return set(run, ms);
        };
        window.setInterval = () => {};"""
    )
    board.open_plan(["Now", {"text": "Soon", "start": start.isoformat()}])
    board.shows("Now", "Later 1")
    board.page.wait_for_function("() => longTimers.length > 0")
    with board.page.expect_request("**/api/steps"):
        board.page.evaluate("longTimers.at(-1)()")


def test_the_capture_line_shows_a_repeat_before_it_is_added(board):
    board.open_plan(["Other"])
    board.capture.fill("Water the plants every monday")
    expect(board.page.locator(".capture .parsed").first).to_have_text("Every Monday")
    board.press("Enter")
    board.eventually(lambda: [task.repeats for task in board.book.tasks()], [None, "every Monday"])


def test_a_repeat_is_chosen_or_built_and_completing_files_the_next(board):
    board.open_plan(["Water"])
    board.row("Water").locator(".title").click()
    board.panel.get_by_role("button", name="Repeats").click()
    expect(board.dialog.get_by_role("option").first).to_have_text("Every dayFirst due today")
    board.choose("every day")
    expect(board.panel.get_by_title("Repeats")).to_have_text("Every day")
    assert board.stored("due")() == [day(0)]
    board.press("Shift+R")
    board.choose("custom")
    board.dialog.get_by_label("Repeat every").fill("3")
    expect(board.dialog.locator("output")).to_have_text("Every 3 days")
    board.button("Save").click()
    expect(board.panel.get_by_title("Repeats")).to_have_text("Every 3 days")
    board.command("Français")
    expect(board.page.locator(".properties")).to_contain_text("Tous les 3 jours")
    board.row("Water").get_by_role("checkbox").click()
    board.shows("Plus tard 1")
    assert board.stored("due")() == [day(3)]
    board.button("Plus tard 1").click()
    board.row("Water").locator(".title").click()
    board.press("Shift+R")
    board.choose("personnalis")
    expect(board.dialog.locator("output")).to_have_text("Tous les 3 jours")
    board.audit()


def test_a_repeat_for_tasks_of_several_days_says_that_each_keeps_its_own(board):
    board.open_plan([{"text": "Bins", "due": "2040-05-07"}, {"text": "Post", "due": "2040-05-08"}])
    board.press("Control+a", "Shift+R")
    board.dialog.get_by_role("option", name="Every Monday Each from its own date").click()
    board.eventually(board.stored("repeats"), ["every Monday", "every Tuesday"])
