"""What the benchmarks share: a bare stdio client, timing, scratch books and tables."""

import json
import os
import statistics
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import psutil

from tests.support.machine import Machine

DESCRIPTION = "Read the input, cover the empty case, bring the manual up to date and add a test."


class Wire:
    """One MCP server over stdio. It times the round trip and none of the client's own work.

    With `roots` the client declares them, and answers that it works in `cwd`.
    """

    def __init__(self, command, cwd, env, *, roots=False):
        self._roots = [{"uri": Path(cwd).as_uri()}] if roots else []
        declared = {"roots": {"listChanged": True}} if roots else {}
        began = time.perf_counter()
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        self.process = subprocess.Popen(list(map(str, command)), cwd=cwd, env=env, **pipes)
        self.waited_ms = 0.0
        self._last_id = self.last_bytes = 0
        info = {"name": "benchmark", "version": "1"}
        self.request(
            "initialize", protocolVersion="2025-06-18", capabilities=declared, clientInfo=info
        )
        self._send({"method": "notifications/initialized"})
        self.tools = self.request("tools/list")["tools"]
        self.start_ms = (time.perf_counter() - began) * 1000

    def _send(self, message):
        line = json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n"
        began = time.perf_counter()
        self.process.stdin.write(line)
        self.process.stdin.flush()
        return began

    def request(self, method, **params):
        self._last_id += 1
        began = self._send({"id": self._last_id, "method": method, "params": params})
        for line in self.process.stdout:
            ended = time.perf_counter()
            message = json.loads(line) if line.startswith(b"{") else {}
            if "method" in message and "id" in message:  # one peer asks for roots regardless
                self._send({"id": message["id"], "result": {"roots": self._roots}})
            elif message.get("id") == self._last_id:
                self.waited_ms += (ended - began) * 1000
                self.last_bytes = len(line)
                return message["result"]
        raise RuntimeError("The server ended.")

    def call(self, tool, expect, /, **arguments):
        """The reply's text. A reply counts only if it holds `expect`."""
        result = self.request("tools/call", name=tool, arguments=arguments)
        text = "\n".join(block["text"] for block in result["content"])
        if result.get("isError") or expect not in text:
            raise RuntimeError(f"{tool}: {text[:300]}")
        return text

    def time(self, action, *arguments):
        """Milliseconds that `action(self, ...)` spends waiting for the server."""
        self.waited_ms = 0.0
        action(self, *arguments)
        return self.waited_ms

    def memory_mib(self):
        process = psutil.Process(self.process.pid)
        return sum(p.memory_info().rss for p in (process, *process.children(True))) / 2**20

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for child in psutil.Process(self.process.pid).children(True):
            child.kill()
        self.process.kill()
        self.process.communicate()


def median_ms(action, repeats):
    """The median time of `action(n)`, for each n below `repeats`."""
    times = []
    for n in range(repeats):
        began = time.perf_counter()
        action(n)
        times.append((time.perf_counter() - began) * 1000)
    return statistics.median(times)


@contextmanager
def scratch_machine(address=None):
    with tempfile.TemporaryDirectory(prefix="duebook-bench-") as name:
        folder = Path(name)
        with Machine(folder, address or str(folder / "book.db")) as machine:
            yield machine
        os.sync()


def title(number):
    return f"Tidy part {number} of the parser"


def fill(book, count, done=0):
    """File `count` tasks in steps of ten, and complete the first `done` of them."""
    for start in range(0, count, 200):
        numbers = range(start, min(count, start + 200))
        tasks = [
            {
                "text": title(n),
                "group": f"Step {n // 10}",
                "description": DESCRIPTION,
            }
            for n in numbers
        ]
        ids = book.add(tasks).ids
        if finished := ids[: max(0, done - start)]:
            book.update([{"op": "complete", "task": task_id} for task_id in finished])


def print_table(heading, rows):
    """Markdown, with figures to three significant digits."""

    def cell(value):
        if not isinstance(value, float):
            return f"{value:,}" if isinstance(value, int) else str(value)
        if value >= 100:
            return f"{value:,.0f}"
        return f"{value:.1f}" if value >= 10 else f"{value:.2f}"

    for row in (heading, ["---"] + ["--:"] * (len(heading) - 1), *rows):
        print(f"| {' | '.join(map(cell, row))} |")
    print()
