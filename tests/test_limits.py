"""Each limit of a request or an import from both sides, in processes that have 512 MB of memory."""

import json
import subprocess
import sys
import unicodedata

import pytest

from duebook import Refusal
from duebook.book.core.limits import REQUEST_LIMIT
from duebook.book.transfer import limits
from duebook.common.text import name_key
from tests.support.app import App
from tests.support.seeds import MORE
from tests.support.server import Server

CAP = """
import sys
if sys.platform == "linux":  # the other systems do not enforce it
    import resource
    resource.setrlimit(resource.RLIMIT_DATA, (512 * 2**20, 512 * 2**20))
"""
HUNGRY_LISTING = """
from duebook.book.tasks.queries.search import ListTasks
ListTasks.apply = lambda *_: [bytearray(2**size) for size in (*range(20, 29), 60)]
"""
PYTHON_CALLER = """
import sys, duebook
try:
    duebook.open().tasks()
except duebook.Refusal as refusal:
    print(refusal)
"""
ITEM = {"id": 1, "content": "a", "priority": "low", "status": "pending"}
MARKS = "\u0301\u0316"


def nested(depth):
    return json.loads("[" * depth + "]" * depth)


def task(**fields):
    return {"tasks": [{"text": "a", **fields}]}


def of_size(size):
    """Tasks whose keys and values come to this many bytes."""
    whole, rest = divmod(size - len("tasks"), 40_000)
    lengths = [40_000] * whole + [rest]
    return {"tasks": [{"text": "a", "description": "x" * (n - 16)} for n in lengths]}


def of_values(count):
    """Checklist items that come to this many values."""
    whole, rest = divmod(count - 1, 15_000)
    lengths = [15_000] * whole + [rest]
    return {
        "todos": [{**ITEM, "id": n, "more": [1] * (size - 6)} for n, size in enumerate(lengths)]
    }


def item_of_length(length):
    spare = length - len(json.dumps(ITEM, separators=",:"))
    return {"todos": [{**ITEM, "content": "a" * (spare + 1)}]}


def note(text):
    return {"op": "note", "task": "t1", "text": text}


LIMITS = [
    ("backlog_add", 200, lambda n: {"tasks": ["a"] * n}),
    ("backlog_add", 50_000, lambda n: task(description="长" * n)),
    ("backlog_add", 50, lambda n: task(tags=list(range(n)))),
    ("backlog_add", 80, lambda n: task(tags=["a" * n])),
    ("backlog_add", 120, lambda n: {"tasks": "a", "list": "l" * n, "create_list": True}),
    ("backlog_add", REQUEST_LIMIT, of_size),
    ("backlog_list", 500, lambda n: {"search": "a" * n}),
    ("backlog_list", 4096, lambda n: {"list": "Other".ljust(n)}),
    ("backlog_update", 200, lambda n: {"ops": [note("a")] * n}),
    ("backlog_update", 50_000, lambda n: {"ops": [note("a" * n)]}),
    ("agenda_add", 200, lambda n: {"events": [{"title": "a", "start": "friday"}] * n}),
    ("todo_read", 200, lambda n: {"session": "s" * n}),
    ("todo_write", 200, lambda n: {"todos": [{**ITEM, "id": each} for each in range(n)]}),
    ("todo_write", 50_000, item_of_length),
    ("todo_write", 200_000, of_values),
    ("todo_write", 64, lambda n: {"todos": [{**ITEM, "more": nested(n - 3)}]}),
    ("todo_write", 64, lambda n: {"todos": json.dumps([{**ITEM, "other": nested(n - 3)}])}),
]


def with_tasks(count):
    return "plan.md", "".join(f"- [ ] Tidy part {n}\n" for n in range(count))


def with_dependencies(count):
    first = list(range(1, 21))
    awaited = [first[: count - start] for start in range(0, count, len(first))]
    tasks = [
        {"id": n, "title": "Task", "dependencies": ids}
        for n, ids in enumerate([[]] * len(first) + awaited, 1)
    ]
    return "tasks.json", json.dumps({"tasks": tasks})


def with_lists(count):
    return "tasks.csv", "text,list\n" + "".join(f"Task,List {n}\n" for n in range(count))


def with_characters(count):
    lengths = [min(40_000, count - start) for start in range(0, count, 40_000)]
    rows = (f"a,{'x' * (length - 1)}\n" for length in lengths)
    return "tasks.csv", "text,description\n" + "".join(rows)


IMPORT_LIMITS = [
    ("ITEM_LIMIT", 200_000, with_tasks),
    ("LINK_LIMIT", 400_000, with_dependencies),
    ("LIST_LIMIT", 5_000, with_lists),
    ("TEXT_LIMIT", 40_000_000, with_characters),
]
SHARE = 1 if MORE else 20
"""An import gets one part in so many of each limit."""


def cap(machine, code=""):
    """Limit the memory of every Python process that the machine starts, and run `code` in it."""
    (machine.home / "sitecustomize.py").write_text(CAP + code)
    machine.env["PYTHONPATH"] = str(machine.home)


def capped_agent(machine):
    cap(machine)
    return machine.agent()


def test_each_limit_admits_its_figure_and_names_it_past_that(machine, book):
    agent = capped_agent(machine)
    book.add("First")
    for tool, limit, arguments in LIMITS:
        before = book.log(limit=1)
        figure = "4 MB" if limit == REQUEST_LIMIT else f"{limit:,}"
        assert figure in agent.refused(tool, **arguments(limit + 1))
        assert book.log(limit=1) == before
        agent.call(tool, **arguments(limit))


@pytest.mark.parametrize(("setting", "figure", "source"), IMPORT_LIMITS)
def test_an_import_works_at_each_limit_and_is_refused_past_it(laptop, setting, figure, source):
    assert getattr(limits, setting) == figure
    limit = figure // SHARE
    cap(laptop, f"from duebook.book.transfer import limits; limits.{setting} = {limit}")
    name, content = source(limit + 1)
    path = laptop.folder / name
    path.write_text(content)
    assert f"over {limit:,}" in laptop.run("import", path, status=1)
    path.write_text(source(limit)[1])
    assert laptop.json("import", path)["revision"] == 1


def test_a_checklist_grows_to_its_limit_and_text_is_cut_at_its_own(laptop):
    agent = capped_agent(laptop)
    for start in range(0, 1000, 200):
        todos = [{**ITEM, "id": each} for each in range(start, start + 200)]
        agent.call("todo_write", todos=todos, merge=True)
    assert "1,000" in agent.refused("todo_write", todos=[{**ITEM, "id": "more"}], merge=True)
    family = "👩‍👩‍👧‍👦"
    assert "cut" not in agent.call("backlog_add", **task(text=family * 300, group=family * 80))
    assert "cut" in agent.call("backlog_add", **task(text=family * 301))
    assert "cut" in agent.call("backlog_add", **task(group=family * 81))


def test_a_pile_of_combining_marks_passes_no_limit(laptop):
    agent = capped_agent(laptop)
    pile = "a" + MARKS * 500_000
    assert "50,000" in agent.refused("backlog_add", **task(text=pile))
    assert "4,096" in agent.refused("backlog_list", list=pile)
    assert "500" in agent.refused("backlog_list", search=pile)
    agent.call("backlog_add", **task(text=pile[:40_000]))
    (stored,) = laptop.open().tasks()
    assert (stored.text, stored.description) == (pile[:31], pile[:40_000])


def test_no_run_of_marks_is_normalised_whole():
    """Sorting a run is the slow part, and a run that was sorted whole would start with its lows."""
    for code in range(sys.maxunicode + 1):
        mark = unicodedata.normalize("NFKD", chr(code))
        if unicodedata.combining(mark[0]) > 1:
            assert name_key((chr(code) + "\u0334") * 100).count("\u0334", 0, 100) < 100, hex(code)


def test_depth_is_limited_in_every_door(laptop):
    server = Server(laptop)
    app = App(server).allowed()
    for depth in (100, 900, 100_000):
        deep = "[" * depth + "]" * depth
        url, body = f"{server.url}/api/add", f'{{"tasks": {deep}}}'
        assert "64 levels" in server.http.post(url, content=body, headers=server.bearer()).text
        frame = f'{{"method": "sdk.todo.apply", "params": {{"ops": [{{"op": {deep}}}]}}}}'
        assert "64 levels" in app.send(frame)["error"]
        with pytest.raises(Refusal, match="64 levels"):
            laptop.open("chat").todo_write(f'[{{"id": {deep}}}]')
    endless = []
    endless.append(endless)
    with pytest.raises(Refusal, match="64 levels"):
        laptop.open().add(endless)


def test_running_out_of_memory_gets_a_sentence_in_every_door(laptop):
    cap(laptop, HUNGRY_LISTING)
    python = laptop.spawn(sys.executable, "-c", PYTHON_CALLER, stdout=subprocess.PIPE, text=True)
    server, agent = Server(laptop), laptop.agent()
    app = App(server).allowed()
    replies = [
        python.stdout.read(),
        laptop.run("list", status=1),
        agent.refused("backlog_list"),
        server.agent().refused("backlog_list"),
        server.post("tasks").json()["message"],
        app.error("todo.read").removeprefix("OUTCOME_UNKNOWN: "),
    ]
    assert [reply.partition(".")[0] for reply in replies] == ["duebook ran out of memory"] * 6
    agent.call("backlog_add", tasks="Still here")
    assert server.call("add", tasks="And here")["ids"] == ["t2"]
    assert "Traceback" not in server.errors
