"""What a run prints: a line for each event and, in a terminal, a live line for each agent."""

import os
import shutil
import sys
import threading
import time
from collections.abc import Sequence
from contextlib import suppress

import click
from apsw.unicode import text_width_substr

from duebook.common.text import one_line, paragraphs, shorten
from duebook.work.worker import Worker


class Display:
    def __init__(self) -> None:
        self._is_live = sys.stdout.isatty() and os.environ.get("TERM") != "dumb"
        self._lines: list[str] = []
        self._drawing = threading.Lock()

    def say(self, text: str) -> None:
        with self._drawing:
            safe = paragraphs(text[:10_000], "line").replace("\n", "\n    ")
            self._draw(f"{time.strftime('%H:%M:%S')}  {safe}\n", self._lines)

    def show(self, workers: Sequence[Worker]) -> None:
        if self._is_live:
            columns, rows = shutil.get_terminal_size()
            lines = [live_line(worker, columns - 1) for worker in workers[: max(1, rows - 2)]]
            with self._drawing:
                self._draw("", lines)

    def _draw(self, above: str, lines: list[str]) -> None:
        erase = f"\r\x1b[{len(self._lines)}A\x1b[J" if self._lines else ""
        self._lines = lines
        with suppress(OSError):  # the work must be put away though the terminal has gone
            click.echo(erase + above + "".join(f"{line}\n" for line in lines), nl=False, color=True)


def live_line(worker: Worker, width: int) -> str:
    minutes, seconds = divmod(int(time.monotonic() - worker.began), 60)
    doing, items = worker.hold.phase, worker.task.checklist
    unfinished = [item for item in items if item["status"] != "completed"]
    if unfinished and doing == "working":
        item = min(unfinished, key=lambda each: each["status"] != "in_progress")
        doing = f"{len(items) - len(unfinished)}/{len(items)} {item['content']}"
    parts = [worker.task.id, shorten(worker.task.text, width // 3), f"{minutes}:{seconds:02}"]
    line = one_line("  ".join(filter(None, [*parts, worker.launcher.spend, doing[:200]])))
    return "  " + text_width_substr(line, max(1, width - 2))[1]
