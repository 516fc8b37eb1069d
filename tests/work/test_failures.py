"""Agents that fail, and what is refused before any task is claimed."""

import json
import shutil

import pytest

from tests.support.machine import DUEBOOK
from tests.support.waiting import eventually
from tests.support.workshop import PLAN, WRITES, Workshop, finish


def result(**fields):
    """Claude Code's last event, as a line of a script."""
    event = {"type": "result", "subtype": "success", "is_error": False, "result": "Done."}
    return f"echo '{json.dumps({**event, 'total_cost_usd': 0.25, **fields})}'\n"


DENIED = result(permission_denials=[{"tool_name": "Write", "tool_input": {"file_path": "/a"}}])
WITH_CLAUDE = (None, "--with", "claude-code")


def test_a_usage_limit_pauses_until_its_reset_and_costs_no_try(shop):
    shop.file("One")
    limit = '{"type":"rate_limit_event","rate_limit_info":{"status":"rejected","resetsAt":%s}}\\n'
    refused = result(is_error=True, result="You have hit your usage limit")
    script = f"""{WRITES}; date +%s > "$NOTES/at-$TRY"
    if [ $TRY = 3 ]; then printf '{limit}' $(($(date +%s) + 2)); {refused} exit 1; fi
    [ $TRY = 4 ] || exit 9
    {result()}"""
    shop.client("claude", script)
    assert "paused by a usage limit" in shop.work(*WITH_CLAUDE)
    third, fourth = (int((shop.notes / f"at-{n}").read_text()) for n in (3, 4))
    assert (fourth - third >= 2, shop.task().state, shop.task().summary) == (True, "done", "Done.")


@pytest.mark.parametrize("says", ["exit 75", "echo You have hit your usage limit"])
def test_a_command_can_say_that_it_is_over_its_limit(shop, says):
    shop.file("One")
    run = shop.start(f"{WRITES}; {says}")
    assert any("paused by a usage limit" in line for line in run.stdout)
    run.terminate()
    finish(run, 130)
    assert (shop.starts(), shop.states(), shop.files()) == (["t1"], ["ready"], set())


@pytest.mark.parametrize(
    ("script", "options", "starts", "cause"),
    [
        ("echo All done", [], 3, 'changed nothing. It said: "All done"'),
        (f"{WRITES}; echo no such flag >&2; exit 2", [], 3, "status 2.\nno such flag"),
        (f"{WRITES}; kill -9 $$", [], 3, "status -9"),
        ("git init -q inner; touch inner/a", [], 3, "has a .git of its own"),
        (f"{WRITES}; sleep 99", ["--minutes", "0.02"], 1, "ran out of time"),
        ("yes $(seq 9999)", [], 1, "printed more than 100 MB"),
    ],
    ids=["no change", "failed launch", "crash", "nested repository", "no end", "endless output"],
)
def test_a_failure_is_bounded_and_becomes_a_question(shop, script, options, starts, cause):
    shop.file("One")
    said = shop.work(script, *options, status=1)
    assert cause in shop.task().question.text
    assert cause.splitlines()[-1] in said
    assert (len(shop.starts()), shop.files()) == (starts, set())
    shutil.rmtree(shop.machine.home)


def test_an_agent_that_deletes_its_worktree_stops_its_own_task_alone(shop):
    shop.file("One", "Two")
    shop.work(f'{WRITES}; [ $DUEBOOK_TASK$TRY != t11 ] || rm -r "$PWD"', status=1)
    assert (shop.states(), shop.task().claimed_by) == (["ready", "done"], None)
    shop.work(None)
    assert shop.files() == {"t1.txt", "t2.txt"}


def test_a_check_that_hangs_is_ended(shop):
    shop.file("One")
    check = '[ ! -e hang ] || { echo $$ > "$NOTES/pids"; sleep 99; }'
    script = "[ $TRY = 1 ] && touch hang || mv hang fixed"
    shop.work(script, "--check", check, "--minutes", "0.05")
    assert "ran out of time" in shop.brief("t1", 2)
    assert (shop.files(), shop.running("pids")) == ({"fixed"}, [])


def test_denied_writes_stop_the_task_and_are_named(shop):
    shop.file("Nothing allowed", "Partly allowed")
    script = (
        f"[ $DUEBOOK_TASK = t1 ] || {WRITES}\nif [ $TRY = 1 ]; then {DENIED} else {result()} fi"
    )
    shop.client("claude", script)
    shop.work(*WITH_CLAUDE, status=1)
    assert 'denied Write "/a"' in shop.task().question.text
    assert 'denied Write "/a"' in shop.brief("t2", 2)
    assert (shop.starts(), shop.states()) == (["t1", "t2", "t2"], ["question", "done"])


def test_a_client_that_lingers_is_ended_and_one_that_never_finishes_has_failed(shop):
    shop.file("One")
    shop.client(
        "claude", f'{WRITES}; [ $TRY = 1 ] && exit\n{result()}echo $$ > "$NOTES/pids"; sleep 99'
    )
    shop.work(*WITH_CLAUDE)
    assert "had not finished" in shop.brief("t1", 2)
    assert (shop.states(), shop.running("pids")) == (["done"], [])


def test_a_login_that_lapses_stops_the_run_and_costs_the_tasks_nothing(shop):
    shop.file("One", "Two")
    shop.client("claude", result(is_error=True, result="Not logged in") + "exit 1")
    assert "is signed out" in shop.work(*WITH_CLAUDE, status=1)
    assert (shop.starts(), shop.states()) == (["t1"], ["ready", "ready"])


def test_work_in_review_is_not_dispatched_again_and_its_worktree_stays(shop):
    shop.file("One", review=True)
    shop.work()
    assert "Nothing in" in shop.work()
    shop.change("remove")
    assert "Its worktree is kept" in shop.work()
    (kept,) = shop.worktrees()
    assert (shop.starts(), (kept / "t1.txt").exists()) == (["t1"], True)


def test_what_cannot_work_is_refused_before_any_claim(shop):
    laptop = shop.machine
    shop.file("One")
    shop.client("claude", "")
    (shop.bin / "git").symlink_to(shutil.which("git"))

    def refused(*options, cwd=shop.folder, status=1, **env):
        return laptop.run("work", *options, cwd=cwd, env=shop.env | env, status=status)

    command = ["--command", "touch a"]
    assert "Say who does the work" in refused(status=2)
    assert "above 0" in refused(*command, "--minutes", "nan", status=2)
    assert "not a git repository" in refused(*command, cwd=laptop.home)
    assert "has no commit" in refused(*command, cwd=laptop.repository("new"))
    assert "No list by that name" in refused(*command, "--list", "Absent")
    assert "my-agnet, was not found" in refused("--command", "my-agnet --fast")
    assert "Codex is not installed" in refused("--with", "codex", PATH=str(shop.bin))
    assert "Claude Code is signed out" in refused("--with", "claude-code", SIGNED_OUT="1")
    shop.client("gemini", "")
    assert "needs bubblewrap" in refused("--with", "gemini", PATH=str(shop.bin))
    (laptop.home / ".codex").mkdir()
    provider = 'model_provider = "own"\nmodel_providers.own.env_key = "OWN_KEY"'
    (laptop.home / ".codex/config.toml").write_text(provider)
    shop.client("codex", "")
    assert "OWN_KEY, is not set" in refused("--with", "codex")
    assert "add --yes" in refused(*command, "--check", "touch $NOTES/ran")
    assert "status 3.\nboom" in refused(*command, "--yes", "--check", "echo boom; exit 3")
    assert "set-up command `false`" in refused(*command, "--yes", "--setup", "false")
    shop.git("branch", "duebook")
    assert "git branch -m duebook" in refused(*command, "--yes")
    shop.git("branch", "-m", "duebook", PLAN)
    laptop.git(shop.folder, "switch", PLAN)
    assert "is checked out in" in refused(*command, "--yes")
    assert (shop.has("ran"), shop.worktrees()) == (False, [])
    assert len(laptop.json("log", cwd=shop.folder)) == 1


def test_a_branch_that_the_person_checks_out_in_mid_run_is_not_moved(shop):
    shop.file("One", "Two")
    run = shop.start(f"{WRITES}; await go")
    eventually(shop.starts)
    assert "Another `duebook work` is running" in shop.work(status=1)
    shop.machine.git(shop.folder, "switch", PLAN)
    shop.signal("go")
    assert "is checked out in" in finish(run, 1)
    assert (shop.git("status", "--short"), shop.states()) == ("", ["ready", "ready"])
    shop.machine.git(shop.folder, "switch", "main")
    shop.work(None)
    assert (shop.starts(), shop.files()) == (["t1", "t2"], {"t1.txt", "t2.txt"})


def test_a_tasks_text_and_an_agents_output_stay_text(shop):
    text = '--amend $(touch "$NOTES/ran") `touch "$NOTES/ran"`; \'"'
    shop.file({"text": text, "description": text}, list="$(touch ran) ..")
    said = shop.work(f"{WRITES}; printf '\\033]0;title\\007\\033[2J\\233odd'; [ $TRY = 2 ]")
    assert text in shop.brief()
    assert shop.git("log", "-1", "--format=%s", "duebook/plan/touch-ran") == f"Unfinished: {text}\n"
    assert (shop.has("ran"), "\x1b" in said, "\x9b" in said) == (False, False, False)


def test_what_is_written_on_a_task_names_no_folder_of_this_machine(shop):
    shop.file("Passes", "Fails")
    says = 'echo "$PWD/src/a.py $HOME/private/b.py $NOTES/c.py /api/v1/users"'
    check = f"{says}; ls {shop.notes}/ > /dev/null; [ ! -e t2.txt ]"
    hands_in = f'[ $DUEBOOK_TASK$TRY != t21 ] || duebook done t2 --summary "$({says})"'
    shop.work(f"{WRITES}; {hands_in}; {says}", "--check", check, status=1)
    assert shop.task().summary == "src/a.py …/b.py …/c.py /api/v1/users"
    assert shop.task().summary in shop.task("t2").question.text
    assert str(shop.machine.folder) not in repr([shop.task(), shop.task("t2")])


def test_the_databases_password_reaches_no_agent_and_no_log(postgres, laptop):
    laptop.address = postgres.new_book()
    address = laptop.address.replace("?", "?password=hunter2&")
    shop = Workshop(laptop)
    shop.file("One")
    script = f"{WRITES}; env; {DUEBOOK} note t1 Reached"
    shop.work(script, "--check", "env", env={"DUEBOOK_DB": address})
    assert "Reached" in [note.text for note in shop.task().notes]
    kept = [path.read_text() for path in laptop.home.rglob("*") if path.is_file()]
    assert any("DUEBOOK_DB" in text for text in kept)
    assert not any("hunter2" in text for text in kept)


def test_the_log_of_a_task_that_was_deleted_permanently_goes_at_the_next_run(shop):
    shop.file("One", "Two")
    shop.work()
    kept = shop.task("t2").uid
    shop.change("remove", permanent=True)
    new = shop.task(shop.file("Three")[0]).uid
    shop.work()
    assert {path.stem for path in shop.machine.home.rglob("*.log")} == {kept, new}
