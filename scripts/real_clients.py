"""Run real clients against a scripted local model.

    ./dev real_clients [connect] [cd] [draft] [work] [claude-code] [codex] [gemini] [opencode]

Name groups of trials, clients, or both. The default is all of each.

Needs Linux, npm and ip. The clients are installed under .venv. They then run with a scratch home,
in a network namespace that has only loopback, so they reach no account, model or real book.
"""

import os
import subprocess
import sys

from benchmarks.harness import scratch_machine
from tests.support import draft_trials
from tests.support.client_trials import TRIALS, Trial
from tests.support.machine import ROOT
from tests.support.scripted_model import ScriptedModel
from tests.support.work_trials import WORK_TRIALS

PACKAGES = {
    "node": "24",
    "@anthropic-ai/claude-code": "2.1.358",
    "@openai/codex": "0.177.4",
    "@google/gemini-cli": "0.72.0",
    "opencode-ai": "1.19.5",
}
# Each trial is called with a `Trial`: one client, set up on a new scratch machine.
GROUPS = {
    "connect": [
        Trial.run,
    ],
    "cd": [lambda trial: trial.moves()],
    "draft": [draft_trials.as_a_plain_model, draft_trials.left_to_itself, draft_trials.failures],
    "work": WORK_TRIALS,
}
INSTALLED = ROOT / ".venv" / "real-clients"
ISOLATE = ["unshare", "--map-root-user", "--net", "--pid", "--fork", "--mount-proc", "--kill-child"]


def install() -> None:
    wanted = [f"{name}@{version}" for name, version in PACKAGES.items()]
    stamp = INSTALLED / "installed"
    if not stamp.exists() or stamp.read_text() != str(wanted):
        subprocess.run(["npm", "install", "--prefix", INSTALLED, "--no-audit", *wanted], check=True)
        stamp.write_text(str(wanted))


def main(arguments: list[str]) -> None:
    chosen = [name for name in arguments if name != "--isolated"]
    if sys.platform != "linux" or not set(chosen) <= {*GROUPS, *TRIALS}:
        sys.exit(__doc__)
    if "--isolated" not in arguments:
        install()
        again = [sys.executable, "-m", "scripts.real_clients", "--isolated", *chosen]
        sys.exit(subprocess.call([*ISOLATE, *again]))
    if os.getpid() != 1:
        sys.exit("Not in a namespace of its own, so no client was started.")
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    os.environ["PATH"] = f"{INSTALLED}/node_modules/.bin:{os.environ['PATH']}"
    groups = [name for name in GROUPS if name in chosen] or GROUPS
    for key in [name for name in TRIALS if name in chosen] or TRIALS:
        for trial in (trial for group in groups for trial in GROUPS[group]):
            with scratch_machine() as machine, ScriptedModel() as model:
                trial(TRIALS[key](machine, model))
                model.shutdown()


if __name__ == "__main__":
    main(sys.argv[1:])
