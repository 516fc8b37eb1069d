"""However a test run ends, it leaves no process and no file."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from tests.support.forking import is_alive
from tests.support.machine import ROOT
from tests.support.waiting import eventually

HANGS = """
import json, os, subprocess, tempfile, time

def test_with_a_daemon():
    stubborn = "trap '' TERM INT; sleep 600 >&- & echo $!"
    daemon = subprocess.check_output(["/bin/sh", "-c", stubborn], env={}, start_new_session=True)
    facts = {"test": os.getpid(), "daemon": int(daemon), "folder": tempfile.gettempdir()}
    with open("facts", "w") as file:
        print(json.dumps(facts), file=file)
    time.sleep(600)
"""
IN_A_WORKER = ["-p", "xdist", "--numprocesses=1", "--max-worker-restart=0"]


@pytest.mark.parametrize(
    ("victim", "sent", "options"),
    [
        ("pytest", signal.SIGKILL, []),
        ("pytest", signal.SIGKILL, IN_A_WORKER),
        ("test", signal.SIGKILL, IN_A_WORKER),
        ("group", signal.SIGTERM, []),
        ("group", signal.SIGINT, []),
    ],
    ids=["killed", "killed above a worker", "worker killed", "terminated", "Ctrl+C"],
)
def test_an_ended_run_leaves_nothing_and_harms_nothing_else(laptop, victim, sent, options):
    (laptop.home / "test_hangs.py").write_text(HANGS)
    (told := laptop.home / "facts").touch()
    bystander = laptop.spawn("sleep", 600)
    run = laptop.spawn(
        *("env", "--default-signal", sys.executable, "-m", "pytest"),
        *("-p", "tests.support.watchdog", *options),
        env={"PYTHONPATH": str(ROOT), "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"},
        stdout=subprocess.DEVNULL,
        start_new_session=True,
    )
    eventually(lambda: told.read_text().endswith("\n"))
    facts = json.loads(told.read_text())
    started = [psutil.Process(pid) for pid in (run.pid, facts["test"], facts["daemon"])]
    assert Path(facts["folder"]).exists()

    os.kill({"pytest": run.pid, "group": -run.pid, **facts}[victim], sent)
    eventually(lambda: not Path(facts["folder"]).exists())
    eventually(lambda: not any(map(is_alive, started)))
    assert bystander.poll() is None
