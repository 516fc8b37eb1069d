"""Notifications on the desktop of the machine that the server runs on."""

import asyncio
import logging
import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from duebook.notifications.wording import Message

if TYPE_CHECKING:
    from desktop_notifier import DesktopNotifier

BUS_VARIABLE = "DBUS_SESSION_BUS_ADDRESS"
MAC_SCRIPT = "on run argv\ndisplay notification (item 2 of argv) with title (item 1 of argv)\nend"
PATIENCE_SECONDS = 30

log = logging.getLogger(__name__)
_sender = ThreadPoolExecutor(1)


def has_desktop() -> bool:
    if sys.platform != "linux":
        return True
    # Some MCP clients start their servers without the variable.
    if os.access(usual := Path(f"/run/user/{os.getuid()}/bus"), os.W_OK):
        os.environ.setdefault(BUS_VARIABLE, f"unix:path={usual}")
    return os.environ.get(BUS_VARIABLE, "disabled:") != "disabled:"


def notify_later(what: str, messages: list[Message]) -> None:
    def notify_or_warn() -> None:
        try:
            notify(messages)
        except Exception as error:
            log.warning("%s is on the board only: no desktop notification (%r).", what, error)

    if messages:
        _sender.submit(notify_or_warn)


def notify(messages: list[Message]) -> None:
    """Desktops read markup in a body, so users' text goes in titles."""
    if not has_desktop():
        raise OSError("there is no desktop session")
    if sys.platform == "darwin":  # its notification centre serves only application bundles
        for message in messages:
            command = ["osascript", "-e", MAC_SCRIPT, "--", *message]
            subprocess.run(command, check=True, capture_output=True, timeout=PATIENCE_SECONDS)
    else:
        asyncio.run_coroutine_threadsafe(_send(messages), _loop()).result(PATIENCE_SECONDS)


async def _send(messages: list[Message]) -> None:
    for title, body in messages:
        shown = asyncio.Event()
        await _notifier().send(title, body, on_dispatched=shown.set)
        if not shown.is_set():
            raise OSError("no notification service answered")


@cache
def _loop() -> asyncio.AbstractEventLoop:
    """The notifier keeps its connection, which belongs to one loop."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, daemon=True).start()
    return loop


@cache
def _notifier() -> "DesktopNotifier":
    from desktop_notifier import DesktopNotifier

    logging.getLogger("desktop_notifier").setLevel(logging.ERROR)  # it would log a traceback
    return DesktopNotifier("duebook", app_icon=None)
