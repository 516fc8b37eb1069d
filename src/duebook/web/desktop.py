"""Notifications on the desktop of the machine that the server runs on."""

import asyncio
import logging
import sys
from functools import cache

import anyio
from desktop_notifier import DesktopNotifier

MOST_SEPARATE_NOTIFICATIONS = 3
MAC_SCRIPT = "on run argv\ndisplay notification (item 2 of argv) with title (item 1 of argv)\nend"

log = logging.getLogger(__name__)


async def notify(what: str, messages: list[tuple[str, str]]) -> None:
    """Show each title and body. Desktops read markup in the body, so users' text goes in titles."""
    try:
        for title, body in messages:
            await asyncio.wait_for(_show(title, body), 30)
    except Exception as error:
        log.warning("%s is on the board only: no desktop notification (%r).", what, error)


async def _show(title: str, body: str) -> None:
    if sys.platform == "darwin":  # its notification centre serves only application bundles
        await anyio.run_process(["osascript", "-e", MAC_SCRIPT, "--", title, body])
    else:
        shown = asyncio.Event()
        await _notifier().send(title, body, on_dispatched=shown.set)
        if not shown.is_set():
            raise OSError("no notification service answered")


@cache
def _notifier() -> DesktopNotifier:
    logging.getLogger("desktop_notifier").setLevel(logging.ERROR)  # it would log a traceback
    return DesktopNotifier("duebook", app_icon=None)
