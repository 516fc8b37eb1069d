"""Reaching a remote as the person's own git would, and never by asking in the background."""

import os
import shutil
import socket
from unittest.mock import patch

import psutil
import pytest

from duebook import Code, Refusal
from duebook.git import branch
from duebook.git.remote import is_same_place, without_credentials
from tests.support.git_servers import basic
from tests.support.team import LOGIN, files_under, write_script


def refusal_of(member, *arguments, **options):
    with pytest.raises(Refusal) as raised:
        member.sync(*arguments, **options)
    return raised.value


@pytest.mark.parametrize("scope", ["--local", "--global", "included"])
@pytest.mark.parametrize("way", ["header", "helper", "ssh"])
def test_the_persons_own_settings_sign_in(team, ann, scope, way):
    url = without_credentials(team.serve("http"))
    ssh = write_script(team.folder / "ssh", 'for last; do :; done; exec sh -c "$last"')
    helper = "!f() { echo username=user; echo password=s3cret; }; f"
    settings = {
        "header": {f"http.{url}/.extraheader": f"Authorization: {basic(LOGIN)}"},
        "helper": {"credential.helper": helper},
        "ssh": {"core.sshCommand": str(ssh), "ssh.variant": "simple"},
    }[way]
    base = f"git@example.invalid:{team.served}" if way == "ssh" else url
    if scope == "included":
        scope = f"--file={team.folder}/work.config"
        rule = f"includeIf.gitdir:{ann.folder}/.path"
        ann.git("config", "--global", rule, f"{team.folder}/work.config")
    for key, value in {**settings, f"url.{base}/.insteadOf": "work:"}.items():
        ann.git("config", scope, key, value)
    ann.git("remote", "add", "plan", "work:shop.git")
    ann.sync("plan", yes=True)
    assert "Build" in team.origin.history()
    assert ann.book.sync_statuses()[0].remote == f"{base}/shop.git"


def test_a_password_in_a_url_is_used_again_and_is_in_one_private_file_only(team, ann):
    url = f"{team.serve('http')}/shop.git"
    said = ann.run("sync", "--remote", url, status=1) + ann.run("sync", "--remote", url, "--yes")
    ann.book.add(["Ship"])
    said += ann.run("sync", "--json") + ann.run("backup") + ann.run("export", "--format", "json")
    assert "Ship" in team.origin.history()
    holders = [path for path, data in files_under(team.folder / "ann").items() if b"s3cret" in data]
    assert [path.stat().st_mode & 0o777 for path in holders] == [0o600]

    said += ann.run("sync", "--remote", url.replace("s3cret", "s3cret-old"), status=1)
    assert "Authentication failed" in said
    said += ann.run("prime") + ann.run("sync", "--off")
    assert "s3cret" not in said + team.origin.history()
    assert not holders[0].exists()


@pytest.mark.parametrize(
    ("given", "shown"),
    [
        ("https://token@host/a.git", "https://host/a.git"),
        ("https://u:p@ss@host:8/a", "https://host:8/a"),
        ("to 'https://u:p/w@host/a/': no", "to 'https://host/a/': no"),
        ("https://host/a?token=x", "https://host/a"),
        ("https://host:8/@team/a", "https://host:8/@team/a"),
        ("ssh://git:pw@host/a", "ssh://git@host/a"),
        ("git@host:a/b.git", "git@host:a/b.git"),
    ],
)
def test_credentials_are_left_out_of_an_address(given, shown):
    assert without_credentials(given) == shown


def test_another_spelling_is_the_same_place_but_another_port_is_not():
    assert is_same_place("https://Host/a/b", "git@host:a/b.git")
    assert is_same_place("https://host/a/b", "ssh://git@host:2222/a/b.git")
    assert not is_same_place("https://host/a/b", "https://host:8443/a/b")


def test_only_a_person_at_a_terminal_is_asked_for_a_password(team, ann):
    asked = team.folder / "asked"
    answer = f'echo "$1" >> {asked}; case "$1" in U*) echo user;; *) echo s3cret;; esac'
    askpass = str(write_script(team.folder / "askpass", answer))
    ann.machine.env |= {"GIT_ASKPASS": askpass, "SSH_ASKPASS": askpass}
    ann.git("config", "core.askPass", askpass)
    url = f"{without_credentials(team.serve('http'))}/shop.git"
    said = ann.run("sync", "--remote", url, "--yes", status=1)
    assert "terminal prompts disabled" in said
    ann.run_job()
    assert not asked.exists()
    assert ann.run_in_terminal("sync", typed="").returncode == 0
    assert "Build" in team.origin.history()

    assert "`git config --global duebook.askpass true`" in said
    ann.git("config", "--global", "duebook.askpass", "true")
    for text in ("By the variable", "By the setting"):
        ann.book.add([text])
        ann.run_job()
        assert text in team.origin.history()
        ann.machine.env.pop("GIT_ASKPASS", None)


def test_a_cloud_agent_has_a_shallow_clone_no_name_and_a_header_in_its_variables(team):
    url = without_credentials(team.serve("http"))
    cloud = team.member("cloud", "--depth=1", url=team.origin.folder.as_uri())
    cloud.git("remote", "set-url", "origin", f"{url}/shop.git")
    del cloud.machine.env["DUEBOOK_NAME"]
    cloud.machine.env |= {
        "GIT_CONFIG_COUNT": "1",
        "GIT_CONFIG_KEY_0": "http.extraheader",
        "GIT_CONFIG_VALUE_0": f"Authorization: {basic(LOGIN)}",
    }
    cloud.run("sync", "--yes")
    cloud.run("add", "Build")
    cloud.run_job()
    assert "Build" in team.origin.history()


def test_a_second_clone_signs_in_with_its_own_settings_and_either_may_go(team):
    url = without_credentials(team.serve("http"))
    header = ("config", "http.extraheader", f"Authorization: {basic(LOGIN)}")
    ann = team.member("ann")
    ann.git("remote", "set-url", "origin", f"{url}/shop.git")
    second = shutil.copytree(ann.folder, ann.folder.with_name("second"))

    def add_and_check(text):
        ann.machine.run("add", text, "--project", "shop")
        ann.run_job()
        assert text in team.origin.history()

    ann.git(*header)
    ann.run("sync", "--yes")
    ann.move_to(second)
    ann.run("sync", status=1)
    add_and_check("Through the first")
    ann.git(*header)
    ann.run("sync")
    shutil.rmtree(second)
    add_and_check("Through the first again")


def test_a_clone_that_git_does_not_trust_is_not_said_to_have_no_remote(ann):
    said = ann.run("sync", "--yes", env={"GIT_TEST_ASSUME_DIFFERENT_OWNER": "1"}, status=1)
    assert f"--add safe.directory {ann.folder}" in said


def test_an_ssh_that_hangs_has_no_terminal_or_window_and_is_ended(team, ann):
    report = team.folder / "report"
    facts = "$$ $(ps -o sid= -p $$) $SSH_ASKPASS_REQUIRE"
    ssh = write_script(team.folder / "ssh", f"echo {facts} > {report}; exec sleep 600")
    ann.machine.env |= {"GIT_SSH": str(ssh), "GIT_SSH_VARIANT": "simple"}
    with patch.object(branch, "ANSWER_SECONDS", 2):
        refusal = refusal_of(ann, "git@example.invalid:shop.git", yes=True)
    assert "no answer came in 2 seconds" in str(refusal)
    pid, session, askpass = report.read_text().split()
    assert (int(session) != os.getsid(0), askpass) == (True, "never")
    assert not psutil.pid_exists(int(pid)) or psutil.Process(int(pid)).status() == "zombie"


def test_each_failure_is_a_sentence_with_its_reason(team, ann):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = f"git://127.0.0.1:{closed.getsockname()[1]}/shop.git"
        assert "Connection refused" in str(refusal_of(ann, url, yes=True))
    team.origin.git("branch", "duebook", "main")
    assert "Its branch `duebook` is in the way" in str(refusal_of(ann, "origin", yes=True))
    ann.machine.env["PATH"] = str(team.folder)
    assert "Install it" in str(refusal_of(ann))


@pytest.mark.parametrize(
    "given",
    ["", "orign", "--upload-pack=touch ran", "u:s3cret@host/a", "https://h/\na", "x" * 3000],
)
def test_what_is_no_remote_is_refused_before_anything_is_shared(ann, given):
    refusal = refusal_of(ann, given, yes=True)
    assert (refusal.code, "s3cret" in str(refusal)) == (Code.NO_REMOTE, False)
    assert ann.book.sync_statuses() == []


def test_a_relative_path_or_a_name_like_an_option_is_only_a_place(team, ann):
    plan = team.bare("-plan")
    ann.machine.run("sync", "--project", ann.folder, "--remote=-plan", "-y", cwd=team.served)
    ann.book.add(["Ship"])
    ann.sync()
    assert "Ship" in plan.history()
    ann.git("config", "remote.--all.url", "../../served/shop.git")
    ann.sync("--all", yes=True)
    assert "Ship" in team.origin.history()


def test_the_branch_is_read_from_where_it_is_pushed(team, ann):
    fork = team.bare("fork")
    ann.git("remote", "set-url", "--push", "origin", fork.folder)
    assert str(fork.folder) in str(refusal_of(ann))
    ann.sync(yes=True)
    ann.book.add(["Ship"])
    ann.sync()
    assert (fork.git("rev-list", "--count", fork.tip()), team.origin.tip()) == ("2", "")


def test_a_sha256_remote_and_a_partial_clone_work(team, ann):
    plan = team.bare("plan", "--object-format=sha256")
    team.origin.git("config", "uploadpack.allowFilter", "true")
    bob = team.member("bob", "--filter=blob:none", url=team.origin.folder.as_uri())
    before = files_under(bob.folder)
    for member in (ann, bob):
        member.sync(str(plan.folder), yes=True)
    bob.book.add(["Ship"])
    bob.sync()
    ann.sync()
    assert (ann.texts(), len(plan.tip())) == (["Build", "Ship"], 64)
    assert files_under(bob.folder) == before


def test_the_copy_of_the_branch_may_be_deleted_damaged_or_left_locked(team, ann):
    ann.sync(yes=True)
    copies = ann.machine.home / "duebook" / "sync"
    for path in list(copies.glob("*/sha1/refs/heads/*")):
        path.with_suffix(".lock").touch()
    ann.book.add(["Ship"])
    ann.sync()
    shutil.rmtree(copies)
    ann.book.add(["Rest"])
    ann.sync()
    assert team.origin.git("rev-list", "--count", team.origin.tip()) == "3"

    for path in copies.glob("*/sha1/objects/??/*"):  # as after a power cut
        path.unlink()
        path.touch()
    ann.book.add(["Again"])
    assert ann.sync().sent == 1
