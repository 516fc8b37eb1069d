"""The file by which each system starts `duebook serve` when the person logs in."""

import plistlib
import re
import sys
from pathlib import Path

from duebook.clients.files import Unusable, write_atomically
from duebook.clients.program import program
from duebook.clients.table import CONFIG, HOME

UNITS = CONFIG / "systemd" / "user"
ENABLED = UNITS / "default.target.wants" / "duebook.service"
"""The link that `systemctl --user enable` would make."""
MARK = "Written by duebook, which may replace it."


def systemd_unit(options: list[str], env: dict[str, str]) -> str:
    def quoted(word: str) -> str:
        escaped = re.sub(r'["\\]', r"\\\g<0>", word).replace("\n", "\\n").replace("%", "%%")
        return f'"{escaped}"'

    # systemd takes no quote in a program's own path, and the `:` keeps a `$` as it is.
    command = [":/usr/bin/env", *program(), "serve", "--no-link", *options]
    lines = [
        f"# {MARK}",
        "[Unit]",
        "Description=duebook's board, reminders and background jobs",
        "[Service]",
        f"ExecStart={' '.join(map(quoted, command))}",
        *(f"Environment={quoted(f'{name}={value}')}" for name, value in env.items()),
        "Restart=on-failure",
        "RestartSec=30",
        "[Install]",
        "WantedBy=default.target",
    ]
    return "\n".join([*lines, ""])


def launch_agent(options: list[str], env: dict[str, str]) -> str:
    agent = {
        "Label": "duebook",
        "ProgramArguments": [*program(), "serve", "--no-link", *options],
        "EnvironmentVariables": env,
        "RunAtLoad": True,
        "KeepAlive": {"SuccessfulExit": False},
    }
    return plistlib.dumps(agent).decode().replace("<plist ", f"<!-- {MARK} -->\n<plist ", 1)


def startup_script(options: list[str], env: dict[str, str]) -> str:
    command = " ".join(f'"{word}"' for word in (*program(), "serve", "--no-link", *options))
    lines = ["@echo off", f"rem {MARK}", "chcp 65001 >nul"]
    lines += [f'set "{name}={value}"' for name, value in env.items()]
    return "\r\n".join([*lines, f'start "duebook" /min {command}', ""]).replace("%", "%%")


PATH, TEXT = {
    "darwin": (HOME / "Library/LaunchAgents/duebook.plist", launch_agent),
    "win32": (CONFIG / "Microsoft/Windows/Start Menu/Programs/Startup/duebook.cmd", startup_script),
}.get(sys.platform, (UNITS / ENABLED.name, systemd_unit))


def refuse_if_hand_written() -> None:
    try:
        is_ours = not PATH.exists() or MARK.encode() in PATH.read_bytes()
    except OSError as error:
        raise Unusable(PATH, f"it could not be read ({error.strerror})") from error
    if not is_ours:
        raise Unusable(PATH, "duebook did not write it. Keep using it, or move it away")


def install(options: list[str], env: dict[str, str]) -> Path:
    write_atomically(PATH, TEXT(options, env), private=True)  # it may hold the phone's address
    try:
        if TEXT is systemd_unit and not ENABLED.is_symlink():
            ENABLED.parent.mkdir(exist_ok=True)
            ENABLED.symlink_to(PATH)
    except OSError as error:
        raise Unusable(ENABLED, f"it could not be made ({error.strerror})") from error
    return PATH


def remove() -> bool:
    """False if there was none."""
    existed = PATH.exists()
    for path in (ENABLED, PATH):
        try:
            path.unlink(missing_ok=True)
        except OSError as error:
            raise Unusable(path, f"it could not be removed ({error.strerror})") from error
    return existed
