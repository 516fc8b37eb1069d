"""`./dev`, the declared dependencies, and what running the tests may install."""

import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from tests.support.machine import ROOT

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
DEV = (ROOT / "dev").read_text("utf-8")


def lint_as_dev(source):
    command = [Path(sys.executable).with_name("ruff"), "check", "--stdin-filename", "dev"]
    return subprocess.run(command, input=source, cwd=ROOT, capture_output=True, text=True)


def test_dev_is_held_to_what_python_3_9_can_load():
    assert lint_as_dev(DEV).returncode == 0
    assert "FA102" in lint_as_dev(DEV.replace("from __future__ import annotations", "")).stdout
    assert "Python 3.9" in lint_as_dev(DEV + "match 1:\n    case 1:\n        pass\n").stdout


def test_dev_tells_an_old_python_which_version_it_needs():
    script = (
        "import runpy, sys, venv; sys.version_info = (3, 9, 6); sys.modules['tomllib'] = None;"
        "runpy.run_path('dev', run_name='__main__')"
    )
    done = subprocess.run([sys.executable, "-c", script], cwd=ROOT, capture_output=True, text=True)
    needed = PROJECT["requires-python"].removeprefix(">=")
    assert (done.returncode, done.stderr) == (1, f"duebook needs Python {needed} or later.\n")


def test_every_dependency_has_a_lower_bound():
    extras = [name for extra in PROJECT["optional-dependencies"].values() for name in extra]
    unbounded = [name for name in PROJECT["dependencies"] + extras if ">=" not in name]
    assert unbounded == ["duebook[postgres]"]


@pytest.fixture
def run_without_dbus(tmp_path):
    """Runs Python where dbus is missing, and `apt-get` and `sudo` only echo their call."""
    present = ("chromium", "initdb", "dunst", "Xvfb", "bwrap", "firefox-esr", "caddy", "faketime")
    for name in ("apt-get", "sudo", "env", *present):
        (tmp_path / name).write_text(f'#!/bin/sh\necho "CALLED {name} $*"\n')
        (tmp_path / name).chmod(0o755)

    def run(*arguments, **env):
        return subprocess.run(
            [sys.executable, *arguments],
            cwd=ROOT,
            env={"PATH": str(tmp_path), **env},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        ).stdout

    return run


def test_the_installer_says_what_and_why_before_it_asks_for_root(run_without_dbus):
    before, _, after = run_without_dbus("-m", "tests.support.programs").partition("CALLED")
    assert "dbus: reminders are tested" in before
    assert "needs root" in before
    assert "install --yes --no-install-recommends dbus\n" in after
    assert "Still missing: dbus." in after


@pytest.mark.parametrize(("ci", "outcome"), [("", "1 skipped"), ("1", "1 error")])
def test_pytest_alone_installs_nothing(run_without_dbus, ci, outcome):
    test = "tests/web/test_live.py::test_a_reminder_rings_once_however_many_servers_run[sqlite]"
    output = run_without_dbus("-m", "pytest", "-s", "-p", "no:cacheprovider", test, CI=ci)
    assert "CALLED" not in output
    assert "dbus is missing" in output
    assert outcome in output
