"""Servers sync unasked, every door says how that goes, and a fresh clone hears of the backlog."""

import json
import shutil
import signal
from subprocess import PIPE
from unittest.mock import patch

import pytest

from duebook import jobs
from duebook.book.auth.tokens import AddToken
from duebook.book.core import processes
from duebook.book.core.jobs import GetJobs, TakeTurn
from duebook.common.caller import SERVER
from duebook.settings import Settings
from duebook.sync import job
from tests.support.machine import DUEBOOK
from tests.support.server import Server, until
from tests.support.waiting import eventually

HINT = "This repository has a shared backlog. `duebook sync` brings it here."


@pytest.fixture
def ann(ann):
    ann.sync(yes=True)
    return ann


def test_a_sync_with_nothing_new_does_not_load_the_merge(ann):
    said = ann.run("sync", env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert "sharing.rounds" in said
    assert "transfer.drafts" not in said


def test_a_background_syncs_conflicts_wait_for_the_person(team, ann):
    ann.book.update([{"op": "remember", "text": "Use cents"}])
    ann.sync()
    bob = team.member("bob")
    bob.sync(yes=True)
    theirs = "Use euros" + ", always" * 20
    for member, text in ((ann, theirs), (bob, "Use yen")):
        member.book.update([{"op": "decision.edit", "id": "d1", "text": text}])
    ann.sync()
    bob.run_job()
    assert "It settled 1 conflict: see `duebook sync`." in bob.run("prime")
    assert f'"Use yen" (text; there: "{theirs}")' in bob.run("sync")
    assert bob.sync().conflicts == bob.book.sync_statuses()[0].conflicts == []


def test_a_fresh_clone_is_told_with_no_git_until_it_has_said_yes(team, ann):
    assert HINT not in ann.run("list")
    bob = team.member("bob")
    bob.git("worktree", "add", "../fix")
    bob.move_to(bob.folder.with_name("fix"))
    no_git = {"PATH": str(team.folder)}
    for command in (["prime"], [], ["list"], ["next"], ["prime"]):
        assert HINT in bob.run(*command, env=no_git)
    assert json.loads(bob.run("list", "--json")) == []
    assert HINT not in bob.run("list", "--project", "none")
    agent = bob.machine.agent(cwd=bob.folder)
    assert HINT in agent.call("backlog_list")
    assert HINT in agent.call("backlog_next", claim=True)

    bob.run("sync", "--yes")
    assert "Build" in agent.call("backlog_list")
    bob.run("sync", "--off")
    assert HINT not in bob.run("list") + bob.run("prime")


def test_a_clone_of_one_branch_says_how_to_look_until_it_has_tasks(team, ann):
    bob = team.member("bob", "--depth=1", url=team.origin.folder.as_uri())
    for command in (["prime"], ["list"], ["next"]):
        assert "`duebook sync --dry-run` looks for one" in bob.run(*command)
    assert "Would receive 1 change" in bob.run("sync", "--dry-run")
    bob.book.add(["My own"])
    assert "shared backlog" not in bob.run("list")


def test_an_agents_writes_go_out_and_others_come_in_while_it_works(team, ann):
    bob = team.member("bob")
    bob.sync(yes=True)
    bob.book.add(["From Bob"])
    bob.sync()
    agent = ann.machine.agent(cwd=ann.folder)
    agent.call("backlog_add", tasks=["Early"])
    eventually(lambda: "Early" in team.origin.history())
    assert "From Bob" in agent.call("backlog_list")


@pytest.mark.parametrize("ending", [None, signal.SIGTERM, signal.SIGHUP, signal.SIGKILL])
def test_a_short_lived_agents_last_write_is_pushed_before_its_server_exits(team, ann, ending):
    server = ann.machine.spawn(DUEBOOK, "mcp", cwd=ann.folder, stdin=PIPE, stdout=PIPE, bufsize=0)
    client = {"name": "brief", "version": "1"}
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}
    add = {"name": "backlog_add", "arguments": {"tasks": ["Last"]}}
    for message in (
        {"id": 1, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/call", "params": add},
    ):
        server.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        if "id" in message:
            assert "result" in json.loads(server.stdout.readline())
    server.send_signal(ending) if ending else server.stdin.close()
    server.wait()
    if ending == signal.SIGKILL:  # its stand-in does it
        eventually(lambda: "Last" in team.origin.history())
    assert "Last" in team.origin.history()


def test_a_server_without_the_persons_variables_uses_the_names_that_were_agreed(team, ann):
    ann.git("config", "user.name", "Ann Private")
    del ann.machine.env["DUEBOOK_NAME"], ann.machine.env["DUEBOOK_MACHINE"]
    ann.run("claim", "t1")
    ann.run_job()
    assert "ann-laptop" in team.origin.history()
    assert "Private" not in team.origin.history()


def test_each_machine_of_a_postgresql_book_keeps_it_in_step_once_its_person_has_synced(
    team, postgres
):
    address, url = postgres.new_book(), f"{team.serve('http')}/shop.git"
    ann, bob = (team.member(name, address=address) for name in ("ann", "bob"))

    def jobs_of(member):
        settings = Settings(db=address, home=member.machine.env["DUEBOOK_HOME"])
        with patch.object(job, "host_name", lambda: "another"):
            return len(job.jobs(member.book, settings))

    ann.book.add(["Build"])
    ann.do("note", "Build", text="With care")
    ann.do("claim", "Build")
    ann.sync(url, yes=True)
    assert (jobs_of(ann), jobs_of(bob)) == (1, 0)
    tip = team.origin.tip()
    bob.sync(url)
    assert (jobs_of(ann), jobs_of(bob), team.origin.tip()) == (1, 1, tip)

    shutil.rmtree(bob.folder)
    ann.book.add(["Ship"])
    ann.machine.env["DUEBOOK_DB"] += "&connect_timeout=60"  # as a client's entry may spell it
    ann.run_job()
    assert "Ship" in team.origin.history()


def test_a_turn_lasts_while_it_is_renewed_and_not_long_after_a_container_was_killed(laptop):
    book = laptop.open()

    def is_taken():
        found = book.run(GetJobs(), SERVER)
        return found.statuses["sync 1"].is_running(found.now)

    with patch.object(jobs, "RENEWAL_SECONDS", 0.05), jobs.turn(book, "sync 1"):
        laptop.clock.advance(minutes=5)
        eventually(is_taken)
    with patch.object(processes, "process_name", lambda pid: f"a container:{pid}"):
        book.run(TakeTurn("sync 1"), SERVER)
    assert is_taken()
    laptop.clock.advance(seconds=jobs.WAIT_SECONDS - 1)
    assert not is_taken()


def test_one_failing_remote_is_reported_and_holds_up_no_other(team, ann):
    mine = team.bare("mine")
    ann.sync(str(mine.folder), project="none", yes=True)
    assert "Sync last worked 20" in ann.run("prime")
    shutil.rmtree(team.origin.folder)
    agent = ann.machine.agent(cwd=ann.folder)
    agent.call("backlog_add", tasks=["Ship"])
    agent.call("backlog_add", tasks=["Buy milk"], project="none")
    eventually(lambda: "Buy milk" in mine.history())
    eventually(lambda: ann.book.sync_statuses()[0].is_failing)
    assert ann.texts() == ["Build", "Buy milk", "Ship"]
    findings = json.loads(ann.run("doctor", "--json", status=1))
    shop, own = (each for each in findings if each["subject"] == "Sync")
    assert (shop["ok"], own["ok"]) == (False, True)
    for said in (shop["message"], ann.run("prime")):
        assert "Sync is failing, and last worked 20" in said
        assert "does not appear to be a git repository" in said


def test_a_token_hears_only_of_its_own_projects_sync_and_of_no_address(team, address):
    ann = team.member("ann", address=address)
    ann.sync(yes=True)
    ann.sync(str(team.bare("mine").folder), project="none", yes=True)
    shutil.rmtree(team.origin.folder)
    ann.run("sync", status=1)
    server = Server(ann.machine)

    def told(**grant):
        token = ann.book.call(AddToken, **grant).token
        return until(server.live(token), "shares")

    assert [each["project"] for each in until(server.live(), "shares")] == ["shop.git", None]
    (own,) = told(name="ci", scopes=["todo:read"], project="shop.git")
    assert (own["project"], own["is_failing"]) == ("shop.git", True)
    assert "served" not in json.dumps(own)
    assert told(name="wall", scopes=["agenda:read"], personal=True, project="none") == []
