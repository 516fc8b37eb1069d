import re
import shutil
import subprocess
import sys

import pytest

from scripts.reference import pages
from tests.support import story
from tests.support.machine import ROOT


def test_the_references_match_the_code():
    for path, text in pages().items():
        assert path.read_text("utf-8") == text, "run ./dev reference"


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text("utf-8"), flags=re.MULTILINE | re.DOTALL)


def anchors(page):
    """The fragments that GitHub gives a page's headings."""
    headings = re.findall(r"^#+ (.+)", prose(page), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def test_every_link_leads_to_a_file_and_to_one_heading():
    broken = []
    for page in (*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")):
        for link in re.findall(r"\]\((?!\w+:)([^)]+)\)", prose(page)):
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


def without_clock(lines):
    return {re.sub(r"^\d\d:\d\d:\d\d", "", line) for line in lines}


@pytest.mark.skipif(not shutil.which("make"), reason="the story's check is `make test`")
def test_the_readmes_commands_print_what_it_shows(laptop):
    shop = story.open_shop(laptop)
    for arguments, shown in story.readme_commands():
        printed = story.run(laptop, shop, arguments).splitlines()
        assert without_clock(shown) <= without_clock(printed), arguments
    assert "duebook" in (laptop.home / ".claude.json").read_text()
    assert not (shop / "basket.py").exists()
    laptop.git(shop, "merge", "duebook/plan/Coupons")
    assert {"codes.py", "basket.py"} <= {path.name for path in shop.iterdir()}


def test_the_python_pages_example_works(laptop):
    example = re.search(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text("utf-8"), re.S)
    command = [sys.executable, "-c", example[1]]
    assert (
        subprocess.check_output(command, env=laptop.env, cwd=laptop.home, text=True)
        == "t2 Publish\n"
    )
