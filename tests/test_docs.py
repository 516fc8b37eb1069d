import re
import shlex
import subprocess
import sys

from scripts.reference import pages
from tests.support.machine import ROOT


def test_the_references_match_the_code():
    for path, text in pages().items():
        assert path.read_text("utf-8") == text, "run ./dev reference"


def anchors(page):
    """The fragments that GitHub gives a page's headings."""
    prose = re.sub(r"^```.*?^```", "", page.read_text("utf-8"), flags=re.MULTILINE | re.DOTALL)
    headings = re.findall(r"^#+ (.+)", prose, re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def test_every_link_leads_to_a_file_and_to_one_heading():
    broken = []
    for page in (*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")):
        for link in re.findall(r"\]\((?!\w+:)([^)]+)\)", page.read_text("utf-8")):
            path, _, anchor = link.partition("#")
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchors(target).count(anchor) != 1):
                broken.append(f"{page.name}: {link}")
    assert broken == []


def test_the_code_names_only_pages_that_exist():
    for folder in ("src", "scripts", "benchmarks", "examples"):
        for source in (*(ROOT / folder).rglob("*.py"), *(ROOT / folder).rglob("*.js")):
            for page in re.findall(r"\bdocs/[\w-]+\.md", source.read_text("utf-8")):
                assert (ROOT / page).exists(), f"{source.name}: {page}"


def test_the_readme_lists_every_page():
    contents = (ROOT / "README.md").read_text("utf-8").partition("\n## Manual\n")[2]
    listed = set(re.findall(r"\(docs/([\w-]+\.md)\)", contents))
    assert listed == {page.name for page in ROOT.glob("docs/*.md")}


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
