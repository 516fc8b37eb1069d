"""The programs that tests start. `./dev test` runs this module to install the missing ones."""

import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

IS_ROOT = hasattr(os, "geteuid") and os.geteuid() == 0
PURPOSES = {
    "postgresql": "the storage tests start a throw-away PostgreSQL server",
    "chromium": "the board is tested in a real browser",
    "dbus": "reminders are tested on a private desktop message bus",
}
"""Why the tests need each Debian package."""


def postgres_folder():
    """The folder of PostgreSQL's server programs, or None."""
    found = [*sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb")), shutil.which("initdb")]
    return next((Path(path).parent for path in found if path), None)


def chromium_path():
    """The system's own browser, else the one that Playwright downloaded, else None."""
    if found := shutil.which("chromium") or shutil.which("google-chrome"):
        return found
    with sync_playwright() as playwright:
        return shutil.which(playwright.chromium.executable_path)


FINDERS = {
    "postgresql": postgres_folder,
    "chromium": chromium_path,
    "dbus": lambda: shutil.which("dbus-daemon"),
}


def require(package):
    """Skip a test whose program is missing. In CI, where nothing may skip, fail it."""
    if FINDERS[package]():
        return
    message = f"{package} is missing: {PURPOSES[package]}. Install it, or run ./dev test."
    if os.environ.get("CI"):
        pytest.fail(message)
    pytest.skip(message)


def install(*packages):
    """Install those of the packages that are missing, and say first what and why."""
    missing = [package for package in packages if not FINDERS[package]()]
    if not missing:
        return
    _say("These programs are missing:")
    for package in missing:
        _say(f"  {package}: {PURPOSES[package]}")
    if shutil.which("apt-get") and (IS_ROOT or shutil.which("sudo")):
        _apt_install(missing)
    if "chromium" in missing and not chromium_path():
        _say("Downloading Playwright's Chromium, which needs no root.")
        subprocess.run([sys.executable, "-m", "playwright", "install", "chromium"], check=False)
    if left := [package for package in missing if not FINDERS[package]()]:
        _say(f"Still missing: {', '.join(left)}. Use your system's package manager to install.")


def _apt_install(packages):
    sudo = []
    if not IS_ROOT:
        sudo = ["sudo"] if sys.stdin.isatty() else ["sudo", "--non-interactive"]
    apt_get = [*sudo, "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"]
    commands = [
        [*apt_get, "update"],
        [*apt_get, "install", "--yes", "--no-install-recommends", *packages],
    ]
    _say("Installing them needs root. To go without them, press Ctrl+C and run pytest alone.")
    for command in commands:
        _say(f"  {shlex.join(command)}")
    for command in commands:
        subprocess.run(command, check=False)


def _say(line):
    print(line, file=sys.stderr, flush=True)


if __name__ == "__main__":
    try:
        install(*PURPOSES)
    except KeyboardInterrupt:
        sys.exit("\nStopped.")
