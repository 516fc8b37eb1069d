"""Photograph the board: docs/board.png or, given a folder, every view in each theme and size."""

import sys
from pathlib import Path

from playwright.sync_api import Page

from benchmarks.harness import scratch_machine
from tests.support import programs, showcase
from tests.support.browser import LOOKS, chromium, open_page, sign_in
from tests.support.machine import ROOT
from tests.support.server import Server


def photograph(page: Page, path: Path) -> None:
    page.mouse.move(0, 0)
    page.wait_for_timeout(400)
    page.screenshot(path=path, animations="disabled")
    print(path)


def main(folder: str | None = None) -> None:
    programs.install("chromium")
    with chromium() as browser, scratch_machine() as machine:
        plan = showcase.fill(machine)
        server = Server(machine)
        if not folder:
            size = {"width": 1440, "height": 800}
            page = open_page(browser, machine, viewport=size, device_scale_factor=2)
            sign_in(page, server, f"list/{plan}")
            page.get_by_text("Handle payment webhooks").click()
            photograph(page, ROOT / "docs" / "board.png")
            return
        for look, options in LOOKS.items():
            page = open_page(browser, machine, **options)
            sign_in(page, server)
            for name in showcase.tour(page, plan):
                photograph(page, Path(folder) / f"{name}-{look}.png")
            print(*page.errors, sep="\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
