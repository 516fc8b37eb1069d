import re
from operator import attrgetter

import pytest
from playwright.sync_api import expect

from tests.board.network import Network
from tests.support.browser import LOOKS, chromium, open_page, serious_faults, sign_in
from tests.support.server import Server

COLOR_RULES = ("color-contrast", "link-in-text-block")
TOO_WIDE = """(parts) => parts.filter((part) => part.scrollWidth > part.clientWidth)
    .map((part) => part.tagName)"""


@pytest.fixture(scope="package")  # while it lasts, this thread can run no other event loop
def browser():
    # A test's page is gone before V8's optimising compilers have paid for themselves.
    with chromium("--js-flags=--max-opt=1") as running:
        yield running


class Board:
    """A page on a served book. `book` and `agent` write to it as a person and as an agent."""

    def __init__(self, browser, machine):
        self.machine = machine
        self.book = machine.open(real_time=True)
        self.agent = machine.open("one", client="Claude Code", real_time=True)
        self.server = Server(machine)
        self.page = open_page(browser, machine)
        self.toast = self.page.locator(".toast")
        self.panel = self.page.get_by_role("complementary", name="Details")
        self.dialog = self.page.get_by_role("dialog")
        self.sidebar = self.page.get_by_role("navigation")
        self.capture = self.page.get_by_role("textbox", name="New task")

    def open(self, view=""):
        sign_in(self.page, self.server, view)

    def open_plan(self, tasks):
        """File tasks in the list Plan, and show it."""
        self.open(f"list/{self.agent.add(tasks, list='Plan', create_list=True).list_key}")
        expect(self.page.locator(".row").first).to_be_visible()

    def row(self, text):
        return self.page.locator(".row").filter(has=self.page.get_by_text(text, exact=True))

    def shows(self, *lines):
        """Expect these headings and titles on the page, in order."""
        expect(self.page.locator("main").locator(".page h2, .row .title")).to_have_text(list(lines))

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def choose(self, text):
        """Type in the open menu, and take its first option."""
        self.dialog.get_by_role("combobox").fill(text)
        expect(self.dialog.get_by_role("option").first).to_be_visible()
        asking = self.dialog.element_handle()
        self.press("Enter")
        asking.wait_for_element_state("hidden")

    def drag(self, source, target, height=0.5):
        """Drop at that fraction of the target's height."""
        box = target.bounding_box()
        place = {"x": box["width"] / 2, "y": box["height"] * height}
        source.drag_to(target, target_position=place, steps=3)

    def command(self, name):
        self.press("Control+k")
        self.choose(name)

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def drop(self, name, data):
        """Drop a file from outside the browser."""
        (path := self.machine.folder / name).write_bytes(data)
        self.drop_path(path)

    def drop_path(self, path):
        browser = self.page.context.new_cdp_session(self.page)
        data = {"items": [], "files": [str(path)], "dragOperationsMask": 1}
        for kind in ("dragEnter", "dragOver", "drop"):
            browser.send(
                "Input.dispatchDragEvent", {"type": kind, "x": 600, "y": 200, "data": data}
            )

    def audit(self):
        """Check accessibility in both themes and on a phone, and that no text became markup."""
        self.page.emulate_media(color_scheme="dark")
        assert serious_faults(self.page, *COLOR_RULES) == []  # a theme changes nothing else
        self.page.emulate_media(color_scheme="light")
        for size in (LOOKS["phone"]["viewport"], self.page.viewport_size):
            self.page.set_viewport_size(size)
            assert serious_faults(self.page) == []
            assert self.page.locator("body, dialog").evaluate_all(TOO_WIDE) == []
        expect(self.page.locator("img, b")).to_have_count(0)

    def eventually(self, read, wanted):
        """Wait for what the page has sent to reach the book."""
        for _ in range(600):
            if read() == wanted:
                break
            self.page.wait_for_timeout(50)
        assert read() == wanted

    def stored(self, *names, **options):
        """Some fields of each task, as a function for `eventually`."""
        pick = attrgetter(*names)
        return lambda: [pick(task) for task in self.book.tasks(**options)]


def _board(browser, machine):
    board = Board(browser, machine)
    board.network = Network(board.page)
    yield board
    # The browser also reports each refusal, and each request to a server that has stopped.
    expected = re.compile(r"status of 40[013]|net::ERR_")
    assert [error for error in board.page.errors if not expected.search(error)] == []
    assert "Traceback" not in board.server.errors


@pytest.fixture
def board(browser, laptop):
    yield from _board(browser, laptop)


@pytest.fixture
def network(board):
    return board.network


@pytest.fixture
def board_on_each_database(browser, machine):
    yield from _board(browser, machine)
