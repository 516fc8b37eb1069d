"""The README's story, played in a small repository by a script that stands in for Codex."""

import re
import shlex
import sys

from tests.support.machine import DUEBOOK, ROOT

CODEX = """
import json, os, subprocess, sys
from pathlib import Path

def duebook(*arguments):
    subprocess.run([DUEBOOK, *arguments], check=True, stdout=subprocess.DEVNULL)

def write(module, code, test, summary):
    Path(f"{module}.py").write_text(code)
    Path(f"test_{module}.py").write_text(f"from {module} import *\\n\\nassert {test}\\n")
    duebook("done", task, "--summary", summary)

if sys.argv[1] == "exec":
    task, brief = os.environ["DUEBOOK_TASK"], sys.stdin.read()
    if task == "t1":
        code = 'def parse(code):\\n    return code.strip().upper()\\n'
        write("codes", code, 'parse(" spring10 ") == "SPRING10"', "Codes ignore case and spaces.")
    elif "Only the best one" in brief:
        code = "def total(cents, coupons):\\n    return cents - max(coupons, default=0)\\n"
        write("basket", code, "total(900, [100, 200]) == 700", "The best coupon is applied.")
    else:
        options = ["--option", "Yes, add them up", "--option", "Only the best one"]
        duebook("ask", task, "Can two coupons be combined?", *options)
    print(json.dumps({"type": "turn.completed"}))
"""
MAKEFILE = f"""test:
\tfor test in $(wildcard test_*.py); do {sys.executable} -B $$test || exit; done
"""


def readme_commands():
    """Each `duebook` command of the README, with the lines of output that are shown below it."""
    readme = (ROOT / "README.md").read_text("utf-8")
    for block in re.findall(r"^```\w+\n(.*?)^```", readme, re.MULTILINE | re.DOTALL):
        for typed in re.split(r"^(?:\$ |(?=duebook ))", block, flags=re.MULTILINE)[1:]:
            command, *shown = typed.splitlines()
            program, *arguments = shlex.split(command, comments=True)
            if program == "duebook":
                yield arguments, shown


def open_shop(machine):
    """The story's repository. The stand-in comes first on the machine's PATH."""
    programs = machine.folder / "stand-ins"
    programs.mkdir()
    (programs / "codex").write_text(f"#!{sys.executable} -IS\nDUEBOOK = {DUEBOOK!r}{CODEX}")
    (programs / "codex").chmod(0o755)
    machine.env["PATH"] = f"{programs}:{machine.env['PATH']}"
    shop = machine.repository("shop")
    (shop / "Makefile").write_text(MAKEFILE)
    machine.git(shop, "add", "Makefile")
    machine.git(shop, "commit", "-m", "Start the shop")
    return shop


def run(machine, shop, arguments):
    """One command of the README. With no terminal, `work` needs the yes that it would ask for."""
    return machine.run(*arguments, *["--yes"] * (arguments[0] == "work"), cwd=shop)
