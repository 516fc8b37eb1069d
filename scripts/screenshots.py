"""Photograph the board: the pictures in docs/ or, given a folder, every view in each look."""

import sys
from pathlib import Path

from playwright.sync_api import Browser, Page

from benchmarks.harness import scratch_machine
from tests.support import programs, showcase, story
from tests.support.browser import LOOKS, chromium, open_page, sign_in
from tests.support.machine import ROOT
from tests.support.server import Server


def photograph(page: Page, path: Path) -> None:
    page.mouse.move(0, 0)
    page.wait_for_timeout(400)
    page.screenshot(path=path, animations="disabled")
    print(path)


def story_picture(browser: Browser) -> None:
    """The inbox at the point where the README's story shows it: after the first run."""
    with scratch_machine() as machine:
        shop = story.open_shop(machine)
        for arguments, _ in story.readme_commands():
            story.run(machine, shop, arguments)
            if arguments[0] == "work":
                break
        size = {"width": 1280, "height": 640}
        page = open_page(browser, machine, viewport=size, device_scale_factor=2)
        sign_in(page, Server(machine), "inbox")
        page.get_by_text("Parse coupon codes").first.click()
        page.get_by_text("test_codes.py").wait_for()
        photograph(page, ROOT / "docs" / "inbox.png")


def list_picture(browser: Browser) -> None:
    with scratch_machine() as machine:
        plan = showcase.fill(machine)
        size = {"width": 1440, "height": 800}
        page = open_page(browser, machine, viewport=size, device_scale_factor=2)
        sign_in(page, Server(machine), f"list/{plan}")
        page.get_by_text("Handle payment webhooks").click()
        photograph(page, ROOT / "docs" / "board.png")


def every_view(browser: Browser, folder: Path) -> None:
    with scratch_machine() as machine:
        plan = showcase.fill(machine)
        server = Server(machine)
        for look, options in LOOKS.items():
            page = open_page(browser, machine, **options)
            sign_in(page, server)
            for name in showcase.tour(page, plan):
                photograph(page, folder / f"{name}-{look}.png")
            print(*page.errors, sep="\n")


def main(folder: str | None = None) -> None:
    programs.install("chromium")
    with chromium() as browser:
        if folder:
            every_view(browser, Path(folder))
        else:
            story_picture(browser)
            list_picture(browser)


if __name__ == "__main__":
    main(*sys.argv[1:])
