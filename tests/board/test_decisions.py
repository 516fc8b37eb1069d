"""A project's decisions: seeing, adding, editing and removing them."""

import pytest
from playwright.sync_api import expect

from tests.board.test_safety import MARKUP, sign_in_as_teammate
from tests.support.browser import LOOKS, go


@pytest.fixture
def shop(board):
    book = board.machine.open(
        "two", client="Codex", cwd=board.machine.repository("shop"), real_time=True
    )
    book.add(["Pay"], list="Plan", create_list=True, decisions=["Prices are in cents", MARKUP])
    return book


def texts(book):
    return lambda: [decision.text for decision in book.decisions()]


def box(board, name):
    return board.page.get_by_role("textbox", name=name)


def test_they_are_added_edited_removed_and_brought_back(board, shop):
    board.book.update([{"op": "remember", "text": "No work on Sundays"}])
    board.open()
    board.sidebar.get_by_role("link", name="Decisions").first.click()
    expect(board.page.locator(".decision")).to_contain_text(["Codex", "Codex"])
    expect(box(board, "Decision d2")).to_have_value(MARKUP)
    board.audit()
    box(board, "New decision").fill("Times are in UTC")
    board.press("Enter")
    expect(box(board, "Decision d4")).to_be_visible()
    box(board, "Decision d1").fill("Prices are whole cents")
    board.press("Enter")
    expect(board.toast).to_contain_text("Decision changed")
    board.button("Remove d2").dblclick()
    board.eventually(texts(shop), ["Prices are whole cents", "Times are in UTC"])
    board.press("Control+z")
    expect(board.toast).to_contain_text("Undone: removed the decision")
    board.press("Control+z")
    board.eventually(texts(shop), ["Prices are in cents", MARKUP, "Times are in UTC"])
    board.sidebar.get_by_role("link", name="Decisions").last.click()
    expect(board.page.locator(".decision textarea")).to_have_value("No work on Sundays")


def test_the_first_is_added_from_a_lists_menu_once_though_its_reply_is_lost(board, network):
    book = board.machine.open(cwd=board.machine.repository("my shop & co"), real_time=True)
    board.open(f"list/{book.add(['Pay']).list_key}")
    board.button("List menu").click()
    board.choose("Decisions")
    expect(board.page.get_by_text("No decisions yet")).to_be_visible()
    network.drop_replies("update", 1)
    box(board, "New decision").fill("Prices are in cents")
    board.press("Enter")
    expect(board.toast).to_contain_text("Decision added")
    assert texts(book)() == ["Prices are in cents"]
    box(board, "New decision").fill("prices are in cents")
    board.press("Enter")
    expect(board.toast).to_have_text("That is decided already.")


def test_typed_text_outlives_someone_elses_edit_and_removal(board, shop):
    board.open("decisions/project=shop")
    box(board, "Decision d1").fill("Prices are in euros")
    board.book.update([{"op": "decision.edit", "id": "d1", "text": "Prices are in yen"}])
    expect(board.page.locator(".conflict")).to_contain_text("Prices are in yen")
    shop.update([{"op": "forget", "text": "d1"}])
    expect(board.page.get_by_text("Someone has removed this decision.")).to_be_visible()
    board.press(*" only")
    expect(box(board, "Decision d1")).to_have_value("Prices are in euros only")
    board.page.reload()
    expect(board.page.locator(".unsent")).to_contain_text("Prices are in euros only")
    board.button("Discard").click()
    expect(board.page.locator(".unsent")).to_have_count(0)


def test_a_reader_sees_those_of_their_project_and_changes_none(board):
    for name in ("bakery", "bank"):
        book = board.machine.open(cwd=board.machine.repository(name), real_time=True)
        book.add(["Open"], decisions=[f"The {name} opens at nine"])
    sign_in_as_teammate(board, "--project=bakery", "--scope=todo:read")
    board.sidebar.get_by_role("link", name="Decisions").click()
    expect(board.page.locator("main textarea")).to_have_value("The bakery opens at nine")
    expect(board.page.locator("main :enabled:visible:not([readonly])")).to_have_count(0)
    go(board.page, "decisions/project=bank")
    expect(board.page.get_by_role("alert")).to_be_visible()
    expect(board.page.locator(".decision")).to_have_count(0)


def test_a_phone_shows_whose_decisions_they_are(board, shop):
    board.page.set_viewport_size(LOOKS["phone"]["viewport"])
    board.open("decisions/project=shop")
    expect(board.page.locator("main .header").get_by_text("shop")).to_be_visible()
