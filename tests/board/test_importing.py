import json
import re

import pytest
from playwright.sync_api import expect

from duebook.book.transfer.import_result import GUESS_CODES, REMARK_CODES
from duebook.formats.reading import FILE_LIMIT
from tests.board.test_folder_order import STATIC
from tests.board.test_safety import MARKUP
from tests.formats.test_ical import calendar, event
from tests.support import conversations as made

PLAN = f"## Prepare\n- [x] Find a room\n- [ ] {MARKUP}\n- [ ]  \n## Open\n- [ ] Bake\n".encode()


def test_a_dropped_file_is_previewed_imported_and_undone(board_on_each_database):
    board = board_on_each_database
    board.book.add(["Earlier"])
    board.open()
    board.drop("plan.md", PLAN)
    expect(board.dialog).to_contain_text("3 tasks · 1 done")
    expect(board.dialog.locator(".checklist")).to_contain_text(MARKUP)
    board.dialog.get_by_title("Choose a list").click()
    board.dialog.get_by_role("combobox").fill("Café")
    board.dialog.get_by_role("option", name="New list: Café").click()
    expect(board.dialog.get_by_role("heading", level=3)).to_have_text(
        ["Café / Prepare", "Café / Open"]
    )
    board.audit()
    assert board.stored("text")() == ["Earlier"]
    board.button("Import").click()
    expect(board.button("OK")).to_be_focused()
    board.shows("Prepare", MARKUP, "Open", "Bake")
    board.audit()
    assert board.page.errors == []
    board.button("Undo").click()
    board.eventually(board.stored("text", include_done=True), ["Earlier"])


def test_the_summary_names_what_stays_out_and_nothing_comes_in_twice(board):
    path = board.machine.folder / "issues.jsonl"
    lost = [{"depends_on_id": "bd-9", "type": "blocks"}]
    path.write_bytes(
        made.lines({"id": "bd-1", "title": "Bake", "status": "open", "dependencies": lost})
    )
    board.open()
    with board.page.expect_file_chooser() as chooser:
        board.command("Import a file")
    chooser.value.set_files(path)
    board.button("Import").click()
    expect(board.button("OK")).to_be_focused()
    expect(board.dialog).to_contain_text("Dependency left out")
    board.audit()
    board.press("Enter")
    expect(board.dialog).to_have_count(0)
    board.drop_path(path)
    expect(board.dialog).to_contain_text("Already in the book, and left unchanged: 1.")
    expect(board.button("Import")).to_be_disabled()


def test_a_file_that_is_not_recognised_has_two_ways_out(board):
    board.open()
    board.drop("chores.list", b"Sweep the floor\n")
    expect(board.dialog).to_contain_text("not recognised")
    board.button("Choose its format").click()
    board.dialog.get_by_role("option", name="todo.txt").click()
    expect(board.dialog).to_contain_text("Sweep the floor")
    board.button("Cancel").click()
    board.drop("session.jsonl", made.claude_code())
    board.button("Read it as a conversation").click()
    board.button("Create 2 tasks").click()
    board.shows(*made.TASKS)


def test_a_file_may_be_larger_than_other_requests_up_to_its_own_limit(board):
    board.open()
    large = (b"words " * 1000 + b"\n\n") * 800 + b"## Open\n- [ ] Bake\n"
    assert board.server.post("add", tasks=[large.decode()]).status_code == 413
    board.drop("large.md", large)
    expect(board.button("Import")).to_be_enabled()
    board.button("Cancel").click()
    board.drop_path(board.machine.home)
    expect(board.dialog).to_contain_text("It may be a folder")
    board.button("Cancel").click()
    with (path := board.machine.folder / "huge.md").open("wb") as file:
        file.truncate(FILE_LIMIT + 1)
    board.drop_path(path)
    expect(board.dialog.locator(".problem")).to_have_text("The file is over 200 MB. Split it.")
    assert "413" in board.page.errors.pop()


def add_project(board, name):
    agent = board.machine.open(name, cwd=board.machine.repository(name), real_time=True)
    agent.update([{"op": "complete", "task": agent.add(["Earlier"]).ids[0]}])
    return agent


def test_a_calendar_shows_its_events_and_no_list_to_choose(board):
    board.open()
    retro = event("DTSTART:20400504T140000Z|RRULE:FREQ=WEEKLY", "a", MARKUP)
    text = calendar(retro, event("DTSTART;VALUE=DATE:20400102", "b", "Day off")).encode()
    board.drop("team.ics", text)
    lines = [
        re.compile("2 Jan 2040.*Day off"),
        re.compile(f"4 May 2040 16:00.*{re.escape(MARKUP)}"),
    ]
    expect(board.dialog.locator(".previewed-event")).to_have_text(lines)
    expect(board.dialog.get_by_role("img", name="Repeats")).to_have_count(1)
    expect(board.dialog.get_by_title("Choose a list")).to_have_count(0)
    board.audit()
    board.button("Import").click()
    board.button("OK").click()
    board.drop("team.ics", text)
    expect(board.dialog).to_contain_text("Nothing new to import.")
    expect(board.dialog.get_by_title("Choose a list")).to_have_count(0)


def test_a_dropped_plan_goes_where_agents_are_offered_it_and_says_so(board):
    agent = add_project(board, "shop")
    board.open("agents")
    board.drop("plan.md", b"- [ ] Bake\n")
    expect(board.dialog).to_contain_text("The tasks go to shop, where agents are offered them.")
    board.button("Import").click()
    board.button("OK").click()
    assert agent.next().text == "Bake"
    board.sidebar.get_by_role("link", name="Personal").click()
    expect(board.page.get_by_role("heading", level=1)).to_have_text("Personal")
    board.drop("home.md", b"- [ ] Sweep\n")
    expect(board.dialog).to_contain_text("your own lists. Agents in a project are not offered them")


def test_an_exported_project_keeps_its_own_project(board):
    add_project(board, "shop")
    export = {
        "duebook": 1,
        "scope": "project",
        "project": {"name": "blog"},
        "lists": [{"name": "Posts"}],
        "tasks": [{"text": "Write", "list": "Posts"}],
    }
    board.open("agents")
    board.drop("blog.json", json.dumps(export).encode())
    expect(board.dialog).to_contain_text("Write")
    expect(board.dialog).not_to_contain_text("The tasks go to")
    board.button("Import").click()
    board.eventually(board.stored("project", "text"), [("blog", "Write")])


def test_remarks_and_refusals_are_in_the_boards_language(board):
    board.open()
    board.command("Français")
    board.drop("plan.md", b"Some words.\n\n" + b"- [ ]  \n" * 7 + b"- [ ] Bake\n")
    expect(board.dialog.locator(".remarks > p")).to_have_text(
        [
            "Texte ignoré, car sous aucune tâche : ligne 1",
            "Ignoré, faute de texte : ligne 3, ligne 4, ligne 5, ligne 6, ligne 7 et 2 de plus",
        ]
    )
    board.button("Annuler").click()
    board.drop("plan.json", b'{"duebook": 1,\n"scope": ]')
    expect(board.dialog.locator(".problem")).to_contain_text("illisible à la ligne 2")
    board.button("Annuler").click()
    board.drop("plan.pdf", b"%PDF-1.7\n")
    expect(board.dialog.locator(".problem")).to_contain_text("C’est un PDF")


def test_what_a_calendar_loses_is_said_in_the_boards_language(board):
    lines = ["BEGIN:VCALENDAR", "BEGIN:VEVENT", "SUMMARY:Retro", "DTSTART:20310502T160000"]
    lines += ["ATTENDEE:mailto:a@example.com", "END:VEVENT", "BEGIN:VJOURNAL", "END:VJOURNAL"]
    lines += ["BEGIN:VEVENT", "SUMMARY:Soon", "END:VEVENT", "END:VCALENDAR"]
    board.open()
    board.command("Français")
    board.drop("work.ics", "\n".join(lines).encode())
    expect(board.dialog.locator(".remarks > p")).to_have_text(
        [
            re.compile(r'^Certains détails ne sont pas conservés.*"Retro" \(ligne 2\)'),
            re.compile(r"^Ignoré, car ni événement ni tâche.*ligne 7"),
            re.compile(r'^Ignoré, car sa date est absente.*"Soon"'),
        ]
    )


@pytest.mark.parametrize(
    ("name", "codes"), [("remarks.js", REMARK_CODES), ("import-summary.js", GUESS_CODES)]
)
def test_each_code_is_worded(name, codes):
    source = (STATIC / "uploads" / name).read_text("utf-8")
    assert set(re.findall(r"^  ([A-Z_]+):", source, re.M)) == set(codes.values())


def test_what_was_chosen_for_a_file_is_kept_until_it_is_imported_once(board, network):
    board.open()
    board.drop("chores.list", b"Sweep the floor\n")
    board.button("Choose its format").click()
    board.dialog.get_by_role("option", name="todo.txt").click()
    board.dialog.get_by_title("Choose a list").click()
    board.dialog.get_by_role("option", name="Personal").click()
    expect(board.dialog).to_contain_text("Unsaved")
    board.page.reload()
    expect(board.sidebar).to_be_visible()
    board.drop("chores.list", b"Sweep the floor\n")
    expect(board.dialog).to_contain_text("Unsaved")
    expect(board.button("Import")).to_be_enabled()  # the preview uses the same route
    network.drop_replies("import")
    board.button("Import").click()
    expect(board.dialog).to_contain_text("The server does not answer.")
    network.drop_replies("import", 0)
    expect(board.dialog.get_by_title("Choose a list")).to_be_disabled()
    board.button("Import").click()
    expect(board.button("OK")).to_be_focused()
    expect(board.dialog).to_contain_text("Added to Personal")
    assert board.stored("list_name", "text")() == [("Personal", "Sweep the floor")]
    board.button("Undo").click()
    board.eventually(board.stored("text"), [])
    # A drop on a row that is just being removed would reach nothing.
    expect(board.page.get_by_text("Nothing here yet")).to_be_visible()
    board.drop("chores.list", b"Sweep the floor\n")
    expect(board.dialog).to_contain_text("not recognised")


def test_a_file_that_is_dropped_again_shows_what_it_changes_and_what_it_does_not(board):
    plan = (
        f"- [ ] T1 Find a room\n- [ ] T2 Bake\n  - [ ] Knead\n- [ ] T3 Invite\n- [ ] T4 {MARKUP}\n"
    )
    (board.machine.home / "party.md").write_text(plan, "utf-8")
    board.machine.run("import", "party.md")
    board.book.update(
        [{"op": "edit", "task": "t2", "text": "Bake bread"}, {"op": "complete", "task": "t4"}]
    )
    board.open()
    again = plan.replace("[ ] T4", "[x] T4").replace("T2 Bake", f"T2 Bake {MARKUP}")
    board.drop("party (1).md", again.encode())
    expect(board.dialog).to_contain_text("1 updated · 1 in conflict")
    expect(board.dialog).to_contain_text('Taken for the file that was imported as "party.md".')
    expect(board.dialog.locator(".difference")).to_have_text(
        [f"Bake breadTitleIn the file: T2 Bake {MARKUP}", f"T4 {MARKUP}Done", "T3 InviteDone"]
    )
    board.audit()
    board.button("Import").click()
    expect(board.button("OK")).to_be_focused()
    expect(board.dialog.get_by_role("heading", level=3)).to_have_count(3)
    assert board.stored("text")() == ["T1 Find a room", "Bake bread", "Knead"]
    assert board.page.errors == []


def test_the_preview_says_when_tasks_were_guessed(board):
    board.open()
    board.drop("ideas.md", b"# Party\n\n- Find a room\n  - Near the station\n- Bake\n")
    expect(board.dialog).to_contain_text("marks no tasks, so they were guessed from its lists")
    board.audit()


def test_a_guess_is_said_in_the_boards_language(board):
    board.open()
    board.command("Français")
    board.drop("people.csv", b"Name,Email\nSam,sam@example.com\n")
    expect(board.dialog).to_contain_text('Les titres semblent être dans la colonne "Name".')
    expect(board.dialog).not_to_contain_text("guessed")
