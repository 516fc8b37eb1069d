"""Drafting with the person's own client. `./dev real_clients draft` tries the real ones."""

import json
import os
import pty
import subprocess
import sys
import time
import tomllib
from pathlib import Path

import psutil
import pytest

from duebook.cli.plan import KEPT_TEXT
from tests.support import conversations as made
from tests.support.machine import DUEBOOK
from tests.support.stand_in_clients import StandIns

PASTED = "Ops: I'll renew the domain by Friday. Then we move the site. It stays on $5 hosting."
RENEW = {"text": "Renew the domain", "quote": "renew the domain", "due": "2027-01-08"}
MOVE = {"text": "Move the site", "quote": "move the site", "after": [1], "after_quote": "Then we"}
CHEAP = {"text": "Stay on cheap hosting", "quote": "It stays on $5 hosting"}
ANSWER = {"tasks": [RENEW | {"due_quote": "by Friday"}, MOVE], "decisions": [CHEAP]}


@pytest.fixture
def clients(laptop):
    stand_ins = StandIns(laptop)
    stand_ins.reply(ANSWER)
    return stand_ins


def in_terminal(machine, *arguments, typed):
    ours, theirs = pty.openpty()
    process = machine.spawn(DUEBOOK, *arguments, stdin=theirs, stdout=theirs, stderr=theirs)
    os.write(ours, typed.encode())
    process.wait(60)
    os.close(theirs)
    shown = b""
    with os.fdopen(ours, "rb", buffering=0) as terminal, pytest.raises(OSError):  # how a pty ends
        while chunk := terminal.read(4096):
            shown += chunk
    return shown.decode()


@pytest.mark.parametrize("client", ["claude-code", "codex", "gemini", "opencode"])
def test_a_client_drafts_dates_waits_and_decisions_as_one_revision(laptop, clients, client):
    shop = laptop.repository("shop")
    shown = laptop.run("plan", "-", "--with", client, "--yes", stdin=PASTED, cwd=shop)
    assert 'due Fri 2027-01-08  "by Friday"' in shown and 'after 1  "Then we"' in shown
    book = laptop.open(cwd=shop)
    assert [(task.text, task.due and str(task.due), task.after) for task in book.tasks()] == [
        ("Renew the domain", "2027-01-08", []),
        ("Move the site", None, ["t1"]),
    ]
    assert [(each.text, each.project) for each in book.decisions()] == [(CHEAP["text"], "shop")]
    assert len(book.log()) == 1
    [call] = clients.calls()
    assert "renew the domain" in call["text"] and "renew" not in str(call["arguments"])
    assert not Path(call["cwd"]).exists()


def test_the_review_keeps_waits_through_moves_and_changes_them(laptop, clients):
    clients.reply(ANSWER | {"tasks": [*ANSWER["tasks"], {"text": "Host", "quote": "hosting"}]})
    (notes := laptop.home / "notes.txt").write_text(PASTED)
    typed = (
        "d 4 friday\nd 1 nonsense\nm 3 1\nd 2 none\nd 1 2027-05-04\na 1 3\na 2 1\nc\na 2\nt 4\nc\n"
    )
    shown = laptop.run("plan", notes, "--with", "codex", stdin=typed)
    assert "4 is a decision" in shown and "loop" in shown
    assert [(task["text"], task["due"], task["after"]) for task in laptop.json("list")] == [
        ("Host", "2027-05-04", ["t3"]),
        ("Renew the domain", None, []),
        ("Move the site", None, ["t2"]),
    ]
    assert laptop.json("decisions") == []
    assert "Remembered d1" in laptop.run("plan", notes, "--with", "codex", stdin="r 1 2 3\nc\n")


def test_the_first_run_in_a_terminal_asks_and_until_then_nothing_is_sent(laptop, clients):
    (path := laptop.home / "rollout.jsonl").write_bytes(made.codex())
    (clients.folder / "gemini").unlink()
    (config := laptop.home / "duebook" / "config.toml").parent.mkdir()
    config.write_text("# Mine\nport = 1\n")
    assert "by rules" in laptop.run("plan", path, "--dry-run", stdin="1\n")
    assert "by rules" in in_terminal(laptop, "plan", path, "--yes", typed="")
    assert "Aborted" in in_terminal(laptop, "plan", path, typed="\x04")
    assert "needs a terminal" in laptop.run("plan", path, "--choose", status=1)
    assert clients.calls() == []
    shown = in_terminal(laptop, "plan", path, typed="9\n1\nq\n")
    assert "1  Codex: the text goes to OpenAI" in shown and "Gemini" not in shown
    assert "4  Rules: nothing leaves this machine" in shown and "drafted by Codex" in shown
    assert config.read_text() == '# Mine\nport = 1\ndrafter = "codex"\n'
    assert "by Claude Code" in laptop.run("plan", path, "--dry-run", "--with", "claude-code")
    assert "Who drafts" not in in_terminal(laptop, "plan", path, "--dry-run", typed="")
    assert "by rules" in in_terminal(laptop, "plan", path, "--choose", "--dry-run", typed="4\n")
    assert [call["name"] for call in clients.calls()] == ["codex", "claude", "codex"]


@pytest.mark.parametrize(("client", "sign"), [("codex", "$"), ("gemini", "@")])
def test_a_sign_that_would_attach_a_file_is_disguised_and_comes_back(laptop, clients, client, sign):
    said = "Mail ops@example.com about $deploy"
    disguised = said.replace(sign, chr(ord(sign) + 0xFEE0))
    clients.reply({"tasks": [{"text": disguised, "quote": disguised}]})
    [task] = laptop.json("plan", "-", "--with", client, stdin=said)
    assert (task["text"], task["found"]) == (said, True)
    assert clients.calls()[0]["text"].endswith(disguised)


def failed(message):
    return json.dumps({"type": "turn.failed", "error": {"message": message}})


NO_LOGIN = json.dumps({"type": "result", "is_error": True, "api_error": "no_credential"})
FAILURES = {
    "Claude Code is signed out. Sign in with: claude auth": ("claude-code", [1, NO_LOGIN, ""]),
    "Codex is over its usage limit": ("codex", [1, failed("You've hit your usage limit."), ""]),
    'Codex failed: "Bad gateway"': ("codex", [1, '{"item": "401"}\n' + failed("Bad gateway"), ""]),
    'Codex failed: "unknown flag"': ("codex", [2, "", "\x1b[31munknown flag"]),
    "output is of an unknown form": ("codex", [0, "Hello", ""]),
    "Gemini CLI is signed out": ("gemini", [41, "", ""]),
    "opencode gave a reply that is not a plan": ("opencode", {"tasks": 7}),
    "opencode gave no answer in 2 s": ("opencode", None),
    "Gemini CLI is not installed": ("gemini", "absent"),
}


@pytest.mark.parametrize("message", FAILURES)
def test_a_client_that_fails_is_named_and_the_text_is_kept(laptop, clients, message):
    client, reply = FAILURES[message]
    clients.reply(reply)
    if reply == "absent":
        (clients.folder / client).unlink()
    env = {} if reply else {"DUEBOOK_MODEL_TIMEOUT": "2"}
    shown = laptop.run("plan", "-", "-y", "--with", client, stdin=PASTED, status=1, env=env)
    kept = laptop.home / "duebook" / KEPT_TEXT
    assert message in shown and str(kept) in shown and kept.read_text() == PASTED
    assert not any(psutil.pid_exists(call["pid"]) for call in clients.calls())


def test_the_parts_before_a_failure_are_kept(laptop, clients):
    clients.reply({"tasks": [RENEW]}, [1, failed("429"), ""], {"tasks": [MOVE]})
    command = ("plan", "-", "--with", "codex")
    options = {"stdin": f"{PASTED}\n{'and so on ' * 60}", "env": {"DUEBOOK_MODEL_PART": "500"}}
    shown = laptop.run(*command, "--dry-run", status=1, **options)
    assert "[x] Renew the domain" in shown and "Only 1 of 2 parts were drafted: Codex is" in shown
    shown = laptop.run(*command, "--dry-run", **options)
    assert "[x] Renew the domain" in shown and "[x] Move the site" in shown
    assert len(clients.calls()) == 3


def test_another_try_files_only_the_rest_and_leaves_no_text_behind(laptop, clients):
    laptop.run("add", MOVE["text"])
    clients.reply({"tasks": [RENEW], "decisions": [CHEAP]}, [1, failed("429"), ""])
    text, env = f"{PASTED}\n{'and so on ' * 60}", {"DUEBOOK_MODEL_PART": "500"}
    for _ in range(2):
        laptop.run("plan", "-", "-y", "--with", "codex", stdin=text, env=env, status=1)
    kept = [laptop.home / "duebook" / name for name in (KEPT_TEXT, "drafted-parts.json")]
    assert [path.stat().st_mode & 0o777 for path in kept] == [0o600, 0o600]
    clients.reply({"tasks": [MOVE]})
    again = ("plan", kept[0], "--with", "gemini")
    assert "(already filed as t2)" in laptop.run(*again, "--dry-run", env=env)
    laptop.run(*again, "--yes", env=env)
    assert [(task["text"], task["after"]) for task in laptop.json("list")] == [
        ("Move the site", []),
        ("Renew the domain", []),
        ("Move the site", ["t2"]),
    ]
    assert len(laptop.json("decisions")) == 1 and not any(path.exists() for path in kept)


def test_a_part_that_was_filed_and_undone_is_filed_again(laptop, clients):
    clients.reply({"tasks": [RENEW]}, [1, failed("429"), ""], {"tasks": [MOVE]})
    command = ("plan", "-", "-y", "--with", "codex")
    options = {"stdin": f"{PASTED}\n{'and so on ' * 60}", "env": {"DUEBOOK_MODEL_PART": "500"}}
    laptop.run(*command, status=1, **options)
    laptop.run("undo")
    assert "Created 2 tasks" in laptop.run(*command, **options)
    assert not (laptop.home / "duebook" / KEPT_TEXT).exists()


def test_a_client_ends_with_the_command(laptop, clients):
    clients.reply(None)
    (notes := laptop.home / "notes.txt").write_text(PASTED)
    process = laptop.spawn(DUEBOOK, "plan", notes, "--with", "claude-code")
    while process.poll() is None and not (clients.folder / "calls").read_text().endswith("\n"):
        time.sleep(0.05)
    process.terminate()
    process.wait(60)
    [call] = clients.calls()
    assert not psutil.pid_exists(call["pid"]) and not Path(call["cwd"]).exists()


def test_codex_keeps_its_provider_and_its_secrets_stay_off_the_command_line(laptop, clients):
    (config := laptop.home / ".codex" / "config.toml").parent.mkdir()
    config.write_text(
        'model_provider = "our.own"\nnotify = ["say"]\n[model_providers."our.own"]\n'
        'base_url = "http://localhost:1"\nexperimental_bearer_token = "s3cret"\n'
        'http_headers = { X-Key = "s3cret too" }'
    )
    laptop.run("plan", "-", "--with", "codex", "--dry-run", stdin=PASTED)
    [call] = clients.calls()
    options = [each.partition("--config=")[2] for each in call["arguments"]]
    given = tomllib.loads("\n".join(options))
    provider = given["model_providers"][given["model_provider"]]
    assert provider["base_url"] == "http://localhost:1" and "notify" not in given
    variables = (provider["env_key"], provider["env_http_headers"]["X-Key"])
    assert [call["env"][name] for name in variables] == ["s3cret", "s3cret too"]
    assert "s3cret" not in str(call["arguments"])


def test_python_drafts_and_files(laptop, clients):
    program = """
import duebook, pathlib, sys
with duebook.open() as book:
    assert book.draft(pathlib.Path(sys.argv[1])).model is None
    draft = book.draft(sys.argv[2], drafter="gemini")
    print(draft.model, draft.decisions[0].quote, book.add(**draft.plan()).ids)
"""
    (path := laptop.home / "notes.txt").write_text(PASTED)
    command = [sys.executable, "-c", program, path, PASTED]
    printed = subprocess.check_output(command, env=laptop.env, cwd=laptop.home, text=True)
    assert printed == "Gemini CLI It stays on $5 hosting ['t1', 't2']\n"
    assert len(clients.calls()) == 1
