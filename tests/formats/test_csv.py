"""CSV from other trackers and from people, and the fields that the plain exports carry."""

import random
from datetime import date, timedelta

import pytest

from duebook.book.transfer.reasons import Reason
from duebook.common.errors import Refusal
from duebook.formats.registry import read_file
from tests.support.books import export, take
from tests.support.databases import on_sqlite


def read(*lines, name="tasks.csv"):
    return read_file(name, "\n".join(lines).encode())


def imported(book, *lines):
    take(book, "tasks.csv", "\n".join(lines))
    return {task.text: task for task in book.tasks(include_done=True) + book.tasks(archived=True)}


def states(tasks):
    return {text: task.state for text, task in tasks.items()}


@on_sqlite
def test_jiras_links_in_another_language_are_read_or_named(book):
    rows = "\nLogin,WEB-1,WEB-2\nLaunch,WEB-2,\n"
    take(book, "fr.csv", f"Résumé,ID,Lien de ticket sortant (Blocks){rows}", list_name="fr")
    assert [task.state for task in book.tasks(list="fr")] == ["ready", "waiting"]
    other = take(book, "nl.csv", f"Title,ID,Link (uitgaand) (Blocks){rows}", list_name="nl")
    assert other.remarks[Reason.LINK_DIRECTION][0].endswith('(blocks)"')


@on_sqlite
def test_jira(book):
    tasks = imported(
        book,
        "Summary,Issue key,Issue id,Status,Resolution,Priority,Due date,Labels,Labels,Parent,"
        "Outward issue link (Blocks),Inward issue link (Blocks),Comment,Last Viewed,"
        "Status Category",
        "Footer,WEB-1,101,Done,Done,Highest,,ui,css,,,,02/Jan/27 9:00 AM;sam;Seen; fixed,now,Done",
        "Sitemap,WEB-2,102,To Do,,Minor,24/Mar/27 12:00 AM,,,105,WEB-3,,,,To Do",
        "Robots,WEB-3,103,Refining,,,,,,,,,,,In Progress",
        "Flash,WEB-4,104,Closed,Won't Do,,,,,,,,,,Done",
        "Search,WEB-5,105,To Do,,,,,,,,,,,To Do",
        "Logo,WEB-6,106,Signed off,,,,,,,,,,,Done",
        "Launch,WEB-7,107,Blocked,,,,,,,,WEB-3,,,To Do",
    )
    assert states(tasks) == {
        **dict.fromkeys(["Footer", "Logo"], "done"),
        **dict.fromkeys(["Robots", "Search", "Launch"], "waiting"),
        "Sitemap": "ready",
        "Flash": "archived",
    }
    footer, sitemap = tasks["Footer"], tasks["Sitemap"]
    assert (footer.tags, footer.priority) == (["ui", "css"], "high")
    assert [(note.author, note.text) for note in footer.notes] == [("sam", "Seen; fixed")]
    assert footer.description == "Resolution: Done\n\nPriority: Highest\n\nOld id: WEB-1"
    assert (sitemap.due, sitemap.priority) == ("2027-03-24", "low")
    assert sitemap.parent == tasks["Search"].id


@on_sqlite
def test_linear(book):
    when = "Sun Feb 28 2027 00:00:00 GMT+0000 (GMT)"
    tasks = imported(
        book,
        "ID,Title,Status,Priority,Labels,Completed,Canceled,Archived,Due Date,Parent issue",
        f'W-1,Footer,Todo,No priority,"Bug, UI",,,,{when},W-2',
        "W-2,Layout,Backlog,Urgent,,,,,,",
        f"W-3,Logo,Live,,,{when},,,,",
        f"W-4,Flash,Todo,,,,,{when},,",
        "W-5,Menu,In Review,,,,,,,",
    )
    assert states(tasks) == {
        "Footer": "ready",
        "Layout": "waiting",
        "Logo": "done",
        "Flash": "archived",
        "Menu": "review",
    }
    footer = tasks["Footer"]
    assert (footer.due, footer.tags, footer.priority) == ("2027-02-28", ["Bug", "UI"], None)


@on_sqlite
def test_asana(book):
    tasks = imported(
        book,
        "Task ID,Completed At,Name,Section/Column,Assignee,Start Date,Notes,Parent task,"
        "Blocked By (Dependencies)",
        "11,,Book the hall,Venue,Sam,,Ask for May,,",
        "12,2026-12-01,Call,,,,,Book the hall,",
        "13,,Print,Paper,,,,,11",
        "14,,Call,,,,,Print,",
        "15,,Decorate,Venue,,2030-01-01,,,",
        "16,,Budget,Done,,,,,",
    )
    hall = tasks["Book the hall"]
    assert (hall.group, hall.assignee, hall.state) == ("Venue", "Sam", "ready")
    assert hall.description.startswith("Ask for May")
    calls = [task for task in book.tasks(include_done=True) if task.text == "Call"]
    assert {(task.parent, task.state) for task in calls} == {
        (hall.id, "done"),
        (tasks["Print"].id, "waiting"),
    }
    assert (tasks["Decorate"].state, tasks["Budget"].state) == ("later", "done")


def test_trello_github_projects_and_notion():
    trello = read(
        "Card ID,Card Name,Card URL,Labels,Members,List Name,Archived,Due Complete",
        'a1,Tile,https://example.com/c/1,"Bath (green), Shop (sky_dark)","sam, kim",Doing,false,',
        "a2,Grout,,,,Done 🎉,false,false",
        "a3,Paint,,,,Upstairs,true,true",
    ).entries
    assert [(e.text, e.group, e.done, e.archived) for e in trello] == [
        ("Tile", "", False, False),
        ("Grout", "", True, False),
        ("Paint", "Upstairs", True, True),
    ]
    tile = trello[0]
    assert ([tag.strip() for tag in tile.tags], tile.assignee) == (["Bath", "Shop"], "sam")
    assert (tile.url, tile.extra["assignees"]) == ("https://example.com/c/1", "sam, kim")
    (item,) = read("Title\tURL\tStatus", "Footer\thttps://example.com/7\tDone", name="-").entries
    assert (item.text, item.url, item.done) == ("Footer", "https://example.com/7", True)
    plan, part = read(
        "Task name,Status,Due,Parent-task",
        '"Plan, at last",Not started,"May 4, 2027 → May 6, 2027",',
        'Part,In progress,"May 4, 2027 3:00 PM (GMT+2)","Plan, at last (https://example.com/p-1)"',
    ).entries
    assert (plan.due, part.due, part.parent) == (
        "2027-05-06",
        "2027-05-04T15:00:00+02:00",
        plan.key,
    )


@pytest.mark.parametrize(
    "lines",
    [
        ["Task,Done?", "Dig,x", "Sow,"],
        ["Tasks", "", "#;Action item;% complete", "1;Dig;100%", "2;Sow;50%"],
        ["Details,Details,Dates", "Task,Status,Due", "Dig,Done,", "Sow,,"],
        ["Task,Progress", "Dig,100%", "Sow,20%"],
        ["sep=;", "Tâche;Statut", "Dig;Terminé", "Sow;À faire"],
        ["任务,状态", "Dig,已完成", "Sow,未开始"],
        ["Task,Description,Status", "T-1,Dig,Complete", "T-2,Sow,-"],
        ["Name,Task,Completed", "Sam,Dig,3 Jan 2027", "Kim,Sow,N/A"],
        ["Garden task,Status", "Dig,TRUE", "Garden task,Status", "Sow,FALSE"],
        ["Type,Title,Area,Date completed", "Bug,Dig,Content,2027-01-02", "Task,Sow,Content,"],
        ['"Task\nname","Status (pick one)"', "Dig,✅", "Sow,⬜"],
    ],
    ids=lambda lines: lines[0],
)
def test_hand_made_sheets(lines):
    command = read(*lines)
    assert [(entry.text, entry.done) for entry in command.entries] == [
        ("Dig", True),
        ("Sow", False),
    ]
    assert not command.remarks


@on_sqlite
def test_a_sheet_of_tasks_and_subtasks_with_dependencies(book):
    tasks = imported(
        book,
        "No,Task,Subtask,Status,Depends on",
        "1,Pond,Dig,Done,None",
        "2,,Line,,1.0",
        '3,Fish,,,"Pond, 2"',
    )
    assert states(tasks) == {"Pond": "waiting", "Dig": "done", "Line": "ready", "Fish": "waiting"}
    assert tasks["Dig"].parent == tasks["Line"].parent == tasks["Pond"].id
    assert set(tasks["Fish"].after) == {tasks["Pond"].id, tasks["Line"].id}


def test_a_merged_phase_reaches_its_tasks_and_a_total_is_no_task():
    command = read("Phase,Task,Hours", "Planning,Draw,1", ",Price,2", "Testing,Fill,3", ",Total,6")
    assert [(entry.group, entry.text, entry.in_review) for entry in command.entries] == [
        ("Planning", "Draw", False),
        ("Planning", "Price", False),
        ("Testing", "Fill", False),
    ]
    assert list(command.remarks.values()) == [['"Total" (line 5)']]


@on_sqlite
def test_a_task_on_hold_is_not_freed_by_its_start_date(book):
    tasks = imported(book, "Task,Status,Start date", "Dig,On hold,2020-01-01")
    assert tasks["Dig"].state == "later"
    assert "Planned start: 2020-01-01" in tasks["Dig"].description


def test_an_unknown_status_is_named_once_and_kept():
    command = read("Task,Status", "Dig,Mulling", "Sow,Mulling", "Hoe,Done")
    assert command.remarks == {Reason.STATUS_OPEN: ['"Mulling" (line 2)']}
    assert command.entries[1].extra == {"status": "Mulling"}


def test_a_guess_at_the_titles_is_said_and_a_table_with_no_header_is_refused():
    command = read("Area,Chore,Status", "A,Dig the pond,Done")
    assert (command.entries[0].text, '"Chore"' in command.guessed) == ("Dig the pond", True)
    assert '"Name"' in read("Name,Email", "Sam,sam@example.com").guessed
    assert not read("Task,Status", "Dig,Done").guessed
    with pytest.raises(Refusal, match="At line 1, no column of titles"):
        read("Dig,Done", "Sow,Open")


@pytest.mark.parametrize(
    ("layout", "seed"),
    list(
        zip(
            ["%d.%m.%Y", "%m/%d/%Y", "%d/%m/%y", "%m-%d-%y 0:00", "%d-%b-%y", "%A, %B %d, %Y"],
            range(6),
            strict=True,
        )
    ),
)
def test_a_column_has_one_reading_of_its_dates(layout, seed):
    pick = random.Random(seed)
    days = [date(2027, 1, 1) + timedelta(pick.randrange(700)) for _ in range(40)]
    days.append(date(2027, 12, 25))
    command = read("text;due", *(f"Task;{day:{layout}}" for day in days))
    assert [entry.due for entry in command.entries] == [day.isoformat() for day in days]


@pytest.mark.parametrize(
    ("cell", "due"),
    [
        ("46511", "2027-05-04"),
        ("5/24/2027 4:05:00 PM", "2027-05-24T16:05:00"),
        ("2027-05-04 16:05:09 UTC", "2027-05-04T16:05:09Z"),
        ("2027-05-04T00:00:00+02:00", "2027-05-04T00:00:00+02:00"),
        ("31/02/2027", "31/02/2027"),
    ],
)
def test_other_forms_of_a_date(cell, due):
    assert read("Task,Due", f"Dig,{cell}").entries[0].due == due


def test_a_date_is_ambiguous_only_where_nothing_settles_it():
    assert read("Task,Due,Last seen", "Dig,04/05/2027,12/25/2026").entries[0].due == "2027-04-05"
    for others in ([], ["Sow,25/12/2027", "Hoe,12/25/2027"]):
        command = read("Task,Due", "Dig,04/05/2027", *others)
        assert (command.entries[0].due, command.entries[0].extra) == (None, {"due": "04/05/2027"})
        assert command.remarks == {Reason.AMBIGUOUS_DATE: ['"04/05/2027" (line 2)']}


@pytest.mark.parametrize(
    ("format_name", "name", "more"),
    [
        ("csv", "out.csv", ["summary", "done_by", "found_in", "archive_reason"]),
        ("todotxt", "todo.txt", []),
    ],
)
def test_an_export_reads_back_with_its_plan(laptop, format_name, name, more):
    first, agent = laptop.open(project="first"), laptop.open("agent", project="first")
    first.add(
        [
            {"text": "Fence", "url": "https://example.com/7?a=b:c"},
            {"text": "Saw", "parent": "#1", "assignee": "Claude Code 100%"},
            {"text": "Water", "due": "2027-05-04", "recurrence": "FREQ=WEEKLY;INTERVAL=2"},
            {"text": "Mow", "start": "2030-05-04", "recurrence": "FREQ=MONTHLY;BYDAY=1SA"},
            {"text": "Pond", "start": "someday"},
        ]
    )
    first.add(["Hedge", "Gate", "Shed"], list="Checked", create_list=True, review=True)
    agent.update([{"op": "claim", "task": "t6"}])
    agent.add("Nest")
    agent.update([{"op": "complete", "task": "t6", "text": "Cut to a metre"}])
    if format_name == "csv":
        agent.update([{"op": "ask", "task": "t7", "text": "Which?", "options": ["Oak", "Ash"]}])
        first.update([{"op": "remove", "task": "t8", "text": "No room"}])
    take(second := laptop.open(project="second"), name, export(first, format_name, "first"))

    def plan(book):
        tasks = book.tasks() + book.tasks(archived=True)
        texts = {task.id: task.text for task in tasks}
        names = ["state", "parent", "start", "recurrence", "assignee", "url", *more]
        return {
            task.text: [
                task.question and (task.question.text, task.question.options),
                *(texts.get(value := getattr(task, name), value) for name in names),
            ]
            for task in tasks
        }

    assert plan(second) == plan(first)
    assert {"review", "later", "waiting"} <= {fields[1] for fields in plan(second).values()}
