"""The board's editor shows and saves every field in the table."""

from playwright.sync_api import expect

from duebook.book.agenda.fields import NAMES
from tests.book.agenda.field_values import VALUES, fields_of, full_event
from tests.support.browser import chromium, open_page, sign_in
from tests.support.machine import Machine
from tests.support.server import Server

NOT_IN_THE_EDITOR = {"timezone"}  # times are shown and typed in the browser's zone


def as_in_the_form(name, value):
    return value[:16] if name in ("start", "end") else str(value)


def test_the_editor_shows_and_saves_every_field(tmp_path):
    with chromium() as browser, Machine(tmp_path, str(tmp_path / "duebook.db")) as machine:
        book = machine.open(real_time=True)
        book.add_events(full_event())
        page = open_page(browser, machine)
        sign_in(page, Server(machine), "agenda/week/2031-05-05")
        page.get_by_role("button", name=VALUES["title"].first).click()
        form = page.get_by_role("dialog").locator("form")
        expect(form).to_be_visible()
        names = [control.get_attribute("name") for control in form.locator("[name]").all()]
        assert set(NAMES) - set(names) == NOT_IN_THE_EDITOR

        names.remove("all_day")  # ticking it would drop the times that are checked here
        for name in names:
            control = form.locator(f"[name={name}]")
            expect(control).to_have_value(as_in_the_form(name, VALUES[name].first))
        for name in names:
            control = form.locator(f"[name={name}]")
            value = as_in_the_form(name, VALUES[name].second)
            if control.locator("option").count():
                control.select_option(value)
            else:
                control.fill(value)
        form.get_by_role("button", name="Save").click()
        page.get_by_role("option", name="The series").click()
        expect(form).to_have_count(0)
        expect(page.get_by_role("button", name=VALUES["title"].second).first).to_be_visible()
        saved = fields_of(book.agenda("2031-05-05")[0])
        assert saved == full_event() | {name: VALUES[name].second for name in names}
