"""The report: since the person last looked, for other periods, and as Markdown."""

import re
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from playwright.sync_api import expect

from tests.board.test_inbox import ask, do
from tests.board.test_safety import MARKUP
from tests.support.browser import go
from tests.support.machine import ZONE

AN_HOUR_PASSES = """() => {
  const preferences = JSON.parse(localStorage.getItem("duebook.preferences"));
  const earlier = (moment) => new Date(new Date(moment) - 3600_000).toISOString();
  const { since, at } = preferences.lastReport;
  preferences.lastReport = { since: earlier(since), at: earlier(at) };
  localStorage.setItem("duebook.preferences", JSON.stringify(preferences));
}"""


@pytest.fixture
def agent(board):
    shop = board.machine.repository("shop")
    agent = board.machine.open("two", client="Codex", cwd=shop, real_time=True)
    agent.add(["Parse", "Compress", "Upload", MARKUP], list="Plan", create_list=True)
    do(agent, "complete", "t1", text=MARKUP)
    ask(agent, "t3")
    do(agent, "claim", "t2")
    return agent


def done_earlier(board, text, **span):
    board.machine.clock.now = datetime.now(UTC) - timedelta(**span)
    book = board.machine.open()
    do(book, "complete", book.add([text]).ids[0])


def section(board, name):
    return board.page.get_by_role("region", name=name).locator(".entry-title button")


def test_it_has_what_was_done_is_claimed_waits_and_was_filed(board, agent):
    board.open("agents")
    board.button("Report").click()
    for name, titles in {
        "Done": ["Parse"],
        "Claimed": ["Compress"],
        "Needs you": ["Upload"],
        "Newly filed": [MARKUP],
    }.items():
        expect(section(board, name)).to_have_text(titles)
    expect(board.page.locator(".quoted")).to_have_text([MARKUP, "Which format?"])
    board.audit()
    board.button("Upload").click()
    board.panel.get_by_role("button", name="gzip").click()
    expect(section(board, "Newly filed")).to_have_text(["Upload", MARKUP])


def test_it_begins_where_the_last_look_ended_but_not_after_a_reload(board):
    done_earlier(board, "Last week", days=4)
    done_earlier(board, "Seen", hours=3)
    board.open("report")
    expect(section(board, "Done")).to_have_text(["Seen"])
    a_day_ago = (datetime.now(UTC) - timedelta(days=1)).astimezone(ZoneInfo(ZONE))
    hours = "|".join(f"{a_day_ago - timedelta(minutes=n):%H}" for n in (0, 5))
    expect(board.page.locator(".report-choices .hint")).to_have_text(re.compile(f" ({hours}):"))
    board.page.reload()
    expect(section(board, "Done")).to_have_text(["Seen"])
    go(board.page, "today")
    board.page.evaluate(AN_HOUR_PASSES)
    board.page.reload()
    expect(board.sidebar).to_be_visible()
    done_earlier(board, "New", minutes=5)
    board.press("6")
    expect(section(board, "Done")).to_have_text(["New"])
    board.button("7 days").click()
    expect(section(board, "Done")).to_have_text(["Last week", "Seen", "New"])


def test_the_markdown_of_one_project_is_copied(board, agent):
    done_earlier(board, "Private", minutes=5)
    board.page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    board.open("report")
    expect(section(board, "Done")).to_have_text(["Private", "Parse"])
    board.page.get_by_role("combobox", name="Project").select_option("shop")
    board.button("Copy as Markdown").click()
    expect(board.toast).to_have_text("Copied as Markdown")
    copied = board.page.evaluate("navigator.clipboard.readText()")
    assert copied.splitlines()[1:] == agent.report().markdown.splitlines()[1:]
    assert "Parse" in copied
    assert "Private" not in copied


def test_with_no_clipboard_the_markdown_is_shown(board, agent):
    board.page.add_init_script("delete Navigator.prototype.clipboard")
    board.open("report")
    board.button("Copy as Markdown").click()
    assert "Which format?" in board.dialog.get_by_role("textbox").input_value()
    board.audit()
