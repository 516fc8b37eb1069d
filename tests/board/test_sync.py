"""A shared project's status in the sidebar."""

from playwright.sync_api import expect

from tests.support.team import Team


def test_the_board_lists_the_conflicts_of_its_syncs(board, tmp_path):
    team = board.machine.enter_context(Team(tmp_path))
    ann, own = team.member("ann"), ("sync", "--project", "none")
    board.open_plan(["Build"])
    for machine in (board.machine, ann.machine):
        machine.run(*own, "--remote", team.origin.folder, "--yes")
    ann.machine.run("edit", "t1", "--text", "<b>Hers</b>")
    team.origin.hook("pre-receive", '[ "$DUEBOOK_NAME" = Ann ]')
    board.machine.run("edit", "t1", "--text", "Ours")
    ann.machine.run(*own)
    team.origin.hook("pre-receive", "exit 0")
    line = board.sidebar.locator(".sync-line")
    line.click()
    expect(board.dialog).to_contain_text('(text; there: "<b>Hers</b>")', timeout=90_000)
    assert "Hers" in board.machine.run(*own)
    expect(line).to_contain_text("Synced: ")


def test_the_board_syncs_and_shows_when_that_worked_and_why_it_does_not(board, tmp_path):
    team = board.machine.enter_context(Team(tmp_path))
    board.open_plan(["Build"])
    line = board.sidebar.locator(".sync-line")
    expect(line).to_have_count(0)
    board.machine.run("sync", "--project", "none", "--remote", team.origin.folder, "--yes")
    expect(line).to_contain_text("Synced: ")
    board.press("j", "Shift+Delete")
    expect(board.dialog).to_contain_text("git’s history keeps its words")
    board.dialog.get_by_role("button", name="Cancel").click()

    team.origin.hook("pre-receive", "echo '<b>Frozen</b>' >&2; exit 1")
    board.capture.fill("Ship")
    board.press("Enter")
    expect(line).to_have_text("Sync needs attention", timeout=60_000)
    line.click()
    expect(board.dialog).to_contain_text("<b>Frozen</b>; pre-receive hook declined")
    expect(board.dialog).to_contain_text("Changes made here wait to go out.")
    board.audit()

    team.origin.hook("pre-receive", "exit 0")
    expect(line).to_contain_text("Synced: ", timeout=60_000)
    assert "Ship" in team.origin.history()
    board.machine.run("sync", "--off")
    expect(line).to_have_count(0)
    expect(board.dialog).to_have_count(0)
    board.press("Control+k")
    expect(board.dialog.get_by_role("combobox")).to_be_visible()
