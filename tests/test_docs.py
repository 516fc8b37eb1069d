import re

from tasks.reference import pages
from tests.support.machine import ROOT


def test_the_references_match_the_code():
    for path, text in pages().items():
        assert path.read_text("utf-8") == text, "run ./dev reference"


def test_links_between_pages_lead_somewhere():
    for page in (*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")):
        for target in re.findall(r"\]\((?!\w+:|#)([^)#]+)", page.read_text("utf-8")):
            assert (page.parent / target).exists(), f"{page.name}: {target}"
