"""The trackers that duebook is compared with: how each is installed, filled, started and called."""

import json
import subprocess
import sys
import uuid
from pathlib import Path

from benchmarks.harness import DESCRIPTION, fill, title
from tests.support.machine import DUEBOOK

FILLED = "of the parser"  # in the title of every task that a tracker starts with
LONG_AGO = "2026-06-01T00:00:00Z"


def plan(number):
    """Three steps of three tasks. Each plan has titles of its own, which no tracker can skip."""
    return [[f"Plan {number} stage {step} part {part}" for part in range(3)] for step in range(3)]


class Tracker:
    """A call that a tracker does not have is None. Each call is given the server and a number."""

    npm = pypi = server = command_line = None
    list_all = next_task = add = complete = file_plan = None
    starts_empty = False

    def __init__(self, installed, machine, size):
        self.machine = machine
        self.folder = machine.repository("shop")
        self.programs = installed / self.name / ("node_modules/.bin" if self.npm else "bin")
        self.fill(size)

    def command(self, words):
        return [self.programs / words[0], *words[1:]]

    def run(self, *words):
        options = {"cwd": self.folder, "env": self.machine.env, "stdin": subprocess.DEVNULL}
        return subprocess.run(
            self.command(words), capture_output=True, check=True, **options
        ).stdout

    def save(self, name, text):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_text(text)

    def fill(self, size):
        """Store `size` open tasks, in the tracker's own format where calls would be too slow."""

    def started(self, server):
        """Untimed work after each start."""

    def file_one_by_one(self, server, number):
        earlier = []
        for step in plan(number):
            earlier = [self.add(server, name, earlier) for name in step]


class Duebook(Tracker):
    name, server, command_line = "duebook", [DUEBOOK, "mcp"], [DUEBOOK, "list"]

    def fill(self, size):
        with self.machine.open(cwd=self.folder) as book:
            fill(book, size)

    def list_all(self, server, _):
        server.call("backlog_list", FILLED)

    def next_task(self, server, _):
        server.call("backlog_next", FILLED)

    def add(self, server, n):
        server.call(
            "backlog_add", "Filed", tasks=[{"text": f"New {n}", "description": DESCRIPTION}]
        )

    def complete(self, server, n):
        server.call("backlog_update", "1 of 1", ops=[{"op": "complete", "task": f"t{n}"}])

    def file_plan(self, server, number):
        tasks = [
            {"text": name, "description": DESCRIPTION, "group": f"Plan {number} stage {n}"}
            | {"after": [f"#{3 * n - back}" for back in range(3) if n]}
            for n, step in enumerate(plan(number))
            for name in step
        ]
        server.call("backlog_add", "Filed 9", tasks=tasks)


class BacklogMd(Tracker):
    name, npm = "Backlog.md", "backlog.md@1.52.0"
    server, command_line = ["backlog", "mcp", "start"], ["backlog", "task", "list", "--plain"]
    file_plan = Tracker.file_one_by_one

    def fill(self, size):
        self.run("backlog", "init", "shop", "--defaults", "--integration-mode", "none")
        for n in range(1, size + 1):
            head = {"id": f"TASK-{n}", "title": title(n), "status": "To Do", "ordinal": n}
            head |= {"created_date": "'2026-06-01'", "dependencies": "[]"}
            lines = ["---", *(f"{key}: {value}" for key, value in head.items()), "---"]
            text = "\n".join([*lines, "", "## Description", "", DESCRIPTION, ""])
            self.save(f"backlog/tasks/task-{n} - Part-{n}.md", text)

    def list_all(self, server, _):
        server.call("task_list", FILLED)

    def next_task(self, server, _):
        server.call("task_list", FILLED, ready=True, limit=1)

    def add(self, server, n, after=()):
        task = {"title": f"New {n}", "description": DESCRIPTION, "dependencies": list(after)}
        return "TASK-" + server.call("task_create", "New", **task).split("Task TASK-")[1].split()[0]

    def complete(self, server, n):
        server.call("task_edit", "Done", id=f"TASK-{n}", status="Done")


class TaskMaster(Tracker):
    name, npm = "Task Master", "task-master-ai@0.43.1"
    server, command_line = ["task-master-ai"], ["task-master", "list"]
    file_plan = Tracker.file_one_by_one

    def fill(self, size):
        self.machine.env |= {"TASK_MASTER_TOOLS": "all", "TASKMASTER_SKIP_AUTO_UPDATE": "1"}
        self.save(".taskmaster/config.json", json.dumps({"global": {"anonymousTelemetry": False}}))
        same = {"description": DESCRIPTION, "status": "pending", "dependencies": [], "subtasks": []}
        same |= {"priority": "medium", "details": "", "testStrategy": ""}
        tasks = [{"id": n, "title": title(n), **same} for n in range(1, size + 1)]
        self.save(".taskmaster/tasks/tasks.json", json.dumps({"master": {"tasks": tasks}}))

    def ask(self, server, tool, expect, **arguments):
        return server.call(tool, expect, projectRoot=str(self.folder), **arguments)

    def list_all(self, server, _):
        self.ask(server, "get_tasks", FILLED)

    def next_task(self, server, _):
        self.ask(server, "next_task", FILLED)

    def add(self, server, n, after=()):
        task = {"title": f"New {n}", "description": DESCRIPTION, "details": "None"}
        task |= {"dependencies": ",".join(after)} if after else {}
        return str(json.loads(self.ask(server, "add_task", "taskId", **task))["data"]["taskId"])

    def complete(self, server, n):
        self.ask(server, "set_task_status", "newStatus", id=str(n), status="done")


class Shrimp(Tracker):
    name, npm, server = "Shrimp", "mcp-shrimp-task-manager@1.0.21", ["mcp-shrimp-task-manager"]

    def fill(self, size):
        self.machine.env["DATA_DIR"] = str(self.machine.home)
        self.ids = [str(uuid.uuid4()) for _ in range(size)]
        same = {"description": DESCRIPTION, "status": "pending", "dependencies": []}
        same |= {"createdAt": LONG_AGO, "updatedAt": LONG_AGO}
        tasks = [{"id": key, "name": title(n), **same} for n, key in enumerate(self.ids)]
        (self.machine.home / "tasks.json").write_text(json.dumps({"tasks": tasks}))

    def split(self, server, waits):
        same = {"description": DESCRIPTION, "implementationGuide": "None"}
        raw = json.dumps([{"name": name, "dependencies": on, **same} for name, on in waits])
        server.call("split_tasks", waits[0][0], updateMode="append", tasksRaw=raw)

    def list_all(self, server, _):
        server.call("list_tasks", FILLED, status="all")

    def add(self, server, n):
        self.split(server, [(f"New {n}", [])])

    def complete(self, server, n):
        server.call("execute_task", FILLED, taskId=self.ids[n])
        server.call("verify_task", "completed", taskId=self.ids[n], summary=DESCRIPTION, score=100)

    def file_plan(self, server, number):
        steps = plan(number)
        self.split(server, [(t, steps[n - 1] if n else []) for n in range(3) for t in steps[n]])


class Filigree(Tracker):
    name, pypi = "Filigree", ["filigree==3.4.0", "mcp==1.30.0"]
    server, command_line = ["filigree-mcp"], ["filigree", "list"]

    def fill(self, size):
        self.run("filigree", "init", "--prefix", "shop", "--population", "product-use")
        same = {"_type": "issue", "type": "task", "status": "open", "description": DESCRIPTION}
        same |= {"priority": 2, "fields": "{}", "created_at": LONG_AGO, "updated_at": LONG_AGO}
        issues = [{"id": f"shop-{n:010}", "title": title(n), **same} for n in range(size)]
        self.save("issues.jsonl", "\n".join(map(json.dumps, issues)))
        self.run("filigree", "import", "issues.jsonl")

    def list_all(self, server, _):
        server.call("issue_list", FILLED)

    def next_task(self, server, _):
        server.call("work_ready", FILLED)

    def add(self, server, n):
        server.call("issue_create", "issue_id", title=f"New {n}", description=DESCRIPTION)

    def complete(self, server, n):
        server.call("issue_close", '"closed"', issue_id=f"shop-{n:010}")

    def file_plan(self, server, number):
        steps = plan(number)

        def phase(n):
            same = {"description": DESCRIPTION, "deps": [f"{n - 1}.{k}" for k in range(3) if n]}
            return {"title": f"Stage {n}", "steps": [{"title": name, **same} for name in steps[n]]}

        server.call(
            "plan_create",
            steps[2][2],
            milestone={"title": f"Plan {number}"},
            phases=[*map(phase, range(3))],
        )


class Todolist(Tracker):
    """It keeps one list in memory, with no descriptions or links, and each change sends it all."""

    name, pypi = "todolist", ["todolist-mcp-server==0.1.1", "mcp==1.30.0"]
    server = ["todolist-mcp-server"]
    starts_empty = True

    def fill(self, size):
        self.statuses = dict.fromkeys(map(title, range(size)), "pending")

    def write(self, server, changes):
        self.statuses |= changes
        todos = [
            {"id": str(n), "content": name, "status": status, "priority": "medium"}
            for n, (name, status) in enumerate(self.statuses.items())
        ]
        server.call("todo_write", "successfully", todos=todos)

    def started(self, server):
        self.write(server, {})

    def list_all(self, server, _):
        server.call("todo_read", FILLED)

    def add(self, server, n):
        self.write(server, {f"New {n}": "pending"})

    def complete(self, server, n):
        self.write(server, {title(n): "completed"})

    def file_plan(self, server, number):
        self.write(server, {name: "pending" for step in plan(number) for name in step})


class Taskwarrior(Tracker):
    """The system's own `task`, which has a command line and no server."""

    name, command_line = "Taskwarrior", ["task", "list"]

    def command(self, words):
        return list(words)

    def fill(self, size):
        (self.machine.home / ".taskrc").write_text("news.version=2.6.0\n")
        self.save("tasks.json", json.dumps([{"description": title(n)} for n in range(size)]))
        self.run("task", "import", "tasks.json")


class Floor(Tracker):
    name, server = "SDK alone", [sys.executable, Path(__file__).with_name("floor.py")]


TRACKERS = [Duebook, BacklogMd, TaskMaster, Shrimp, Filigree, Todolist, Taskwarrior, Floor]
