"""Adding duebook to a client's settings, and taking it out."""

import json
import re
import shlex
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any

from duebook.clients.entries import CARRIED, Launch, program
from duebook.clients.files import Document, SettingsFile, Unusable, check_writable, spelt_for
from duebook.clients.hooks import DEFAULT_NAME, tool_pattern
from duebook.clients.table import Client, Entry, Hooks
from duebook.common.errors import Code, Refusal

Step = Callable[[SettingsFile], None]


def is_ours(name: str, entry: object) -> bool:
    spelt = str(entry)
    runs_duebook = "'mcp'" in spelt and re.search(r"duebook(\.exe)?['\"]", spelt)
    return name == DEFAULT_NAME or "DUEBOOK_" in spelt or bool(runs_duebook)


class Changes:
    """The changes to one client's files, worked out before any is made."""

    def __init__(self, client: Client, name: str) -> None:
        self.client = client
        self.name = name
        self._steps: dict[Path, list[Step]] = defaultdict(list)
        self._wanted: dict[Path, Document] = defaultdict(dict)
        self._own_files: dict[Path, str | None] = {}
        self._named = [] if name == DEFAULT_NAME else ["--name", name]

    def set_file(self, path: Path, text: str | None) -> None:
        """A file that is all duebook's. With no text, it goes."""
        self._own_files[path] = text

    def set_server(self, path: Path, entry: Entry | None) -> None:
        is_users = path in self.client.files()
        name = self.client.http_name if self.name == DEFAULT_NAME and not is_users else self.name
        defaults = self.client.defaults if is_users else {}
        self._steps[path].append(lambda file: self._set_server(file, name, entry, defaults))
        if entry:
            self._wanted[path] |= {**defaults, self.client.key: {name: entry}}

    def set_hooks(self, launch: Launch | None, *, session: bool) -> None:
        """`prime` on the book of `launch`, and the session hook. With neither, take them out."""
        prime = launch and [*launch.prime(), *self._named]
        if folder := self.client.plugin:
            values = json.dumps({"tools": tool_pattern(self.name), "prime": prime})
            script = Path(__file__).with_name("opencode.js").read_text("utf-8")
            path = folder / f"{'-'.join(['duebook', *self._named[1:]])}.js"
            self.set_file(path, script.replace("SETTINGS", values) if session else None)
        if hooks := self.client.hooks:
            wanted = {hooks.start: _hook(hooks, prime)} if prime else {}
            if session and hooks.before_tool:
                command = _hook(hooks, [*program(), "hook", *self._named])
                wanted[hooks.before_tool] = {"matcher": tool_pattern(self.name), **command}
            self._steps[hooks.file].append(lambda file: self._set_hooks(file, hooks, wanted))
            if wanted:
                self._wanted[hooks.file]["hooks"] = {event: [it] for event, it in wanted.items()}
                self._wanted[hooks.file] |= {"version": 1} if hooks.flat else {}

    def preview(self, path: Path) -> str:
        """What duebook wants in a file, with nothing else that the file holds."""
        wanted = self._wanted.get(path)
        return spelt_for(path, wanted) if wanted else ""

    def texts(self) -> dict[Path, str | None]:
        """The new text of each file that changes, or None for one to delete."""
        texts = {
            path: text
            for path, text in self._own_files.items()
            if text != (path.read_text("utf-8", "replace") if path.exists() else None)
        }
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
            if servers.pop(name, None) is not None and not servers:
                del file.data[client.key]
            for key, value in defaults.items():
                if file.data.get(key) == value and not any(map(is_ours, servers, servers.values())):
                    del file.data[key]
            return
        for key, value in defaults.items():
            file.data.setdefault(key, value)
        # What the person set in the entry, such as a timeout, stays.
        old: Entry = file.expect(servers.get(name) or {}, dict, name)
        transport = {*entry, *(client.http or ()), "type", "command", "args", client.env_key}
        new = entry | {key: old[key] for key in old if key not in transport}
        if client.env_key in entry:
            env: Entry = file.expect(old.get(client.env_key) or {}, dict, client.env_key)
            kept = {key: env[key] for key in env if key not in CARRIED}
            new[client.env_key] = entry[client.env_key] | kept
        if servers:
            servers[name] = new
        else:
            file.data[client.key] = {name: new}

    def _set_hooks(self, file: SettingsFile, hooks: Hooks, wanted: dict[str, Entry]) -> None:
        events = file.table("hooks")
        was_empty = not events
        for event in filter(None, (hooks.start, hooks.before_tool)):
            old: list[Any] = file.expect(events.get(event, []), list, f"hooks.{event}")
            ours = [wanted[event]] if event in wanted else []
            new = [
                kept for group in old for kept in ([group] if group in ours else self._less(group))
            ]
            if new := new + [group for group in ours if group not in new]:
                events[event] = new
            elif old:
                del events[event]
        if events:
            file.data["hooks"] = events
        elif not was_empty:
            del file.data["hooks"]
        if wanted and hooks.flat:
            file.data.setdefault("version", 1)

    def _less(self, hook: Any) -> list[Any]:
        """A hook or a group of them, without the commands that were written for this name."""
        match hook:
            case {"hooks": [*members]} if members:
                kept = [it for member in members for it in self._less(member)]
                return [{**hook, "hooks": kept}] if kept else []
            case {"command": str(command)}:
                program = r"(& )?(\S*|'.*|.* -m )\bduebook(\.exe)?'?"
                start = rf"{program}( --db .+)? (prime|hook)( --home .+?)?"
                found = re.fullmatch(rf"{start}( --name (?P<name>\S+))?", command, re.IGNORECASE)
                return [] if found and (found["name"] or DEFAULT_NAME) == self.name else [hook]
            case _:
                return [hook]


def _hook(hooks: Hooks, words: list[str]) -> Entry:
    line = shlex.join(words)
    line = f"& {line}" if hooks.powershell and line.startswith("'") else line
    command = {"command": line, "timeout": hooks.timeout}
    return command if hooks.flat else {"hooks": [{"type": "command", **command}]}
