"""Ending a program with all that it started."""

import subprocess
import sys

import psutil
import pytest
from msgspec import structs

from duebook.common import processes
from duebook.common.processes import Identity, Program, end_processes, run_program

SCATTER = """
import subprocess, sys, time
stubborn = "import signal as s, time; s.signal(15, s.SIG_IGN); print(flush=True); time.sleep(99)"
for options in ({}, {"env": {}}, {"start_new_session": True}):
    child = subprocess.Popen([sys.executable, "-c", stubborn], stdout=subprocess.PIPE, **options)
    child.stdout.readline()
    print(child.pid, end=" ")
print(flush=True)
time.sleep(float(sys.argv[1]))
"""


def alive(pids):
    running = [psutil.Process(pid) for pid in pids if psutil.pid_exists(pid)]
    return [each.pid for each in running if each.status() != psutil.STATUS_ZOMBIE]


@pytest.fixture(autouse=True)
def short_grace(monkeypatch):
    monkeypatch.setattr(processes, "GRACE_SECONDS", 0)


def test_a_program_is_given_its_input_and_its_output_is_kept():
    done = run_program("cat; echo no >&2; exit 3", seconds=60, stdin=b"yes")
    assert (done.returncode, done.stdout, done.stderr) == (3, b"yes", b"no\n")


def test_the_time_limit_ends_a_child_that_holds_the_output_open():
    with pytest.raises(subprocess.TimeoutExpired) as raised:
        run_program("sleep 99 & echo $!", seconds=1)
    assert alive([int(raised.value.stdout)]) == []


@pytest.mark.parametrize("stays", [0, 99], ids=["parent gone", "parent there"])
def test_descendants_end_though_they_hide_and_ignore_the_request(stays):
    with Program([sys.executable, "-c", SCATTER, str(stays)]) as program:
        pids = list(map(int, program.process.stdout.readline().split()))
        assert len(alive(pids)) == 3
        if not stays:
            program.process.wait()
    assert alive(pids) == []


def test_a_kept_identity_finds_the_program_and_not_a_namesake():
    with Program(["sleep", "99"]) as program:
        kept = program.identify()
        namesake = structs.replace(kept, mark=Identity().mark, created=kept.created - 1)
        assert end_processes(namesake) == 0
        assert end_processes(structs.replace(kept, mark=Identity().mark)) == 1
