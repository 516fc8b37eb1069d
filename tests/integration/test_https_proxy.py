"""A team's book as docs/server.md sets it up: PostgreSQL, two servers, and Caddy in front."""

import re

from playwright.sync_api import expect

from tests.support.browser import chromium, open_page
from tests.support.machine import ROOT, Machine
from tests.support.postgres import free_port
from tests.support.programs import caddy_path, require
from tests.support.server import Server
from tests.support.waiting import eventually

ON_LOOPBACK_ONLY = """{
	admin off
	default_bind 127.0.0.1
	local_certs
	skip_install_trust
	auto_https disable_redirects
}
"""


def start_caddy(machine, host, servers):
    manual = (ROOT / "docs" / "server.md").read_text("utf-8")
    site = re.search(r"```text\n(duebook\.example\.com \{.*?)```", manual, re.DOTALL)[1]
    site = site.replace("duebook.example.com", host)
    for port, server in zip((7801, 7802), servers, strict=True):
        site = site.replace(f"127.0.0.1:{port}", f"127.0.0.1:{server.port}")
    (caddyfile := machine.folder / "Caddyfile").write_text(ON_LOOPBACK_ONLY + site)
    log = machine.folder / "caddy.log"
    with log.open("w") as output:
        machine.spawn(caddy_path(), "run", "--config", caddyfile, stdout=output, stderr=output)
    ready = ("serving initial configuration", "certificate obtained successfully")
    eventually(lambda: all(words in log.read_text() for words in ready))
    return log


def test_the_board_works_behind_an_https_proxy(tmp_path, postgres):
    require("caddy")
    host = f"duebook.localhost:{free_port()}"  # browsers resolve this name by themselves
    with chromium() as browser, Machine(tmp_path, postgres.new_book()) as machine:
        book = machine.open(real_time=True, project="shop")
        plan = book.add("Read the brief")
        servers = [Server(machine, "--url", f"https://{host}") for _ in range(2)]
        log = start_caddy(machine, host, servers)
        page = open_page(browser, machine, ignore_https_errors=True)
        assert servers[0].link.startswith(f"https://{host}/#")
        page.goto(servers[0].link)
        page.locator(f'nav a[href$="{plan.list_key}"]').click()
        titles, capture = (
            page.locator(".row .title"),
            page.locator(".capture").get_by_role("textbox"),
        )
        wanted = ["Read the brief"]

        def write_from_both_sides(typed, filed):
            capture.fill(typed)
            capture.press("Enter")
            eventually(lambda: [task.text for task in book.tasks()], [*wanted, typed])
            book.add(filed)
            wanted.extend([typed, filed])
            expect(titles).to_have_text(wanted)

        expect(titles).to_have_text(wanted)
        write_from_both_sides("Typed", "Filed")
        assert page.errors == []
        servers[0].stop()
        # Until its health check notices, Caddy 2.6 loses the body of a request that it passes on.
        eventually(lambda: log.read_text().count(f"127.0.0.1:{servers[0].port}/healthz") > 1)
        write_from_both_sides("Typed with one server", "Filed with one server")
        assert [server.errors for server in servers] == ["", ""]
