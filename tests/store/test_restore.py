"""Putting a backup in the place of a book that is in use."""

import json
import re
import resource
import subprocess
import sys
from contextlib import closing
from functools import partial
from pathlib import Path

import apsw
import pytest

from duebook import Refusal
from duebook.book.agenda.reminders import GetReminderSchedule
from duebook.book.auth.apps import AllowApp, GetGrant
from duebook.book.auth.tokens import AddToken, GetToken, SignIn
from duebook.book.tasks.changes.project_changes import RenameProject
from duebook.common.caller import STRANGER
from duebook.formats import reading
from scripts.released_book import RELEASED
from tests.store.helpers import damage_table, overwrite, shell, texts
from tests.support.books import export, fill, is_sound, take, visible
from tests.support.machine import DUEBOOK
from tests.support.server import Server, until


@pytest.fixture(params=["backup.db", "backup.json"])
def file(request, machine):
    """On PostgreSQL either name gets the JSON export."""
    return machine.folder / request.param


def test_a_restore_brings_all_back_and_can_itself_be_reversed(machine, file):
    book = fill(machine)
    before, log = visible(book), book.log()
    book.backup(file)
    book.add("Later")
    book.update([{"op": "remove", "task": "t1", "permanent": True}])
    after = visible(book)
    restored = book.restore(file)
    assert (restored.tasks, restored.events) == (7, 2)
    assert (visible(book), book.log()) == (before, log)
    assert [task.id for task in book.tasks(search="tokens first")] == ["t1"]
    assert is_sound(machine)
    assert book.backups()[0].path == restored.replaced
    book.restore(restored.replaced)
    assert visible(book) == after


def test_no_id_or_revision_is_given_out_twice(book, file):
    def one_of_each(name):
        filed = book.add("Task", list=name, create_list=True)
        events = book.add_events({"title": "Event", "start": "2027-02-01"})
        return {*filed.ids, filed.list_key, filed.revision, *events.ids, events.revision}

    first = one_of_each("First")
    book.backup(file)
    lost = one_of_each("Second")
    schedule = book.call(GetReminderSchedule)
    book.restore(file)
    assert book.call(GetReminderSchedule).as_of > schedule.as_of
    assert not one_of_each("Third") & (first | lost)
    undone = book.undo()
    assert book.log()[1].undone_by == undone.revision


@pytest.mark.parametrize("project", [None, "shop"])
def test_undo_after_a_restore_says_how_to_reverse_it(machine, file, project):
    book = machine.open(project=project)
    book.add("Kept")
    book.backup(file)
    book.restore(file)
    with pytest.raises(Refusal, match="restore the before-restore backup"):
        book.undo()
    assert len(book.tasks()) == 1


def test_a_retry_is_answered_as_the_restored_book_has_it(book, file):
    kept = book.add("Kept", request_id="one")
    book.backup(file)
    lost = book.add("Lost", request_id="two")
    book.restore(file)
    assert book.add("Kept", request_id="one").ids == kept.ids
    assert book.add("Lost", request_id="two").ids != lost.ids
    assert [task.text for task in book.tasks()] == ["Kept", "Lost"]


def test_access_stays_as_it_is_now(machine, book, file):
    book.add("Mine")
    server = Server(machine)
    revoked = book.call(AddToken, name="revoked").token
    browser = server.call("sign-in", code=server.token)["token"]
    machine.run("apps", "allow", "old-app", "--scope", "todo:read")
    book.backup(file)
    machine.run("tokens", "revoke", "revoked")
    machine.run("apps", "revoke", "old-app")
    server.call("sign-out", browser)
    newer = book.call(AddToken, name="newer", only="shop").token
    live = server.live(newer)
    seen = until(live, "revision")
    book.restore(file)
    assert until(live, "revision")["revision"] > seen["revision"]
    assert [server.post("sign-out", token).status_code for token in (revoked, browser)] == [401] * 2
    assert machine.json("apps") == []
    server.agent(newer).call("backlog_add", tasks=["Theirs"])
    assert [task.project for task in book.tasks(search="Theirs")] == ["shop"]


@pytest.mark.parametrize("held_by", ["token", "app"])
def test_a_call_whose_grant_was_read_before_a_restore_is_told_to_try_again(machine, book, held_by):
    other = machine.folder / "other.db"
    machine.run("--db", other, "add", "Secret", env={"DUEBOOK_PROJECT": "private"})
    machine.open(project="shop").add("Theirs")
    secret = book.call(AddToken, name="team", only="shop").token
    book.call(AllowApp, id="team", scopes=["todo:read", "todo:write"], only="shop")

    def caller():
        if held_by == "app":
            return machine.open(grant=book.run(GetGrant("team"), STRANGER).grant)
        return machine.open(who="team", grant=token_of(book, secret).grant)

    in_flight = caller()
    assert [task.text for task in in_flight.tasks()] == ["Theirs"]
    book.restore(other)
    for call in (in_flight.tasks, lambda: in_flight.add("Misplaced")):
        with pytest.raises(Refusal, match="just restored"):
            call()
    assert caller().tasks() == []
    assert texts(machine) == ["Secret"]


def token_of(book, secret):
    return book.run(GetToken(secret, ("token", "browser")), STRANGER).token


def test_a_sign_in_that_a_restore_overtook_opens_the_tokens_own_project(machine, book):
    other = machine.folder / "other.db"
    machine.run("--db", other, "add", "Secret", env={"DUEBOOK_PROJECT": "private"})
    found = token_of(book, book.call(AddToken, name="team", only="shop").token)
    book.restore(other)
    browser = token_of(book, book.run(SignIn(found), STRANGER).token)
    assert machine.open(who="team", grant=browser.grant).tasks() == []


@pytest.mark.parametrize("swapped_in", ["the book", "the backup"])
def test_a_grant_is_revoked_if_projects_known_only_by_name_have_swapped_it(
    machine, book, swapped_in
):
    for name in ("shop", "private", "blog"):
        machine.open(project=name).add(f"Task of {name}")
    path = book.backup().path
    for old, new in [("shop", "spare"), ("private", "shop"), ("spare", "private")]:
        book.call(RenameProject, name=old, new_name=new)
    if swapped_in == "the backup":
        path = book.restore(path).replaced
    for name in ("shop", "private", "blog"):
        book.call(AddToken, name=f"for {name}", only=name)
    assert book.restore(path).dropped_grants == 2
    assert [token["name"] for token in machine.json("tokens", "list")] == ["for blog"]


def test_a_grant_does_not_pass_to_the_project_that_had_its_name_before(machine, book):
    machine.open(project="shop").add("Secret")
    path = book.backup().path
    book.call(RenameProject, name="shop", new_name="private")
    book.call(AddToken, name="guest", only="shop")
    later = book.backup().path
    assert book.restore(later).dropped_grants == 0
    assert book.restore(path).dropped_grants == 1


def test_a_grant_does_not_pass_to_another_books_project_of_the_same_number(machine, book):
    other = machine.folder / "other.db"
    machine.run("--db", other, "add", "Secret", env={"DUEBOOK_PROJECT": "private"})
    token = book.call(AddToken, name="guest", only="shop").token
    book.restore(other)
    assert texts(machine) == ["Secret"]
    assert "Secret" not in Server(machine).agent(token).call("backlog_list")


def test_a_grant_follows_a_project_that_was_renamed_after_the_backup(machine, book):
    machine.run("add", "Theirs", cwd=machine.repository("shop"))
    machine.run("add", "Secret", cwd=machine.repository("private"))
    path = book.backup().path
    machine.run("projects", "rename", "shop", "old-shop")
    machine.run("projects", "rename", "private", "shop")
    token = book.call(AddToken, name="guest", only="old-shop").token
    other = book.call(AddToken, name="other", only="shop").token
    book.restore(path)
    server = Server(machine)
    listed = [server.agent(each).call("backlog_list") for each in (token, other)]
    assert [re.findall("Theirs|Secret", each) for each in listed] == [["Theirs"], ["Secret"]]


def test_a_grant_is_revoked_if_the_backup_has_more_merged_into_its_project(machine, book):
    for name in ("shop", "private"):
        machine.run("add", "Task", env={"DUEBOOK_PROJECT": name})
    machine.run("projects", "merge", "private", "shop")
    merged, path = book.log()[0].revision, book.backup().path
    book.undo(merged)
    machine.run("tokens", "add", "guest", "--project", "shop")
    assert "were revoked: 1." in machine.run("backup", "restore", path, "--yes")
    assert machine.json("tokens", "list") == []


def test_a_grant_outlasts_a_restore_from_either_side_of_a_merge(machine, book):
    for name in ("shop", "old-shop"):
        machine.run("add", "Task", env={"DUEBOOK_PROJECT": name})
    before = book.backup().path
    machine.run("projects", "merge", "old-shop", "shop")
    machine.run("tokens", "add", "guest", "--project", "shop")
    for path in (book.backup().path, before):
        book.restore(path)
        assert len(machine.json("tokens", "list")) == 1


def test_a_deleted_book_is_restored_without_its_tokens_or_its_last_ids(laptop):
    agent = laptop.agent()
    agent.call("backlog_add", tasks=["Kept"])
    laptop.run("tokens", "add", "guest")
    path = laptop.json("backup")["path"]
    laptop.run("tokens", "revoke", "guest")
    agent.call("backlog_add", tasks=["Lost"])
    shell("rm", *Path(laptop.address).parent.glob("duebook.db*"))
    reply = laptop.run("backup", "restore", path, "--yes")
    assert "new ones skip 10,000" in reply
    assert "Tokens" in reply
    assert laptop.json("tokens", "list") == []
    assert "t10002" in agent.call("backlog_add", tasks=["After"])
    assert texts(laptop) == ["Kept", "After"]


def test_it_asks_first(laptop):
    laptop.run("add", "One")
    path = laptop.json("backup")["path"]
    laptop.run("add", "Two")
    for answer in ("", "n\n"):
        assert "add --yes" in laptop.run("backup", "restore", path, stdin=answer, status=1)
    assert texts(laptop) == ["One", "Two"]
    assert "Restored 1 task" in laptop.run("backup", "restore", path, stdin="y\n")


def bad_files(machine):
    """Each with words of its refusal."""
    source = machine.folder / "source.db"
    machine.run("--db", source, "add", "Theirs", env={"DUEBOOK_PROJECT": "shop"})
    data, exported = source.read_bytes(), machine.run("--db", source, "export")
    contents = [
        (b"", "not a duebook backup"),
        (b"- [ ] A plan", "not a duebook backup"),
        (b'{"tasks": []}', "not a duebook backup"),
        (machine.run("--db", source, "export", "--project", "shop").encode(), "not a duebook"),
        (exported.replace("Theirs", "Edited").encode(), "changed after its export"),
        (exported[:-40].encode(), "the JSON is broken"),
        (json.dumps(json.loads(exported) | {"duebook": 3}).encode(), "Upgrade duebook"),
        (data[:60] + (99).to_bytes(4) + data[64:], "Upgrade duebook"),
        (data[:16], "damaged"),
        (data[: len(data) // 2], "damaged"),
    ]
    for number, (content, words) in enumerate(contents):
        path = machine.folder / f"bad-{number}"
        path.write_bytes(content)
        yield path, words
    damage_table(source, "tasks_open")
    yield source, "damaged"
    with closing(apsw.Connection(str(machine.folder / "foreign.db"))) as db:
        db.execute("CREATE TABLE tasks (title)")
    yield machine.folder / "foreign.db", "not a duebook backup"
    yield machine.folder / "absent.db", "No such file"
    yield machine.folder, "cannot be read"


def test_a_file_that_is_no_good_backup_is_refused_and_the_book_is_untouched(machine):
    with machine.open() as book:
        book.add("Mine")
    before = export(book), book.backups()
    for path, words in bad_files(machine):
        with pytest.raises(Refusal, match=f"the book is as it was.*{words}"):
            book.restore(path)
    assert (export(book), book.backups()) == before


def test_a_snapshot_whose_search_index_is_wrong_is_mended(laptop):
    book = laptop.open()
    book.add("Findable")
    path = book.backup().path
    with closing(apsw.Connection(path)) as db:
        db.execute("UPDATE task_words_data SET block = zeroblob(40) WHERE id > 10")
    book.restore(path)
    assert [task.text for task in book.tasks(search="findable")] == ["Findable"]


def test_an_export_that_powershell_redirected_is_restored(laptop):
    laptop.run("add", "Prüfen")
    path = laptop.folder / "book.json"
    path.write_text(laptop.run("export"), "utf-16", newline="\r\n")
    laptop.run("add", "Later")
    laptop.run("backup", "restore", path, "--yes")
    assert texts(laptop) == ["Prüfen"]


def test_a_link_to_a_book_brings_what_is_in_its_log(laptop):
    other, link = laptop.folder / "other.db", laptop.folder / "link.db"
    laptop.run("--db", other, "add", "First")
    script = "import duebook, os; book = duebook.open(); book.add('Logged'); os._exit(0)"
    laptop.spawn(sys.executable, "-c", script, env={"DUEBOOK_DB": str(other)}).wait()
    link.symlink_to(other)
    laptop.run("backup", "restore", link, "--yes")
    assert texts(laptop) == ["First", "Logged"]


def restore_reply(machine, file, **options):
    command = (DUEBOOK, "backup", "restore", file, "--yes")
    return machine.spawn(*command, stderr=subprocess.PIPE, text=True, **options).communicate()[1]


def test_a_snapshot_in_a_pipe_is_refused_with_the_way_out(laptop):
    laptop.run("add", "One")
    cat = laptop.spawn("cat", laptop.json("backup")["path"], stdout=subprocess.PIPE)
    assert "restore the copy" in restore_reply(laptop, "/dev/stdin", stdin=cat.stdout)


def test_a_restore_that_the_disk_cuts_short_says_why_and_where_the_book_is(laptop):
    with laptop.open() as book:
        book.add([{"text": "Big", "description": "x" * 40_000}] * 100)
    path = laptop.json("backup")["path"]

    def reply_with_room_for(size):
        limit = partial(resource.setrlimit, resource.RLIMIT_FSIZE, (size, size))
        return restore_reply(laptop, path, preexec_fn=limit)

    assert re.search("as it was.*cannot be written: Input/output", reply_with_room_for(100_000))
    overwrite(laptop.address, 0)
    # The prepared copy fits. The log, which adds a header to each page, does not.
    reply = reply_with_room_for(Path(path).stat().st_size + 8192)
    assert Path(re.search(r"has moved to (\S+)\. ", reply)[1]).exists()
    assert f"{laptop.address} could not be read or written" in reply
    assert "Restored 100 tasks" in laptop.run("backup", "restore", path, "--yes")


def test_an_earlier_releases_export_is_restored(machine, book):
    book.add("Mine")
    book.restore(RELEASED / "5.json")
    assert "Überweisung prüfen" in texts(machine)
    assert "Mine" not in texts(machine)


def test_the_books_own_file_is_never_the_output(laptop):
    laptop.run("add", "One")
    for command in (["backup", "-o"], ["export", "-o"], ["backup", "restore", "-y"]):
        assert "is the book itself" in laptop.run(*command, laptop.address, status=1)
    assert texts(laptop) == ["One"]


@pytest.mark.parametrize("command", ["backup", "export"])
def test_an_output_that_others_could_read_becomes_private(machine, command):
    machine.run("add", "One")
    path = machine.home / "out"
    path.touch(0o644)
    machine.run(command, "--output", path)
    assert path.stat().st_mode & 0o777 == 0o600
    assert "Restored 1 task" in machine.run("backup", "restore", path, "--yes")


def test_an_export_over_the_limit_of_other_files_is_restored(laptop, monkeypatch):
    book = fill(laptop)
    before, path = visible(book), Path(book.backup(laptop.folder / "book.json").path)
    monkeypatch.setattr(reading, "FILE_LIMIT", 1000)
    book.restore(path)
    assert visible(book) == before
    with path.open("rb") as file:
        assert take(book, "book.json", reading.read_limited(file)).known == 9
    with pytest.raises(Refusal, match="over the limit"):
        take(book, "plan.md", "- [ ] A task\n" * 100)


def test_backups_are_listed_newest_first(machine):
    machine.run("add", "One")
    made = [re.search("to (.*)", machine.run("backup"))[1] for _ in range(2)]
    listed = machine.json("backup", "list")
    assert [each["path"] for each in listed[:2]] == made[::-1]
    assert made[0].endswith(".json" if "://" in machine.address else ".db")
