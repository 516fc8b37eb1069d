"""Run the hook commands that `connect` writes on Windows in real PowerShell, with awkward paths.

    ./dev powershell

PowerShell is installed from conda-forge, under .venv.
"""

import json
import os
import subprocess
import sys

from benchmarks.harness import scratch_machine
from duebook.clients.connecting import HOOK_COMMAND, powershell_line
from tests.support.machine import DUEBOOK
from tests.support.programs import from_conda_forge

USERS = ["ann", "Ann Lee", "José", "O'Brien", "O’Brien", "a$b`c;d", "(x86) & [y]", "@1,2#"]
CALL = {"hook_event_name": "PreToolUse", "session_id": "s1", "tool_name": "mcp__duebook__todo_read"}


def main() -> None:
    pwsh = from_conda_forge("powershell", "pwsh")
    quiet = {"POWERSHELL_TELEMETRY_OPTOUT": "1", "POWERSHELL_UPDATECHECK": "Off"}
    failures = 0
    for user in USERS:
        with scratch_machine() as machine:
            (home := machine.folder / user).mkdir()
            (program := home / "duebook").symlink_to(DUEBOOK)
            book = home / "book.db"
            machine.run("--db", book, "add", "Café plans")
            hooks = {
                "Café plans": [program, "--db", book, "prime", "--home", home, "--borrowed"],
                '"session": "s1"': [program, "hook"],
            }
            env = machine.env | quiet | {"PATH": f"{pwsh.parent}{os.pathsep}{machine.env['PATH']}"}
            env["DOTNET_ROOT"] = str(pwsh.parents[1] / "lib" / "dotnet")
            for wanted, words in hooks.items():
                line = powershell_line([str(word) for word in words])
                command = [pwsh, "-NoProfile", "-NonInteractive", "-Command", line]
                done = subprocess.run(
                    command,
                    input=json.dumps(CALL),
                    env=env,
                    cwd=home,
                    capture_output=True,
                    text=True,
                )
                holds = wanted in done.stdout and HOOK_COMMAND.fullmatch(line)
                failures += not holds
                print(f"ok    {line}" if holds else f"FAIL  {line}\n{done.stdout}{done.stderr}")
    sys.exit(bool(failures))


if __name__ == "__main__":
    main()
