"""What was done for a task: its commits, files and diff, and the boxes of its description."""

import shutil
from typing import get_args

import pytest
from playwright.sync_api import expect

from duebook.evidence import UNAVAILABLE, RemarkCode
from tests.board.test_inbox import do, stored, submit
from tests.board.test_safety import MARKUP, sign_in_as_teammate
from tests.support.browser import go

EXPLAIN = """async ([codes, language]) => {
  const { explainRemark } = await import("./static/agents/evidence-remarks.js");
  (await import("./static/core/state.js")).setPreferences({ language });
  return codes.map((code) => explainRemark({ code, text: "", count: 2, tasks: ["t2"] }));
}"""


def commit(machine, folder, subject, files):
    for name, content in files.items():
        (folder / name).write_bytes(content)
    machine.git(folder, "add", ".")
    machine.git(folder, "commit", "-m", subject)


@pytest.fixture
def bakery(board):
    """A repository, in which an agent has sent two commits on a branch to review."""
    machine, folder = board.machine, board.machine.repository("bakery")
    commit(machine, folder, "Begin", {"oven.py": b"heat = 1\n"})
    machine.git(folder, "switch", "-c", "hotter")
    agent = machine.open("two", client="Codex", cwd=folder, real_time=True)
    agent.add(["Heat the oven"], list="Bread", create_list=True, review=True)
    do(agent, "claim", "t1")
    commit(machine, folder, MARKUP, {"oven.py": f"heat = 2\n++ {MARKUP}\n".encode()})
    commit(machine, folder, "Add a picture", {"oven.png": b"\0\1\2"})
    submit(agent, "t1", "It is hotter.")
    return folder


def lines(board, name):
    return board.panel.get_by_role("list", name=name).get_by_role("listitem")


def test_the_owner_sees_commits_files_and_on_request_the_diff(board, bakery):
    asked = []
    board.page.on("request", lambda request: asked.append(request.url.rpartition("/")[2]))
    board.open()
    board.button("See the changes").click()
    expect(lines(board, "Commits")).to_contain_text([MARKUP, "Add a picture"])
    expect(lines(board, "Files changed")).to_have_text(["oven.pngbinary", "oven.py+2−1"])
    expect(board.panel.locator(".branch")).to_have_text("hotter")
    board.audit()
    do(board.book, "note", "t1", text="Looking")
    expect(board.panel.locator(".note")).to_contain_text("Looking")
    assert asked.count("evidence") == 1  # git is not run again for each write
    board.button("Show the diff").click()
    expect(board.dialog.locator(".removed")).to_have_text("-heat = 1")
    expect(board.dialog.locator(".added")).to_have_text(f"+heat = 2\n+++ {MARKUP}")
    board.audit()
    board.press("Escape")
    board.panel.get_by_role("button", name="Approve").click()
    expect(board.panel.get_by_role("region", name="What was done")).to_contain_text("It is hotter.")
    go(board.page, "report")
    expect(board.page.get_by_role("list", name="Commits")).to_contain_text("Add a picture")


def test_a_teammate_is_not_offered_the_diff(board, bakery):
    sign_in_as_teammate(board, "--project=bakery")
    board.button("See the changes").click()
    expect(lines(board, "Files changed")).to_have_count(2)
    expect(board.button("Show the diff")).to_have_count(0)


def test_a_repository_that_has_gone_is_said_to_be_unavailable(board, bakery):
    shutil.rmtree(bakery / ".git")
    board.open()
    board.button("See the changes").click()
    expect(board.panel).to_contain_text("The repository is not on the server’s machine")
    board.panel.get_by_role("button", name="Approve").click()
    board.eventually(lambda: stored(board, "t1").done, True)


def test_each_cause_and_remark_is_worded_in_each_language(board):
    board.open()
    codes = [*UNAVAILABLE, *get_args(RemarkCode)]
    worded = [board.page.evaluate(EXPLAIN, [codes, language]) for language in ("en", "fr", "zh")]
    for code, *sentences in zip(codes, *worded, strict=True):
        assert len(set(sentences) - {""}) == 3, code


def test_a_box_is_ticked_in_place_and_never_in_place_of_another(board, network):
    description = "- [ ] Weigh\n- [x] **Mix**\n\n```\n- [ ] code\n```"
    board.open_plan([{"text": "Bake", "description": description}])
    board.row("Bake").click()
    boxes = board.panel.locator(".description").get_by_role("checkbox")
    expect(boxes).to_have_count(2)
    board.audit()
    boxes.first.check()
    boxes.last.focus()
    board.press("Space")
    ticked = "- [x] Weigh\n- [ ] **Mix**\n\n```\n- [ ] code\n```"
    board.eventually(board.stored("description", "done"), [(ticked, False)])
    board.press("Control+z")
    expect(boxes.last).to_be_checked()
    with network.holding("details"):
        do(board.book, "edit", "t1", description="- [x] Shop\n- [x] Clean")
        boxes.first.click()
        expect(board.toast).to_contain_text("Someone else changed this")
    assert stored(board, "t1").description == "- [x] Shop\n- [x] Clean"
