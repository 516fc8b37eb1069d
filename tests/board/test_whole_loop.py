"""Two real MCP clients and a person at the board, from a question to a report."""

from mcp import types
from playwright.sync_api import expect

from tests.board.test_evidence import commit


def connect(machine, client, folder):
    return machine.agent(cwd=folder, client_info=types.Implementation(name=client, version="1"))


def update(agent, op, task, **more):
    ops = [{"op": op, "task": task, **more}]
    return "\n".join(block.text for block in agent.raw("backlog_update", {"ops": ops}).content)


def test_ask_answer_steer_submit_reject_redo_approve_report(board_on_each_database):
    board = board_on_each_database
    machine, page = board.machine, board.page
    folder = machine.repository("packer")
    commit(machine, folder, "Begin", {"pack.py": b""})
    machine.git(folder, "switch", "-c", "compress")
    claude = connect(machine, "claude-code", folder)
    codex = connect(machine, "codex-mcp-client", folder)
    cards = page.locator("main .need:not(.over)")

    plan = [{"text": "Compress the input"}, {"text": "Upload it", "after": ["#1"]}]
    claude.call("backlog_add", tasks=plan, list="Plan", create_list=True, review=True)
    assert "Compress the input" in claude.call("backlog_next", claim=True)
    board.open()
    expect(board.row("Compress the input")).to_contain_text("Claude Code")

    # Ask, and answer with one click.
    update(claude, "ask", "t1", text="Which format?", options=["gzip", "zstd"])
    codex.call("backlog_next", claim=True)
    assert board.stored("state")() == ["question", "waiting"]
    expect(page).to_have_title("(1) duebook")
    page.locator(".arrival").get_by_role("button", name="Show").click()
    cards.get_by_role("button", name="zstd").click()
    expect(board.toast).to_contain_text("Answered: zstd")
    taken = claude.call("backlog_next", claim=True)
    assert "Which format?" in taken
    assert "zstd" in taken

    # Steer by a note, which stops the first completion and is told once.
    board.button("Compress the input").click()
    expect(board.panel).to_contain_text("Claude Code will hear of your note")
    board.panel.get_by_role("textbox", name="Add a note").fill("Use level 19")
    board.press("Enter")
    expect(board.panel.locator(".note").last).to_contain_text("Use level 19")
    board.panel.get_by_role("button", name="Close").click()
    assert "Use level 19" in update(claude, "complete", "t1", text="zstd at level 3")
    assert board.stored("state")() == ["claimed", "waiting"]

    # Submit. What depends on it goes on waiting.
    commit(machine, folder, "Compress with zstd", {"pack.py": b"LEVEL = 19\n"})
    submitted = update(claude, "complete", "t1", text="zstd at level 19")
    assert "to review" in submitted
    assert "Use level 19" not in submitted
    assert board.stored("state")() == ["review", "waiting"]

    # Reject, and the other agent does it again, knowing why and where.
    expect(cards).to_contain_text("zstd at level 19")
    cards.get_by_role("textbox").fill("It needs a test")
    board.press("Enter")
    expect(board.toast).to_contain_text("Rejected: It needs a test")
    again = codex.call("backlog_next", claim=True)
    for words in ("Compress the input", "It needs a test", "zstd at level 19", "branch: compress"):
        assert words in again
    commit(machine, folder, "Test the level", {"test_pack.py": b"assert LEVEL == 19\n"})
    update(codex, "complete", "t1", text="Level 19, with a test")

    # Approve, having seen the commits of both.
    expect(cards).to_contain_text("Codex asks for a review")
    cards.get_by_role("button", name="See the changes").click()
    commits = board.panel.get_by_role("list", name="Commits").get_by_role("listitem")
    expect(commits).to_contain_text(["Compress with zstd", "Test the level"])
    board.panel.get_by_role("button", name="Approve").click()
    expect(page).to_have_title("duebook")
    following = claude.call("backlog_next", claim=True)
    assert "Upload it" in following
    assert "Level 19, with a test" in following

    # Report, on the board and on the command line.
    board.sidebar.get_by_role("link", name="Report").click()
    done = page.get_by_role("region", name="Done")
    for words in ("Compress the input", "Codex", "Level 19, with a test", "Test the level"):
        expect(done).to_contain_text(words)
        assert words in machine.run("report", cwd=folder)
    expect(page.get_by_role("region", name="Claimed")).to_contain_text("Upload it")
