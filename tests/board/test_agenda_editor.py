"""The event form: its times, its repeat controls, its scopes, its drafts and its refusals."""

import re
from typing import get_args

import pytest
from playwright.sync_api import expect

from duebook.book.agenda.remarks import RemarkCode
from tests.board.network import lost_replies
from tests.board.test_agenda import WEEK, at, starts
from tests.support.browser import LOOKS, open_page
from tests.support.machine import ROOT


def open_new(board, moment="09T16:00", title="Retro"):
    board.open(WEEK)
    at(board, moment).click()
    board.dialog.get_by_label("Title").fill(title)
    return board.dialog


def open_series(board, rule, day, start="2031-05-02T16:00"):
    board.book.add_events({"title": "Retro", "start": start, "recurrence": rule})
    board.open("agenda/month/2031-05-01")
    at(board, day).get_by_role("button", name="Retro").click()
    return board.dialog


def save(board, scope=None):
    board.button("Save").click()
    if scope:
        board.page.get_by_role("option", name=scope).click()
    expect(board.dialog).to_have_count(0)


def rules(board):
    return [event.recurrence for event in board.book.events()]


def test_every_other_monday_and_friday_is_made_by_keyboard(board):
    form = open_new(board)
    form.get_by_label("Repeats").focus()
    board.press("End")
    expect(form.get_by_label("Repeat every")).to_be_visible()
    board.press("Tab", "2", "Tab", "Tab", "Space", *["Tab"] * 7, "End", "Tab", "4")
    words = "Every 2 weeks on Monday and Friday, 4 times"
    expect(form.get_by_role("status")).to_have_text(words)
    board.audit()
    board.press("Enter")
    days = ["09", "19", "23", "02"]
    board.eventually(starts(board, "2031-12-31"), [("Retro", f"{day} 16:00") for day in days])
    board.page.get_by_role("button", name="Retro").click()
    expect(form.get_by_label("Repeats").locator(":checked")).to_have_text(words)


def test_the_nth_weekday_until_a_date_is_made_on_a_phone_in_french(browser, board):
    page = board.page = open_page(browser, board.machine, locale="fr-FR", **LOOKS["phone"])
    board.open("agenda/upcoming/2031-05-30")
    page.get_by_role("button", name="Nouvel événement").tap()
    page.get_by_label("Titre").fill("Bilan")
    page.locator("[name=recurrence]").select_option(label="Personnaliser…")
    page.get_by_label("Unité").select_option(label="mois")
    page.get_by_label("Quel jour").select_option(label="Chaque mois le dernier vendredi")
    page.get_by_label("Fin de la série").select_option(label="À une date")
    page.get_by_label("Dernier jour").fill("2031-04-01")
    page.get_by_role("button", name="Enregistrer").tap()
    expect(page.locator("fieldset").get_by_role("alert")).to_contain_text("ne correspond pas")
    page.get_by_label("Dernier jour").fill("2031-08-01")
    expect(page.locator("output")).to_contain_text("dernier vendredi, jusqu’au 1er août 2031")
    page.get_by_role("button", name="Enregistrer").tap()
    board.eventually(lambda: rules(board), ["FREQ=MONTHLY;BYDAY=-1FR;UNTIL=20310801"])


def test_an_odd_rule_is_named_and_outlasts_other_edits(board):
    rule = "FREQ=MONTHLY;BYDAY=1FR,3FR"
    form = open_series(board, rule, "16")
    expect(form.get_by_label("Repeats").locator(":checked")).to_have_text(
        "By a custom monthly rule"
    )
    form.get_by_label("Repeats").select_option(label="Custom…")
    form.get_by_label("Starts").fill("2031-05-16T17:00")
    save(board, "The series")
    assert rules(board) == [rule]
    assert starts(board, "2031-05-31")() == [("Retro", "02 17:00"), ("Retro", "16 17:00")]


def test_the_last_weekday_of_the_month_is_made_for_ten_times(board):
    form = open_new(board)
    form.get_by_label("Starts").fill("2031-05-30T16:00")
    form.get_by_label("Repeats").select_option(label="Custom…")
    form.get_by_label("Unit").select_option("monthly")
    form.get_by_label("Which day").select_option(label="Every month on the last weekday")
    form.get_by_label("End of the series").select_option("count")
    expect(form.get_by_role("status")).to_have_text("Every month on the last weekday, 10 times")
    form.get_by_label("Starts").fill("2031-05-29T16:00")
    expect(form.get_by_label("Which day").locator(":checked")).to_have_text("Every month on day 29")
    form.get_by_label("Starts").fill("2031-05-30T16:00")
    save(board)
    days = ["30", "30", "31", "29"]
    assert starts(board, "2031-08-31")() == [("Retro", f"{day} 16:00") for day in days]


def test_a_rule_of_another_zone_names_it_and_ticks_its_weekday(board):
    tokyo = {"start": "2031-05-02T06:00", "timezone": "Asia/Tokyo", "recurrence": "weekly"}
    board.book.add_events({"title": "Sync", **tokyo})
    board.open(WEEK)
    board.page.get_by_role("button", name="Sync").click()
    form = board.dialog
    expect(form).to_contain_text("It repeats by the days and hours of Asia/Tokyo.")
    form.get_by_label("Repeats").select_option(label="Custom…")
    form.get_by_label("Starts").fill("2031-05-06T23:00")
    expect(form.get_by_role("status")).to_have_text("Every Wednesday")
    expect(form.get_by_role("checkbox", name="Wednesday")).to_be_checked()


def test_an_agents_new_end_and_rule_are_not_lost_under_an_open_form(board):
    form = open_series(board, "FREQ=WEEKLY;COUNT=10", "16")
    form.get_by_label("Starts").fill("2031-05-16T15:00")
    with board.page.expect_response("**/api/repeat-choices"):
        board.agent.update_events({"event_id": "e1", "end": "18:00", "recurrence": "weekly"})
    board.button("Save").click()
    board.page.get_by_role("option", name="The series").click()
    expect(form.locator("[data-field=end]")).to_contain_text("changed by someone else")
    expect(form.get_by_label("Repeats").locator(":checked")).to_have_text("Every Friday, 10 times")


def test_a_series_is_changed_and_ended_from_one_occurrence_on(board):
    form = open_series(board, "weekly", "16")
    form.get_by_label("Starts").fill("2031-05-15T10:00")
    expect(form.get_by_label("Repeats").locator(":checked")).to_have_text("Every Thursday")
    save(board, "This and following")
    times = ["02 16:00", "09 16:00", "15 10:00", "22 10:00", "29 10:00"]
    assert starts(board, "2031-05-31")() == [("Retro", time) for time in times]
    at(board, "29").get_by_role("button", name="Retro").click()
    board.button("Remove").click()
    board.page.get_by_role("option", name="This and following").click()
    board.eventually(starts(board, "2031-12-31"), [("Retro", time) for time in times[:4]])
    expect(board.dialog).to_have_count(0)
    board.press("Control+z", "Control+z")
    board.eventually(lambda: rules(board), ["weekly"])


@pytest.mark.parametrize(
    ("scope", "days"), [("This and following", "02 09 16 23"), ("The series", "23")]
)
def test_never_asks_what_is_to_stay(board, scope, days):
    form = open_series(board, "weekly", "23")
    form.get_by_label("Repeats").select_option(label="Never")
    board.button("Save").click()
    options = board.page.get_by_role("listbox").get_by_role("option")
    expect(options).to_contain_text(["Earlier ones stay", "Only this one stays"])
    options.filter(has_text=scope).click()
    board.eventually(
        starts(board, "2031-12-31"), [("Retro", f"{day} 16:00") for day in days.split()]
    )


def test_the_books_remarks_are_worded_on_the_board(board):
    board.book.add_events({"title": "Night shift", "start": "2031-03-30T03:00", "end": "05:00"})
    form = open_new(board)
    form.get_by_label("Starts").fill("2031-03-30T02:30")
    form.get_by_label("Ends").fill("2031-03-30T04:30")
    save(board)
    expect(board.toast).to_contain_text("The clocks skip 02:30 that day, so it is at 03:30.")
    expect(board.toast).to_contain_text("It overlaps “Night shift”.")
    board.book.add_events({"title": "Sync", "start": "2031-05-06T09:00", "recurrence": "daily"})
    board.book.remove_events("e3", "2031-05-07")
    board.page.get_by_role("button", name="Sync").first.click()
    form.get_by_label("Repeats").select_option(label="Every Tuesday")
    save(board, "The series")
    expect(board.toast).to_contain_text("1 skipped or changed occurrence did not fit")
    expect(board.toast.get_by_role("button", name="Undo")).to_be_visible()


def test_the_board_has_words_for_every_remark():
    source = (ROOT / "src/duebook/web/static/agenda/remarks.js").read_text("utf-8")
    assert re.findall(r"^  ([A-Z_]+):", source, re.M) == list(get_args(RemarkCode))


def test_the_end_follows_a_start_typed_with_zeros_and_all_day_gives_the_hours_back(board):
    form = open_new(board)
    start, end = form.get_by_label("Starts"), form.get_by_label("Ends")
    board.press("Tab", *"04042027", "0", "1", "3", "0")
    expect(start).to_have_value(re.compile("2027-04-04T(01|13):30"))
    expect(end).to_have_value(re.compile("2027-04-04T(02|14):30"))
    start.fill("2031-05-09T22:15")
    end.fill("2031-05-10T00:00")
    form.get_by_label("All day").check()
    expect(end).to_have_value("2031-05-09")
    start.fill("2031-05-12")
    form.get_by_label("All day").uncheck()
    expect(start).to_have_value("2031-05-12T22:15")
    expect(end).to_have_value("2031-05-13T00:00")


def test_a_refusal_is_beside_its_field_and_the_typing_stays(board):
    form = open_new(board, title=" ")
    form.get_by_label("Description").fill("A long thought")

    def refused(name, sentence):
        board.button("Save").click()
        expect(form.locator(f"[data-field={name}]").get_by_role("alert")).to_contain_text(sentence)
        expect(form.locator(f"[name={name}]")).to_be_focused()

    refused("title", "Give the event a title")
    form.get_by_label("Title").fill("Retro")
    form.get_by_label("Ends").fill("2031-05-09T15:00")
    refused("end", "before the start")
    board.audit()
    board.press("Backspace")
    refused("end", "Complete or correct")
    expect(form.get_by_label("Description")).to_have_value("A long thought")
    assert rules(board) == []


def test_a_form_outlives_a_reload_and_is_marked_until_it_is_saved(board):
    form = open_new(board)
    form.get_by_label("Repeats").select_option(label="Custom…")
    form.get_by_label("Repeat every").fill("3")
    expect(form.get_by_role("status")).to_have_text("Every 3 weeks on Friday")
    board.page.reload()
    expect(form.get_by_label("Repeat every")).to_have_value("3")
    expect(form.get_by_text("Unsaved")).to_be_visible()
    board.press("Escape")
    board.page.reload()
    expect(board.page.locator(".unsaved-event")).to_contain_text("Unsaved")
    board.audit()
    board.page.get_by_role("button", name="Retro").click()
    save(board)
    assert rules(board) == ["FREQ=WEEKLY;INTERVAL=3"]
    expect(board.page.locator(".entry")).to_have_count(1)
    board.page.reload()
    expect(board.page.get_by_role("button", name="Retro")).to_have_count(1)
    expect(board.page.get_by_text("Unsaved")).to_have_count(0)


def test_a_lost_reply_doubles_neither_an_event_nor_half_a_series(board):
    form = open_new(board)
    form.get_by_label("Repeats").select_option("weekly")
    with lost_replies(board.page, "add-events"):
        board.button("Save").click()
        expect(form.get_by_role("alert")).to_be_visible()
    board.page.reload()
    save(board)
    assert rules(board) == ["weekly"]
    board.press("ArrowRight")
    expect(at(board, "16")).to_be_visible()
    board.page.get_by_role("button", name="Retro").click()
    form.get_by_label("Location").fill("Lyon")
    with lost_replies(board.page, "change-events"):
        board.button("Save").click()
        board.page.get_by_role("option", name="This and following").click()
        expect(form.get_by_role("alert")).to_be_visible()
    board.button("Save").click()
    with board.page.expect_response("**/api/change-events"):
        board.page.get_by_role("option", name="This and following").click()
    assert [event.location for event in board.book.events()] == ["", "Lyon"]
