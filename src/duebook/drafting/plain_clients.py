"""The person's own client as a plain model: no tools, no project memory, no attached files.

`./dev real_clients draft` checks each of these commands against the real client.
"""

import json
import os
import shutil
import subprocess
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import Any, ClassVar

from msgspec import structs

from duebook.clients.codex_account import account_options
from duebook.clients.files import SettingsFile
from duebook.clients.headless import Event, Headless, json_events
from duebook.clients.opencode_model import latest_model
from duebook.clients.table import CLIENTS, GEMINI
from duebook.common.processes import Program
from duebook.drafting.prompt import Question

OUTPUT_LIMIT = 16 * 10**6


class PlainClient:
    SIGNS: ClassVar[dict[str, str]] = {}
    """Signs by which a text attaches a file, and the look-alikes that stand in for them."""

    def __init__(self, client: Headless, seconds: int, part_bytes: int) -> None:
        self.client, self.seconds, self.part_bytes = client, seconds, part_bytes
        self.label, self.program = client.title, client.program()

    def ask(self, question: Question, waiting: Callable[[], None]) -> str:
        self._waiting, self._deadline = waiting, time.monotonic() + self.seconds
        try:
            with TemporaryDirectory(prefix="duebook-draft-", ignore_cleanup_errors=True) as name:
                self._scratch = Path(name)
                self._folder = self._scratch / f"duebook-{os.urandom(8).hex()}"
                # Clients look for memory in the folders above, up to the root of a repository.
                self._write(self._folder / ".git/HEAD", "ref: refs/heads/main\n")
                text = question.text.translate(str.maketrans(self.SIGNS))
                reply = self._reply(structs.replace(question, text=text))
                for sign, wide in self.SIGNS.items():
                    reply = reply.replace(wide, sign).replace(json.dumps(wide)[1:-1], sign)
                return reply
        except OSError as error:
            raise self.client.failed(str(error)) from None
        except (LookupError, TypeError, AttributeError):
            raise self.client.failed("its output is of an unknown form") from None

    def _reply(self, question: Question) -> str:
        raise NotImplementedError

    def _write(self, name: str | Path, content: Any) -> str:
        path = self._scratch / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content if isinstance(content, str) else json.dumps(content), "utf-8")
        return str(path)

    def _run(self, *arguments: str, env: dict[str, str], text: str = "") -> list[Event]:
        """The events that the client prints. The text goes by standard input, which `ps` hides."""
        folder = str(self._folder)
        # Reports of errors, which quote the text, go with the scratch folder.
        temporary = dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(self._scratch))
        env = {**os.environ, "PWD": folder, **temporary, **env}
        with TemporaryFile() as stdin, TemporaryFile() as stdout, TemporaryFile() as stderr:
            stdin.write(text.encode())
            stdin.seek(0)
            command = [self.program, *arguments]
            with Program(
                command, cwd=folder, env=env, stdin=stdin, stdout=stdout, stderr=stderr
            ) as program:
                status = self._wait(program.process)
            stdout.seek(0)
            stderr.seek(0)
            output, errors = (
                file.read(OUTPUT_LIMIT).decode(errors="replace") for file in (stdout, stderr)
            )
        if refusal := self.client.failure(status, output, errors):
            raise refusal
        return list(json_events(output))

    def _report(self, *arguments: str, env: dict[str, str]) -> Event:
        """What a `debug` command prints. Its form is not promised, so any key may be missing."""
        return next(iter(self._run("debug", *arguments, env=env)), Event())

    def _wait(self, process: subprocess.Popen[bytes]) -> int:
        while time.monotonic() < self._deadline:
            with suppress(subprocess.TimeoutExpired):
                return process.wait(0.25)
            self._waiting()
        raise self.client.silent(
            self.seconds,
            "It may be offline, or waiting out a usage limit. "
            f"Check that {self.client.command} works by itself, or raise DUEBOOK_MODEL_TIMEOUT.",
        )


class ClaudeCode(PlainClient):
    def _reply(self, question: Question) -> str:
        # Not --bare, which loses a subscription's login.
        events = self._run(
            *("-p", "--safe-mode", "--tools", "", "--strict-mcp-config"),
            *("--disable-slash-commands", "--no-session-persistence"),
            *("--system-prompt-file", self._write("system.md", question.instructions)),
            *("--output-format", "stream-json", "--verbose"),
            *("--json-schema", json.dumps(question.schema)),
            env={"CLAUDE_CODE_DISABLE_ATTACHMENTS": "1"},  # or an @path uploads that file
            text=question.text,
        )
        result = [event for event in events if event.get("type") == "result"][-1]
        answer = result.get("structured_output")
        return json.dumps(answer) if answer else str(result.get("result"))


class Codex(PlainClient):
    SIGNS: ClassVar = {"$": "＄"}  # before the name of a skill
    FEATURES = "shell_tool view_image goals apps plugins hooks memories image_generation sleep_tool"
    SETTINGS = (
        'approval_policy="never"',
        'web_search="disabled"',
        "agents.enabled=false",
        "project_doc_max_bytes=0",
        "skills.include_instructions=false",
        "tools.experimental_request_user_input.enabled=false",
    )

    def _reply(self, question: Question) -> str:
        # The last tools, one of which runs JavaScript, come with a model's entry in the catalogue.
        catalogue = self._report("models", "--bundled", env={})
        for model in catalogue.get("models", ()):
            model.update(tool_mode=None, apply_patch_tool_type=None)
            model.update(experimental_supported_tools=[])
        catalogue_file = json.dumps(self._write("models.json", catalogue), ensure_ascii=False)
        account, env = account_options()
        events = self._run(
            *("exec", "--json", "--ephemeral", "--ignore-user-config", "--skip-git-repo-check"),
            *("-s", "read-only", "--output-schema", self._write("schema", question.schema)),
            *(f"--disable={feature}" for feature in self.FEATURES.split()),
            *(f"--config={setting}" for setting in self.SETTINGS),
            *(f"--config=model_catalog_json={catalogue_file}", *account, "-"),
            env=env,
            text=f"{question.instructions}\n\n{question.text}",
        )
        items = [event["item"] for event in events if event.get("type") == "item.completed"]
        return [item["text"] for item in items if item["type"] == "agent_message"][-1]


class Gemini(PlainClient):
    SIGNS: ClassVar = {"@": "＠"}
    NO_TOOLS = '[[rule]]\ntoolName = "*"\ndecision = "deny"\npriority = 999\n'

    def _reply(self, question: Question) -> str:
        off = {"enabled": False}
        # Only null drops the person's `context.includeDirectories`, whose memory would be sent.
        settings = {"hooksConfig": off, "ide": off, "context": None}
        self._write(self._folder / ".gemini/settings.json", settings)
        env = {
            "GEMINI_CLI_TRUST_WORKSPACE": "true",  # or it ignores those settings
            "GEMINI_CLI_IDE_WORKSPACE_PATH": "",  # an editor's terminal names its project here
            "GEMINI_SYSTEM_MD": self._write("system.md", question.instructions),
        }
        try:
            events = self._run(
                *("-o", "json", "-e", "none", "--allowed-mcp-server-names", "none"),
                *("--policy", self._write("deny.toml", self.NO_TOOLS), "-p", ""),
                env=env,
                text=question.text,
            )
        finally:  # it saves every session, under the folder's name
            for kept in ("tmp", "history"):
                shutil.rmtree(GEMINI.parent / kept / self._folder.name, ignore_errors=True)
        return str(events[-1]["response"])


class Opencode(PlainClient):
    def _reply(self, question: Question) -> str:
        (config_folder := self._scratch / "config").mkdir()
        env = {
            "OPENCODE_DB": ":memory:",
            "OPENCODE_CONFIG_DIR": str(config_folder),
            "OPENCODE_DISABLE_PROJECT_CONFIG": "1",
            "OPENCODE_DISABLE_CLAUDE_CODE": "1",
        }
        theirs = self._report("config", "--pure", env=env)
        model = theirs.get("model") or SettingsFile(CLIENTS["opencode"].file).data.get("model")
        ours = {
            "agent": {"draft": {"prompt": question.instructions, "permission": {"*": "deny"}}},
            "mcp": {name: {"enabled": False} for name in theirs.get("mcp", ())},
            "share": "disabled",
        }
        events = self._run(
            *("run", "--pure", "--agent", "draft", "--title", "draft", "--format", "json"),
            *("-m", str(model or latest_model())),
            env=env | {"OPENCODE_CONFIG_CONTENT": json.dumps(ours)},
            text=question.text,
        )
        return "".join(event["part"]["text"] for event in events if event.get("type") == "text")


PLAIN_CLIENTS = {"claude-code": ClaudeCode, "codex": Codex, "gemini": Gemini, "opencode": Opencode}
