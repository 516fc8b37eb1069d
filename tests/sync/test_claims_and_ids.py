"""What each door shows of a task that has another number elsewhere, and is held there."""

import pytest
from playwright.sync_api import expect

from tests.support.browser import chromium, go, open_page, sign_in
from tests.support.server import Server
from tests.support.team import Team

HOLDER = "Codex (Ada) on ada-laptop"


@pytest.fixture(scope="module")
def browser():
    with chromium() as running:
        yield running


@pytest.fixture(scope="module")
def bob(browser, tmp_path_factory):
    """Ada's t1 is his t3, and both their agents took it. Hers was first.

    It asks for the browser, so that its pages are closed before that is.
    """
    with Team(tmp_path_factory.mktemp("team")) as team:
        ada, bob = team.member("ada"), team.member("bob")
        ada.book.add(["Dig", "Plant"])
        ada.do("note", "Dig", text="Mind the cable")
        bob.book.add("Water")
        for member in (ada, bob):
            member.run("sync", "--yes")
        for member in (ada, bob):
            agent = member.machine.open("a", client="Codex", cwd=member.folder, real_time=True)
            assert agent.update([{"op": "claim", "task": ada.task("Dig").uid[:7]}]).applied
        assert "Updated 1 claim" in ada.run("sync")
        for member in (bob, ada):
            assert f"both took it between two syncs. {HOLDER} keeps it." in member.run("sync")
        yield bob


def test_the_command_line(bob):
    assert f"t3  Dig  (t1 elsewhere; claimed by {HOLDER})" in bob.run("list")
    assert "Note by Ada" in bob.run("show", "t3")
    assert f"**t3** (t1 elsewhere) Dig (claimed by {HOLDER})" in bob.run("report")
    assert "Stop work" in bob.run("done", "t3", "--session", "a", status=1)
    assert '"filed_as":1' in bob.run("export")
    assert f"{HOLDER}  at work" in bob.run("agents")
    assert "Ids may differ on other machines" in bob.run("prime")


def test_a_teammates_number_that_names_nothing_in_view_leads_to_their_task(tmp_path):
    with Team(tmp_path) as team:
        ada, bob = team.member("ada"), team.member("bob")
        ada.book.add(["Dig"])
        bob.machine.open(cwd=bob.machine.repository("blog")).add(["Write"])
        for member in (ada, bob):
            member.sync(yes=True)
        assert bob.run("done", "t1", status=1).startswith("What is t1 elsewhere is t2 here. ")


def test_news_names_who_answered_and_does_not_blame_the_sync(tmp_path):
    with Team(tmp_path) as team:
        ada, bob = team.member("ada"), team.member("bob")
        ada.book.add(["Dig", "Plant"])
        agent = ada.machine.open("a", cwd=ada.folder, real_time=True)
        agent.update([{"op": "ask", "task": "t1", "text": "Where?"}, {"op": "claim", "task": "t2"}])
        for member in (ada, bob):
            member.sync(yes=True)
        bob.do("answer", "Dig", text="Here")
        bob.do("release", "Plant")
        for member in (bob, ada):
            member.sync()
        assert sorted(f"{each.author} {each.change}" for each in agent.news()) == [
            "Bob answered",
            "someone on another machine ended your claim",
        ]


def test_the_tools(bob):
    agent = bob.machine.agent(cwd=bob.folder)
    assert f"[t3] Dig (t1 elsewhere; claimed by {HOLDER})" in agent.call("backlog_list")
    claim = {"ops": [{"op": "claim", "task": "t3"}]}
    assert f"is held by {HOLDER}." in agent.refused("backlog_update", **claim)
    assert "Dig" not in agent.call("backlog_next")


def test_the_board(browser, bob):
    words = {
        "en-GB": ("t3 (t1 elsewhere)", HOLDER),
        "fr-FR": ("t3 (t1 ailleurs)", "Codex (Ada) sur ada-laptop"),
        "zh-CN": ("t3（别处为 t1）", "ada-laptop 上的 Codex (Ada)"),
    }
    server = Server(bob.machine)
    for locale, (both_ids, holder) in words.items():
        page = open_page(browser, bob.machine, locale=locale)
        sign_in(page, server, f"list/{bob.task('Dig').list_key}")
        row = page.locator(".row[data-task=t3]")
        expect(row.locator(".id")).to_have_text("t3 (t1)")
        expect(row.locator(".claim")).to_have_text(holder)
        row.locator(".title").click()
        expect(page.locator(".panel > header .id")).to_have_text(both_ids)
        go(page, "agents")
        expect(page.get_by_role("article", name=holder)).to_contain_text(both_ids)
        assert page.errors == []
