"""What surrounds the views: reminders on a phone, and the switch between layouts."""

from datetime import UTC, datetime, timedelta

import pytest
from playwright.sync_api import expect

from tests.support.browser import LOOKS

EDGE_CONTRAST = """(button) => {
  const luminance = (color) => {
    const [r, g, b] = color.match(/[\\d.]+/g).map((value) => (value / 255) ** 2.2);
    return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
  };
  const edge = luminance(getComputedStyle(button).boxShadow);
  const page = luminance(getComputedStyle(document.body).backgroundColor);
  return Math.max(edge / page, page / edge);
}"""


def test_four_reminders_leave_most_of_a_phone_free_and_all_can_be_reached(board):
    phone = LOOKS["phone"]["viewport"]
    soon = (datetime.now(UTC) + timedelta(minutes=10)).isoformat()
    titles = [f"Call {n} {'about the roof ' * 12}" for n in range(4)]
    board.book.add([{"text": text, "due": soon, "alarm_minutes_before": 15} for text in titles])
    board.page.set_viewport_size(phone)
    board.open()
    expect(board.button("and 3 more")).to_be_visible()
    expect(board.button("Dismiss")).to_have_count(1)
    assert board.page.locator(".notifications").bounding_box()["height"] < phone["height"] / 4
    board.button("Dismiss").click()
    board.button("and 2 more").click()
    expect(board.button("Dismiss")).to_have_count(3)
    board.audit()
    board.button("Clear all reminders").click()
    expect(board.page.locator(".notification")).to_have_count(0)


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_the_chosen_layout_has_an_edge_that_stands_out(board, theme):
    board.page.emulate_media(color_scheme=theme)
    board.open("agenda/week")
    assert board.page.get_by_role("button", name="Week", pressed=True).evaluate(EDGE_CONTRAST) >= 3
