"""Seeded damage: a file comes in whole, or is refused with its line and nothing is written."""

import json
import random
import re

import pytest

from duebook.common.errors import Refusal
from duebook.formats import registry
from tests.support.books import export, fill, visible
from tests.support.machine import Machine
from tests.support.seeds import MORE

ROUNDS = 50 + len(MORE)
ENOUGH_ON_POSTGRES = 12
SUBTASK = {"id": 1, "title": "Part", "status": "done", "dependencies": ["2.1", 2]}
TASKS = [
    {"id": 1, "title": "One", "priority": "high", "details": "More", "subtasks": [SUBTASK]},
    {"id": 2, "title": "Two", "dependencies": [1], "subtasks": [SUBTASK]},
]
FILES = {
    "markdown": "## Step\n- [ ] 1. One\n  - [x] 1.1 Part\n    ```\n    x\n    ```\n- [ ] Two\n",
    "taskmaster": json.dumps({"master": {"tasks": TASKS}, "next": {"tasks": TASKS}}, indent=1),
    "beads": '{"id":"a","title":"One","status":"closed","priority":0,"labels":["x"],'
    '"closed_at":"2026-01-20T07:23:24.5-05:00","comments":[{"text":"Hi","author":"me"}]}\n'
    '{"id":"b","title":"Two","dependencies":[{"depends_on_id":"a","type":"parent-child"}]}\n',
    "backlog-md": "---\nid: task-2\ntitle: 'One: two'\nstatus: Done\nlabels: [a, b]\nordinal: 10\n"
    "dependencies:\n  - task-1\ncreated_date: '2026-08-12 21:45'\n---\n\n## Description\nMore\n",
    "todotxt": "(A) 2026-01-02 One +work due:2027-01-05 id:1\nx 2026-02-03 Two @home p:1 pri:B\n",
    "taskwarrior": '[\n{"uuid":"a","description":"One","due":"20270429T220000Z","tags":["x"]},\n'
    '{"uuid":"b","description":"Two","depends":["a"],"status":"completed",'
    '"annotations":[{"entry":"20260629T191534Z","description":"Hi"}]}\n]\n',
    "github": '[{"number":2,"title":"One","state":"OPEN","url":"https://example.com/a/b/issues/2",\n'
    '"labels":[{"name":"blocked"}],"assignees":[{"login":"sam"}],"parent":{"number":1},\n'
    '"comments":[{"author":{"login":"sam"},"body":"Hi","createdAt":"2026-01-20T07:23:24Z"}]},\n'
    '{"number":1,"title":"Two","state":"CLOSED","blockedBy":{"nodes":[{"number":9}]}}]\n',
    "ralph": '{"branchName":"ralph/a","userStories":[\n'
    '{"id":"US-1","title":"One","priority":1,"passes":true,"acceptanceCriteria":["Runs"]},\n'
    '{"id":"US-2","title":"Two","priority":2,"passes":false,"notes":"Hi"}\n]}\n',
    "todoist": "TYPE,CONTENT,PRIORITY,INDENT,DATE,TIMEZONE\nsection,Step,,,,\n"
    'task,"One, @x",1,1,2027-01-05 10:00,Europe/Paris\nnote,Hi,,,,\ntask,Two,4,2,every day,\n',
}
SHEET = (
    "Issue key,Summary,Status,Due date,Start date,Parent,Blocked by,Assignee,URL,Comment,Done\n"
    'A-1,"One, two",Blocked,24/Mar/27 9:00 AM,13/03/2027,,A-3,Sam,https://example.com/1,Hi,no\n'
    "A-2,Part,In review,04.05.2027,,A-1,,,,24/Mar/27 9:00 AM;sam;Hi,\n"
    "A-3,Three,Done,,,,,,,,1/2/27\n"
)
SCRAPS = [*b'"{}[],:;\n\r\t\0\xff\\-#*&!<@ 0']
VALUES = ["null", "true", "[]", "{}", '""', "-1", "1e999", "9" * 30, "9" * 18, '"\\ud800"']
VALUES += ['"\\u0000"', "[[1]]", '"9999-12-31T23:59:59-23:00"', "[" * 3000, "x" * 200, "²"]


def damage(data, pick):
    at = pick.randrange(len(data) + 1)
    lines = data.splitlines(keepends=True)
    values = list(re.finditer(rb'"[^"\n]*"(?!:)|\b[\w/-]+\b(?!"|:)', data))
    match pick.randrange(8):
        case 0:
            return data[:at]
        case 1:
            return data[:at] + data[at + pick.randrange(1, 30) :]
        case 2:
            return data[:at] + bytes(pick.choices(SCRAPS, k=pick.randrange(1, 4))) + data[at:]
        case 3:
            return b"".join(pick.choices(lines, k=len(lines)))
        case how:
            old, donor = pick.choice(values), pick.choice(values)[0]
            new = donor if how == 4 else pick.choice(VALUES).encode()
            return data[: old.start()] + new + data[old.end() :]


def state(book):
    lists = book.lists()
    return (
        sum(row.open + row.done + row.archived for row in lists),
        lists,
        book.log(limit=1, changes=0),
    )


@pytest.fixture(scope="module")
def originals(tmp_path_factory):
    folder = tmp_path_factory.mktemp("source")
    with Machine(folder, str(folder / "book.db")) as machine:
        book = fill(machine)
        # The history is only ever counted in the checksum, so aim at the rest.
        whole = json.dumps(json.loads(export(book)) | {"changes": [], "revisions": []}, indent=1)
        own = {
            "json": [whole, export(book, project="shop")],
        }
        own |= {name: [export(book, name)] for name in ("csv", "ics")}
        own["csv"].append(SHEET)
    return own | {name: [text] for name, text in FILES.items()}


@pytest.mark.parametrize("name", list(registry.READERS))
def test_a_damaged_file_is_imported_whole_or_not_at_all(originals, book, name):
    pick, files = random.Random(name), originals[name]
    book.add("So that the book is not empty")
    outcomes = set()
    for turn in range(ROUNDS):
        if "://" in book.address and turn >= ENOUGH_ON_POSTGRES + len(MORE) and len(outcomes) == 2:
            break
        data = damage(pick.choice(files).encode(), pick)
        before = state(book)
        try:
            result = book.run(registry.read_file("", data, name), book.caller)
        except Refusal as refusal:
            assert re.search(r"line \d+", str(refusal)), data
            assert str(refusal).isprintable()
            assert state(book) == before
            outcomes.add("refused")
            continue
        outcomes.add("imported")
        assert all(line.isprintable() for line in result.sentences())
        visible(book)  # whatever came in can be shown
        assert state(book)[0] == before[0] + result.tasks
        if result.revision:
            book.undo(result.revision)
    assert outcomes == {"imported", "refused"}


@pytest.mark.parametrize("name", FILES)
def test_a_file_is_recognised_and_reads_the_same_however_it_was_saved(name):
    text = FILES[name]
    clean = registry.read_file("", text.encode(), name).entries
    file_name = "todo.txt" if name == "todotxt" else "-"
    assert clean
    for saved in ("\ufeff" + text, text.replace("\n", "\r\n"), text.replace("\n", "\r")):
        assert registry.read_file(file_name, saved.encode()).entries == clean


def test_a_table_in_a_code_fence_has_only_its_rows():
    source = registry.read_file("tasks.csv", b"```csv\ntext,group\nDig,Garden\n```\n")
    assert [(entry.text, entry.group) for entry in source.entries] == [("Dig", "Garden")]


def test_a_short_chat_with_an_agent_is_no_list_of_tasks():
    chat = b"User: what next?\nAssistant: The plan:\n1. Add the table\nUser: skip it\n"
    with pytest.raises(Refusal, match="duebook plan"):
        registry.read_file("chat.txt", chat)
