"""Check the phone's notifications against a real ntfy server on loopback.

    ./dev ntfy

ntfy is installed from conda-forge, under .venv.
"""

import json
import subprocess
import sys
import time
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from urllib.request import urlopen

from benchmarks.harness import scratch_machine
from tests.support.postgres import free_port
from tests.support.programs import from_conda_forge
from tests.support.waiting import eventually


def main() -> None:
    ntfy, address = from_conda_forge("ntfy", "ntfy"), f"127.0.0.1:{free_port()}"
    topic = f"http://{address}/a-topic-for-this-check"

    def messages(*, scheduled: bool) -> list[dict] | None:
        with suppress(OSError), urlopen(f"{topic}/json?poll=1&scheduled={scheduled:d}") as reply:
            return [each for each in map(json.loads, reply) if each["event"] == "message"]
        return None

    def expect(what: str, wanted: list[str], *, scheduled: bool = True) -> None:
        def titles() -> list[str]:
            found = messages(scheduled=scheduled) or []
            return sorted(each["message"].partition("\n")[0] for each in found)

        eventually(titles, sorted(wanted))
        print(f"ok    {what}", flush=True)

    with scratch_machine() as machine:
        cache = machine.folder / "cache.db"
        options = ["--listen-http", address, "--cache-file", cache, "--config", "/dev/null"]
        options += ["--visitor-request-limit-exempt-hosts", "127.0.0.1"]  # this asks often
        machine.spawn(ntfy, "serve", *options, stderr=subprocess.DEVNULL)
        eventually(lambda: messages(scheduled=False) is not None)
        machine.env["DUEBOOK_NOTIFY_URL"] = topic

        machine.run("agenda", "add", "Revue 评审", "+2d", "--remind", 10)
        machine.run("agenda", "add", "Too far ahead", "+5d", "--remind", 10)
        expect("a reminder within three days is scheduled", ["Revue 评审"])
        machine.run("agenda", "edit", "e1", "--title", "Review", "--start", "+1d")
        expect("an edit replaces it", ["Review"])
        ahead = (messages(scheduled=True) or [])[0]["time"] - time.time()
        if not 0 < ahead < 86400:
            sys.exit(f"FAIL  it would ring in {ahead:.0f} s")
        machine.run("agenda", "remove", "e1")
        expect("removing the event cancels it", [])

        start = (datetime.now(UTC) + timedelta(seconds=80)).replace(microsecond=0)
        machine.run("agenda", "add", "Soon", start.isoformat(), "--remind", 1)
        expect("it rings with no duebook process running", ["Soon"], scheduled=False)
        machine.run("add", "Pick one")
        agent = machine.agent()
        agent.call("backlog_update", ops=[{"op": "ask", "task": "t1", "text": "gzip?"}])
        expect("an agent's question arrives, and nothing twice", ["Soon", "t1 Pick one: gzip?"])
        machine.run("doctor", "--send-test")
        expect("doctor sends a test", ["Soon", "t1 Pick one: gzip?", "duebook"])


if __name__ == "__main__":
    main()
