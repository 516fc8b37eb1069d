"""Needs you: answering, approving, rejecting and releasing, in the inbox and in the panel."""

import pytest
from playwright.sync_api import expect

from tests.board.test_safety import MARKUP, sign_in_as_teammate
from tests.support.browser import go

CHANGED = "Dealt with or changed meanwhile"


@pytest.fixture
def agent(board):
    shop = board.machine.repository("shop")
    agent = board.machine.open("two", client="Codex", cwd=shop, real_time=True)
    agent.add(
        ["Parse", "Compress", "Upload", "Document"], list="Plan", create_list=True, review=True
    )
    return agent


def do(book, op, task, **more):
    assert not book.update([{"op": op, "task": task, **more}]).refused


def ask(agent, task, text="Which format?", options=("gzip", "zstd")):
    do(agent, "ask", task, text=text, options=list(options))


def submit(agent, task, summary="It reads both formats."):
    agent.news()
    do(agent, "complete", task, text=summary)


def abandon(board, task):
    """Claim a task as an agent that has since been silent for a day."""
    board.machine.clock.now = board.book.log()[0].at
    board.machine.clock.advance(days=-1)
    do(board.machine.open("gone", client="Gemini CLI", project="shop"), "claim", task)


def card(board, title):
    return board.page.get_by_role("article", name=title)


def stored(board, task):
    return board.book.tasks(ids=[task])[0]


def notes(board, task):
    return lambda: [(note.kind, note.text) for note in stored(board, task).notes][1:]


def states(board):
    return board.stored("state")


def test_someone_who_only_files_and_ticks_sees_none_of_it(board):
    board.open_plan(["Parse", {"text": "Upload", "description": "Twice"}])
    board.press("j", "Space")
    board.shows("Upload")
    board.row("Upload").click()
    expect(board.panel.get_by_role("heading")).to_have_text(["Notes", "History"])
    for name in ("Needs you", "Report", "Decisions"):
        expect(board.sidebar.get_by_role("link", name=name)).to_have_count(0)
    expect(board.page).to_have_title("duebook")
    board.press("?")
    expect(board.dialog.get_by_text("Select all")).to_be_visible()
    expect(board.dialog.get_by_text("Approve")).to_have_count(0)


def test_the_board_opens_on_what_needs_the_person_in_every_project(board, agent):
    board.book.add([{"text": "Pay", "due": "today"}])
    ask(agent, "t1", MARKUP, [MARKUP, "long " * 50])
    submit(agent, "t2", MARKUP)
    abandon(board, "t3")
    ask(board.agent, "t5", "From which account?", [])
    board.open()
    expect(board.page.get_by_role("heading", level=1)).to_have_text("Needs you")
    expect(board.page).to_have_title("(4) duebook")
    expect(board.sidebar.get_by_role("link").first).to_have_text("Needs you4")
    expect(card(board, "Parse")).to_contain_text("shop › Plan")
    expect(card(board, "Compress")).to_contain_text(MARKUP)
    expect(card(board, "Upload")).to_contain_text("has lapsed")
    expect(card(board, "Pay")).to_contain_text("From which account?")
    expect(board.page.locator(".arrival")).to_have_count(0)
    board.audit()


def test_a_double_click_on_a_choice_answers_once_and_the_card_undoes_it(board, agent):
    ask(agent, "t1")
    ask(agent, "t2")
    board.open()
    first = card(board, "Parse")
    first.get_by_role("button", name="zstd").dblclick()
    expect(first).to_contain_text("Answered: zstd")
    board.eventually(notes(board, "t1"), [("answer", "zstd")])
    expect(board.page).to_have_title("(1) duebook")
    board.audit()
    first.get_by_role("button", name="Undo").click()
    expect(board.toast).to_contain_text("Undone: answered “Parse”")
    expect(first.get_by_role("button", name="gzip")).to_be_enabled()
    assert states(board)() == ["question", "question", "ready", "ready"]
    do(board.book, "answer", "t1", text="gzip")
    expect(first).to_contain_text(CHANGED)


def test_the_keyboard_alone_clears_it_and_undoes_each_step(board, agent):
    agent.add(["Release"], list="Plan")
    abandon(board, "t5")
    ask(agent, "t1")
    ask(agent, "t2", "How small?", [])
    submit(agent, "t3")
    submit(agent, "t4")
    board.open("today")
    board.press("0")
    expect(board.page.get_by_role("article")).to_have_count(5)
    before = states(board)()
    keys = {
        "Parse": ["ArrowRight", "ArrowRight", "Enter"],
        "Compress": ["a", *"1 MB, really", "Enter"],
        "Upload": ["y"],
        "Document": ["a", *"Say why", "Enter"],
        "Release": ["l"],
    }
    board.press("j")
    for title in board.page.locator("article h2").all_inner_texts():
        expect(card(board, title)).to_be_focused()
        board.press(*keys[title])
    expect(board.page.get_by_text("Nothing needs you")).to_be_visible()
    expect(board.page.get_by_role("button", name="Undo")).to_have_count(6)  # one is the toast's
    expect(board.page).to_have_title("duebook")
    assert [notes(board, task)() for task in ("t1", "t2", "t4")] == [
        [("answer", "zstd")],
        [("answer", "1 MB, really")],
        [("rejection", "Say why")],
    ]
    assert stored(board, "t3").done
    assert stored(board, "t5").claimed_by is None
    board.press(*["Control+z"] * 5)
    board.eventually(states(board), before)
    expect(board.page).to_have_title("(5) duebook")


def test_words_typed_on_a_card_are_its_reply_and_no_shortcuts(board, agent):
    ask(agent, "t1")
    submit(agent, "t2")
    submit(agent, "t3")
    board.open()
    expect(board.page.get_by_role("article")).to_have_count(3)
    board.press("j")
    board.page.keyboard.type("yes, just try gzip\nNot yet: try it\n")
    board.eventually(notes(board, "t1"), [("answer", "yes, just try gzip")])
    board.eventually(notes(board, "t2"), [("rejection", "Not yet: try it")])
    assert stored(board, "t3").state == "review"


def test_a_held_key_approves_one_task(board, agent):
    submit(agent, "t1")
    submit(agent, "t2")
    board.open()
    expect(card(board, "Compress")).to_be_visible()
    board.press("j")
    for _ in range(3):
        board.page.keyboard.down("y")
    board.page.keyboard.up("y")
    expect(card(board, "Parse").get_by_role("button", name="Undo")).to_be_visible()
    expect(card(board, "Compress").get_by_role("button", name="Approve")).to_be_enabled()
    assert stored(board, "t2").state == "review"


def test_no_card_moves_and_no_key_falls_on_another_as_items_come_and_go(board, agent):
    submit(agent, "t2")
    submit(agent, "t3")
    board.open()
    expect(card(board, "Upload")).to_be_visible()
    board.press("j")
    place = card(board, "Upload").bounding_box()
    do(board.book, "approve", "t2")
    ask(agent, "t1")
    expect(board.page.locator("article h2")).to_have_text(["Compress", "Upload", "Parse"])
    expect(card(board, "Compress")).to_contain_text(CHANGED)
    assert card(board, "Upload").bounding_box() == place
    board.press("y")
    board.button("Hide what is dealt with").click()
    expect(board.page.locator("article h2")).to_have_text(["Upload", "Parse"])
    assert stored(board, "t3").state == "review"


@pytest.mark.parametrize("button", ["gzip", "Approve", "Release"])
def test_a_click_does_not_land_on_what_has_changed_unseen(board, network, agent, button):
    {
        "gzip": lambda: ask(agent, "t1"),
        "Approve": lambda: submit(agent, "t1"),
        "Release": lambda: abandon(board, "t1"),
    }[button]()
    board.open()
    expect(board.button(button)).to_be_visible()
    with network.holding("inbox"):
        if button == "gzip":
            do(board.book, "answer", "t1", text="zstd")
            ask(agent, "t1", "Which one is to be dropped?")
        elif button == "Approve":
            submit(agent, "t1", "It reads neither.")
        else:
            do(agent, "claim", "t1")
        state = stored(board, "t1").state
        board.button(button).click()
        expect(board.toast).to_contain_text("Someone else changed this meanwhile")
    assert stored(board, "t1").state == state
    expect(card(board, "Parse").first).to_contain_text(CHANGED)


def test_text_typed_for_a_question_that_goes_is_kept_and_can_become_a_note(board, agent):
    ask(agent, "t1")
    submit(agent, "t2")
    board.open()
    box = board.page.get_by_role("textbox", name="Your answer")
    box.press_sequentially("Neither")
    place = card(board, "Compress").bounding_box()
    do(board.book, "answer", "t1", text="gzip")
    expect(card(board, "Parse")).to_contain_text(CHANGED)
    assert card(board, "Compress").bounding_box() == place
    board.audit()
    board.press(*", only plain", "Enter")
    expect(card(board, "Parse").get_by_role("alert")).to_be_visible()
    expect(box).to_have_value("Neither, only plain")
    board.page.reload()
    expect(card(board, "Compress")).to_be_visible()
    board.command("Unsaved texts")
    board.choose("Neither")
    expect(board.panel.get_by_role("textbox", name="Your answer")).to_have_value(
        "Neither, only plain"
    )
    board.button("As a note").click()
    expect(board.panel.locator(".need")).to_have_count(0)
    assert notes(board, "t1")() == [("answer", "gzip"), ("", "Neither, only plain")]
    assert stored(board, "t2").state == "review"


def test_an_answer_begun_for_one_question_is_not_sent_unawares_to_the_next(board, network, agent):
    ask(agent, "t1")
    board.open(f"list/{stored(board, 't1').list_key}")
    board.row("Parse").click()
    box = board.panel.get_by_role("textbox", name="Your answer")
    box.fill("The first")
    do(board.book, "answer", "t1", text="zstd")
    ask(agent, "t1", "Which one is to be dropped?")
    expect(board.panel.get_by_role("alert")).to_contain_text("changed while you were typing")
    board.press("Enter")
    expect(board.panel.get_by_role("alert")).to_contain_text("Someone else changed this")
    assert stored(board, "t1").state == "question"
    expect(box).to_be_focused()
    board.press("Enter")
    board.eventually(lambda: notes(board, "t1")()[-1], ("answer", "The first"))


def test_a_rejection_whose_reply_is_lost_happens_once(board, network, agent):
    submit(agent, "t1")
    board.open()
    network.drop_replies("update-many")
    board.page.get_by_role("textbox", name="What has to change").fill("Add a test")
    board.button("Reject").click()
    expect(board.button("Send again")).to_be_visible()
    submit(agent, "t1", "With a test.")
    network.drop_replies("update-many", 0)
    board.button("Send again").first.click()
    expect(card(board, "Parse").first).to_contain_text("Rejected: Add a test")
    expect(board.page.locator(".unsent")).to_have_count(0)
    assert notes(board, "t1")() == [("rejection", "Add a test")]
    assert stored(board, "t1").state == "review"


def test_reject_with_no_reason_asks_for_one(board, agent):
    submit(agent, "t1")
    board.open()
    board.button("Reject").click()
    expect(board.page.get_by_role("textbox", name="What has to change")).to_be_focused()
    assert stored(board, "t1").state == "review"


def test_a_new_item_raises_one_card_that_takes_no_keys(board, agent):
    board.open(f"list/{stored(board, 't1').list_key}")
    board.capture.fill("Half a thou")
    ask(agent, "t1")
    submit(agent, "t2")
    arrival = board.page.locator(".arrival")
    expect(arrival).to_contain_text("Which format?")
    expect(arrival).to_contain_text("and 1 more")
    expect(board.capture).to_be_focused()
    board.audit()
    arrival.get_by_role("button", name="Dismiss").click()
    expect(arrival).to_have_count(0)
    ask(agent, "t3", "To where?")
    expect(arrival.locator("strong")).to_have_text("To where?")
    arrival.get_by_role("button", name="Show").click()
    expect(board.page.get_by_role("article")).to_have_count(3)
    expect(arrival).to_have_count(0)


def test_a_hidden_tab_keeps_its_count(board, agent):
    board.page.clock.install()
    board.open()
    board.page.evaluate(
        """() => {
          Object.defineProperty(document, "hidden", { value: true });
          document.dispatchEvent(new Event("visibilitychange"));
        }"""
    )
    ask(agent, "t1")
    board.page.clock.fast_forward(20_000)
    expect(board.page).to_have_title("(1) duebook")


def test_the_panel_reviews_and_keeps_the_exchange_as_notes(board, agent):
    ask(agent, "t1")
    board.open(f"list/{stored(board, 't1').list_key}")
    board.row("Parse").click()
    board.panel.get_by_role("button", name="gzip").click()
    board.eventually(notes(board, "t1"), [("answer", "gzip")])
    do(agent, "claim", "t1")
    expect(board.panel).to_contain_text("will hear of your note at its next call")
    submit(agent, "t1")
    board.panel.get_by_role("textbox", name="What has to change").fill("Add a test")
    board.audit()
    board.press("Enter")
    expect(board.panel.locator(".note .chip")).to_have_text(
        ["Question", "The answer", "Earlier summary", "Rejected"]
    )
    expect(board.panel).not_to_contain_text("will hear")
    board.press("p")  # the keys are shortcuts again
    board.eventually(lambda: stored(board, "t1").pinned, True)
    submit(agent, "t1", "With a test.")
    board.panel.get_by_role("button", name="Approve").click()
    expect(board.toast).to_contain_text("Approved: Parse")
    expect(board.panel.get_by_role("region", name="What was done")).to_contain_text("With a test.")
    board.button("Undo").click()
    expect(board.panel.get_by_role("button", name="Approve")).to_be_visible()


def test_a_reader_sees_their_projects_items_and_no_control(board):
    agent = board.machine.open(
        "two", cwd=board.machine.repository("bakery"), client="Codex", real_time=True
    )
    agent.add(["Knead", "Bake"], list="Bread", create_list=True, review=True)
    ask(agent, "t1")
    submit(agent, "t2")
    sign_in_as_teammate(board, "--project=bakery", "--scope=todo:read")
    ask(board.agent, "t4", "Private?")
    go(board.page, "inbox")
    expect(board.page.get_by_role("listitem")).to_have_text(["gzip", "zstd"])
    controls = board.page.locator("main :enabled:visible")
    expect(controls).to_have_text(["Knead", "Bake", "See the changes"])
    board.press("j", "a", "ArrowRight", "j", "y", "Enter")
    expect(board.panel).to_contain_text("It reads both formats.")
    expect(board.page).to_have_title("(2) duebook")
    assert board.page.errors == []  # the browser reports each refusal
