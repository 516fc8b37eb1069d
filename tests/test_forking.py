"""A forked `duebook` behaves as the executable does."""

import signal
import subprocess

import psutil

from tests.support.machine import DUEBOOK


def test_a_fork_has_the_same_output_status_folder_and_zone(laptop, forks, monkeypatch):
    shop = laptop.repository("shop")
    laptop.run("add", "Écrire", "--due", "2099-01-05T10:00Z", cwd=shop)

    def outcomes():
        options = {"cwd": shop, "env": laptop.env | {"TZ": "Asia/Tokyo"}, "capture_output": True}
        commands = (["list"], ["done", "t9"], ["lsit"])
        ran = (subprocess.run([DUEBOOK, *command], **options) for command in commands)
        return [(each.returncode, each.stdout, each.stderr) for each in ran]

    monkeypatch.setattr(forks, "is_on", True)
    forked = outcomes()
    monkeypatch.setattr(forks, "is_on", False)
    assert forked == outcomes()
    assert [status for status, _, _ in forked] == [0, 1, 2]
    assert b"19:00" in forked[0][1]


def test_a_fork_is_a_child_that_signals_reach(laptop, forks, monkeypatch):
    monkeypatch.setattr(forks, "is_on", True)
    server = laptop.spawn(DUEBOOK, "mcp", stdin=subprocess.PIPE)
    process = psutil.Process(server.pid)
    assert process.parent() == psutil.Process()
    assert process.cmdline()[-1].endswith("fork_server.py")
    server.kill()
    assert server.wait() == -signal.SIGKILL
