"""Runs on a list that is shared through git."""

import pytest

from tests.support.machine import DUEBOOK

PLAN = "duebook/plan/Plan"
WRITES = "echo $DUEBOOK_NAME > $DUEBOOK_NAME-$DUEBOOK_TASK.txt"


def share(team, tasks, **options):
    ann, bob = team.member("ann"), team.member("bob")
    ann.book.add(tasks, list="Plan", create_list=True, **options)
    ann.sync(yes=True)
    bob.sync(yes=True)
    return ann, bob


def work(member, script=WRITES, *options):
    return member.run("work", "--yes", "--list", "Plan", "--command", script, *options)


def merged(member):
    return set(member.git("ls-tree", "--name-only", PLAN).split()) - {"code.txt"}


def test_work_that_was_approved_elsewhere_is_merged_where_it_was_done(team):
    ann, bob = share(team, ["Build"], review=True)
    work(ann)
    bob.sync()
    assert "on the machine that ran it" in bob.run("show", "t1")
    bob.run("approve", "t1")
    bob.sync()
    assert "was approved, and is merged" in work(ann)
    assert merged(ann) == {"Ann-t1.txt"}


def test_approving_another_machines_work_does_not_merge_the_try_that_was_rejected_here(team):
    ann, bob = share(team, ["Build"], review=True)
    work(ann)
    ann.run("reject", "t1", "No")
    ann.sync()
    work(bob)
    bob.run("approve", "t1")
    bob.sync()
    assert "Its worktree is kept" in work(ann)
    work(bob)
    assert (merged(ann), merged(bob)) == (set(), {"Bob-t1.txt"})


def test_a_task_is_run_without_the_work_that_it_waited_for_only_if_the_person_says_so(team):
    ann, bob = share(team, ["Lay", "Wait", {"text": "Build", "after": ["#1"]}])
    ann.do("claim", "Lay")
    ann.sync()
    script = ann.folder.parent / "other-run.sh"
    variables = " ".join(f"'{name}={value}'" for name, value in ann.machine.env.items())
    there = f"env -i {variables} {DUEBOOK}"
    script.write_text(
        f"cd {ann.folder}; {there} release t1\n{there} work --yes --limit 1 --command '{WRITES}'\n"
    )
    here = f"env -u DUEBOOK_TASK -u DUEBOOK_CLAIM {DUEBOOK}"
    said = work(bob, f"sh {script}; {here} sync; {WRITES}")
    advice = f"Merge it and {PLAN} into your HEAD, or add --without t1. Not run until then: t3"
    assert advice in said
    assert advice in work(bob)
    assert merged(bob) == {"Bob-t2.txt"}
    assert "Build  (without the work of t1, done elsewhere)" in work(bob, WRITES, "--without", "t1")
    assert merged(bob) == {"Bob-t2.txt", "Bob-t3.txt"}


@pytest.mark.parametrize("way", ["--ff", "--squash"])
def test_a_task_runs_once_the_work_of_another_machine_is_merged(team, way):
    ann, bob = share(team, ["Lay", {"text": "Build", "after": ["#1"]}])
    work(ann, WRITES, "--limit", "1")
    bob.git("fetch", ann.folder, PLAN)
    assert "Not run until then: t2" in work(bob)
    bob.git("merge", way, "FETCH_HEAD")
    bob.git("commit", "--allow-empty", *(["--no-edit"] if way == "--squash" else ["-m", "More"]))
    work(bob)
    assert merged(bob) == {"Ann-t1.txt", "Bob-t2.txt"}


def test_a_task_waits_until_the_work_of_another_list_is_merged(team):
    ann = team.member("ann")
    ann.book.add(["Lay"], list="First", create_list=True)
    ann.book.add([{"text": "Build", "after": ["t1"]}], list="Plan", create_list=True)
    work(ann, WRITES, "--list", "First")
    assert "Not run until then: t2" in work(ann)
    ann.git("merge", "duebook/plan/First")
    work(ann)
    assert merged(ann) == {"Ann-t1.txt", "Ann-t2.txt"}


def test_an_agents_notes_and_questions_bring_no_folder_to_the_branch(team):
    ann, _ = share(team, ["Build"])
    work(ann, f'{DUEBOOK} note t1 "Read $PWD/a.py"; {DUEBOOK} ask t1 "Keep $PWD/b.py?"')
    history = team.origin.history()
    assert "Read …/a.py" in history
    assert "Keep …/b.py?" in history
    assert str(team.folder) not in history


def test_a_permanent_delete_elsewhere_takes_the_log_even_if_nothing_is_left_to_run(team):
    ann, bob = share(team, ["Build"])
    work(ann)
    assert list(ann.machine.home.rglob("*.log"))
    bob.sync()
    bob.run("remove", "t1", "--permanent")
    bob.sync()
    assert "Nothing in" in work(ann)
    assert not list(ann.machine.home.rglob("*.log"))


def test_a_run_goes_on_when_the_sync_fails_and_says_so(team):
    ann, _ = share(team, ["Build"])
    ann.book.add(["Unsent"])
    team.origin.hook("pre-receive", "exit 1")
    assert "The sync failed" in work(ann)
    assert merged(ann) == {"Ann-t1.txt"}


def test_agents_that_work_at_once_sign_with_one_name_and_cannot_reword_each_other(team):
    ann, _ = share(team, ["Lay", "Wire", {"text": "Build", "after": ["#1", "#2"]}])
    rewords = f'[ $DUEBOOK_TASK = t3 ] && {DUEBOOK} done t1 --summary "Not so"'
    work(ann, f"{rewords}; {WRITES}; echo Made", "--agents", "2")
    tasks = [ann.task(text) for text in ("Lay", "Wire", "Build")]
    assert {(task.done_by, task.summary) for task in tasks} == {("duebook work", "Made")}
    assert "work in t" not in ann.run("log") + ann.run("show", "t2")


def test_nothing_waits_for_the_commits_of_a_task_that_made_none(team):
    ann, bob = share(team, ["Read", {"text": "Build", "after": ["#1"]}])
    ann.git("commit", "--allow-empty", "-m", "A draft")
    draft = ann.git("rev-parse", "HEAD")
    ann.git("reset", "HEAD^")
    agent = ann.machine.open("one", cwd=ann.folder, real_time=True)
    agent.update([{"op": "claim", "task": "t1"}])
    ann.git("checkout", "-b", "draft", draft)
    agent.update([{"op": "complete", "task": "t1"}])
    ann.sync()
    work(bob)
    assert merged(bob) == {"Bob-t2.txt"}
