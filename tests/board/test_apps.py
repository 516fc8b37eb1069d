from playwright.sync_api import expect

from tests.board.test_safety import MARKUP
from tests.support.app import App


def ask(board, app_id, scopes, name="Notes"):
    app = App(board.server, app_id)
    app.token = app.call("register", manifest={**app.manifest(scopes), "name": name})["token"]
    return app


def answers(board):
    names = ("id", "waiting", "scopes", "denied", "project")
    return lambda: [tuple(map(app.get, names)) for app in board.server.call("apps")["apps"]]


def test_a_request_waits_for_a_deliberate_answer_which_can_be_revoked(board):
    board.machine.open(cwd=board.machine.repository("shop"), real_time=True).add(["Shared"])
    board.open_plan(["Private"])
    board.capture.fill("Still ")
    app = ask(board, "notes", ["todo:read", "todo:write"], MARKUP)
    card = board.page.get_by_role("region", name="An app asks for access")
    expect(card).to_contain_text(f"{MARKUP} notes")
    expect(board.button("Allow")).to_be_enabled()
    board.page.keyboard.type("typing")
    expect(board.capture).to_have_value("Still typing")
    board.press("Escape", "Enter", "Space", "y", "a")
    board.audit()
    assert answers(board)() == [("notes", ["todo:read", "todo:write"], [], [], None)]

    card.get_by_label("Add and change tasks").uncheck()
    card.get_by_label("Read tasks").uncheck()
    expect(board.button("Allow")).to_be_disabled()
    card.get_by_label("Read tasks").check()
    card.get_by_label("Tasks in").select_option("shop")
    board.button("Allow").click()
    expect(card).to_have_count(0)
    assert answers(board)() == [("notes", [], ["todo:read"], ["todo:write"], "shop")]
    assert "Shared" in str(app.call("todo.read"))

    ask(board, "clock", ["agenda:read"], "Desk clock")
    board.command("Apps")
    expect(board.dialog.get_by_role("article")).to_contain_text(["Read tasks", "Read the agenda"])
    expect(board.button("Allow")).to_be_enabled()
    board.audit()
    board.button("Revoke").dblclick()
    expect(board.dialog.get_by_role("article")).to_have_count(1)
    assert "SCOPE_DENIED" in str(app.request("todo.read"))
    assert board.page.errors == []


def test_an_answer_is_for_the_request_that_was_shown(board):
    board.open()
    ask(board, "first", ["todo:read"])
    expect(board.button("Allow")).to_be_enabled()
    board.button("Allow").focus()
    ask(board, "first", ["todo:write"])
    ask(board, "second", ["agenda:read"])
    expect(board.button("and 1 more")).to_be_visible()
    expect(board.button("Allow")).to_be_enabled()
    expect(board.button("Allow")).not_to_be_focused()
    board.button("Deny").click()
    expect(board.page.get_by_label("Read the agenda")).to_be_visible()
    board.button("Later").click()
    expect(board.button("Allow")).to_have_count(0)
    assert answers(board)() == [
        ("first", [], [], ["todo:read", "todo:write"], None),
        ("second", ["agenda:read"], [], [], None),
    ]


def test_the_command_that_an_app_is_told_allows_all_that_it_waits_for(board):
    board.open()
    app = ask(board, "notes", ["todo:read", "todo:write"])
    expect(board.button("Allow")).to_be_visible()
    _, *arguments = app.error("todo.add", tasks=["Draw"]).split("`")[1].split()
    board.machine.run(*arguments)
    expect(board.button("Allow")).to_have_count(0)
    assert answers(board)() == [("notes", [], ["todo:read", "todo:write"], [], None)]
