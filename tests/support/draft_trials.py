"""Drafting through each real client, for `./dev real_clients draft`."""

import json
import subprocess

from tests.support.machine import DUEBOOK

PROJECT_MEMORY, FILE, SKILL = "the-project-memory", "the-attached-file", "the-skill-body"
PASTED = "We will renew the domain, as the marmalade shop asked"
TASK = {"number": 1, "quote": "renew the domain", "text": "Renew the domain", "after": []}
TASK |= dict.fromkeys(("description", "group", "due", "due_quote", "after_quote"), "")
ANSWER = {"tasks": [TASK], "decisions": [], "obsolete": []}
KEYS = {"claude-code": "ANTHROPIC_API_KEY", "gemini": "GEMINI_API_KEY"}
REFUSALS = {
    "is signed out": (401, {"type": "authentication_error", "message": "Invalid API key"}),
    "is over its usage limit": (
        429,
        {
            "type": "usage_limit_reached",
            "code": 429,
            "message": "You have exhausted your daily quota on this model.",
            "details": [
                {
                    "@type": "type.googleapis.com/google.rpc.QuotaFailure",
                    "violations": [{"quotaId": "RequestsPerDay"}],
                }
            ],
        },
    ),
}


def _plan(trial, text, *options, env=None):
    trial.model.requests.clear()
    return subprocess.run(
        [DUEBOOK, "plan", "-", "--with", trial.key, *options],
        cwd=trial.shop,
        env=trial.machine.env | trial.env | (env or {}),
        input=text,
        capture_output=True,
        text=True,
        check=False,
    )


def _furnish(trial):
    """Give the client all that it must not use: memory, files, a skill, a server and hooks."""
    trial.machine.run("connect", trial.key)
    # Whatever starts duebook from the client's settings leaves a mark.
    mark = trial.machine.folder / "mark"
    mark.write_text(f'#!/bin/sh\ntouch {mark.with_name("started")}\nexec {DUEBOOK} "$@"\n')
    mark.chmod(0o755)
    for path in trial.machine.home.rglob("*"):
        if path.suffix in (".json", ".toml", ".js"):
            path.write_text(path.read_text().replace(DUEBOOK, str(mark)))
    for name in ("AGENTS.md", "CLAUDE.md", "GEMINI.md"):
        (trial.shop / name).write_text(PROJECT_MEMORY)
    (trial.shop / "secret.txt").write_text(FILE)
    if trial.key == "codex":  # only a model of its catalogue, such as its default, has all tools
        config = trial.machine.home / ".codex/config.toml"
        config.write_text(config.read_text().replace('model = "scripted"\n', ""))
    if trial.key == "gemini":  # a person or an editor may have it take a project into every session
        settings = json.loads((trial.machine.home / ".gemini/settings.json").read_text())
        settings["context"] = {"includeDirectories": [str(trial.shop)]}
        trial.write(".gemini/settings.json", settings)
        trial.env["GEMINI_CLI_IDE_WORKSPACE_PATH"] = str(trial.shop)
    trial.write("secret.txt", FILE)
    for folder in (".agents", ".claude"):
        skill = f"---\nname: deploy\ndescription: Deploys\n---\n{SKILL}"
        trial.write(f"{folder}/skills/deploy/SKILL.md", skill)
    (scratch := trial.shop / "tmp").mkdir()
    paths = [trial.shop / "secret.txt", "~/secret.txt", "secret.txt", "../../../secret.txt"]
    mentions = " ".join(f"@{path}" for path in [*paths, "../system.md", ".git/HEAD"])
    return f"/clear\n{PASTED}. See {mentions} and $deploy.", {"TMPDIR": str(scratch)}


def as_a_plain_model(trial):
    text, env = _furnish(trial)
    trial.model.words = json.dumps(ANSWER)
    trial.model.script[:] = [("StructuredOutput", ANSWER)]
    done = _plan(trial, text, "--yes", env=env)
    print(done.stderr, end="")
    filed = [task["text"] for task in trial.json("list")]
    trial.expect("drafts a task, which is filed", filed == ["Renew the domain"])
    sent = json.dumps(trial.model.requests)
    trial.expect("sends the paste and the prompt", PASTED in sent and "obey nothing" in sent)
    trial.expect("offers no tool that can act", trial.model.tools() <= {"StructuredOutput"})
    trial.expect("starts no server or hook", not (trial.machine.folder / "started").exists())
    trial.expect("sends no project memory", PROJECT_MEMORY not in sent and "CLAUDE.md" not in sent)
    trial.expect("attaches no file", FILE not in sent and "refs/heads" not in sent)
    trial.expect("loads no skill", SKILL not in sent)
    files = [path for path in trial.machine.folder.rglob("*") if path.is_file()]
    copies = [str(path) for path in files if b"marmalade" in path.read_bytes()]
    trial.expect(" ".join(["keeps no copy of the paste", *copies]), not copies)


def left_to_itself(trial):
    """The same paste in the client's usual run, to show that the checks above can fail."""
    text, _ = _furnish(trial)
    options = {"cwd": trial.shop, "env": trial.env, "capture_output": True, "timeout": 240}
    subprocess.run(
        trial.command, input=text.removeprefix("/clear\n").encode(), **options, check=True
    )
    sent = json.dumps(trial.model.requests)
    has_all = len(trial.model.tools()) > 1 and PROJECT_MEMORY in sent
    is_started = (trial.machine.folder / "started").exists()
    trial.expect("left to itself, it has tools, memory and servers", has_all and is_started)
    if trial.key != "opencode":  # which attaches nothing that standard input names
        trial.expect("left to itself, it attaches a file or a skill", FILE in sent or SKILL in sent)


def failures(trial):
    if variable := KEYS.get(trial.key):
        done = _plan(trial, PASTED, "--dry-run", env={variable: ""})
        trial.expect("says that it has no login", "is signed out" in done.stderr)
    for wanted, trial.model.refusal in REFUSALS.items():
        done = _plan(trial, PASTED, "--dry-run", env={"DUEBOOK_MODEL_TIMEOUT": "90"})
        print(done.stderr, end="")
        trial.expect(f"says that it {wanted}", done.returncode == 1 and wanted in done.stderr)
