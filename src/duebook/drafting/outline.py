"""The prose and the lists of one turn."""

import re
from collections.abc import Iterator

from msgspec import Struct

from duebook.common.text import one_line
from duebook.drafting.phrases import FINISHED, NAMED_PLAN, TO_DO, is_action

TICKS = "☑☒✅✔✓"
SIGN = f"[☐□◻◼{TICKS}]"
ITEM = re.compile(
    r"[ \t]*(?:[-*+–][ \t]|[•◦●▪]|(?P<number>\d{1,3})(?:[.)][ \t]|[、）]|\.(?=[^\d\s]))"
    rf"|(?=\[[ xX]\] |{SIGN}))[ \t]*(?:\[(?P<mark>[ xX~>/-])\]|(?P<sign>{SIGN}))?(?P<text>.*)"
)
HEADING = re.compile(r"#{1,6} (.*)|\*\*([^*]+)\*\* ?[:：]?$")
NUMBERED_HEADING = re.compile(r"(?:(?:step|étape) )?(\d{1,3}) ?[.:)、] ?(.+)", re.I)
TABLE_RULE = re.compile(r"\|[-:| ]+")
SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。！？；])")


class OutlineItem(Struct):
    text: str
    line: str
    number: int | None = None
    ticked: bool | None = None
    """None where there is no box."""
    below: list[str] = []


class Listing(Struct):
    lead: str
    """The sentence just above it, unless its heading is nearer."""
    heading: str
    items: list[OutlineItem]


def unmarked(text: str) -> str:
    return one_line(text.replace("**", "").replace("’", "'"))


def outline(text: str) -> Iterator[str | Listing]:
    """Each sentence and each list, in order, leaving out code and quoted replies."""
    lead = heading = ""
    listing: Listing | None = None
    depth, fence = 0, ""
    for line in re.sub("[\xa0\u202f\u3000]", " ", text).splitlines():
        bare = line.strip()
        if bare.startswith("```") and bare.count("```") == 1:
            fence = "" if fence else bare
        if fence not in ("", "```markdown", "```md") or not bare or bare.startswith(("```", ">")):
            continue
        if TABLE_RULE.fullmatch(bare):
            if listing and listing.items:  # the row above names the columns
                listing.lead = f"{lead[-200:]} {listing.items.pop().line}"
            continue
        indent = len(line) - len(line.lstrip())
        item, title = _item(line), HEADING.match(bare)
        is_below = listing and listing.items and not title and indent > depth + 1
        if listing and is_below and not (item and item.ticked is not None):
            listing.items[-1].below.append(bare)
            continue
        if title and (numbered := NUMBERED_HEADING.match(unmarked(title[1] or title[2]))):
            item, indent = OutlineItem(numbered[2], bare, int(numbered[1])), -2
        if not item and not title and _lost_its_bullet(bare, lead, listing):
            item = OutlineItem(unmarked(bare), bare)
        if listing and not item:
            yield listing
            listing, heading = None, ""
        if item:
            listing = listing or Listing(lead, heading, [])
            listing.items.append(item)
            depth = depth if is_below else indent
        elif title:
            lead, heading = "", unmarked(title[1] or title[2])
        else:
            sentences = [each for each in SENTENCE_END.split(unmarked(bare)) if each]
            yield from sentences
            lead = sentences[-1] if sentences else lead
    if listing:
        yield listing


def _lost_its_bullet(line: str, lead: str, listing: Listing | None) -> bool:
    """A list copied from a web page is bare lines, below the sentence that announces it."""
    if len(line) > 200 or line.endswith((":", "：", "?", "？")):
        return False
    if listing and listing.items:
        is_bare = not ITEM.match(last := listing.items[-1].line) and last[0] not in "#*|"
        return is_bare and (is_action(line) or not line.endswith((".", "!", "。")))
    is_announced = lead.endswith((":", "：")) and (TO_DO.search(lead) or NAMED_PLAN.search(lead))
    return bool(is_announced) and is_action(line)


def _item(line: str) -> OutlineItem | None:
    if line.startswith("|"):
        cells = [unmarked(cell) for cell in line.split("|")]
        text = next(filter(is_action, cells), max(cells, key=len))
        is_done = any(FINISHED.fullmatch(cell) or "✅" in cell for cell in cells)
        return OutlineItem(text, line, ticked=is_done or None) if text else None
    match = ITEM.match(line)
    if not match or not (text := unmarked(match["text"])):
        return None
    mark = "x" if text.startswith("~~") or text.endswith("✅") else match["mark"] or match["sign"]
    number = int(match["number"]) if match["number"] else None
    return OutlineItem(text, line.strip(), number, mark in f"xX-{TICKS}" if mark else None)
