"""Nothing is sent without a yes, and a yes covers one project and one repository."""

import json
import shutil
from contextlib import closing

import apsw
import pytest

from duebook import Code, Refusal


def test_the_first_sync_says_who_will_read_and_waits_for_a_yes_once(team, ann):
    said = ann.run("sync", stdin="y\n", status=1)
    for words in (
        str(team.origin.folder),
        "if it is public, anyone",
        '"Ann"',
        "ann-laptop",
        "--yes",
    ):
        assert words in said
    for answer in ("n\n", "\n", "\x04"):
        assert ann.run_in_terminal("sync", typed=answer).returncode == 1
    assert (team.origin.tip(), ann.book.sync_statuses()) == ("", [])

    assert "Everyone who can read" in ann.run_in_terminal("sync", typed="y\n").stderr
    ann.book.add(["Ship"])
    assert json.loads(ann.run("sync", "--json"))["sent"] == 1
    assert "Ship" in team.origin.history()


def test_nothing_else_of_the_book_is_sent(team, address):
    ann = team.member("ann", address=address)
    other = ann.machine.open(cwd=ann.machine.repository("hidden-project"))
    other.add(["Hidden task"])
    ann.machine.open().add(["Hidden errand"])
    ann.book.add_events({"title": "Hidden dentist", "start": "2027-05-04T10:00"})
    ann.book.add(["Build", "Hidden draft"])
    ann.do("edit", "Hidden draft", text="Ship")
    agent = ann.machine.open("one", cwd=ann.folder, real_time=True)
    agent.next(claim=True)
    agent.todo_write(
        [{"id": "1", "content": "Hidden step", "status": "pending", "priority": "low"}]
    )
    ann.sync(yes=True)
    sent = team.origin.history()
    assert "Ship" in sent
    assert "hidden" not in sent.lower()
    assert str(team.folder) not in sent


def test_a_dry_run_writes_nothing_anywhere(team, ann):
    def everything():
        """A book is taken by its rows, since checkpoints and snapshots come when they like."""
        found = {
            path: path.read_bytes()
            for folder in team.folder.glob("*/*")
            if "duebook" not in folder.name
            for path in folder.rglob("*")
            if path.is_file()
        }
        for path in team.folder.glob("*/duebook.db"):
            with closing(apsw.Connection(str(path))) as db:
                tables = db.execute("SELECT name FROM sqlite_schema WHERE type = 'table'")
                found[path] = [list(db.execute(f"SELECT * FROM {name}")) for (name,) in [*tables]]
        return found

    before = everything()
    assert "Everyone who can read" in ann.run("sync", "--dry-run")
    assert everything() == before

    ann.sync(yes=True)
    bob = team.member("bob")
    bob.book.add(["Ship"])
    for _ in ("before the yes", "after it"):
        before = everything()
        preview = bob.sync(dry_run=True)
        assert everything() == before
        done = bob.sync(yes=True)
        assert (preview.sent, preview.received) == (done.sent, done.received)
        assert done.sent
        assert done.received
        for member in (bob, ann):
            member.book.add(["More"])
        ann.sync()


def test_a_private_plan_stays_private_after_being_turned_off(team, address):
    ann, plan = team.member("ann", address=address), team.bare("plan")
    ann.book.add(["Build"])
    ann.sync(str(plan.folder), yes=True)
    assert str(plan.folder) in ann.run("sync", "--off")
    assert "nothing to stop" in ann.run("sync", "--off")
    ann.book.add(["Ship"])
    assert str(plan.folder) in ann.run("sync", status=1)
    assert (ann.book.sync_statuses(), "Ship" in plan.history()) == ([], False)
    ann.sync(yes=True)
    assert ("Ship" in plan.history(), team.origin.tip()) == (True, "")


def test_another_remote_is_asked_for_again_and_gets_everything(team, ann):
    plan = team.bare("plan")
    ann.sync(yes=True)
    assert f"in place of {team.origin.folder}" in ann.run("sync", "--remote", plan.folder, status=1)
    assert "Could not reach" in ann.run("sync", "--remote", team.served, "--yes", status=1)
    ann.sync(team.origin.folder.as_uri())  # another spelling has the same readers
    ann.sync(str(plan.folder), yes=True)
    ann.book.add(["Ship"])
    ann.sync()
    assert "Build" in plan.history()
    assert "Ship" not in team.origin.history()


def test_a_remote_that_now_leads_elsewhere_gets_nothing_until_the_next_yes(team):
    served, public = team.serve("daemon"), team.bare("public")
    ann = team.member("ann", url=f"{served}/shop.git")
    ann.book.add(["Build"])
    ann.sync(yes=True)
    ann.git("remote", "set-url", "origin", f"{served}/public.git")
    ann.book.add(["Ship"], project="shop")
    ann.run_job()
    assert "`duebook sync --project shop`" in ann.book.sync_statuses()[0].error
    assert "`duebook sync --project shop`" in ann.run("sync", "--yes", status=1)
    assert "public.git, in place of" in ann.run("sync", "--project", "shop", status=1)
    assert public.tip() == ""
    ann.run("sync", "--project", "shop", "--yes")
    assert "Ship" in public.history()


def test_a_clone_that_has_moved_is_named_and_found_again(team, ann):
    ann.sync(yes=True)
    old = ann.folder
    ann.move_to(shutil.move(old, old.with_name("moved")))
    ann.book.add(["Ship"])
    ann.run_job()
    assert f"The clone at {old} is gone" in ann.book.sync_statuses()[0].error
    ann.sync()
    ann.book.add(["Rest"])
    ann.run_job()
    assert "Rest" in team.origin.history()


def test_the_persons_own_lists_need_to_be_named_and_a_repository_of_their_own(team, ann):
    mine, bob = team.bare("mine"), team.member("bob")
    ann.machine.run("add", "Buy milk")
    assert "--project none" in ann.machine.run("sync", "--remote", mine.folder, "-y", status=1)
    assert "add --remote" in ann.run("sync", "--project", "none", "-y", status=1)
    ann.sync(yes=True)
    with pytest.raises(Refusal) as raised:
        ann.sync("origin", project="none", yes=True)
    assert raised.value.code == Code.REMOTE_TAKEN

    for member in (ann, bob):
        member.machine.run("sync", "--project", "none", "--remote", mine.folder, "--yes")
    assert bob.texts() == ["Buy milk"]
    assert "milk" not in team.origin.history()


def test_another_project_is_not_sent_to_the_origin_of_this_folder(team, ann):
    ann.machine.open(cwd=ann.machine.repository("blog")).add(["Write"])
    assert "add --remote" in ann.run("sync", "--project", "blog", "--yes", status=1)
    assert team.origin.tip() == ""


def test_removing_many_waits_for_a_person(team, ann):
    ann.book.add([f"Task {number}" for number in range(12)])
    ann.sync(yes=True)
    bob = team.member("bob")
    bob.sync(yes=True)
    ann.book.update_many([task.id for task in ann.book.tasks()], {"op": "remove"})
    ann.sync()
    bob.run_job()
    assert "--yes" in bob.book.sync_statuses()[0].error
    assert bob.run_in_terminal("sync", typed="n\n").returncode == 1
    assert len(bob.texts()) == 13
    assert bob.run_in_terminal("sync", typed="y\n").returncode == 0
    assert bob.texts() == []
