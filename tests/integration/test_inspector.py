import subprocess
import sys

from tests.support.machine import ROOT
from tests.support.programs import require


def test_a_plan_is_filed_ticked_and_reordered_in_the_mcp_inspector_with_no_server():
    for program in ("chromium", "bubblewrap", "inspector"):
        require(program)
    command = [sys.executable, "-m", "scripts.inspector", "stdio"]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "stdio: the book agrees" in done.stdout
