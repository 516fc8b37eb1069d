import re
import shlex
import subprocess
import sys

from scripts.reference import pages
from tests.support.machine import ROOT


def test_the_references_match_the_code():
    for path, text in pages().items():
        assert path.read_text("utf-8") == text, "run ./dev reference"


def test_links_between_pages_lead_somewhere():
    for page in (*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")):
        for target in re.findall(r"\]\((?!\w+:|#)([^)#]+)", page.read_text("utf-8")):
            assert (page.parent / target).exists(), f"{page.name}: {target}"


def test_the_readmes_commands_work(laptop):
    readme = (ROOT / "README.md").read_text("utf-8")
    shop = laptop.repository("shop")
    commands = re.findall(r"^(?:\$ )?duebook ([^#\n]+)", readme, re.MULTILINE)
    commands.insert(commands.index('answer t2 "The second one"'), "ask t2 Which? --session agent")
    said = {words[0]: laptop.run(*words, cwd=shop) for words in map(shlex.split, commands)}
    assert "duebook" in (laptop.home / ".claude.json").read_text()
    assert "Cut the CSS tokens" in said["list"]
    assert "Retro" in said["undo"]
    assert "Draw three mockups" in said["report"]


def test_the_python_pages_example_works(laptop):
    example = re.search(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text("utf-8"), re.S)
    command = [sys.executable, "-c", example[1]]
    assert (
        subprocess.check_output(command, env=laptop.env, cwd=laptop.home, text=True)
        == "t2 Publish\n"
    )
