import re
import subprocess
import sys

import pytest
from playwright.sync_api import expect

from tests.support.browser import go
from tests.support.machine import ROOT

MARKUP = "<img src=x onerror=alert(1)><b>bold</b>"


def test_stored_text_stays_text_and_loads_nothing(board):
    picture = f"{board.server.url}/picture.png"
    links = f"![chart]({picture}) [run](javascript:alert(1)) [page](/api/live)"
    task = {"text": MARKUP, "group": MARKUP, "tags": [MARKUP], "description": f"{MARKUP} {links}"}
    asked = []
    board.page.on("request", lambda request: asked.append(request.url))
    board.open_plan([task])
    board.agent.update([{"op": "note", "task": "t1", "text": MARKUP}])
    board.page.locator(".row .title").click()
    expect(board.panel.locator(".markdown")).to_contain_text([MARKUP, MARKUP])
    board.shows(MARKUP, MARKUP)
    expect(board.page.locator("img, b")).to_have_count(0)
    expect(board.panel.get_by_role("link")).to_have_attribute("href", picture)
    assert all(re.match(f"{board.server.url}/(api/|static/|$)", url) for url in asked)
    assert board.page.errors == []


def test_the_link_signs_in_once_and_a_token_can_be_pasted(board):
    link = board.server.link
    board.open_plan(["Private"])
    assert "code" not in board.page.url
    board.page.get_by_role("button", name="Settings").click()
    board.page.get_by_role("option", name="Sign out").click()
    expect(board.page.get_by_text("duebook open")).to_be_visible()
    board.page.goto(link)
    expect(board.page.get_by_role("alert")).to_have_text(
        "That link or token does not work any more. Sign in with a new one."
    )
    expect(board.page.get_by_text("Private")).to_have_count(0)
    board.page.get_by_label("Token").fill(board.server.token)
    board.press("Enter")
    board.shows("Private")


def sign_in_as_teammate(board, *options):
    """With a token that has these options, on a book with a shared task and a private one."""
    shop = board.machine.open(cwd=board.machine.repository("shop"), real_time=True)
    shop.add([{"text": "Shared", "due": "today"}])
    board.book.add([{"text": "Private", "due": "today"}])
    token = board.machine.json("tokens", "add", "teammate", *options)["token"]
    board.page.goto(board.server.url)
    board.page.get_by_label("Token").fill(token)
    board.press("Enter")
    expect(board.sidebar).to_be_visible()


def test_a_teammate_sees_their_project_and_is_told_what_is_closed(board):
    sign_in_as_teammate(board, "--project", "shop")
    board.shows("Due today", "Shared")
    board.press("j", "c")
    expect(board.row("Shared")).to_contain_text("You")
    board.drop("plan.md", b"- [ ] Bake")
    expect(board.button("Create 1 task")).to_be_visible()
    board.press("Escape")
    go(board.page, "agenda")
    expect(board.page.get_by_role("alert")).to_contain_text("Your token does not")
    board.machine.run("tokens", "revoke", "teammate")
    expect(board.page.get_by_text("duebook open")).to_be_visible()


def test_dev_run_alone_prints_a_link_that_signs_in(board):
    command = [sys.executable, ROOT / "dev", "run"]
    served = board.machine.spawn(
        *command, env={"DUEBOOK_PORT": "0"}, stdout=subprocess.PIPE, text=True
    )
    link = next(line.split()[-1] for line in served.stdout if "#code=" in line)
    assert link.startswith("http://127.0.0.1:")
    board.page.goto(link)
    expect(board.page.get_by_text("duebook connect")).to_be_visible()


OWNERS = {"Apps", "Import a file"}
FOR_WRITING_TASKS = {"New list", "New task", "Tasks from this conversation", "Complete or reopen"}
FOR_READING_TASKS = {"Today", "Search", "Archive", "To-do"}


@pytest.mark.parametrize(
    ("scopes", "start", "closed"),
    [
        ("todo:read todo:write", "Today", {"Agenda", "New event"}),
        ("todo:read", "Today", {"Agenda", "New event", "Undo", "Redo", *FOR_WRITING_TASKS}),
        ("agenda:read agenda:write", "20", FOR_READING_TASKS | FOR_WRITING_TASKS),
    ],
)
def test_a_teammate_is_offered_nothing_that_only_refuses(board, scopes, start, closed):
    sign_in_as_teammate(board, "--personal", *(f"--scope={scope}" for scope in scopes.split()))
    expect(board.page.get_by_role("heading", level=1)).to_contain_text(start)
    for name in closed:
        expect(board.sidebar.get_by_role("link", name=name)).to_have_count(0)
        expect(board.sidebar.get_by_role("button", name=name)).to_have_count(0)
    for key, entries in (("Control+k", "[role=option] .label"), ("?", "dt")):
        board.press(key)
        expect(board.dialog.get_by_text("Agents", exact=True)).to_be_visible()
        assert set(board.dialog.locator(entries).all_inner_texts()) & (closed | OWNERS) == set()
        board.press("Escape")
        expect(board.dialog).to_have_count(0)


def test_a_reader_has_no_key_or_control_that_changes_a_task(board):
    shop = board.machine.open(cwd=board.machine.repository("bakery"), real_time=True)
    late = {"text": "Knead", "group": "Dough", "tags": ["rye"], "due": "2020-01-01"}
    plan = shop.add([late, "Rest"], list="Bread", create_list=True)
    sign_in_as_teammate(board, "--project=bakery", "--scope=todo:read")
    board.shows("Overdue", "Knead")
    expect(board.button("Reschedule")).to_have_count(0)
    go(board.page, f"list/{plan.list_key}")
    board.shows("Dough", "Knead", "No step", "Rest")
    board.drag(board.row("Rest"), board.row("Knead"), 0.2)
    board.press("j", "Space", "p", "c", "e", "d", "z", "+", ">", "n", "Shift+N", "Delete", "Enter")
    expect(board.panel.get_by_role("textbox", name="Title")).not_to_be_editable()
    board.row("Knead").locator(".title").click()
    controls = board.page.locator("main, .panel").locator(":enabled:visible:not([readonly])")
    names = controls.evaluate_all("all => all.map((each) => each.ariaLabel ?? each.innerText)")
    assert names == ["Rows", "Columns", "Picture", "Filter", "List menu", "Dough", "Close"]
    board.row("Knead").click(button="right")
    expect(board.dialog.locator("[role=option] .label")).to_have_text(["Open the details"])
    assert board.page.errors == []  # the browser reports each refusal


def test_a_teammate_is_offered_undo_for_the_part_that_they_may_change(board):
    board.book.add_events({"title": "Standup", "start": "2031-05-06T10:00"})
    scopes = ("todo:read", "agenda:read", "agenda:write")
    sign_in_as_teammate(board, "--personal", *(f"--scope={scope}" for scope in scopes))
    go(board.page, "agents")
    expect(board.page.locator(".revision")).to_contain_text(["Private", "Standup"])
    board.button("Undo").click()
    board.eventually(lambda: [each.title for each in board.book.events()], ["Shared", "Private"])


def test_no_key_is_a_shortcut_before_signing_in(board):
    board.page.goto(board.server.url)
    board.page.get_by_text("duebook open").click()
    board.press("1", "?", "Control+k")
    board.page.get_by_label("Token").fill(board.server.token)
    board.press("Enter")
    expect(board.sidebar).to_be_visible()
    expect(board.dialog).to_have_count(0)
