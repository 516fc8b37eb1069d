"""Chromium, and the board of a real server in it."""

from contextlib import contextmanager

from playwright.sync_api import expect, sync_playwright

from tests.support.machine import ROOT, ZONE
from tests.support.programs import chromium_path, require

LOOKS = {
    "light": {"color_scheme": "light"},
    "dark": {"color_scheme": "dark"},
    "phone": {"viewport": {"width": 390, "height": 800}, "has_touch": True, "is_mobile": True},
}
AUDIT = """async (options) => (await axe.run(options)).violations
    .filter((fault) => ["serious", "critical"].includes(fault.impact))
    .flatMap((fault) => fault.nodes.map((node) => `${node.html}: ${node.failureSummary}`))"""
PATIENCE_MS = 30_000
expect.set_options(timeout=PATIENCE_MS)


@contextmanager
def chromium(*flags):
    require("chromium")
    path = chromium_path()
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=list(flags))


def open_page(browser, machine, **options):
    """A page in a fresh profile. `page.errors` gathers what its console complains of."""
    defaults = {
        "viewport": {"width": 1280, "height": 800},
        "locale": "en-GB",
        "timezone_id": ZONE,
        "reduced_motion": "reduce",
    }
    context = machine.enter_context(browser.new_context(**{**defaults, **options}))
    context.set_default_timeout(PATIENCE_MS)
    page = context.new_page()
    page.errors = []

    def keep_errors(message):
        if message.type == "error":
            page.errors.append(message.text)

    page.on("pageerror", lambda error: page.errors.append(error.stack))
    page.on("console", keep_errors)
    return page


def serious_faults(page, *rules):
    """What axe-core finds, with these rules or else with all its usual ones."""
    if not page.evaluate("'axe' in window"):
        page.evaluate((ROOT / "node_modules" / "axe-core" / "axe.min.js").read_text("utf-8"))
    only = {"runOnly": list(rules)} if rules else {}
    return page.evaluate(AUDIT, {"resultTypes": ["violations"], **only})


def sign_in(page, server, view=""):
    page.goto(server.link if server.link else server.machine.run("open", "--no-browser").strip())
    server.link = None  # it works once
    page.locator("body:has(nav) main h1").wait_for()
    if view:
        go(page, view)


def go(page, view):
    """Change the address, and wait until the page has followed it."""
    page.evaluate(
        """(hash) => location.hash === hash || new Promise((resolve) => {
          addEventListener("hashchange", () => setTimeout(resolve), { once: true });
          location.hash = hash;
        })""",
        f"#/{view}",
    )
