import json

import psutil
import pytest
from playwright.sync_api import expect

from tests.board.test_safety import MARKUP, sign_in_as_teammate
from tests.drafting import test_clients as drafted
from tests.drafting.test_clients import clients
from tests.drafting.test_endpoint import PASTED, RENEW, completion, model, plan
from tests.support import conversations as made

__all__ = ["clients", "model"]

PLAN = f"""Assistant: Here is the plan.
## Prepare
- [ ] Write the menu
- [ ] Order the chairs
- [ ] Paint the sign {MARKUP}
## Open
- [ ] Invite the neighbours
- [ ] Bake the bread"""


@pytest.fixture
def board_with_model(model, request):
    """The server must start after the model is set."""
    return request.getfixturevalue("board")


@pytest.fixture
def board_with_clients(clients, request):
    return request.getfixturevalue("board")


def paste(board, text):
    board.press("Shift+C")
    board.dialog.get_by_role("textbox").fill(text)
    board.press("Control+Enter")


def titles(board):
    return board.dialog.get_by_role("textbox", name="Title")


def record(machine, folder):
    path = machine.home / ".claude" / "projects" / "shop" / "one.jsonl"
    path.parent.mkdir(parents=True)
    path.write_bytes(made.claude_code(f"Launch {MARKUP}", folder))
    return path


def test_a_pasted_plan_is_reviewed_and_only_then_created(board):
    board.open()
    paste(board, PLAN)
    expect(titles(board)).to_have_count(5)
    expect(board.dialog).to_contain_text("Drafted by rules")
    expect(board.dialog.locator("blockquote").nth(2)).to_contain_text(MARKUP)
    titles(board).first.fill("Print the menu")
    board.press("Enter", "Alt+ArrowDown", "Alt+ArrowDown", "Alt+ArrowDown")
    expect(titles(board).nth(2)).to_be_focused()
    board.audit()
    board.button("Remove").nth(1).click()
    board.dialog.get_by_role("checkbox", name="Bake the bread").uncheck()
    board.dialog.get_by_label("Step").last.fill("Opening day")
    board.dialog.get_by_title("Choose a list").click()
    board.dialog.get_by_role("combobox").fill("Café")
    board.dialog.get_by_role("option", name="New list: Café").click()
    assert board.book.tasks() == []
    board.button("Create 3 tasks").dblclick()
    expect(board.page.get_by_role("heading", level=1)).to_have_text("Café")
    board.shows(
        "Prepare", "Order the chairs", "Opening day", "Print the menu", "Invite the neighbours"
    )
    assert board.page.errors == []
    board.button("Undo").click()
    expect(board.page.get_by_role("heading", level=1)).to_have_text("Today")
    assert board.book.tasks() == []
    board.press("Shift+C")
    expect(board.dialog.get_by_role("textbox")).to_have_value("")


def test_a_recent_conversation_goes_to_its_project(board):
    shop = board.machine.repository("shop")
    board.machine.open(cwd=shop, real_time=True).add(["Earlier"])
    record(board.machine, shop)
    board.open("agents")
    board.command("Tasks from this")
    recent = board.dialog.get_by_role("button", name=f"Launch {MARKUP}")
    expect(recent).to_contain_text("Claude Code")
    board.audit()
    recent.click()
    board.button("Create 2 tasks").click()
    board.shows("Earlier", *made.TASKS)
    assert board.page.errors == []


def test_a_dropped_export_asks_which_conversation(board):
    board.open()
    board.press("Shift+C")
    expect(board.dialog).to_contain_text("No conversation from Claude Code")
    empty = {"name": MARKUP, "chat_messages": []}
    board.drop("conversations.json", json.dumps([empty, made.claude("Launch")]).encode())
    expect(board.dialog.get_by_role("option")).to_have_text([MARKUP, "Launch"])
    board.dialog.get_by_role("option", name="Launch").click()
    expect(titles(board).last).to_have_value(made.TASKS[-1])
    assert board.page.errors == []


def test_the_text_outlives_an_empty_draft_a_lost_server_and_a_reload(board):
    board.open()
    paste(board, "User: Thanks, that was all.")
    expect(board.dialog).to_contain_text("Nothing to do was found in this conversation.")
    board.audit()
    board.server.stop()
    board.button("Draft tasks").click()
    expect(board.dialog.get_by_role("status")).to_contain_text("The server does not answer")
    board.server.start()
    board.page.reload()
    expect(board.sidebar).to_be_visible()
    board.press("Shift+C")
    expect(board.dialog.get_by_role("textbox")).to_have_value("User: Thanks, that was all.")


def test_a_model_shows_its_progress_its_failures_and_its_inventions(board_with_model, model):
    board, text = board_with_model, f"{PASTED}\n{'and so on ' * 900}\n- [ ] Pay"
    answer = (200, completion(plan(RENEW, ("Buy a yacht", "we need a yacht"))), {})
    model.replies = [answer, None]
    board.open()
    paste(board, text)
    expect(board.dialog).to_contain_text("Asking the model: part 2 of")
    board.audit()
    board.eventually(lambda: len(model.requests), 2)
    board.button("Stop").click()
    model.replies = [(401, "{}", {})]
    text = f"Hello.\n{text}"  # the same text would go on from its second part
    board.dialog.get_by_role("textbox").fill(text)
    board.button("Draft tasks").click()
    expect(board.dialog.get_by_role("status")).to_contain_text("The model gave no draft.")
    board.dialog.get_by_text("Technical details").click()
    expect(board.dialog.get_by_text("refused the key (401)")).to_be_visible()
    expect(board.dialog.get_by_role("textbox")).to_have_value(text)
    board.audit()
    board.button("Draft without the model").click()
    expect(board.dialog).to_contain_text("Drafted by rules")
    board.button("Back").click()
    model.replies = [answer]
    board.button("Draft tasks").click()
    expect(board.dialog).to_contain_text("Drafted by tiny at 127.0.0.1")
    expect(board.dialog.locator(".draft-task").last).to_contain_text("Not in the conversation")
    board.audit()
    board.button("Create 1 task").click()
    board.shows("Renew the domain")
    assert board.page.errors == []


def test_this_machine_and_the_model_are_the_owners_alone(clients, board_with_model, model):
    machine, server = board_with_model.machine, board_with_model.server
    shop = machine.repository("shop")
    machine.open(cwd=shop, real_time=True).add(["Earlier"])
    path = record(machine, shop)
    (elsewhere := machine.folder / "one.jsonl").write_bytes(path.read_bytes())
    teammate = machine.json("tokens", "add", "teammate", "--project", "shop")["token"]
    reader = machine.json("tokens", "add", "reader", "--scope", "todo:read")["token"]

    def post(name, token, **query):
        query = {"project": "shop", "name": "plan.md", **query}
        url = f"{server.url}/api/{name}"
        return server.http.post(url, params=query, content=PLAN, headers=server.bearer(token))

    assert post("draft", None, path=str(elsewhere)).status_code == 404
    assert post("draft", teammate, path=str(path)).status_code == 403
    assert post("conversations", teammate).status_code == 403
    assert post("import", teammate).status_code == 403
    assert post("draft", reader).status_code == 403
    assert post("drafters", teammate, choose="rules").status_code == 403
    assert post("drafters", None, choose="sh").status_code == 400
    for drafter in ("model", "claude-code"):
        assert post("draft", teammate, **{"with": drafter}).status_code == 403
    for name in ("draft", "drafters", "conversations", "import"):
        assert post(name, "wrong").status_code == 401
    assert "Write the menu" in post("draft", teammate).text
    assert post("drafters", None, choose="codex").is_success
    assert "Write the menu" in post("draft", teammate, offer="1").text
    assert model.requests == clients.calls() == []


def test_the_first_draft_asks_who_drafts_and_the_answer_stays(board_with_clients, clients):
    board = board_with_clients
    board.open()
    board.press("Shift+C")
    expect(board.button("Who drafts the tasks?")).to_be_visible()
    board.drop("rollout.jsonl", made.codex(drafted.PASTED))
    expect(board.dialog.get_by_role("option").first).to_contain_text("CodexThe text goes to OpenAI")
    board.audit()
    board.press("Escape")
    expect(board.button("Stop")).to_have_count(0)
    assert clients.calls() == []
    board.dialog.get_by_role("textbox").fill(drafted.PASTED)
    board.button("Draft tasks").click()
    board.dialog.get_by_role("option", name="Gemini CLI").click()
    expect(board.dialog).to_contain_text("Drafted by Gemini CLI")
    expect(board.dialog.locator(".draft-detail")).to_contain_text(["“by Friday”", "“Then we”"])
    board.audit()
    board.button("Move down").first.click()
    board.button("Create 2 tasks").click()
    board.shows("Move the site", "Renew the domain")
    tasks = board.book.tasks()
    assert (tasks[0].after, str(tasks[1].due)) == (["t2"], "2027-01-08")
    assert [each.text for each in board.book.decisions()] == ["Stay on cheap hosting"]
    assert "by Gemini CLI" in board.machine.run("plan", "-", "--dry-run", stdin=drafted.PASTED)

    clients.reply({"tasks": [], "decisions": [{"text": "Keep it", "quote": "It stays"}]})
    board.page.reload()
    expect(board.sidebar).to_be_visible()
    paste(board, drafted.PASTED)
    board.button("Add the decisions").click()
    board.eventually(lambda: len(board.book.decisions()), 2)


def test_a_client_is_stopped_or_fails_and_what_it_drafted_is_kept(board_with_clients, clients):
    board, text = board_with_clients, f"{drafted.PASTED}\n{'and so on ' * 16000}"
    clients.reply(None, [1, drafted.NO_LOGIN, ""], drafted.ANSWER, [1, drafted.failed("429"), ""])
    board.open()
    board.press("Shift+C")
    board.dialog.get_by_role("textbox").fill(text)
    board.button("Who drafts the tasks?").click()
    board.dialog.get_by_role("option", name="Rules").click()
    board.button("Draft tasks").click()
    expect(board.dialog).to_contain_text("A model is needed")
    board.button("Choose who drafts").click()
    board.dialog.get_by_role("option", name="Claude Code").click()
    board.eventually(lambda: (clients.folder / "replies").read_text().startswith("[[1"), True)
    board.button("Stop").click()
    board.eventually(lambda: psutil.pid_exists(clients.calls()[0]["pid"]), False)
    board.button("Draft tasks").click()
    expect(board.dialog.get_by_role("status")).to_contain_text("Claude Code is signed out.")
    board.button("Choose who drafts").click()
    board.dialog.get_by_role("option", name="Codex").click()
    expect(board.dialog).to_contain_text("Only 1 of 2 parts were drafted")
    expect(board.dialog).to_contain_text("Codex is over its usage limit")
    board.button("Leave out: Waits for Renew the domain").click()
    board.button("Create 2 tasks").click()
    board.eventually(board.stored("after"), [[], []])
    expect(board.dialog).to_have_count(0)
    board.press("Shift+C")
    expect(board.dialog.get_by_role("textbox")).to_have_value(text)
    clients.reply({"tasks": [{"text": "Go on", "quote": "and so on", "after": [2]}]})
    board.button("Draft tasks").click()
    expect(board.dialog).to_contain_text("Already filed as t2")
    board.audit()
    board.button("Create 1 task").click()
    board.eventually(board.stored("after"), [[], [], ["t2"]])


def correct_the_plan(board):
    paste(board, PLAN)
    titles(board).first.fill("Print the menu")
    board.button("Remove").nth(2).click()
    board.dialog.get_by_role("checkbox", name="Bake the bread").uncheck()
    board.button("Add a task").click()
    expect(titles(board).last).to_be_focused()
    board.page.keyboard.type("Sweep up")
    board.dialog.get_by_label("Step").last.fill("Opening day")
    board.dialog.get_by_title("Choose a list").click()
    board.dialog.get_by_role("combobox").fill("Café")
    board.dialog.get_by_role("option", name="New list: Café").click()


CORRECTED = [
    ("Prepare", "Print the menu"),
    ("Prepare", "Order the chairs"),
    ("Opening day", "Invite the neighbours"),
    ("Opening day", "Sweep up"),
]


def test_corrections_outlive_escape_a_reload_and_a_closed_tab(board):
    board.open()
    correct_the_plan(board)
    expect(board.dialog).to_have_count(1)
    board.press("Escape")
    expect(board.dialog).to_have_count(0)
    board.page.reload()
    board.button("Conversation Unsaved").click()
    expect(board.dialog).to_contain_text("Unsaved")
    expect(titles(board).first).to_have_value("Print the menu")
    board.page.close()
    board.page = board.page.context.new_page()
    board.page.errors = []
    board.page.goto(board.server.url)
    board.button("Conversation Unsaved").click()
    board.button("Create 4 tasks").click()
    expect(board.page.get_by_role("heading", level=1)).to_have_text("Café")
    assert board.stored("group", "text")() == CORRECTED
    expect(board.page.get_by_text("Unsaved")).to_have_count(0)


def test_a_new_draft_replaces_corrections_only_when_the_person_agrees(board):
    board.open()
    correct_the_plan(board)
    for answer, title in (("Cancel", "Print the menu"), ("Draft again", "Write the menu")):
        board.button("Back").click()
        board.button("Draft tasks").click()
        board.button(answer).click()
        if answer == "Cancel":
            board.button("Return to the unsaved tasks").click()
        expect(titles(board).first).to_have_value(title)
    board.button("Discard").click()
    expect(board.dialog.get_by_role("textbox")).to_have_value(PLAN)
    board.button("Discard").click()
    expect(board.page.get_by_text("Unsaved")).to_have_count(0)


@pytest.mark.parametrize("is_undone_meanwhile", [False, True])
def test_create_after_a_lost_reply_adds_the_plan_once(board, network, is_undone_meanwhile):
    board.open()
    correct_the_plan(board)
    network.drop_replies("add")
    board.button("Create 4 tasks").click()
    expect(board.dialog).to_contain_text("Press Create again")
    assert board.stored("group", "text")() == CORRECTED
    if is_undone_meanwhile:
        board.book.undo(board.book.log()[0].revision)
    board.page.reload()
    board.button("Conversation Unsaved").click()
    expect(titles(board).first).to_be_disabled()
    board.audit()
    board.button("Create 4 tasks").click()
    expect(board.page.get_by_role("heading", level=1)).to_have_text("Café")
    assert board.stored("group", "text")() == CORRECTED


def test_a_review_whose_list_is_gone_says_so_and_takes_another(board):
    board.open_plan(["Earlier"])
    paste(board, PLAN)
    expect(titles(board)).to_have_count(5)
    board.book.undo(board.book.log()[0].revision)
    board.button("Create 5 tasks").click()
    expect(board.dialog).to_contain_text("That list is not there any more. Choose another.")
    board.dialog.get_by_title("Choose a list").click()
    board.dialog.get_by_role("option", name="Personal").click()
    board.button("Create 5 tasks").click()
    expect(board.page.locator(".row")).to_have_count(5)


def test_what_a_revoked_teammate_drafted_is_not_left_for_the_next_person(board):
    sign_in_as_teammate(board, "--project", "shop")
    paste(board, PLAN)
    titles(board).first.fill("Ask for a raise")
    board.machine.run("tokens", "revoke", "teammate")
    expect(board.page.get_by_text("duebook open")).to_be_visible()
    stored = board.page.evaluate("JSON.stringify([{...localStorage}, {...sessionStorage}])")
    assert "raise" not in stored and "chairs" not in stored
    board.open()
    board.press("Shift+C")
    expect(board.dialog.get_by_role("textbox")).to_have_value("")
