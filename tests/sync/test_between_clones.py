"""What tools that sync through git have got wrong, tried with real repositories and servers."""

import shutil
from unittest.mock import patch

import pytest

from tests.support.team import BRANCH, Team, files_under, write_script

FIVE = [f"Task {number}" for number in range(5)]


on_each_transport = pytest.mark.parametrize("way", ["path", "daemon", "http"])


@pytest.fixture
def way():
    return "path"


@pytest.fixture
def pair(way, tmp_path):
    """Ann has a full clone. Bob works in a linked worktree of a shallow one."""
    with Team(tmp_path) as team:
        url = f"{team.serve(way)}/shop.git"
        ann = team.member("ann", url=url)
        bob = team.member("bob", "--depth=1", "--no-local", url=url)
        assert bob.git("rev-parse", "--is-shallow-repository") == "true"
        bob.git("worktree", "add", "../fix")
        bob.move_to(bob.folder.with_name("fix"))
        ann.book.add(FIVE)
        assert ann.sync(yes=True).sent
        assert bob.sync(yes=True).received
        team.url = url
        yield team, ann, bob


def settle(*members):
    for member in (*members, members[0]):
        member.sync()


@on_each_transport
def test_new_tasks_are_pushed_keep_their_links_and_reach_a_fresh_clone(pair):
    team, ann, bob = pair
    for member, name in ((ann, "Ann"), (bob, "Bob")):
        member.book.add([f"{name} builds", {"text": f"{name} ships", "after": ["#1"]}])
    assert ann.task("Ann builds").id == bob.task("Bob builds").id
    settle(ann, bob)
    fresh = team.member("cy", url=team.url)
    fresh.sync(yes=True)
    for member in (ann, bob, fresh):
        assert member.texts() == ["Ann builds", "Ann ships", "Bob builds", "Bob ships", *FIVE]
        for name in ("Ann", "Bob"):
            assert member.task(f"{name} ships").after == [member.task(f"{name} builds").id]


def test_a_close_outlives_an_untouched_copy_a_reopening_makes_no_twin_and_then_all_is_quiet(pair):
    team, ann, bob = pair
    ann.do("complete", "Task 0")
    bob.do("edit", "Task 1", priority="high")
    settle(bob, ann)
    assert ann.texts() == bob.texts() == FIVE[1:]

    bob.do("reopen", "Task 0")
    settle(bob, ann)
    assert ann.texts() == bob.texts() == ann.texts(include_done=True) == FIVE

    def written():
        return team.origin.tip(), [member.book.log()[0] for member in (ann, bob)]

    before = written()
    bob.machine.env["TZ"] = "Asia/Tokyo"
    settle(ann, bob)
    assert written() == before


@on_each_transport
def test_the_clone_is_not_touched_and_none_of_its_hooks_or_push_settings_apply(pair):
    team, ann, bob = pair
    hooks, ran = team.folder / "hooks", team.folder / "ran"
    for name in ("pre-push", "reference-transaction", "pre-commit", "post-checkout", "pre-auto-gc"):
        write_script(hooks / name, f'[ "$PWD" = {team.origin.folder} ] || ! echo {name} >> {ran}')
    for member in (ann, bob):
        member.git("tag", "-a", "-m", "Private", "private")
        (member.folder / "code.txt").write_text("staged")
        member.git("add", "code.txt")
        for setting in ("push.gpgSign", "push.followTags", "commit.gpgSign", "user.useConfigOnly"):
            member.git("config", "--global", setting, "true")
        member.git("config", "--global", "push.pushOption", "merge_request.create")
        member.git("config", "--global", "core.hooksPath", hooks)
        member.git("config", "remote.origin.mirror", "true")
        member.book.add([f"From {member.folder.name}"])
    # As inside a git hook.
    ann.machine.env |= {"GIT_DIR": f"{ann.folder}/.git", "GIT_INDEX_FILE": f"{ann.folder}/index"}
    folders = [ann.folder, bob.folder, bob.folder.with_name("shop")]
    before = [files_under(folder) for folder in folders]
    settle(ann, bob)
    assert ann.texts() == bob.texts() == ["From fix", "From shop", *FIVE]
    assert [files_under(folder) for folder in folders] == before
    assert not ran.exists()
    assert team.origin.git("for-each-ref", "--format=%(refname:short)").split() == [BRANCH, "main"]


def test_files_or_tasks_that_vanish_on_one_side_are_not_removed_on_the_other(pair):
    team, ann, bob = pair
    editor = team.member("editor", "--branch", BRANCH)
    lost = editor.git("grep", "-l", "Task [1-4]", "--", ":!README.md").split()
    assert len(lost) == 4
    editor.git("rm", *lost)
    editor.git("commit", "-m", "A slip")
    editor.git("push")
    settle(ann, bob)
    assert ann.texts() == bob.texts() == FIVE

    backup = bob.book.backup().path
    bob.book.add([f"Later {number}" for number in range(4)])
    settle(bob, ann)
    bob.book.restore(backup)
    settle(bob, ann)
    assert len(ann.texts()) == 9
    assert bob.texts() == ann.texts()


@on_each_transport
def test_a_remote_that_fails_closes_nothing_and_the_work_goes_next_time(pair):
    team, ann, bob = pair
    ann.book.add(["Offline"])
    away = shutil.move(team.origin.folder, team.folder / "away")
    said = ann.run("sync", status=1)
    assert said.startswith("Could not reach ")
    assert "s3cret" not in said
    assert said.count("\n") == 1
    assert ann.texts() == ["Offline", *FIVE]

    shutil.move(away, team.origin.folder)
    team.origin.hook("pre-receive", r"printf 'Only \033[31msigned commits\n' >&2; exit 1")
    said = ann.run("sync", status=1)
    assert "signed commits; pre-receive hook declined" in said
    assert "\x1b" not in said
    (status,) = ann.book.sync_statuses()
    assert (status.error, status.has_unsent) == (said.strip(), True)

    team.origin.hook("pre-receive", "exit 0")
    settle(ann, bob)
    assert bob.texts() == ["Offline", *FIVE]
    assert ann.book.sync_statuses()[0].error is None


@on_each_transport
def test_a_push_that_loses_the_race_merges_again(pair):
    team, ann, bob = pair
    before = team.origin.tip()
    bob.book.add(["Bob's"])
    bob.sync()
    winner = team.origin.tip()
    # Bob's commit lands while Ann's push is on its way.
    team.origin.git("update-ref", f"refs/heads/{BRANCH}", before)
    land = f"env -u GIT_QUARANTINE_PATH git update-ref refs/heads/{BRANCH} {winner}"
    team.origin.hook("pre-receive", f'rm "$0"; {land}')
    ann.book.add(["Ann's"])
    ann.sync()
    assert team.origin.git("rev-parse", f"{BRANCH}^") == winner
    bob.sync()
    assert ann.texts() == bob.texts() == ["Ann's", "Bob's", *FIVE]


def test_paths_go_without_this_machines_folders_and_stay_whole_here(team):
    ann, bob = team.member("ann"), team.member("bob")
    home, tree = ann.machine.home, f"/var/duebook/work/shop-0123abcd/{'a' * 32}"
    said = (
        f"In {ann.folder}/src/a.py, {home}/b, {tree}/c.py and {ann.folder}. Keep /etc/d and /api/e"
    )
    shared = "In src/a.py, ~/b, c.py and .. Keep /etc/d and /api/e"
    title = f"Fix {ann.folder}/a.py"
    ann.book.add([{"text": title, "description": said}], decisions=[said])
    ann.do("note", title, text=said)
    ann.do("ask", title, text=said, options=[title, "No"])
    ann.sync(yes=True)
    bob.sync(yes=True)
    assert str(team.folder) not in team.origin.history()
    assert bob.task("Fix a.py").description == bob.task("Fix a.py").question.text == shared

    bob.do("edit", "Fix a.py", priority="high")
    bob.sync()
    ann.do("edit", title, description=f"{said}!")
    assert ann.sync().conflicts == bob.sync().conflicts == []
    assert (ann.task(title).priority, bob.task("Fix a.py").description) == ("high", f"{shared}!")
    assert (ann.sync().sent, bob.sync().sent) == (0, 0)


@pytest.mark.parametrize("has_own_home", [False, True])
def test_a_sync_from_another_clone_or_home_is_no_edit_of_a_path(team, has_own_home):
    ann, bob = team.member("ann"), team.member("bob")
    ann.book.add([{"text": "Fix", "description": f"{ann.folder}/a.py, {ann.machine.home}/b"}])
    ann.sync(yes=True)
    bob.sync(yes=True)
    bob.do("edit", "Fix", description="Bob's words")
    bob.sync()
    if has_own_home:  # as on the machines of one PostgreSQL book
        ann.machine.env["HOME"] = str(team.folder / "elsewhere")
    else:
        ann.move_to(shutil.copytree(ann.folder, ann.folder.with_name("second")))
    assert ann.sync().conflicts == []
    assert ann.task("Fix").description == "Bob's words"
    assert str(team.folder) not in team.origin.history()


def test_a_path_is_cut_in_pasted_output(team, ann):
    bob = team.member("bob")
    output = rf'-I{ann.folder}/src -L{ann.folder}/lib: "failed\n{ann.folder}/a.c"'
    ann.do("edit", "Build", description=output)
    ann.sync(yes=True)
    bob.sync(yes=True)
    assert bob.task("Build").description == r'-Isrc -Llib: "failed\na.c"'
    assert str(team.folder) not in team.origin.history()


def test_a_step_whose_path_is_cut_stays_one_step(team, ann):
    bob = team.member("bob")
    ann.machine.env["HOME"] = "/home/ann"  # the test's own is too long for a step's name
    ann.do("edit", "Build", group="In /home/ann/src")
    ann.sync(yes=True)
    bob.sync(yes=True)
    bob.book.add([{"text": "Profile", "group": "In ~/src"}])
    bob.sync()
    assert (ann.sync().conflicts, ann.sync().sent, bob.sync().sent) == ([], 0, 0)
    assert ann.task("Profile").group == ann.task("Build").group == "In /home/ann/src"
    assert "/home/ann" not in team.origin.history()


def test_a_name_that_ends_in_the_middle_of_a_folder_does_not_give_its_start_away(team, ann):
    ann.machine.env["HOME"] = "/home/annabel"
    text, step = (f"{'x' * (limit - 10)} /home/annabel/a.py" for limit in (300, 80))
    ann.book.add([{"text": text, "group": step}])
    ann.sync(yes=True)
    assert ann.sync().sent == 0
    assert "/home/ann" not in team.origin.history()


def test_a_background_sync_cuts_the_paths_of_the_machine_that_runs_it(team, ann):
    ann.sync(yes=True)
    ann.machine.env["HOME"] = str(home := team.folder / "link")
    home.symlink_to(real := team.folder / "real")
    real.mkdir()
    ann.do("edit", "Build", description=f"{home}/a, {real}/b")
    ann.run_job()
    assert "~/a, ~/b" in team.origin.history()


@pytest.mark.parametrize("bob_is_first", [False, True])
def test_a_path_that_was_sent_whole_is_cut_and_is_no_conflict(team, ann, bob_is_first):
    bob = team.member("bob")
    ann.do("edit", "Build", description=f"{ann.folder}/a.py")
    with patch("duebook.sync.remotes.own_folders", return_value={}):  # as in an older book
        ann.sync(yes=True)
    bob.sync(yes=True)
    if not bob_is_first:
        ann.run_job()
        bob.sync()
        assert bob.task("Build").description == "a.py"
    bob.do("edit", "Build", description="Bob's words")
    bob.sync()
    assert ann.sync().conflicts == []
    assert ann.task("Build").description == "Bob's words"
