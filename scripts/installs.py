"""Check duebook as users install it: from a wheel, from a git URL, and through uvx.

    ./dev installs [PYTHON ...]

Each Python is a path or a version, as uv takes it. The git URL is this clone's last commit.
"""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

from mcp import StdioServerParameters

from benchmarks.harness import scratch_machine
from tests.support import programs
from tests.support.machine import ROOT

UV = Path(sys.executable).with_name("uv")
GIT_URL = f"git+{ROOT.as_uri()}"
TESTS = [
    "tests/board/test_whole_loop.py::test_ask_answer_steer_submit_reject_redo_approve_report",
    "tests/board/test_chat.py::test_the_person_answers_and_approves_in_the_inbox_or_the_list",
    "tests/sync/test_keeping_in_step.py::test_an_agents_writes_go_out_and_others_come_in_while_it_works",
    "tests/test_docs.py::test_the_readmes_commands_print_what_it_shows",
]
"""Between them they file a plan, use the board and the chat's page, sync, and run `work`."""


def uv(*arguments: str | Path) -> None:
    subprocess.run([UV, "--quiet", *arguments], cwd=ROOT, check=True)


def check_install(python: str, source: str | Path, folder: Path) -> None:
    uv("venv", "--clear", "--python", python, folder)
    uv("pip", "install", "--python", folder, source)
    env = {**os.environ, "TESTED_PROGRAM": str(folder / "bin" / "duebook"), "COLD_START": "1"}
    command = [sys.executable, "-m", "pytest", "--quiet", "-k", "not postgres", *TESTS]
    subprocess.run(command, cwd=ROOT, env=env | {"CI": "1"}, check=True)


def check_uvx(python: str) -> None:
    """The entry that `connect` writes must still start when uv's cache is gone."""
    with scratch_machine() as machine:
        cache = machine.folder / "cache"
        options = ["--quiet", "--cache-dir", cache, "--python", python, "--from", GIT_URL]
        # uv keeps this shell's settings for the registry, and duebook gets only the scratch home.
        scratch = ["env", "-i", *(f"{name}={value}" for name, value in machine.env.items())]
        connect = ["sh", "-c", 'exec "$@" "$(command -v duebook)" connect claude-code', "sh"]
        uv("tool", "run", *options, *connect, *scratch)
        shutil.rmtree(cache)
        entry = json.loads((machine.home / ".claude.json").read_text())["mcpServers"]["duebook"]
        agent = machine.connect(StdioServerParameters(**entry | {"env": machine.env}))
        assert "t1" in agent.call("backlog_add", tasks=[{"text": "Still here"}])


def main() -> None:
    programs.install("chromium")
    with scratch_machine() as machine:
        uv("build", "--out-dir", machine.folder)  # by way of the source archive
        (wheel,) = machine.folder.glob("*.whl")
        for python in sys.argv[1:] or [sys.executable]:
            for name, source in (("a wheel", wheel), ("a git URL", GIT_URL)):
                check_install(python, source, machine.folder / "installed")
                print(f"ok    {python}: from {name}", flush=True)
            check_uvx(python)
            print(f"ok    {python}: connected through uvx", flush=True)


if __name__ == "__main__":
    main()
