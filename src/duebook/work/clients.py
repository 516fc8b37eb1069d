"""How each client is started with the narrowest permissions, and what its events mean.

`./dev real_clients work` checks each of these commands against the real client.
"""

import json
import os
import re
from contextlib import suppress
from pathlib import Path
from typing import Any, ClassVar

from duebook.clients.codex_account import account_options
from duebook.clients.entries import Launch
from duebook.clients.headless import OVER_LIMIT, Event, json_events
from duebook.clients.opencode_model import latest_model
from duebook.clients.table import CLIENTS
from duebook.common.errors import Code, Refusal
from duebook.common.text import quote
from duebook.git.worktrees import Worktree
from duebook.work.agents import Agent, Client, Heard, Start


def _write(path: Path, content: Any) -> str:
    path.parent.mkdir(exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content), "utf-8")
    return str(path)


def _call(tool: str, arguments: Event) -> str:
    """A tool call in a few words."""
    named = (arguments.get(key) for key in ("command", "file_path", "filePath"))
    return f"{tool} {quote(next(filter(None, named), ''), 120)}".removesuffix(' ""')


class ClaudeCode(Client):
    key = "claude-code"
    SANDBOX: ClassVar = {"bwrap": "bubblewrap", "socat": "socat"}
    SANDBOXED = {"enabled": True, "failIfUnavailable": True, "allowUnsandboxedCommands": False}
    ACCOUNT_KEYS = ("apiKeyHelper", "awsAuthRefresh", "awsCredentialExport", "env", "model")

    def check_ready(self) -> None:
        if self._probe("auth", "status").returncode:
            raise self.client.signed_out()
        if not self._has_sandbox():
            settings = json.dumps({"sandbox": self.SANDBOXED})
            self._refuse_if_unready("--print", "--setting-sources=", f"--settings={settings}")

    def _account(self) -> Event:
        """What signs the person in, which is skipped along with their hooks and permissions."""
        hooks = CLIENTS[self.key].hooks
        with suppress(OSError, ValueError, TypeError):
            theirs = json.loads(hooks.file.read_bytes() if hooks else "{}")
            return {key: theirs[key] for key in self.ACCOUNT_KEYS if key in theirs}
        return {}

    def start(self, server: Launch, tree: Worktree, scratch: Path) -> Start:
        servers = {"mcpServers": {"duebook": server.entry(CLIENTS[self.key])}}
        # By itself, the sandbox would let a worktree's commands move any branch.
        closed = {"filesystem": {"denyWrite": [str(tree.common_dir)]}}
        commands = [f"Bash({each} *)" for each in self.choices.allowed_commands()]
        settings = {
            **self._account(),
            "sandbox": {**self.SANDBOXED, **closed, "autoAllowBashIfSandboxed": True},
            "permissions": {"allow": ["Edit(./**)", "mcp__duebook", *commands]},
        }
        command = self._command(
            *("--print", "--output-format=stream-json", "--verbose", "--permission-mode=dontAsk"),
            *("--setting-sources=project", "--tools=Read,Edit,Write,Glob,Grep,Bash"),
            *("--strict-mcp-config", f"--mcp-config={_write(scratch / 'mcp.json', servers)}"),
            f"--settings={_write(scratch / 'settings.json', settings)}",
        )
        # Otherwise an @path in a task's text uploads that file.
        return command, {"CLAUDE_CODE_DISABLE_ATTACHMENTS": "1"}

    def _read(self, event: Event, heard: Heard) -> None:
        if event["type"] == "rate_limit_event" and event["rate_limit_info"]["status"] == "rejected":
            heard.resets_at = float(event["rate_limit_info"]["resetsAt"])
        elif event["type"] == "result":
            heard.end()
            denied: list[Event] = event.get("permission_denials") or []
            heard.denials = [
                _call(each["tool_name"], each.get("tool_input", {})) for each in denied
            ]
            heard.words = str(event.get("result") or "")
            heard.dollars = float(event["total_cost_usd"])


class Codex(Client):
    key = "codex"
    SETTINGS = (
        'approval_policy="never"',
        'web_search="disabled"',
        "sandbox_workspace_write.exclude_slash_tmp=true",
    )

    def check_ready(self) -> None:
        options, secrets = account_options()
        provider = next((each for each in options if "model_providers=" in each), "")
        if key := re.search(r'"env_key"="(\w+)"', provider):
            if not (os.environ.get(key[1]) or key[1] in secrets):
                message = f"Codex is signed out: its provider's key, {key[1]}, is not set."
                raise Refusal(Code.CLIENT_SIGNED_OUT, message)
        elif not provider or '"requires_openai_auth"=true' in provider:
            has_key = os.environ.get("CODEX_API_KEY")
            if not has_key and self._probe("login", "status", *options).returncode:
                raise self.client.signed_out()

    def start(self, server: Launch, tree: Worktree, scratch: Path) -> Start:
        account, secrets = account_options()
        entry = server.entry(CLIENTS[self.key])
        entry |= {f"env.{name}": value for name, value in entry.pop("env").items()}
        entry |= {"required": True, "default_tools_approval_mode": "approve"}
        ours = [
            f"mcp_servers.duebook.{name}={json.dumps(value, ensure_ascii=False)}"
            for name, value in entry.items()
        ]
        command = self._command(
            *("exec", "--json", "--ignore-user-config", "--ignore-rules"),
            *("--sandbox=workspace-write", "--disable=apps", "--disable=plugins", *account),
            *(f"--config={setting}" for setting in (*self.SETTINGS, *ours)),
        )
        # Its sandbox may write in TMPDIR, which should not be the whole of the usual one.
        (temporary := scratch / "tmp").mkdir(parents=True, exist_ok=True)
        return [*command, "-"], {**secrets, "TMPDIR": str(temporary)}

    def _read(self, event: Event, heard: Heard) -> None:
        if event["type"] in ("turn.completed", "turn.failed"):
            heard.end()
            heard.tokens = int(event["usage"]["input_tokens"] + event["usage"]["output_tokens"])
        elif event["type"] == "item.completed":
            item = event["item"]
            if item["type"] == "agent_message":
                heard.words = str(item["text"])
            elif item.get("status") == "declined":
                heard.denials.append(_call(item["type"], item))


class Gemini(Client):
    key = "gemini"
    TRUST = {"GEMINI_CLI_TRUST_WORKSPACE": "true"}
    BLOCKED = "what a command needed outside the sandbox"
    RULES = "Only the commands that begin {commands} may run, in a sandbox with no network."
    SANDBOX: ClassVar = {"bwrap": "bubblewrap"}

    def check_ready(self) -> None:
        arguments = ["--extensions=none", "--allowed-mcp-server-names=none", "--prompt="]
        self._refuse_if_unready(*arguments, **self.TRUST)
        if not self._has_sandbox():
            raise self._no_sandbox()

    def start(self, server: Launch, tree: Worktree, scratch: Path) -> Start:
        # No flag defines a server, or turns the sandbox on.
        settings = {
            "mcpServers": {"duebook": server.entry(CLIENTS[self.key])},
            "security": {"toolSandboxing": True},
            "hooksConfig": {"enabled": False},
            "ide": {"enabled": False},
        }
        tree.lend(".gemini/settings.json", json.dumps(settings))
        prefixes = json.dumps(self.choices.allowed_commands(), ensure_ascii=False)
        rules = {
            f'toolName = "run_shell_command"\ncommandPrefix = {prefixes}': "allow",
            'toolName = "*"\nmcpName = "duebook"': "allow",
            'toolName = ["web_fetch", "google_web_search"]': "deny",
        }
        policy = "".join(
            f'[[rule]]\n{rule}\ndecision = "{decision}"\npriority = 500\n'
            for rule, decision in rules.items()
        )
        command = self._command(
            *("--output-format=stream-json", "--approval-mode=auto_edit", "--extensions=none"),
            *("--allowed-mcp-server-names=duebook", "--prompt="),
            f"--policy={_write(scratch / 'policy.toml', policy)}",
        )
        return command, self.TRUST

    def hear(self, line: str, heard: Heard) -> None:
        """Once its sandbox has blocked a command, it waits for ever for a yes, with no event.

        This line says that a sandboxed command has ended, so it is stuck if no result follows.
        """
        super().hear(line, heard)
        if line == "missing background pid output":
            heard.end()
            heard.denials.append(self.BLOCKED)

    def _read(self, event: Event, heard: Heard) -> None:
        match event["type"]:
            case "message" if event["role"] == "assistant":
                heard.words += event["content"]
            case "tool_use":
                heard.words = ""
                heard.calls[event["tool_id"]] = _call(event["tool_name"], event["parameters"])
            case "tool_result":
                heard.denials = [each for each in heard.denials if each != self.BLOCKED]
                kind = event.get("error", {}).get("type", "")
                if kind != "sandbox_expansion_required":
                    heard.ended_at = None
                if re.match("policy_violation|sandbox_expansion|path_not_in", kind) or (
                    str(event.get("output")).startswith("Path not in workspace")
                ):
                    heard.denials.append(heard.calls[event["tool_id"]])
            case "result":
                heard.end()
                heard.tokens = int(event["stats"]["total_tokens"])
            case _:
                pass


class Opencode(Client):
    key = "opencode"
    RULES = "Only the commands that begin {commands} may run. They have no sandbox."
    _servers: tuple[str, ...] = ()

    def check_ready(self) -> None:
        printed = self._probe("debug", "config").stdout.decode(errors="replace")
        config = next(json_events(printed), Event())
        self._servers = tuple(config.get("mcp", ()))
        self.model = self.model or config.get("model") or latest_model()
        if self.model not in self._probe("models").stdout.decode(errors="replace").split():
            raise Refusal(
                Code.CLIENT_SIGNED_OUT,
                f"opencode does not offer the model {quote(self.model)}. Sign in with: "
                f"{self.client.sign_in}, or name one of `opencode models` with --model.",
            )

    def start(self, server: Launch, tree: Worktree, scratch: Path) -> Start:
        commands = {f"{each} *": "allow" for each in self.choices.allowed_commands()}
        tools = dict.fromkeys(("read", "edit", "glob", "grep", "duebook_*"), "allow")
        permission = {"*": "deny", **tools, "bash": {"*": "deny", **commands}}
        servers = {name: {"enabled": False} for name in self._servers}
        config = {
            "agent": {"duebook-work": {"permission": permission}},
            "mcp": servers | {"duebook": {**server.entry(CLIENTS[self.key]), "enabled": True}},
            "share": "disabled",
        }
        arguments = ["run", "--agent=duebook-work", "--title=duebook", "--format=json"]
        # Only its log tells that it is waiting out a usage limit.
        command = self._command(*arguments, "--print-logs", "--log-level=ERROR")
        return command, {"OPENCODE_CONFIG_CONTENT": json.dumps(config)}

    def hear(self, line: str, heard: Heard) -> None:
        super().hear(line, heard)
        error = re.match(r'timestamp=.* message="stream error".* error\.error=(.*)', line)
        if error and (OVER_LIMIT.search(error[1]) or "too many requests" in error[1].lower()):
            heard.is_held_back = True
            heard.end()

    def _read(self, event: Event, heard: Heard) -> None:
        part = event["part"]
        match event["type"]:
            case "step_start":
                heard.is_held_back, heard.ended_at = False, None
            case "text":
                heard.words = str(part["text"])
            case "tool_use" if re.search("rule which prevents|permission", part["state"]["error"]):
                heard.denials.append(_call(part["tool"], part["state"]["input"]))
            case "step_finish":
                if part["reason"] == "stop":
                    heard.end()
                heard.dollars += float(part["cost"])
                heard.tokens += int(part["tokens"]["input"] + part["tokens"]["output"])
            case _:
                pass


AGENTS: dict[str, type[Agent]] = {each.key: each for each in (ClaudeCode, Codex, Gemini, Opencode)}
