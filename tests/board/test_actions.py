"""One action is one revision, happens once, and has one Undo that says what it undid."""

import pytest
from playwright.sync_api import expect

from tests.support.browser import go


def own_revisions(board):
    return [revision for revision in board.book.log(limit=100) if revision.client == "board"]


def file_many(board, count, **fields):
    for start in range(0, count, 200):
        numbers = range(start, min(start + 200, count))
        tasks = [{"text": f"Task {n}", **fields} for n in numbers]
        key = board.agent.add(tasks, list="Plan", create_list=True).list_key
    return key


@pytest.mark.parametrize("view", ["list/{}", "list/{}/columns", "today", "search"])
def test_select_all_takes_the_whole_view_in_one_revision(board, network, view):
    board.open(view.format(file_many(board, 250, pinned=True)))
    board.row("Task 0").click()
    with network.holding("task-ids"):
        board.press("Control+a", "Delete")
    expect(board.toast).to_contain_text("250 tasks archived")
    assert (board.book.tasks(), len(own_revisions(board))) == ([], 1)
    board.press("Control+z")
    expect(board.toast).to_contain_text("Undone: archived “Task 0” and 249 more")
    assert len(board.book.tasks()) == 250


def test_a_task_that_is_not_loaded_leaves_the_selection_with_the_view(board):
    board.open(f"list/{file_many(board, 150)}")
    board.row("Task 0").wait_for()
    board.press("Control+a")
    expect(board.page.get_by_role("toolbar")).to_contain_text("150 selected")
    board.agent.update([{"op": "move", "task": "t150", "list": "Other"}])
    expect(board.page.get_by_role("toolbar")).to_contain_text("149 selected")


@pytest.mark.parametrize(
    ("key", "answers"), [("#", ["ops"]), ("w", ["t4"]), ("r", ["tomorrow", "1 hour"])]
)
def test_a_change_to_several_tasks_has_one_undo(board, key, answers):
    board.open_plan([{"text": "A", "tags": ["web"], "due": "+5d"}, "B", "C", "D"])
    fields = board.stored("tags", "after", "due", "alarm_minutes_before")
    before = fields()
    board.press("j", "Shift+ArrowDown", "Shift+ArrowDown", key)
    for answer in answers:
        board.choose(answer)
    board.eventually(lambda: [revision.size for revision in own_revisions(board)], [3])
    assert fields()[0][0][0] == "web"
    assert fields()[0][2] == before[0][2]
    board.press("Control+z")
    board.eventually(fields, before)


def test_a_removed_list_comes_back_with_one_undo_after_a_reload(board):
    board.open_plan(["First", "Second"])
    board.command("remove the list")
    expect(board.toast).to_contain_text("List removed")
    board.page.reload()
    go(board.page, "agents")
    board.page.locator(".revision").first.get_by_role("button", name="Undo").click()
    board.eventually(board.stored("text", "list_name"), [("First", "Plan"), ("Second", "Plan")])


def test_a_lost_reply_is_asked_for_again_and_nothing_is_doubled(board, network):
    board.open_plan(["First"])
    network.drop_replies("add", 2)
    board.page.keyboard.type("nSecond\n")
    expect(board.toast).to_contain_text("Added to Plan")
    network.drop_replies("undo", 1)
    board.toast.get_by_role("button", name="Undo").click()
    expect(board.toast).to_contain_text("Undone")
    assert board.stored("text")() == ["First"]


@pytest.mark.parametrize("reloads", [False, True])
def test_sending_again_by_hand_doubles_nothing(board, network, reloads):
    board.open_plan(["First"])
    board.row("First").click()
    boxes = {"add": board.capture, "update-many": board.panel.get_by_label("Add a note")}
    for route, box in boxes.items():
        network.drop_replies(route)
        box.fill("Once")
        board.press("Enter")
    if reloads:
        board.eventually(board.stored("text"), ["First", "Once"])
        board.page.reload()
        board.row("First").click()
    expect(board.button("Send again")).to_have_count(2)
    board.audit()
    for route in boxes:
        network.drop_replies(route, 0)
    for _ in boxes:
        board.button("Send again").first.click()
    expect(board.panel.locator(".note")).to_contain_text(["Once"])
    expect(board.page.locator(".unsent")).to_have_count(0)
    stored = [(task.text, len(task.notes)) for task in board.book.tasks()]
    assert stored == [("First", 1), ("Once", 0)]


def test_a_list_whose_reply_was_lost_is_created_once(board, network):
    board.open()
    network.drop_replies("change-lists")
    board.press("Shift+N")
    board.page.keyboard.type("Garden\n")
    expect(board.dialog.get_by_role("alert")).to_contain_text("does not answer")
    board.page.reload()
    board.sidebar.get_by_role("link", name="Garden").wait_for()
    board.press("Shift+N")
    expect(board.dialog).to_contain_text("Unsaved")
    board.press("Enter")
    expect(board.page.get_by_role("heading", level=1)).to_have_text("Garden")
    assert len(own_revisions(board)) == 1


def test_a_toasts_undo_is_for_its_own_action_while_another_is_on_its_way(board, network):
    board.open_plan(["First", "Second"])
    board.press("j", "Delete")
    expect(board.toast).to_contain_text("archived")
    with network.holding("update-many"):
        board.press("p")
        board.toast.get_by_role("button", name="Undo").click()
    expect(board.toast).to_contain_text("Undone: archived “First”")
    assert board.stored("text", "pinned")() == [("First", False), ("Second", True)]


def test_activity_holds_still_under_the_pointer_and_undoes_one_change(board):
    for text in ("First", "Second"):
        board.agent.add(text)
    board.open("agents")
    board.page.locator(".revision", has_text="Second").get_by_role("button", name="Undo").hover()
    board.agent.add("Third")
    expect(board.button("Show a new change")).to_be_visible()
    for count in (1, 2):
        board.page.mouse.down(click_count=count)
        board.page.mouse.up(click_count=count)
        expect(board.toast).to_contain_text("Undone: filed “Second”")
    expect(board.page.locator(".revision")).to_contain_text(["Second", "First"])
    assert board.stored("text")() == ["First", "Third"]
    board.toast.get_by_role("button", name="Redo").click()
    expect(board.toast).to_contain_text("Redone: filed “Second”")
    expect(board.page.locator(".revision")).to_have_count(5)
    assert board.stored("text")() == ["First", "Second", "Third"]


def test_an_undo_names_the_later_changes_in_its_way_and_offers_to_undo_them(board):
    board.agent.add(["First", "Second"])
    board.agent.update([{"op": "claim", "task": "t1"}])
    board.open("agents")
    undo = board.page.locator(".feed .revision", has_text="filed").get_by_text("Undo", exact=True)
    undo.click()
    expect(board.dialog.locator(".revision")).to_contain_text(["claimed"])
    board.audit()
    board.button("Keep everything").click()
    undo.click()
    expect(board.dialog).to_be_visible()
    board.agent.update([{"op": "note", "task": "t2", "text": "Unseen so far"}])
    board.button("Undo both").click()
    expect(board.dialog.locator(".revision")).to_contain_text(["added a note", "claimed"])
    assert board.stored("text")() == ["First", "Second"]
    board.button("Undo them all").click()
    expect(board.toast).to_contain_text("Undone: filed “First” and 1 more, with 2 later changes")
    assert board.book.tasks() == []
    board.toast.get_by_role("button", name="Redo").click()
    board.eventually(board.stored("text", "state"), [("First", "claimed"), ("Second", "ready")])


def test_a_name_whose_reply_was_lost_can_be_given_again_later(board, network):
    board.open_plan(["First"])
    title = board.page.get_by_role("heading", level=1)
    network.drop_replies("change-lists")
    board.command("Rename the list")
    board.dialog.get_by_role("combobox").fill("Launch")
    board.press("Enter")
    expect(board.dialog.get_by_role("alert")).to_be_visible()
    board.press("Escape")
    network.drop_replies("change-lists", 0)
    for name in ("Plan", "Launch"):
        board.command("Rename the list")
        board.choose(name)
        expect(title).to_have_text(name)


def test_undo_does_not_skip_a_change_whose_reply_was_lost(board, network):
    board.open_plan(["First", "Second"])
    board.press("j", "p")
    board.eventually(board.stored("pinned"), [True, False])
    expect(board.row("First").get_by_label("Pinned")).to_be_visible()
    network.drop_replies("update-many")
    board.press("j", "Delete")
    expect(board.page.locator(".toast.error")).to_be_visible()
    board.press("Control+z")
    expect(board.toast).to_contain_text("look under Agents")
    assert board.stored("text", "pinned")() == [("First", True)]
    board.press("Control+z")
    expect(board.toast).to_contain_text("Undone: edited “First”")


def test_a_change_that_was_sent_again_takes_one_undo(board, network):
    board.open_plan(["First"])
    network.drop_replies("add")
    board.capture.fill("Second")
    board.press("Enter")
    expect(board.button("Send again")).to_be_visible()
    network.drop_replies("add", 0)
    board.button("Send again").click()
    board.toast.get_by_role("button", name="Undo").click()
    board.shows("First")
    board.press("Escape", "Control+z")
    expect(board.toast).to_contain_text("Nothing to undo")
