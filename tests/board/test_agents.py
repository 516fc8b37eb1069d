"""The Agents view: who is doing what, and how Activity words it."""

import re

from playwright.sync_api import expect

from tests.board.test_inbox import abandon, ask, do, submit
from tests.support.machine import ROOT

ON_WHOLE_CHECKLISTS = {"began", "left", "tied", "took over", "untied"}
"""Activity lists the changes to a checklist's items instead."""


def checklist(*statuses):
    return [
        {"id": str(n), "content": f"Step {n}", "priority": "medium", "status": status}
        for n, status in enumerate(statuses)
    ]


def in_shop(board, *sessions):
    shop = board.machine.repository("shop")
    return [
        board.machine.open(name, client="Claude Code", cwd=shop, real_time=True)
        for name in sessions
    ]


def test_each_agent_with_a_task_or_a_checklist_has_a_card_of_its_own(board):
    first, second = in_shop(board, "first", "second")
    first.add(["Parse", "Compress", "Upload"])
    do(first, "claim", "t1")
    do(second, "claim", "t2")
    second.todo_write(checklist("in_progress", "pending"))
    abandon(board, "t3")
    board.open("agents")
    cards = board.page.locator(".conversation")
    expect(cards.locator(".held button")).to_have_text(["Parse", "Compress", "Upload"])
    expect(cards.locator("header .chip")).to_have_text(["At work", "At work", "Gone"])
    assert len(set(cards.locator("h3").all_inner_texts())) == 3
    expect(cards.first.locator(".branch")).to_have_text("main")
    board.audit()
    cards.get_by_role("button", name="Parse").press("Enter")
    expect(board.panel).to_be_focused()

    do(first, "complete", "t1")
    do(board.book, "complete", "t2")
    expect(cards.locator(".held button")).to_have_text(["Upload"])
    expect(cards.get_by_text("At work")).to_have_count(0)


def test_in_progress_names_only_the_list(board):
    board.agent.add(["Parse"])
    do(board.agent, "claim", "t1")
    board.open("today")
    board.shows("Claimed", "Parse")
    board.sidebar.get_by_role("link", name="In progress").click()
    board.button("Columns").click()
    expect(board.page.get_by_role("region", name="Claimed")).to_contain_text("Parse")
    expect(board.page.get_by_role("heading", name="In progress")).to_have_count(1)


def test_ticks_are_folded_away_until_they_are_asked_for(board):
    board.agent.todo_write(checklist("pending", "pending"))
    board.agent.todo_write(checklist("in_progress", "pending"))
    board.agent.todo_write(checklist("completed", "in_progress"))
    board.open("agents")
    revisions = board.page.locator(".revision")
    expect(revisions).to_have_count(1)
    board.button("Show 2 checklist ticks").click()
    expect(revisions).to_have_count(3)
    board.button("Hide checklist ticks").click()
    expect(revisions).to_have_count(1)


def test_activity_words_questions_reviews_decisions_and_their_fields(board):
    (agent,) = in_shop(board, "first")
    agent.add(["Parse"], list="Plan", create_list=True, review=True)
    ask(agent, "t1")
    do(board.book, "answer", "t1", text="zstd")
    submit(agent, "t1", "Done")
    do(board.book, "reject", "t1", text="Add a test")
    submit(agent, "t1", "Tested")
    do(board.book, "approve", "t1")
    do(board.book, "edit", "t1", start="someday", assignee="me", url="https://example.com")
    do(board.book, "remove", "t1", text="Not needed")
    agent.update([{"op": "remember", "text": "Use zstd"}])
    board.book.update([{"op": "decision.edit", "id": "d1", "text": "Use gzip"}])
    agent.update([{"op": "forget", "text": "d1"}])
    board.open("agents")
    lines = board.page.locator(".change")
    expect(lines.first).to_be_visible()
    assert [" ".join(line.split()) for line in lines.all_inner_texts()[:11]] == [
        "removed the decision Use gzip",
        "changed the decision Use gzip",
        "decided Use zstd",
        "archived Parse “Not needed”",
        "edited Parse Start, Assignee, Link",
        "approved Parse",
        "sent to review Parse “Tested”",
        "rejected Parse “Add a test”",
        "sent to review Parse “Done”",
        "answered Parse “zstd”",
        "asked about Parse “Which format?”",
    ]
    lines.get_by_role("button").first.click()
    expect(board.panel.get_by_role("status")).to_contain_text("Reason: Not needed")
    board.audit()


def test_activity_words_an_import_and_the_same_file_imported_again(board):
    plan = board.machine.folder / "plan.md"
    titles = ["Parse", "Compress", "Upload", "Document"]
    plan.write_text("".join(f"- [ ] T00{n} {title}\n" for n, title in enumerate(titles, 1)))
    board.machine.run("import", plan)
    plan.write_text(plan.read_text().replace("Upload", "Send"))
    board.machine.run("import", plan)
    board.open("agents")
    expect(board.page.locator(".change")).to_contain_text(
        ["Send", "Parse", "Compress", "Upload", "and 1 more"]
    )
    board.command("Français")
    actions = board.page.locator(".change > :first-child")
    expect(actions).to_have_text(["mise à jour", "import", "import", "import"])


def test_each_action_that_the_book_records_has_its_words():
    package = ROOT / "src" / "duebook"
    code = "".join(path.read_text("utf-8") for path in (package / "book").rglob("*.py"))
    saving = r'(?:\btx\.(?:update|insert|delete|save)\(|\bfinish\(tx, \w+,)\s*"(.+?)"'
    actions = set(re.findall(saving, code))
    words = (package / "web" / "static" / "core" / "revisions.js").read_text("utf-8")
    assert actions - set(re.findall(r'^  "?([\w ]+)"?: t\(', words, re.M)) == ON_WHOLE_CHECKLISTS
