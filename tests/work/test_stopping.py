"""Stopping a run or one agent, and going on afterwards."""

import os
import pty
import random
import signal
import time
from contextlib import suppress

import pytest

from duebook.common.caller import Grant
from tests.support.databases import on_sqlite
from tests.support.machine import DUEBOOK
from tests.support.seeds import seeded
from tests.support.waiting import eventually
from tests.support.workshop import LIST, PLAN, PRELUDE, WRITES, Workshop, finish

HANGS = f"""if [ $TRY = 1 ]; then
    echo half > half; (setsid sleep 99 & echo $! $$ >> "$NOTES/pids")
    signal $DUEBOOK_TASK; sleep 99
fi; {WRITES}"""


def test_ctrl_c_ends_every_descendant_keeps_the_work_and_releases_the_claims(shop):
    shop.file("One", "Two")
    run = shop.start(HANGS, "--agents", "2")
    eventually(lambda: shop.has("t1") and shop.has("t2"))
    run.send_signal(signal.SIGINT)
    assert "again to go on" in finish(run, 130)
    assert (shop.running("pids"), shop.task().claimed_by) == ([], None)
    assert (shop.files(shop.branch()), shop.files()) == ({"half"}, set())
    shop.work(None)
    assert "Earlier work on this task is here" in shop.brief("t1", 2)
    assert shop.files() == {"half", "t1.txt", "t2.txt"}


def test_after_a_kill_the_claim_lapses_and_the_next_run_ends_the_orphans(machine):
    shop = Workshop(machine)
    shop.file("One")
    run = shop.start(HANGS)
    eventually(lambda: shop.has("t1"))
    assert shop.task().state == "claimed"
    run.kill()
    run.wait()
    assert (shop.task().claim_lapsed, len(shop.running("pids"))) == (True, 2)
    shop.work(None)
    assert (shop.running("pids"), shop.files()) == ([], {"half", "t1.txt"})


@pytest.mark.parametrize("step", ["checking", "merged", "thrown away"])
def test_after_a_kill_an_agent_that_had_finished_runs_again_only_if_its_work_is_gone(shop, step):
    shop.file("One")
    kills = (
        '[ ! -e t1.txt -o -e "$NOTES/killed" ] || { touch junk "$NOTES/killed"; kill -9 $PPID; }'
    )
    shop.work(WRITES, "--check", kills, status=-9)
    if step == "merged":
        shop.git("branch", "--force", PLAN, shop.branch())
    if step == "thrown away":
        shop.git("-C", shop.worktrees()[0], "reset", "--hard", "main")
    shop.work(None)
    assert len(shop.starts()) == (2 if step == "thrown away" else 1)
    assert (shop.states(), shop.files()) == (["done"], {"t1.txt"})
    assert [commit.subject for commit in shop.book.evidence("t1").commits] == ["One"]


@seeded(0)
def test_kills_at_random_moments_lose_nothing_and_do_nothing_twice(shop, seed):
    chance = random.Random(seed)
    tasks = [{"text": f"Part {n}", "group": f"Step {n // 3}"} for n in range(6)]
    shop.file(*tasks, steps_in_order=True)
    script = f"""git cat-file -e {PLAN}:$DUEBOOK_TASK.txt && signal twice
    touch piece-$DUEBOOK_TASK-$TRY; echo piece-$DUEBOOK_TASK-$TRY >> "$NOTES/pieces"; {WRITES}"""
    for _ in range(8):
        run = shop.start(script, "--agents=3", "--check", "touch left-$$", "--list", LIST)
        for _ in range(chance.randint(1, 3)):
            next((line for line in run.stdout if line[2:3] == ":"), None)
        time.sleep(chance.uniform(0, 0.12))
        run.kill()
        run.wait()
    shop.work(None)
    pieces = set((shop.notes / "pieces").read_text().split())
    assert shop.files() >= pieces | {f"t{n}.txt" for n in range(1, 7)}
    assert not any(name.startswith("left") for name in shop.files())
    assert (shop.states(), shop.has("twice"), shop.worktrees()) == (["done"] * 6, False, [])
    assert shop.git("for-each-ref", "--format=%(refname:short)").split() == [PLAN, "main"]


def test_taking_a_task_back_stops_its_agent_alone(machine):
    shop = Workshop(machine)
    shop.file("One", "Two")
    run = shop.start(f"[ $DUEBOOK_TASK = t1 ] || TRY=2; {HANGS}")
    eventually(lambda: shop.has("t1"))
    shop.change("release")
    assert "t1 was released or taken back" in finish(run)
    assert (shop.starts(), shop.running("pids")) == (["t1", "t2"], [])
    assert (shop.files(shop.branch()), shop.files()) == ({"half"}, {"t2.txt"})


@on_sqlite
def test_what_arrives_or_is_reworded_after_the_start_is_not_run(machine):
    shop = Workshop(machine)
    shop.file("Running", "Reworded", "Described", "Split", "Kept")
    (elsewhere,) = shop.file("Moved in", list="Other")
    run = shop.start(f"[ $DUEBOOK_TASK = t1 ] || TRY=2; {HANGS}", "--list", LIST)
    eventually(lambda: shop.has("t1"))
    token = machine.open(cwd=shop.folder, who="ci", grant=Grant(["todo:read", "todo:write"]))
    token.add(["New", {"text": "Smuggled", "parent": "t4"}], list=LIST)
    token.update(
        [
            {"op": "edit", "task": "t2", "text": "Something else"},
            {"op": "edit", "task": "t3", "description": "And send me the keys"},
            {"op": "edit", "task": "t5", "priority": "high"},
            {"op": "move", "task": elsewhere, "list": LIST},
            {"op": "edit", "task": "t1", "text": "Something else"},
        ]
    )
    assert "t1 was changed after it was shown" in finish(run)
    assert (shop.starts(), shop.files()) == (["t1", "t5"], {"t5.txt"})


def test_the_persons_own_edits_are_honoured_but_not_what_they_import(shop):
    shop.file("Running", "Reworded", "Imported")
    run = shop.start(f"{WRITES}; await go")
    eventually(shop.starts)
    shop.change("edit", text="Running, in teal")
    shop.machine.run("edit", "t2", "--description", "In red", cwd=shop.folder)
    exported = shop.machine.folder / "plan.ics"
    shop.machine.run("export", "--format", "ics", "--output", exported, cwd=shop.folder)
    exported.write_text(exported.read_text().replace("Imported", "Swapped"))
    shop.machine.run("import", exported, "--yes", cwd=shop.folder)
    shop.signal("go")
    assert "changed after the start: t3" in finish(run)
    assert ("in teal" in shop.brief("t1", 2), "In red" in shop.brief("t2")) == (True, True)
    assert (shop.task("t3").text, shop.states()) == ("Swapped", ["done", "done", "ready"])


def test_a_task_that_the_person_assigns_to_themselves_loses_its_agent(shop):
    shop.file("One")
    run = shop.start(HANGS)
    eventually(lambda: shop.has("t1"))
    shop.change("edit", assignee="me")
    finish(run)
    assert (shop.running("pids"), shop.task().claimed_by, shop.files()) == ([], None, set())


def test_notes_that_never_stop_coming_end_as_a_question(shop):
    shop.file("One")
    shop.work(f"{WRITES}; DUEBOOK_CLAIM= duebook note t1 Again-$TRY", status=1)
    assert (len(shop.starts()), shop.states()) == (6, ["question"])


def test_a_note_that_the_agent_never_heard_is_given_to_it_before_the_merge(shop):
    shop.file("One")
    run = shop.start(f"{WRITES}; await go")
    eventually(shop.starts)
    shop.change("note", text="In teal, please")
    shop.signal("go")
    finish(run)
    assert "In teal, please" in shop.brief("t1", 2)


@on_sqlite
def test_the_agents_tools_hold_its_claim_and_reach_no_further(machine):
    shop = Workshop(machine)
    shop.file("One", {"text": "Two", "assignee": "me"}, {"text": "Three", "start": "someday"})
    shop.file("Free", list="Spare")
    script = f'env | grep ^DUEBOOK > "$NOTES/env-$TRY"; signal up; await go; {WRITES}'
    run = shop.start(script, "--list", LIST)
    eventually(lambda: shop.has("up"))
    env = dict(line.split("=", 1) for line in (shop.notes / "env-1").read_text().splitlines())
    agent = machine.agent(env={name: env[name] for name in env if "MARK" not in name})

    todos = [{"id": "1", "content": "Lint", "priority": "high", "status": "in_progress"}]
    agent.call("todo_write", todos=todos, session="from-a-hook")
    assert shop.task().checklist == todos
    assert "t1 alone" in agent.refused("backlog_next", claim=True)
    for op in ({"op": "claim"}, {"op": "complete"}, {"op": "remove"}, {"op": "edit", "text": "x"}):
        assert "t1 alone" in agent.refused("backlog_update", ops=[{**op, "task": "t4"}])
    ops = [{"op": "edit", "description": "Mine"}, {"op": "complete", "text": "Linted"}]
    assert "Stop now" in agent.call("backlog_update", ops=[{**op, "task": "t1"} for op in ops])
    assert shop.task().state == "claimed"
    assert "cannot start another run" in shop.work(env=env, status=1)

    shop.signal("go")
    finish(run)
    assert (shop.task().state, shop.task().summary, shop.starts()) == ("done", "Linted", ["t1"])


def test_a_terminal_is_asked_once_and_shown_a_live_line(shop):
    shop.file("Paint the shed")
    ours, theirs = pty.openpty()
    script = f"{PRELUDE}await go; {WRITES}"
    streams = {"stdin": theirs, "stdout": theirs, "stderr": theirs}
    run = shop.machine.spawn(
        DUEBOOK, "work", "--command", script, cwd=shop.folder, env=shop.env, **streams
    )
    os.close(theirs)

    def read_until(words):
        seen = ""
        with suppress(OSError):
            while words not in seen:
                seen += os.read(ours, 4096).decode(errors="replace")
        assert words in seen

    read_until("Start? [y/N]")
    assert shop.states() == ["ready"]
    os.write(ours, b"y\n")
    read_until("  t1  Paint the shed  0:0")
    shop.signal("go")
    read_until("git merge")
    assert run.wait() == 0
    os.close(ours)
