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
PROSE_FENCES = ("```markdown", "```md")
"""Code blocks whose content is read like the text around them."""
HEADING_INDENT = -2
"""The indent of a numbered heading, such that even unindented lines count as below it."""


class OutlineItem(Struct):
    text: str
    line: str
    number: int | None = None
    ticked: bool | None = None
    """None where there is no box."""
    below: list[str] = []
    """The lines indented under it."""


class Listing(Struct):
    lead: str
    """The sentence that introduces the list. Empty if a heading comes between them."""
    heading: str
    items: list[OutlineItem]


def strip_markup(text: str) -> str:
    """`text` on one line, without bold marks and with plain apostrophes."""
    return one_line(text.replace("**", "").replace("’", "'"))


def outline(text: str) -> list[str | Listing]:
    """Each sentence and each list, in order, leaving out code and quoted replies."""
    reader = _Reader()
    for line in _prose_lines(text):
        reader.read_line(line)
    reader.end_list()
    return reader.blocks


def _prose_lines(text: str) -> Iterator[str]:
    """The lines that are not blank, code or a quoted reply."""
    fence = ""
    for line in re.sub("[\xa0\u202f\u3000]", " ", text).splitlines():
        stripped = line.strip()
        if stripped.startswith("```") and stripped.count("```") == 1:
            fence = "" if fence else stripped
        is_code = fence and fence not in PROSE_FENCES
        if stripped and not is_code and not stripped.startswith(("```", ">")):
            yield line


class _Reader:
    """Gathers lines into sentences and lists."""

    def __init__(self) -> None:
        self.blocks: list[str | Listing] = []
        self._lead = ""
        self._heading = ""
        self._listing: Listing | None = None
        self._list_indent = 0

    def read_line(self, line: str) -> None:
        stripped = line.strip()
        if TABLE_RULE.fullmatch(stripped):
            self._take_table_header()
            return
        indent = len(line) - len(line.lstrip())
        item = _read_item(line)
        if heading := HEADING.match(stripped):
            self._read_heading(strip_markup(heading[1] or heading[2]), stripped)
            return
        last = self._listing.items[-1] if self._listing and self._listing.items else None
        if last and indent > self._list_indent + 1:
            # A nested checkbox is a task in itself. Anything else is a detail of the item above.
            if item and item.ticked is not None:
                self._add_item(item, self._list_indent)
            else:
                last.below.append(stripped)
        elif item:
            self._add_item(item, indent)
        elif _is_item_without_bullet(stripped, self._lead, last):
            self._add_item(OutlineItem(strip_markup(stripped), stripped), indent)
        else:
            self._read_prose(stripped)

    def end_list(self) -> None:
        if self._listing:
            self.blocks.append(self._listing)
            self._listing, self._heading = None, ""

    def _take_table_header(self) -> None:
        """Move a table's header, the row above its rule, from the items to the lead."""
        if self._listing and self._listing.items:
            header = self._listing.items.pop()
            self._listing.lead = f"{self._lead[-200:]} {header.line}"

    def _read_heading(self, title: str, line: str) -> None:
        if numbered := NUMBERED_HEADING.match(title):
            self._add_item(OutlineItem(numbered[2], line, int(numbered[1])), HEADING_INDENT)
        else:
            self.end_list()
            self._lead, self._heading = "", title

    def _read_prose(self, line: str) -> None:
        self.end_list()
        sentences = [sentence for sentence in SENTENCE_END.split(strip_markup(line)) if sentence]
        self.blocks += sentences
        if sentences:
            self._lead = sentences[-1]

    def _add_item(self, item: OutlineItem, indent: int) -> None:
        if self._listing is None:
            self._listing = Listing(self._lead, self._heading, [])
            self._list_indent = indent
        elif self._listing.items:  # a table's first row keeps the indent of its header
            self._list_indent = indent
        self._listing.items.append(item)


def _is_item_without_bullet(line: str, lead: str, last: OutlineItem | None) -> bool:
    """Whether a bare line is an item, as in a list copied from a web page."""
    if len(line) > 200 or line.endswith((":", "：", "?", "？")):
        return False
    if last:
        last_is_bare = not ITEM.match(last.line) and last.line[0] not in "#*|"
        return last_is_bare and (is_action(line) or not line.endswith((".", "!", "。")))
    is_announced = lead.endswith((":", "：")) and (TO_DO.search(lead) or NAMED_PLAN.search(lead))
    return bool(is_announced) and is_action(line)


def _read_item(line: str) -> OutlineItem | None:
    if line.startswith("|"):
        return _read_table_row(line)
    match = ITEM.match(line)
    if not match or not (text := strip_markup(match["text"])):
        return None
    ticked = None
    if text.startswith("~~") or text.endswith("✅"):
        ticked = True
    elif mark := match["mark"] or match["sign"]:
        ticked = mark in f"xX-{TICKS}"
    number = int(match["number"]) if match["number"] else None
    return OutlineItem(text, line.strip(), number, ticked)


def _read_table_row(line: str) -> OutlineItem | None:
    """Take the first cell that starts with a verb as the item, or else the longest."""
    cells = [strip_markup(cell) for cell in line.split("|")]
    text = next(filter(is_action, cells), max(cells, key=len))
    if not text:
        return None
    is_done = any(FINISHED.fullmatch(cell) or "✅" in cell for cell in cells)
    return OutlineItem(text, line, ticked=True if is_done else None)
