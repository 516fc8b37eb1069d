"""Plans that are carried through to one branch."""

import json
import re
from pathlib import Path

import pytest

from duebook.git.clone import plan_branch
from tests.support.waiting import eventually
from tests.support.workshop import PLAN, WRITES, Workshop, finish

TOGETHER = "signal $DUEBOOK_TASK; await t1; await t2\n"


def checkout(shop):
    """Every byte of the person's checkout, index, HEAD, settings and branch."""
    git = shop.folder / ".git"
    paths = [path for path in shop.folder.rglob("*") if git not in path.parents]
    paths += [git / name for name in ("index", "HEAD", "config", "refs/heads/main", "logs/HEAD")]
    return {path: path.read_bytes() for path in paths if path.is_file()}


def test_twelve_tasks_in_three_steps_end_as_one_tested_branch(machine):
    shop = Workshop(machine)
    tasks = [{"text": f"Part {n}", "group": f"Step {n // 4}"} for n in range(12)]
    shop.file(*tasks, steps_in_order=True, decisions=["Keep it plain"])
    (shop.folder / "staged.txt").write_text("staged")
    machine.git(shop.folder, "add", "staged.txt")
    (shop.folder / "shared.txt").write_text("edited")
    (shop.folder / "loose.txt").write_text("loose")
    before = checkout(shop)

    script = (
        "signal $DUEBOOK_TASK; await t4; seen=$(ls); echo $seen > $DUEBOOK_TASK.txt; echo Wrote."
    )
    said = shop.work(
        script, "--list", "sprint 12", "--agents", "4", "--check", "grep first shared.txt"
    )

    assert checkout(shop) == before
    assert shop.states() == ["done"] * 12
    assert sorted(shop.starts()) == sorted(f"t{n}" for n in range(1, 13))
    assert shop.files() == {f"t{n}.txt" for n in range(1, 13)}
    for n in range(5, 13):
        earlier = {f"t{each}.txt" for each in range(1, (n - 1) // 4 * 4 + 1)}
        assert earlier <= set(shop.git("show", f"{PLAN}:t{n}.txt").split())
    assert shop.git("for-each-ref", "--format=%(refname:short)").split() == [PLAN, "main"]
    assert shop.worktrees() == []
    assert said.endswith(f"git merge {PLAN}\n")
    assert all(words in shop.brief("t5") for words in ("Part 4", "Keep it plain", '"Wrote."'))
    (shown,) = machine.json("show", "t7", cwd=shop.folder)
    assert [commit["subject"] for commit in shown["commits"]] == ["Part 6"]
    assert [file["path"] for file in shown["files"]] == ["t7.txt"]
    assert "Wrote." in Path(re.search("is in (.*)", shown["notes"][0]["text"])[1]).read_text()


def test_a_failing_check_goes_back_with_its_output_and_then_to_the_person(shop):
    shop.file("Mended", "Broken", {"text": "Later", "after": ["#2"]})
    script = f'{WRITES}; rm -f bad; [ $DUEBOOK_TASK$TRY = t12 ] || echo "fault $TRY" > bad'
    shop.work(script, "--check", "! cat bad", status=1)
    assert shop.starts() == ["t1"] * 2 + ["t2"] * 3
    assert "fault 1" in shop.brief("t1", 2)
    assert shop.states() == ["done", "question", "waiting"]
    assert "fault 3" in shop.task("t2").question.text
    assert shop.files() == {"t1.txt"}

    shop.change("answer", "t2", text="Remove the file")
    shop.work(f"{WRITES}; rm -f bad")
    assert "Remove the file" in shop.brief("t2", 4)
    assert shop.files() == {"t1.txt", "t2.txt", "t3.txt"}


def test_a_conflict_goes_back_to_the_agent_and_its_markers_are_never_merged(shop):
    shop.file("One", "Two")
    script = """case $TRY in
        1) echo $DUEBOOK_TASK > shared.txt;;
        2) echo more >> shared.txt;;
        3) printf 't1\\nt2\\n' > shared.txt;;
    esac"""
    shop.work(TOGETHER + script, "--agents", "2")
    second = shop.starts()[-1]
    assert 'conflicts in "shared.txt"' in shop.brief(second, 2)
    assert "not resolved" in shop.brief(second, 3)
    assert shop.git("show", f"{PLAN}:shared.txt") == "t1\nt2\n"
    assert ">>>>" not in shop.git("log", "-p", "-m", PLAN)


def test_a_conflict_stays_resolved_though_the_agent_that_resolved_it_crashed(shop):
    shop.file("One", "Two")
    script = """case $TRY in
        1) echo $DUEBOOK_TASK > shared.txt;;
        2) echo both > shared.txt; exit 1;;
    esac"""
    shop.work(TOGETHER + script, "--agents", "2")
    assert shop.git("show", f"{PLAN}:shared.txt") == "both\n"


def test_a_conflict_without_markers_is_not_resolved_by_doing_nothing(shop):
    shop.file("One", "Two")
    shop.work(TOGETHER + '[ $TRY != 1 ] || printf "\\0$DUEBOOK_TASK" > b', "--agents=2", status=1)
    assert sorted(shop.states()) == ["done", "question"]


def test_changes_that_pass_alone_and_fail_together_never_share_the_branch(shop):
    shop.file("One", "Two")
    check = "[ ! -e t1.txt -o ! -e t2.txt -o -e glue ]"
    shop.work(f"{TOGETHER}{WRITES}; [ $TRY = 1 ] || touch glue", "--agents", "2", "--check", check)
    assert "fails together" in shop.brief(shop.starts()[-1], 2)
    tips = [shop.files(commit) for commit in shop.git("rev-list", "-g", PLAN).split()]
    assert list(map(len, tips)) == [3, 1, 0]


def test_a_question_that_is_answered_in_mid_run_is_taken_up_again(shop):
    shop.file("Asks", "Slow")
    script = f"""case $DUEBOOK_TASK-$TRY in
        t1-1) touch draft; duebook ask t1 'Which colour?'; exit;;
        t1-2) signal again;;
        t2-1) await again;;
    esac; {WRITES}"""
    run = shop.start(script, "--agents", "2")
    eventually(lambda: shop.task().state, "question")
    shop.change("answer", text="Teal")
    finish(run)
    assert "Teal" in shop.brief("t1", 2)
    assert shop.files() == {"draft", "t1.txt", "t2.txt"}


def test_work_in_review_is_merged_only_once_approved_and_before_what_waits_for_it(shop):
    shop.file("Draft", {"text": "Build on it", "after": ["#1"]}, review=True)
    script = "seen=$(ls); [ $TRY = 2 ] || echo $seen > $DUEBOOK_TASK-$TRY.txt"
    assert "To approve or reject, and then run this again: t1" in shop.work(script)
    assert (shop.states(), shop.files()) == (["review", "waiting"], set())
    assert [commit.subject for commit in shop.book.evidence("t1").commits] == ["Draft"]

    shop.change("reject", text="Too plain")
    shop.work(None)
    assert "Too plain" in shop.brief("t1", 2)
    assert "changed nothing" in shop.brief("t1", 3)
    assert (shop.states(), shop.files()) == (["review", "waiting"], set())

    shop.change("approve")
    shop.work(None)
    assert shop.files() == {"t1-1.txt", "t1-3.txt"}
    assert "t1-3.txt" in shop.git("show", f"{shop.branch('t2')}:t2-1.txt")

    shop.change("approve", "t2")
    assert shop.work(None).endswith(f"git merge {PLAN}\n")
    assert (len(shop.files()), shop.worktrees()) == (3, [])


def test_a_bare_run_merges_what_was_approved_before_it_turns_to_another_list(shop):
    shop.file("Draft", review=True)
    shop.work(WRITES)
    shop.book.add(["Drop the old tables"])
    shop.change("approve")
    said = shop.work(None)
    assert shop.files() == {"t1.txt"}
    assert "Drop the old tables" not in said
    assert "t2 started: Drop the old tables" in shop.work(None)


def test_approval_during_a_run_frees_what_waits(shop):
    shop.file("Draft", "Slow", {"text": "Build on it", "after": ["#1"]}, review=True)
    script = (
        f"case $DUEBOOK_TASK in t2) await last;; t3) cp t1.txt seen; signal last;; esac; {WRITES}"
    )
    run = shop.start(script, "--agents", "3")
    eventually(lambda: shop.task().state, "review")
    shop.change("approve")
    finish(run)
    assert shop.files(shop.branch("t3")) == {"t1.txt", "seen", "t3.txt"}


def test_approved_work_that_conflicts_is_reviewed_again_and_a_tick_merges_nothing(shop):
    shop.file("One", "Two", "Three", review=True)
    shop.work("echo $DUEBOOK_TASK-$TRY > shared.txt")
    shop.book.update([{"op": "approve", "task": task} for task in ("t1", "t2")])
    shop.change("reject", "t3", text="I will do it")
    shop.change("complete", "t3")
    assert "t3 is closed. Its worktree is kept" in shop.work(None)
    assert sorted(shop.states()) == ["done", "done", "review"]
    assert shop.git("show", f"{PLAN}:shared.txt") in ("t1-1\n", "t2-1\n")


def test_subtasks_that_an_agent_splits_off_are_run_and_its_finds_are_not(shop):
    shop.file("Large")
    script = f"""case $DUEBOOK_TASK-$TRY in
        t1-1) duebook add Found --list 'Sprint 12'; duebook add Half --parent t1;;
        t1-2) cp t3.txt "$NOTES/seen";;
        *) {WRITES};;
    esac"""
    assert "Not run, since they came or changed after the start: t2" in shop.work(script)
    assert shop.starts() == ["t1", "t3", "t1"]
    assert (shop.task().state, shop.task("t2").found_in, shop.has("seen")) == ("done", "t1", True)


def test_what_the_set_up_and_the_check_leave_is_not_committed(shop):
    shop.file("One", "Two")
    setup = "mkdir out; touch out/made; echo set up >> shared.txt"
    check = "[ -e out/made ] && touch cache left-$$ && echo checked >> shared.txt"
    shop.work(
        f"{TOGETHER}touch cache out/$DUEBOOK_TASK", "--setup", setup, "--check", check, "--agents=2"
    )
    assert shop.files() == {"out/t1", "out/t2"}
    assert (shop.git("show", f"{PLAN}:shared.txt"), shop.worktrees()) == ("first\n", [])


def test_hooks_signing_and_an_agent_that_switches_branch_leave_the_person_alone(shop):
    shop.file("One", "Two")
    for name in ("pre-commit", "post-checkout", "reference-transaction"):
        hook = shop.folder / ".git" / "hooks" / name
        hook.write_text('#!/bin/sh\n[ -z "$NOTES" ] || { touch "$NOTES/hook"; exit 1; }')
        hook.chmod(0o755)
    shop.git("branch", "develop")
    settings = {"commit.gpgSign": "true", "merge.ff": "only", "user.useConfigOnly": "true"}
    for pair in settings.items():
        shop.git("config", *pair)
    switches = "[ $DUEBOOK_TASK = t2 ] && rm .git || NOTES= git switch develop"
    env = {"GIT_DIR": str(shop.folder / ".git"), "GIT_INDEX_FILE": str(shop.folder / "index")}
    shop.work(f"{TOGETHER}{WRITES}; {switches}", "--agents=2", env=env)
    assert (shop.files(), shop.files("develop")) == ({"t1.txt", "t2.txt"}, set())
    assert (shop.has("hook"), shop.git("status", "-sb")) == (False, "## main\n")


def test_a_later_run_starts_from_head_once_the_branch_is_merged_and_else_goes_on(shop):
    shop.file("One", "Two", "Three")
    assert "The limit of 1 task was reached" in shop.work(WRITES, "--limit", "1")
    shop.commit("mine.txt", "mine")
    shop.machine.run("lists", "edit", "Sprint 12", "--name", "Renamed", cwd=shop.folder)
    assert "lacks 1 commit of your HEAD" in shop.work(None, "--limit", "1")
    assert shop.files() == {"t1.txt", "t2.txt"}
    shop.machine.git(shop.folder, "merge", PLAN)
    shop.work(None)
    assert shop.files() == {"mine.txt", "t1.txt", "t2.txt", "t3.txt"}


def test_an_assignee_picks_the_client_and_other_peoples_tasks_are_left(shop):
    done = {"type": "turn.completed", "usage": {"input_tokens": 1, "output_tokens": 1}}
    shop.client("codex", f"touch by-codex; echo '{json.dumps(done)}'")
    shop.file("Any", *({"text": name, "assignee": name} for name in ("codex", "me", "Ada")))
    assert "Assigned to others: t3, t4" in shop.work()
    assert shop.files() == {"t1.txt", "by-codex"}
    assert shop.task("t2").done_by.startswith("Codex")


@pytest.mark.parametrize(
    ("name", "branch"),
    [("../a..b.lock @{x}", "a-b-lock-x"), ("计划 1", "计划-1"), ("$(*)", "list"), ("A/B", "A-B-2")],
)
def test_any_list_name_gives_a_branch_of_its_own(name, branch):
    assert plan_branch(name, ["duebook/plan/a-b"]) == f"duebook/plan/{branch}"
