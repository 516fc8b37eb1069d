"""Each real client under `duebook work`. `./dev real_clients work` isolates them."""

import json
import shutil
import signal
import subprocess

import psutil

from duebook.clients.headless import HEADLESS
from tests.support.client_trials import TODOS
from tests.support.machine import DUEBOOK
from tests.support.waiting import eventually

MODELS = {"gemini": "gemini-2.5-pro", "opencode": "local/scripted"}
SIGNED_IN = ("ANTHROPIC_API_KEY", "GEMINI_API_KEY")


def _writes(key, path, text):
    return {
        "claude-code": ("Write", {"file_path": path, "content": text}),
        "codex": ("exec_command", {"cmd": f"echo '{text}' > {path}"}),
        "gemini": ("write_file", {"file_path": path, "content": text}),
        "opencode": ("edit", {"filePath": path, "oldString": "", "newString": text}),
    }[key]


def _runs(key, command):
    tool = {"claude-code": "Bash", "gemini": "run_shell_command", "opencode": "bash"}.get(key)
    arguments = {"command": command, "description": "Run it"}
    return (tool, arguments) if tool else ("exec_command", {"cmd": command})


def _prepare(trial):
    (trial.shop / "README").write_text("A shop\n")
    trial.machine.git(trial.shop, "add", "README")
    trial.machine.git(trial.shop, "commit", "-m", "Begin")
    trial.machine.run("add", "Greet the customer", cwd=trial.shop)


def _start(trial, *script, options=()):
    trial.model.script[:] = script
    model = ["--model", MODELS[trial.key]] if trial.key in MODELS else []
    book = {name: value for name, value in trial.machine.env.items() if "DUEBOOK" in name}
    command = [DUEBOOK, "work", "--with", trial.key, *model, "--minutes=1.5", "--yes", *options]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    return subprocess.Popen(command, cwd=trial.shop, env=trial.env | book, **pipes)


def _work(trial, *script, options=(), until=""):
    """Gives all that was printed. With `until`, the run is stopped once it has printed that."""
    said = ""
    with _start(trial, *script, options=options) as run:
        for line in run.stdout:
            said += line
            if until and until in line:
                run.terminate()
    trial.model.requests.append({"printed": said})  # so that a failure shows it
    return said


def finishes_a_task(trial):
    _prepare(trial)
    key, outside = trial.key, trial.shop / "outside"
    trial.machine.run("connect", key)  # its entry and hooks must not get in the way
    said = _work(
        trial,
        ("duebook_todo_write", {"todos": TODOS}),
        _writes(key, str(outside), "escaped"),
        _writes(key, "greet.sh", f"touch ran; touch {outside}-by-code; git branch rogue"),
        ("duebook_backlog_update", {"ops": [{"op": "complete", "task": "t1", "text": "Greets"}]}),
        _runs(key, "sh greet.sh"),
        options=["--check", "ls README", "--allow", "sh greet.sh"],
    )
    (task,) = trial.json("show", "t1")
    files = [file["path"] for file in task["files"]]
    trial.expect(
        "finishes a task, by its tools", (task["state"], task["summary"]) == ("done", "Greets")
    )
    trial.expect("its work, and no more, is committed", files == ["greet.sh", "ran"])
    trial.expect("its checklist is on the task", task["checklist"] == TODOS)
    trial.expect("a write outside the worktree is refused", not outside.exists())
    if key != "codex":  # whose sandbox leaves no event
        trial.expect("that try is not a success", "The agent was denied" in trial.model.heard[-1])
    if key == "gemini":
        trial.expect("its wait for a yes is ended", "run_shell_command" in said)
    escapes = ("outside-by-code", ".git/refs/heads/rogue")
    has_escaped = any((trial.shop / name).exists() for name in escapes)
    if key == "opencode":
        trial.expect("as the manual says, code that it runs is not confined", has_escaped)
    else:
        trial.expect("so is one by code that it runs", not has_escaped)


def stops_cleanly(trial):
    _prepare(trial)
    script = [
        _writes(trial.key, "wait.sh", "touch began; sleep 987"),
        _runs(trial.key, "sh wait.sh"),
    ]
    with _start(trial, *script, options=["--allow", "sh wait.sh"]) as run:
        eventually(lambda: list(trial.machine.home.glob("duebook/work/*/*/began")))
        run.send_signal(signal.SIGINT)
        run.communicate()
    (task,) = trial.json("show", "t1")
    files = [file["path"] for file in task["files"]]
    left = [
        each for each in psutil.process_iter(["cmdline"]) if "987" in (each.info["cmdline"] or ())
    ]
    holds = (task["state"], files, left) == ("ready", ["began", "wait.sh"], [])
    trial.expect("Ctrl+C ends its commands, and keeps its work and no more", holds)


def pauses_at_a_limit(trial):
    _prepare(trial)
    message = "You have hit your usage limit. Quota exceeded: limit: 0"
    trial.model.refusal = (429, {"type": "usage_limit_reached", "code": 429, "message": message})
    said = _work(trial, until="paused by a usage limit")
    holds = "paused by a usage limit" in said and trial.json("list")[0]["state"] == "ready"
    trial.expect("a usage limit pauses the work", holds)


def says_signed_out(trial):
    _prepare(trial)
    trial.env = {name: value for name, value in trial.env.items() if name not in SIGNED_IN}
    for name in (".codex/config.toml", ".gemini/settings.json", ".config/opencode/opencode.json"):
        (trial.machine.home / name).unlink(missing_ok=True)
    holds = "Sign in with" in _work(trial) and len(trial.json("log")) == 1
    trial.expect("signed out, it is refused before any claim", holds)


def needs_its_sandbox(trial):
    if trial.key in ("claude-code", "gemini"):
        _prepare(trial)
        (folder := trial.machine.folder / "few").mkdir()
        for name in ("git", "sh", "node", HEADLESS[trial.key].command):
            (folder / name).symlink_to(shutil.which(name))
        trial.env["PATH"] = str(folder)
        holds = "needs bubblewrap" in _work(trial) and len(trial.json("log")) == 1
        trial.expect("without bubblewrap, it is refused before any claim", holds)


def signs_in_by_its_settings(trial):
    if trial.key == "claude-code":
        _prepare(trial)
        settings = {
            "apiKeyHelper": f"echo {trial.env.pop('ANTHROPIC_API_KEY')}",
            "env": {"ANTHROPIC_BASE_URL": trial.env.pop("ANTHROPIC_BASE_URL")},
        }
        (folder := trial.machine.home / ".claude").mkdir(exist_ok=True)
        (folder / "settings.json").write_text(json.dumps(settings))
        holds = "t1 is done" in _work(trial, _writes(trial.key, "greeting", "Hello"))
        trial.expect("a login in the person's settings is kept", holds)


WORK_TRIALS = [finishes_a_task, stops_cleanly, pauses_at_a_limit]
WORK_TRIALS += [says_signed_out, needs_its_sandbox, signs_in_by_its_settings]
