import subprocess
import sys

from tests.support.machine import ROOT
from tests.support.server import Server


def test_the_example_app_is_denied_then_allowed(laptop):
    url = f"ws://127.0.0.1:{Server(laptop).port}"
    command = [sys.executable, ROOT / "examples" / "app.py", "Water the plants", url]
    first = subprocess.run(command, env=laptop.env, capture_output=True, text=True)
    assert (first.returncode, first.stdout) == (1, "")
    assert "duebook apps allow quick-add" in first.stderr
    laptop.run("apps", "allow", "quick-add")
    output = subprocess.check_output(command, env=laptop.env, text=True)
    assert output == "Filed into In progress.\n[t1] Water the plants\n"
