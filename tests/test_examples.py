import os
import re
import subprocess
import sys
from pathlib import Path

from tests.support.databases import on_sqlite
from tests.support.machine import ROOT


def run_example(machine, python, name):
    env = {**machine.env, "PATH": f"{Path(python).parent}{os.pathsep}{machine.env['PATH']}"}
    command = [python, ROOT / "examples" / name]
    return subprocess.check_output(command, env=env, cwd=machine.home, encoding="utf-8")


def test_the_plan_example_files_ticks_and_moves(laptop):
    output = run_example(laptop, sys.executable, "file_a_plan.py")
    assert "3 of 3 change(s) applied." in output
    assert (
        "[t1] Draw three mockups (done)\n[t2] Choose one together (done)\n"
        "Step: Step 2 · Build\n[t4] Cut the CSS tokens\n[t3] List the missing icons\n"
    ) in output


@on_sqlite
def test_a_real_plan_is_filed_in_one_call(machine, samples):
    tasks, step = [], None
    for line in (samples / "markdown" / "speckit-zh.tasks.md").read_text("utf-8").splitlines():
        if line.startswith("## "):
            step = line[3:].strip()
        elif match := re.match(r"- \[.\] (.+)", line):
            tasks.append({"text": match[1].strip(), "group": step})
    reply = machine.agent().call("backlog_add", tasks=tasks, list="Plan", create_list=True)
    assert reply.startswith('Filed 75 tasks into "Plan"')
    assert [{"text": t["text"], "group": t["group"]} for t in machine.json("list")] == tasks
