"""Both themes, a phone, and three languages."""

import re

import pytest
from playwright.sync_api import expect

from tests.support import showcase
from tests.support.browser import LOOKS, open_page, serious_faults, sign_in
from tests.support.machine import ROOT
from tests.support.server import Server

STATIC = ROOT / "src" / "duebook" / "web" / "static"


@pytest.mark.parametrize(
    ("look", "locale"), [("light", "en-GB"), ("dark", "zh-CN"), ("phone", "fr-FR")]
)
def test_no_view_has_a_serious_fault_or_a_console_error(browser, laptop, look, locale):
    plan = showcase.fill(laptop)
    server = Server(laptop)
    page = open_page(browser, laptop, **LOOKS[look], locale=locale)
    page.goto(server.url)
    page.locator(".sign-in").wait_for()
    faults = {"signed out": serious_faults(page)}
    sign_in(page, server)
    for view in showcase.tour(page, plan):
        faults[view] = serious_faults(page)
        assert page.evaluate("document.body.scrollWidth") <= page.viewport_size["width"], view
    assert {view: found for view, found in faults.items() if found} == {}
    (refused_undo,) = page.errors  # the browser reports each refusal
    assert "status of 400" in refused_undo


def test_a_phone_reaches_its_lists_through_the_menu(browser, laptop):
    laptop.open(real_time=True).add(["Milk", "Bread"], list="Personal")
    page = open_page(browser, laptop, **LOOKS["phone"])
    sign_in(page, Server(laptop), "agents")
    page.get_by_role("button", name="Menu").tap()
    page.get_by_role("link", name="Personal").tap()
    page.get_by_role("checkbox", name="Milk").tap()
    expect(page.locator(".row .title")).to_have_text(["Bread"])


def test_the_language_follows_the_browser_until_one_is_chosen(browser, laptop):
    page = open_page(browser, laptop, locale="fr-FR")
    sign_in(page, Server(laptop))
    expect(page.get_by_role("heading", level=1)).to_have_text("Aujourd’hui")
    for option in ("Thème sombre", "中文"):
        page.get_by_role("button", name="Réglages").click()
        page.get_by_role("option", name=option).click()
    page.reload()
    expect(page.get_by_role("link", name="进行中")).to_be_visible()
    expect(page.locator("html")).to_have_attribute("lang", "zh")
    expect(page.locator("html")).to_have_css("color-scheme", "dark")


def test_each_text_of_the_page_has_one_translation_into_each_language_with_the_same_values():
    code = "".join(
        path.read_text("utf-8") for path in STATIC.rglob("*.js") if "vendor" not in path.parts
    )
    tables = "".join(path.read_text("utf-8") for path in STATIC.glob("languages/*.js"))
    rows = re.findall(r'^  (?:"(.+?)"|(\w+)):\s+\[\s*"(.+?)",\s+"(.+?)",?\s*\],$', tables, re.M)
    translated = sorted(quoted or bare for quoted, bare, _, _ in rows)
    assert translated == sorted(set(re.findall(r'\bt\(\s*"(.+?)"', code)))
    for quoted, _, *translations in rows:
        for text in translations:
            assert set(re.findall(r"\{\w+\}", quoted)) == set(re.findall(r"\{\w+\}", text)), quoted
