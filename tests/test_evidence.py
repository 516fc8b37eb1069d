"""Which commits a task is credited with, through real git."""

import json
import os
import shutil
import subprocess

import pytest

from duebook import Refusal, evidence
from duebook.common.caller import Grant
from tests.support.books import export
from tests.support.checkout import Checkout
from tests.support.server import Server


def new_shop(machine, review=False):
    shop = Checkout(machine, machine.repository("shop"))
    shop.commit("first")
    shop.open().add(["Parse", "Print"], review=review)
    return shop


@pytest.fixture
def shop(laptop):
    return new_shop(laptop)


def test_the_commits_between_a_claim_and_its_completion(machine):
    shop = new_shop(machine)
    agent = shop.agent()
    agent("claim")
    shop.git("switch", "-c", "parser")
    shop.commit("one", "parse.py", b"a\nb\n")
    assert shop.credited() == (["one"], "parser")
    shop.git("mv", "first.txt", "moved.txt")
    shop.commit("two", "logo.png", b"\0\1")
    agent("complete")
    shop.commit("later")
    assert shop.credited() == (["one", "two"], "parser")
    found = shop.open().evidence("t1", diff=True)
    assert [(each.path, each.old_path, each.added, each.removed) for each in found.files] == [
        ("logo.png", None, None, None),
        ("moved.txt", "first.txt", 0, 0),
        ("parse.py", None, 2, 0),
    ]
    assert "+a\n+b\n" in found.diff
    short = found.commits[0].id[:7]
    assert f"  - `{short}` one\n" in shop.open().report().markdown
    shop.open().undo(shop.open().log(limit=1)[0].revision)
    assert shop.credited() == (["one", "two", "later"], "parser")


def test_a_running_server_reads_head_afresh_and_the_command_line_shows_it(shop):
    agent = shop.machine.agent(cwd=shop.folder)
    agent.call("backlog_list")
    shop.commit("before")
    agent.call("backlog_next", claim=True)
    shop.commit("during \x1b[31m", "a.txt", b"red \x1b[31m\n")
    shop.git("pack-refs", "--all")
    agent.call("backlog_update", ops=[{"op": "complete", "task": "t1", "text": "Done"}])
    (task,) = shop.machine.json("show", "t1", cwd=shop.folder)
    ((commit_id, subject),) = [each.values() for each in task["commits"]]
    assert (len(commit_id), subject, task["summary"]) == (40, "during", "Done")
    shown = shop.machine.run("show", "t1", "--diff", "--project", "shop")
    assert f"    Commits\n      {commit_id[:7]} during\n    Files\n      a.txt  (+1 -0)\n" in shown
    assert shown.endswith("+red <U+001B>[31m\n")


@pytest.mark.parametrize("object_format", ["sha1", "sha256"])
def test_a_claim_before_the_first_commit(laptop, object_format):
    laptop.git(laptop.folder, "init", "-b", "main", f"--object-format={object_format}", "new")
    new = Checkout(laptop, laptop.folder / "new")
    new.open().add("Begin")
    agent = new.agent()
    agent("claim")
    new.commit("one")
    new.commit("two")
    agent("complete")
    assert new.credited() == (["one", "two"], "main")
    assert [each.path for each in new.open().evidence("t1").files] == ["one.txt", "two.txt"]


def test_work_on_a_detached_head_has_no_branch(shop):
    agent = shop.agent()
    agent("claim")
    shop.git("switch", "--detach")
    shop.commit("one")
    agent("complete")
    assert shop.credited() == (["one"], None)


@pytest.mark.parametrize("catch_up", ["merge --no-edit", "rebase"])
def test_what_main_gained_meanwhile_is_left_out_and_a_removed_worktree_loses_nothing(
    shop, catch_up
):
    tree = shop.worktree("parser")
    tree.commit("before the claim")
    agent = tree.agent()
    agent("claim")
    tree.commit("one")
    shop.commit("someone else's")
    tree.git(*catch_up.split(), "main")
    tree.commit("two")
    shop.git("merge", "--ff-only", "parser")
    agent("complete")
    shop.git("worktree", "remove", tree.folder)
    assert shop.credited() == (["one", "two"], "parser", "BROUGHT_IN")
    found = shop.open().evidence("t1", diff=True)
    assert [each.path for each in found.files] == ["one.txt", "two.txt"]
    assert "else" not in found.diff


@pytest.mark.parametrize(
    ("afterwards", "branch"),
    [([], "parser"), (["merge", "parser"], "main"), (["merge", "--no-ff", "parser"], "main")],
)
def test_the_branch_is_where_the_commits_are_after_going_back_to_main(shop, afterwards, branch):
    agent = shop.agent()
    agent("claim")
    shop.git("switch", "-c", "parser")
    shop.commit("one")
    shop.git("switch", "main")
    shop.git(*afterwards or ["status"])
    agent("complete")
    assert shop.credited() == (["one"], branch)


def test_work_in_a_worktree_that_is_named_as_the_project(shop):
    agent, tree, other = shop.agent(), shop.worktree("parser"), shop.worktree("printer")
    agent("claim")
    agent("claim", "t2", project=str(other.folder))
    tree.commit("one")
    other.commit("two")
    agent("complete", project=str(tree.folder))
    agent("complete", "t2")
    assert [shop.credited("t1"), shop.credited("t2")] == [(["one"], "parser"), (["two"], "printer")]


def test_commits_that_were_only_merged_in_are_given_with_a_doubt(shop):
    agent, tree = shop.agent(), shop.worktree("parser")
    agent("claim")
    tree.commit("one")
    shop.git("merge", "parser")
    agent("complete")
    assert shop.credited() == (["one"], "main", "NOT_MADE_HERE")


@pytest.mark.parametrize("claims_again", [True, False])
def test_a_rejection_and_a_redo_that_amends(laptop, claims_again):
    shop = new_shop(laptop, review=True)
    agent = shop.agent()
    agent("claim")
    shop.commit("one")
    shop.commit("two")
    agent("complete")
    shop.open().update([{"op": "reject", "task": "t1", "text": "Reword it"}])
    if claims_again:
        agent("claim")
    shop.git("commit", "--amend", "-m", "two, reworded")
    agent("complete")
    shop.commit("later")
    shop.open().update([{"op": "approve", "task": "t1"}])
    assert shop.credited() == (["one", "two, reworded"], "main")


def test_completing_work_in_review_again_adds_the_commits_made_since_on_its_branch(laptop):
    shop = new_shop(laptop, review=True)
    agent, again = shop.open("a"), [{"op": "complete", "task": "t1"}]
    agent.next(claim=True)
    shop.commit("one")
    agent.update(again)
    shop.commit("two")
    assert "to review again" in agent.update(again).outcomes[0].message
    assert agent.update(again).outcomes[0].code == "NO_CHANGE"
    shop.git("switch", "-c", "other")
    shop.commit("other work")
    assert agent.update(again).outcomes[0].code == "NO_CHANGE"
    assert shop.credited() == (["one", "two"], "main")


def test_a_claim_that_noted_no_checkout_still_ends_with_the_branch(shop):
    shop.machine.open("a", project="shop").next(claim=True)
    shop.git("switch", "-c", "parser")
    shop.agent("a")("complete")
    found = shop.open().evidence("t1")
    assert (found.branch, found.unavailable_code) == ("parser", "NOT_CLAIMED")


def test_several_claims_leave_out_what_came_between_them(shop):
    first = shop.worktree("parser")
    agent = first.agent()
    agent("claim")
    first.commit("one")
    agent("release")
    shop.git("worktree", "remove", first.folder)
    shop.commit("another task's")
    second = shop.agent("b")
    second("claim")
    assert shop.credited() == (["one"], "parser")
    shop.git("switch", "-c", "parser-2", "parser")
    shop.git("rebase", "main")
    shop.commit("two")
    second("complete")
    assert shop.credited() == (["one", "two"], "parser-2")


def test_a_lapsed_claim_that_is_taken_over_and_one_that_the_person_ends(shop):
    one, two = shop.worktree("one"), shop.worktree("two")
    one.agent("a")("claim")
    one.commit("by a")
    shop.machine.clock.advance(hours=3)
    two.agent("b")("claim")
    assert shop.credited() == (["by a"], "one")
    two.commit("by b")
    shop.commit("by the person")
    shop.open().update([{"op": "complete", "task": "t1"}])
    assert shop.credited() == (["by a", "by b"], "two")


def test_two_agents_in_one_checkout_are_told_apart_by_nothing_and_it_is_said(shop):
    first, second = shop.agent("a"), shop.agent("b")
    first("claim")
    shop.commit("one")
    second("claim", "t2")
    assert shop.credited() == (["one"], "main")
    shop.commit("two")
    second("complete", "t2")
    assert shop.credited("t2") == (["two"], "main", "SHARED")
    first("complete")
    assert shop.credited() == (["one", "two"], "main", "SHARED")
    assert "in use for t2 at the same time" in shop.open().report().markdown


def test_a_completion_with_no_claim_has_a_branch_and_no_commits(shop):
    shop.git("switch", "-c", "parser")
    shop.commit("one")
    shop.agent()("complete")
    assert shop.credited() == ([], "parser", "NOT_CLAIMED")
    elsewhere = shop.machine.open(cwd=shop.machine.repository("blog"))
    elsewhere.update([{"op": "complete", "task": "t2"}], project="shop")
    assert shop.credited("t2") == ([], None, "NOT_NOTED")
    assert "ommits" not in shop.machine.run("show", "t2", cwd=shop.folder)


def one_commit(shop):
    agent = shop.agent()
    agent("claim")
    shop.commit("one")
    agent("complete")


def test_with_no_reflog_the_whole_range_is_given(shop):
    shop.git("config", "core.logAllRefUpdates", "false")
    shutil.rmtree(shop.folder / ".git" / "logs")
    one_commit(shop)
    assert shop.credited() == (["one"], "main", "WHOLE_RANGE")


def test_a_reftable_is_unavailable_and_has_no_false_branch(shop):
    (shop.folder / ".git" / "HEAD").write_text("ref: refs/heads/.invalid\n")
    agent = shop.agent()
    agent("claim")
    agent("complete")
    assert shop.credited() == ([], None, "UNREADABLE")


def test_a_repository_that_vanishes_does_not_fail_the_completion(shop):
    agent, person = shop.agent(), shop.open()
    agent("claim")
    shutil.rmtree(shop.folder / ".git")
    agent("complete")
    assert person.evidence("t1").unavailable_code == "UNREADABLE"


def test_what_is_missing_when_someone_looks_is_named(shop, monkeypatch):
    one_commit(shop)
    person = shop.machine.open()
    no_git = shop.machine.run("show", "t1", env={"PATH": str(shop.machine.home)})
    assert "Commits unavailable: git is not installed here." in no_git
    with monkeypatch.context() as patch:
        patch.setattr(evidence, "SECONDS", 0)
        assert person.evidence("t1").unavailable_code == "TOO_SLOW"
    moved = shop.folder.rename(shop.folder.with_name("moved"))
    assert person.evidence("t1").unavailable_code == "NO_REPOSITORY"
    assert "Commits are missing" in person.report().markdown
    assert len(shop.machine.open(cwd=moved).evidence("t1", project="shop").commits) == 1
    moved.rename(shop.folder)
    shop.git("reset", "--hard", "HEAD~")
    shop.git("reflog", "expire", "--expire=now", "--all")
    shop.git("gc", "--prune=now")
    assert shop.credited() == ([], "main", "NO_COMMIT")


def test_a_git_that_hangs_is_ended(shop, monkeypatch):
    one_commit(shop)
    os.mkfifo(shop.folder / ".git" / "pipe")
    with (shop.folder / ".git" / "config").open("a") as config:
        config.write("[include]\npath = pipe\n")
    monkeypatch.setattr(evidence, "SECONDS", 0.2)
    assert shop.credited() == ([], "main", "TOO_SLOW")


def test_a_large_diff_is_cut_and_says_so(shop):
    agent = shop.agent()
    agent("claim")
    shop.commit("large", content=b"line\n" * 400_000)
    agent("complete")
    found = shop.open().evidence("t1", diff=True)
    assert evidence.DIFF_BYTES - 10 < len(found.diff) <= evidence.DIFF_BYTES
    assert [remark.code for remark in found.remarks] == ["CUT"]


def test_the_repositorys_own_drivers_are_not_run(shop):
    shop.commit("attributes", ".gitattributes", b"* diff=own\n")
    one_commit(shop)
    ran = shop.machine.folder / "ran"
    for setting in ("diff.own.textconv", "diff.own.command", "diff.external", "core.fsmonitor"):
        shop.git("config", setting, f"touch {ran}; true")
    assert "+one\n" in shop.open().evidence("t1", diff=True).diff
    assert not ran.exists()
    subprocess.run(["git", "show"], cwd=shop.folder, env=shop.machine.env, capture_output=True)
    assert ran.exists()


def test_a_token_gets_commits_and_files_but_no_diff_and_no_path(shop):
    one_commit(shop)
    machine, person = shop.machine, shop.open()
    server = Server(machine)
    token = machine.json("tokens", "add", "mate", "--project", "shop")["token"]
    assert "+one" in server.call("evidence", task="t1", diff=True)["diff"]
    found = server.call("evidence", token, task="t1", diff=True)
    assert (len(found["commits"]), len(found["files"]), found["diff"]) == (1, 1, None)
    seen = [found, server.call("report", token, since="2020-01-01"), server.call("log", token)]
    seen += [server.call("details", token, task="t1"), export(person, project="shop")]
    seen.append(server.call("undo", token, revision=person.log(limit=1)[0].revision))
    assert str(machine.folder) not in json.dumps(seen)
    assert str(machine.folder) in export(person, project="none")
    machine.open(cwd=machine.repository("blog")).add("Draft")
    stranger = machine.open(who="other", grant=Grant(["todo:read"], 2))
    with pytest.raises(Refusal, match="No task has the id"):
        stranger.evidence("t1")
