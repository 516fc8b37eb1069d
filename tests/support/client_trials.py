"""What each real client is put through by `./dev real_clients`, which isolates them."""

import json
import socket
import subprocess
import sys
import time
from contextlib import suppress

from tests.support.machine import DUEBOOK

PLAN = [{"text": "Cut the tokens", "group": "Build"}, {"text": "Sign it", "after": ["#1"]}]
MOVE = "Grep for stray colours"
BRIEFED = "Your checklist, 0 of 1 done"
TODOS = [{"id": "1", "content": MOVE, "priority": "high", "status": "in_progress"}]
STREAMING = ["--input-format=stream-json", "--output-format=stream-json", "--verbose"]


class Trial:
    """One client on a scratch machine."""

    key = ""
    http_name = "duebook"

    def __init__(self, machine, model):
        self.machine, self.model = machine, model
        self.shop = machine.repository("shop")
        # No DUEBOOK_ variable: the client must find the book from what `connect` wrote.
        self.env = {name: value for name, value in machine.env.items() if "DUEBOOK" not in name}
        self.set_up()

    def write(self, name, content):
        path = self.machine.home / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content if isinstance(content, str) else json.dumps(content))

    def talk(self, *script, options=(), stdin=""):
        """One run of the client, in which the model makes these calls. Gives the last request."""
        self.model.script[:], self.model.heard[:] = script, []
        done = subprocess.run(
            [*self.command, *options],
            cwd=self.shop,
            env=self.env,
            input=stdin or "Go on.",
            capture_output=True,
            text=True,
            timeout=240,
        )
        if done.returncode or self.model.script or not self.model.heard:
            sys.exit(f"{self.key}: calls not made: {self.model.script}\n{done.stdout}{done.stderr}")
        return self.model.heard[-1]

    def expect(self, what, holds):
        print(f"{'ok  ' if holds else 'FAIL'}  {self.key}: {what}", flush=True)
        if not holds:
            sys.exit(f"The model last heard:\n{json.dumps(self.model.requests[-1:])}")

    def json(self, *arguments):
        return self.machine.json(*arguments, cwd=self.shop)

    def run(self):
        self.machine.run("connect", self.key)
        heard = self.talk(
            ("duebook_backlog_add", {"tasks": PLAN}),
            ("duebook_backlog_next", {"claim": True}),
            ("duebook_todo_write", {"todos": TODOS}),
        )
        filed = [(task["text"], task["project"], task["after"]) for task in self.json("list")]
        wanted = [("Cut the tokens", "shop", []), ("Sign it", "shop", ["t1"])]
        self.expect("files a plan in this project", filed == wanted and "Filed 2" in heard)
        (checklist,) = self.json("checklists")
        self.expect("claims a task and keeps a checklist on it", checklist["task"] == "t1")
        self.resume(checklist["session"])
        self.over_http()

    def resume(self, session):
        heard = self.talk(options=self.resuming(session))
        briefed = heard.partition(BRIEFED)[2][:200]
        self.expect("a resumed conversation is given its checklist, unasked", MOVE in briefed)
        heard = self.talk()
        self.expect("a new one is offered it", _offer(session) in heard)

    def moves(self):
        """For a client that can change its folder in the middle of a conversation."""

    def over_http(self):
        token = "a-token-for-this-trial-only-0123456789"
        server = self.machine.spawn(
            DUEBOOK, "serve", env={"DUEBOOK_TOKEN": token}, stdout=subprocess.DEVNULL
        )
        while server.poll() is None and not _is_listening(7799):
            time.sleep(0.1)
        self.env |= {"DUEBOOK_TOKEN": token, "DUEBOOK_TEAM_TOKEN": token}
        # The stdio entry stays, on another book, so that a call through it cannot pass for HTTP.
        self.machine.run("--db", self.machine.folder / "other.db", "connect", self.key)
        team = ["http://localhost:7799", "--name", "team"]
        for name, options in (("team", team), (self.http_name, [])):
            self.machine.run("connect", self.key, "--http", *options, cwd=self.shop)
            self.talk((f"{name}_backlog_add", {"tasks": [{"text": name}]}))
            last = self.json("list")[-1]
            filed = (last["text"], last["project"]) == (name, "shop")
            self.expect(f"files over HTTP, as {name}", filed)


class ClaudeCode(Trial):
    key = "claude-code"
    command = ("claude", "--print", "--allowedTools=mcp__duebook,mcp__team")

    def set_up(self):
        self.env |= {
            "ANTHROPIC_BASE_URL": self.model.url,
            "ANTHROPIC_API_KEY": "none",
            "ENABLE_TOOL_SEARCH": "false",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        }

    def resuming(self, _):
        return ["--continue"]

    def resume(self, session):
        super().resume(session)
        compacted = self.stream(["/compact", "Go on."], ["--resume", session])
        holds = BRIEFED in compacted and "Filed 2" not in compacted
        self.expect("after /compact, the checklist is given again", holds)

        taking = ("duebook_todo_write", {"resume": session})
        cleared = self.stream(["Take it over.", "/clear", "Go on."], [], taking)
        taker = self.json("checklists")[0]["session"]
        holds = taker != session and _offer(taker) in cleared and "Take it over." not in cleared
        self.expect("after /clear, the dropped conversation's work is offered", holds)

        helper = {"description": "Help", "prompt": "Help.", "run_in_background": False}
        self.talk(("Agent", helper), ("duebook_todo_write", {"todos": TODOS}))
        self.expect("a subagent keeps its own", "/" in self.json("checklists")[0]["session"])

    def moves(self):
        self.machine.run("connect", self.key)
        blog = self.machine.repository("blog")
        trusted = {str(each): {"hasTrustDialogAccepted": True} for each in (self.shop, blog)}
        settings = json.loads((self.machine.home / ".claude.json").read_text())
        self.write(".claude.json", {**settings, "projects": trusted})
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        command = [*self.command, *STREAMING]
        with subprocess.Popen(command, cwd=self.shop, env=self.env, **pipes) as claude:

            def send(message, until):
                print(json.dumps(message), file=claude.stdin, flush=True)
                next(line for line in claude.stdout if json.loads(line)["type"] == until)

            def file(text):
                self.model.script[:] = [("duebook_backlog_add", {"tasks": [text]})]
                for _ in range(200):  # a turn does not wait for the server to start
                    if self.model.script:
                        send(_said("Go on."), "result")

            file("Before")
            cd = {"subtype": "set_cwd", "path": str(blog)}  # `/cd`, where there is no terminal
            send({"type": "control_request", "request_id": "1", "request": cd}, "control_response")
            file("After")
        filed = {task["text"]: task["project"] for task in self.machine.json("list")}
        self.expect(
            "after /cd, tasks go to the new project", filed == {"Before": "shop", "After": "blog"}
        )

    def stream(self, said, options, *script):
        """Several messages to one process, and so to one server."""
        stdin = "".join(f"{json.dumps(_said(text))}\n" for text in said)
        return self.talk(*script, options=[*STREAMING, *options], stdin=stdin)


class Codex(Trial):
    key = "codex"
    http_name = "duebook-http"
    # Nobody is there to trust the hook under /hooks, or to approve todo_write.
    command = (
        *("codex", "exec", "--dangerously-bypass-hook-trust"),
        *("--config", 'mcp_servers.duebook.default_tools_approval_mode="approve"'),
    )

    def set_up(self):
        self.write(
            ".codex/config.toml",
            f'model = "scripted"\nmodel_provider = "local"\n'
            f'[model_providers.local]\nname = "local"\nbase_url = "{self.model.url}"\n'
            f'[projects."{self.shop}"]\ntrust_level = "trusted"\n',
        )

    def resuming(self, session):
        return ["resume", session, "-"]

    def resume(self, session):
        super().resume(session)
        heard = self.talk(options=["--config", 'mcp_servers.duebook.command="uninstalled"'])
        self.expect("still starts when duebook is gone", "backlog_add" not in heard)


class Gemini(Trial):
    key = "gemini"
    command = ("gemini", "--model", "gemini-2.5-pro", "--approval-mode", "yolo", "--prompt", "")

    def set_up(self):
        self.env |= {"GOOGLE_GEMINI_BASE_URL": self.model.url, "GEMINI_API_KEY": "none"}
        settings = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "privacy": {"usageStatisticsEnabled": False},
        }
        self.write(".gemini/settings.json", settings)
        self.write(".gemini/trustedFolders.json", {str(self.shop): "TRUST_FOLDER"})

    def resuming(self, _):
        return ["--resume", "latest"]


class Opencode(Trial):
    key = "opencode"
    command = ("opencode", "run", "--model", "local/scripted")

    def set_up(self):
        self.env |= {"OPENCODE_DISABLE_MODELS_FETCH": "1", "PWD": str(self.shop)}
        self.env["npm_config_offline"] = "true"  # it tries to install its plugin library
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": self.model.url},
            "models": {"scripted": {}},
        }
        self.write(".config/opencode/opencode.json", {"provider": {"local": provider}})
        chosen = {"recent": [{"providerID": "local", "modelID": "scripted"}]}
        self.write(".local/state/opencode/model.json", chosen)

    def resuming(self, session):
        return ["--session", session]


TRIALS = {trial.key: trial for trial in (ClaudeCode, Codex, Gemini, Opencode)}


def _said(text):
    return {"type": "user", "message": {"role": "user", "content": text}}


def _offer(session):
    return json.dumps(f'resume: "{session}"')[1:-1]


def _is_listening(port):
    with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
        return True
    return False
