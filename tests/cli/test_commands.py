import os
import pty
import subprocess
from contextlib import suppress
from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

import duebook
from tests.support.machine import DUEBOOK, ZONE


def in_a_terminal(machine, *arguments, env=None):
    ours, theirs = pty.openpty()
    machine.spawn(DUEBOOK, *arguments, stdout=theirs, env=env)
    os.close(theirs)
    output = b""
    with suppress(OSError):
        while chunk := os.read(ours, 4096):
            output += chunk
    os.close(ours)
    return output.decode()


def test_a_day_at_the_command_line(machine):
    run = machine.run
    run("add", "Draft", "Review", "--list", "Blog", "--create-list", "--step", "Write")
    run(
        "add",
        "Publish",
        "--list",
        "blog",
        "--after",
        "t1,t2",
        "--tag",
        "web",
        "--due",
        "2999-01-01",
    )
    run("edit", "t2", "--priority", "HIGH", "--description", "Read it aloud")
    run("note", "t2", "Asked", "for", "time")
    run("move", "t2", "--before", "t1")
    assert run("done", "t1") == 'Completed t1 "Draft"\n'
    assert run("list", "--done") == (
        "Blog  2 open, 1 done\n"
        "  Write\n"
        "    [ ] t2  Review  (high)\n"
        "    [x] t1  Draft\n"
        "\n"
        "  [ ] t3  Publish  (due Tue 2999-01-01; after t2; #web)\n"
    )
    assert "    | Read it aloud\n" in run("show", "t2")
    review, publish = machine.json("list")
    assert [(note["text"], note["author"]) for note in review["notes"]] == [
        ("Asked for time", "owner")
    ]
    assert publish == publish | {
        "id": "t3",
        "text": "Publish",
        "description": "",
        "list": "Blog",
        "group": None,
        "priority": None,
        "tags": ["web"],
        "due": "2999-01-01",
        "done": False,
        "archived": False,
        "after": ["t1", "t2"],
        "claimed_by": None,
        "notes": [],
    }
    run("edit", "t2", "t3", "--clear", "step,due")
    run("remove", "t3")
    assert [task["id"] for task in machine.json("list", "--archived")] == ["t3"]
    run("restore", "t3")
    run("reopen", "t1")
    assert "reopened 1 task" in run("undo")
    assert [task["id"] for task in machine.json("list", "--search", "publish")] == ["t3"]
    run("lists", "edit", "Blog", "--name", "Site", "--color", "red")
    assert "still holds 3 tasks" in run("lists", "remove", "site", status=1)


def test_refusals_exit_with_1_and_bad_usage_with_2(laptop):
    laptop.run("add", "a")
    assert "add --create-list" in laptop.run("add", "b", "--list", "Nope", status=1)
    assert 'Completed t1 "a"' in laptop.run("done", "t1", "t9", status=1)
    assert "No project" in laptop.run("--project", "nope", "list", status=1)
    assert "ambiguous" in laptop.run("add", "b", "--due", "03/04/2027", status=1)
    assert "Did you mean" in laptop.run("lsit", status=2)
    laptop.run("add", status=2)


def test_a_terminal_gets_colour_and_dates_in_words(laptop):
    today = datetime.now(ZoneInfo(ZONE)).date()
    laptop.run("add", "Soon", "--due", today + timedelta(3), "--step", "Build")
    laptop.run("add", "Weekly", "--due", "friday")
    shown = in_a_terminal(laptop, "list")
    assert "\x1b[1mBuild" in shown
    assert f"due {today + timedelta(3):%A}" in shown
    assert "\x1b" not in in_a_terminal(laptop, "list", env={"NO_COLOR": "1"}) + laptop.run("list")
    friday = date.fromisoformat(laptop.json("list")[1]["due"])
    assert (friday.weekday(), 0 <= (friday - today).days < 7) == (4, True)


def test_the_shell_completes_commands_ids_and_lists(laptop):
    laptop.run("add", "a", "b", "--list", "Sprint", "--create-list")
    script = """
        eval "$(duebook completion bash)"
        complete_line() { COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); COMPREPLY=()
                          _duebook_completion duebook; echo "${COMPREPLY[*]}"; }
        complete_line duebook und; complete_line duebook done t
        complete_line duebook list --list sp
    """
    env = {**laptop.env, "PATH": f"{DUEBOOK.rpartition('/')[0]}:{laptop.env['PATH']}"}
    output = subprocess.check_output(["bash", "-c", script], env=env, cwd=laptop.home, text=True)
    assert output.splitlines() == ["undo", "t1 t2", "Sprint"]


def test_a_flag_beats_the_environment_which_beats_the_file(laptop):
    config = laptop.home / "duebook" / "config.toml"
    config.parent.mkdir()
    config.write_text('\ufefflanguage = "fr"\r\nproject = "notes"\r\n', "utf-8")
    assert '"En cours" in project notes' in laptop.run("add", "a")
    assert '"进行中"' in laptop.run("add", "b", env={"DUEBOOK_LANGUAGE": "zh_CN"})
    assert laptop.json("--db", laptop.folder / "other.db", "list") == []
    config.write_text("language = fr")
    assert "config.toml could not be read" in laptop.run("list", status=1)


def test_the_python_api_opens_the_same_book(machine, monkeypatch):
    shop = machine.repository("shop")
    monkeypatch.chdir(shop)
    for name in ("DUEBOOK_DB", "DUEBOOK_HOME"):
        monkeypatch.setenv(name, machine.env[name])
    machine.run("add", "From the shell", cwd=shop)
    with duebook.open() as book:
        book.add([{"text": "From Python", "due": date(2027, 5, 4)}])
        with pytest.raises(duebook.Refusal) as refused:
            book.add("x", list="Nope")
    assert refused.value.code == "LIST_NOT_FOUND"
    assert [(task["text"], task["due"], task["project"]) for task in machine.json("list")] == [
        ("From the shell", None, "shop"),
        ("From Python", "2027-05-04", "shop"),
    ]
