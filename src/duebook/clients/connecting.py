"""Adding duebook to a client's settings, and taking it out."""

import json
import re
import shlex
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from duebook.clients.entries import BOOK_VARIABLES, Launch
from duebook.clients.files import Document, SettingsFile, Unusable, check_writable, serialise_for
from duebook.clients.hooks import DEFAULT_NAME, tool_pattern
from duebook.clients.program import program
from duebook.clients.table import Client, Entry, Hooks
from duebook.common.errors import Code, Refusal

Step = Callable[[SettingsFile], None]

HOOK_COMMAND = re.compile(
    r"(& )?(\S*|'.*|.* -m )\bduebook(\.exe)?'?"
    r"( --db .+)? (prime|hook)( --home .+?)?( --name (?P<name>\S+))?( --borrowed)?",
    re.IGNORECASE,
)
"""The command line of a hook that duebook wrote, wherever it was installed at the time."""


def briefs(hooks: Hooks, name: str) -> bool:
    """Whether a client that lists its commands flat has a hook of its own that runs `prime`."""
    with suppress(Refusal, TypeError, KeyError):
        for hook in SettingsFile(hooks.file).table("hooks")[hooks.start]:
            found = HOOK_COMMAND.fullmatch(hook["command"])
            if found and (found["name"] or DEFAULT_NAME) == name:
                return True
    return False


def is_ours(name: str, entry: object) -> bool:
    """Whether a server entry in a client's settings is duebook's."""
    text = str(entry)
    runs_duebook = "'mcp'" in text and re.search(r"duebook(\.exe)?['\"]", text)
    return name == DEFAULT_NAME or "DUEBOOK_" in text or bool(runs_duebook)


class Changes:
    """The changes to one client's files, worked out before any is made."""

    def __init__(self, client: Client, name: str) -> None:
        self.client = client
        self.name = name
        self._steps: dict[Path, list[Step]] = defaultdict(list)
        self._wanted: dict[Path, Document] = defaultdict(dict)
        self._own_files: dict[Path, str | None] = {}
        self._name_option = [] if name == DEFAULT_NAME else ["--name", name]

    def set_file(self, path: Path, text: str | None) -> None:
        """Write a file that belongs wholly to duebook, or delete it if `text` is None."""
        self._own_files[path] = text

    def set_server(self, path: Path, entry: Entry | None) -> None:
        """Write the server's entry, or remove it if `entry` is None."""
        is_user_file = path in self.client.files()
        name = self.name
        if name == DEFAULT_NAME and not is_user_file:
            name = self.client.http_name
        defaults = self.client.defaults if is_user_file else {}
        self._steps[path].append(lambda file: self._set_server(file, name, entry, defaults))
        if entry:
            self._wanted[path] |= {**defaults, self.client.key: {name: entry}}

    def set_hooks(self, launch: Launch | None, *, session: bool) -> None:
        """Write the `prime` hook for `launch` and the session hook. Remove those not asked for."""
        prime = [*launch.prime(), *self._name_option] if launch else None
        if self.client.plugin:
            self._set_plugin(self.client.plugin, prime, session)
        hooks = self.client.hooks
        if hooks is None:
            return
        marked = ["--borrowed"] if hooks.borrowed else []
        wanted = {hooks.start: _hook(hooks, [*prime, *marked])} if prime else {}
        if session and hooks.before_tool:
            command = _hook(hooks, [*program(), "hook", *self._name_option])
            wanted[hooks.before_tool] = {"matcher": tool_pattern(self.name), **command}
        self._steps[hooks.file].append(lambda file: self._set_hooks(file, hooks, wanted))
        if wanted:
            self._wanted[hooks.file]["hooks"] = {event: [hook] for event, hook in wanted.items()}
            if hooks.flat:
                self._wanted[hooks.file]["version"] = 1

    def preview(self, path: Path) -> str:
        """What duebook wants in a file, with nothing else that the file holds."""
        wanted = self._wanted.get(path)
        return serialise_for(path, wanted) if wanted else ""

    def texts(self) -> dict[Path, str | None]:
        """The new text of each file that changes, or None for one to delete."""
        texts: dict[Path, str | None] = {}
        for path, text in self._own_files.items():
            current = path.read_text("utf-8", "replace") if path.exists() else None
            if text != current:
                texts[path] = text
        for path, steps in self._steps.items():
            try:
                file = SettingsFile(path)
                for step in steps:
                    step(file)
                if (text := file.new_text()) is not None:
                    check_writable(path)
                    texts[path] = text
            except Unusable as refusal:
                wanted = self.preview(path)
                advice = "merge this into it" if wanted else f"take {self.name} out of it"
                message = f"{refusal} Nothing was written. By hand, {advice}, then run this again."
                raise Refusal(refusal.code, f"{message}\n\n{wanted}".strip()) from refusal
        return texts

    def _set_plugin(self, folder: Path, prime: list[str] | None, session: bool) -> None:
        path = folder / ("duebook.js" if self.name == DEFAULT_NAME else f"duebook-{self.name}.js")
        if not session:
            self.set_file(path, None)
            return
        settings = json.dumps({"tools": tool_pattern(self.name), "prime": prime})
        script = Path(__file__).with_name("opencode.js").read_text("utf-8")
        self.set_file(path, script.replace("SETTINGS", settings))

    def _set_server(
        self, file: SettingsFile, name: str, entry: Entry | None, defaults: Entry
    ) -> None:
        client = self.client
        servers = file.table(client.key)
        if name in servers and not is_ours(name, servers[name]):
            raise Refusal(
                Code.NAME_TAKEN,
                f"{file.path} has another server called {name}. Choose another --name.",
            )
        if entry is None:
            self._remove_server(file, name, defaults)
            return
        for key, value in defaults.items():
            file.data.setdefault(key, value)
        new = self._merge_entry(file, file.expect(servers.get(name) or {}, dict, name), entry)
        if servers:
            servers[name] = new
        else:
            file.data[client.key] = {name: new}

    def _remove_server(self, file: SettingsFile, name: str, defaults: Entry) -> None:
        """Remove the entry and, with duebook's last one, the defaults that are still unchanged."""
        servers = file.table(self.client.key)
        removed = servers.pop(name, None)
        if removed is not None and not servers:
            del file.data[self.client.key]
        if any(is_ours(other, entry) for other, entry in servers.items()):
            return
        for key, value in defaults.items():
            if file.data.get(key) == value:
                del file.data[key]

    def _merge_entry(self, file: SettingsFile, old: Entry, entry: Entry) -> Entry:
        """`entry`, plus what the person added to the old one, such as a timeout or a variable."""
        env_key = self.client.env_key
        replaced = {*entry, *(self.client.http or ()), "type", "command", "args", env_key}
        merged = entry | {key: old[key] for key in old if key not in replaced}
        if "env_vars" in entry:
            theirs: list[Any] = file.expect(old.get("env_vars", []), list, "env_vars")
            merged["env_vars"] = [*theirs, *(one for one in entry["env_vars"] if one not in theirs)]
        if env_key in entry:
            env: Entry = file.expect(old.get(env_key) or {}, dict, env_key)
            merged[env_key] = entry[env_key] | {
                key: env[key] for key in env if key not in BOOK_VARIABLES
            }
        return merged

    def _set_hooks(self, file: SettingsFile, hooks: Hooks, wanted: dict[str, Entry]) -> None:
        events = file.table("hooks")
        was_empty = not events
        for event in filter(None, (hooks.start, hooks.before_tool)):
            old: list[Any] = file.expect(events.get(event, []), list, f"hooks.{event}")
            if new := self._replace_our_hook(old, wanted.get(event)):
                events[event] = new
            elif old:
                del events[event]
        if events:
            file.data["hooks"] = events
        elif not was_empty:
            del file.data["hooks"]
        if wanted and hooks.flat:
            file.data.setdefault("version", 1)

    def _replace_our_hook(self, old: list[Any], wanted: Entry | None) -> list[Any]:
        """An event's hooks with `wanted` as our only one. If it is there, it keeps its position."""
        new: list[Any] = []
        for hook in old:
            if wanted and hook == wanted:
                new.append(hook)
            else:
                new += self._without_ours(hook)
        if wanted and wanted not in new:
            new.append(wanted)
        return new

    def _without_ours(self, hook: Any) -> list[Any]:
        """What remains of a hook or a group of hooks without the commands for this name."""
        match hook:
            case {"hooks": [*members]} if members:
                kept = [other for member in members for other in self._without_ours(member)]
                return [{**hook, "hooks": kept}] if kept else []
            case {"command": str(command)}:
                found = HOOK_COMMAND.fullmatch(command)
                if found and (found["name"] or DEFAULT_NAME) == self.name:
                    return []
                return [hook]
            case _:
                return [hook]


def _hook(hooks: Hooks, words: list[str]) -> Entry:
    line = powershell_line(words) if hooks.powershell else shlex.join(words)
    command = {"command": line, "timeout": hooks.timeout}
    if hooks.powershell and hooks.names_shell:
        command["shell"] = "powershell"
    return command if hooks.flat else {"hooks": [{"type": "command", **command}]}


def powershell_line(words: list[str]) -> str:
    """Without the `&`, a quoted program would be a mere string."""
    return " ".join(["&", *map(_for_powershell, words)])


def _for_powershell(word: str) -> str:
    if re.fullmatch(r"-*[a-z][a-z0-9-]*", word):
        return word
    doubled = re.sub("['‘’‚‛]", r"\g<0>\g<0>", word)  # it takes curly quotes for straight ones
    return f"'{doubled}'"
