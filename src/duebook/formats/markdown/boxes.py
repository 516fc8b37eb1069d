"""Checkboxes with any mark, and the legend in which a file says what its marks mean."""

import re

from msgspec import Struct

from duebook.formats.markdown.lines import Line
from duebook.formats.markdown.statuses import MARKS, Status, read_status, status_as_title
from duebook.formats.markdown.titles import CODE, NUMBER, STEP_WORDS, TASK_WORDS

BULLET = r"(?:[-*+]|\d{1,9}[.)])"
BOX = re.compile(
    rf"(?P<margin>[\s>]*+)(?P<bullet>(?:{BULLET}|#{{1,6}})\s++)?"
    r"(?:(?P<wrap>`|\*\*|)\\?\[\s?(?P<mark>[^\s\[\]\d]?|[A-Za-z][A-Za-z _-]{1,14}?)\ufe0f?\s?\\?\]"
    r"(?P=wrap)(?P<optional>\\?\*(?=\s))?(?:\s++|$|(?=\w))|(?P<sign>[☐☑☒])\ufe0f?\s*+)(?P<text>.*)"
)
BOX_AFTER_ID = re.compile(
    rf"(?P<bullet>\s*+(?:{BULLET}|#{{1,6}})\s++)"
    rf"(?P<id>\*{{0,2}}(?i:(?:{TASK_WORDS}|{STEP_WORDS}) )?(?:{CODE}|{NUMBER})[.:)*]{{0,4}} )"
    r"(?P<box>\[[ xX✓/~!>?-]\] )"
)
"""`### 2. [x] Add the route`."""
LEGEND_ENTRY = re.compile(r"\[(.)\ufe0f?\][\s`*|:=–—→-]{0,40}([^\[|]{1,40})")
LEGEND_TITLE = re.compile(r"(?i)\b(legend|légende)\b|^\W*(status |marker )?key\W*$|图例|凡例")
PLAIN_MARKS = ("", "x", "X")


class Box(Struct, gc=False):
    indent: int
    mark: str
    text: str
    is_numbered: bool
    """It is an item of an ordered list."""
    is_optional: bool
    """Kiro's `[ ]*`."""


class Boxes:
    """The boxes of a file."""

    def __init__(self, lines: list[Line]) -> None:
        self.by_line: dict[int, Box] = {}
        self.legend: dict[str, Status] = {}
        doubtful: dict[int, Box] = {}
        in_legend = False
        for line in lines:
            if line.kind in ("code", "comment"):
                continue
            match = _match_box(line.text) if line.kind not in ("table", "row") else None
            if not match and (line.kind == "heading" or line.text[0] not in " -+|"):
                in_legend = bool(LEGEND_TITLE.search(line.text[:100]))
            if not match:
                self._read_legend(line.text)
            elif _is_legend_entry(match, in_legend):
                self._read_legend(line.text)
                if match["mark"] not in (None, *PLAIN_MARKS):
                    self.legend.setdefault(match["mark"], "open")
            elif box := _box(match):
                is_sure = box.mark in MARKS or not box.mark[0].isalpha()
                (self.by_line if is_sure else doubtful)[line.number] = box
        self._add_doubtful(doubtful)

    def status(self, box: Box, *, has_number: bool) -> Status:
        if box.mark in self.legend:
            return self.legend[box.mark]
        if box.mark == "-" and has_number:  # as Kiro writes it
            return "in progress"
        return MARKS.get(box.mark) or status_as_title(box.mark) or "open"

    def is_guess(self, box: Box) -> bool:
        """Whether people mean different things by its mark, and the file does not say which."""
        is_known = box.mark in (*PLAIN_MARKS, *"/✓✔✅") or box.mark in self.legend
        return not (is_known or status_as_title(box.mark))

    def _read_legend(self, text: str) -> None:
        for mark, words in LEGEND_ENTRY.findall(text):
            if mark.strip() not in PLAIN_MARKS and (status := read_status(words)):
                self.legend.setdefault(mark, status)

    def _add_doubtful(self, doubtful: dict[int, Box]) -> None:
        """A letter, as in `[P]`, is a mark in the legend or beside a box. A word names a status."""
        has_boxes = bool(self.by_line)
        for number, box in doubtful.items():
            if len(box.mark) > 1:
                is_box = has_boxes and status_as_title(box.mark)
            else:
                is_beside_box = number - 1 in self.by_line or number + 1 in self.by_line
                is_box = is_beside_box or box.mark in self.legend
            if is_box:
                self.by_line[number] = box


def _match_box(text: str) -> re.Match[str] | None:
    if late := BOX_AFTER_ID.match(text):
        text = late["bullet"] + late["box"] + late["id"] + text[late.end() :]
    return BOX.match(text)


def _is_legend_entry(match: re.Match[str], in_legend: bool) -> bool:
    text = match["text"]
    is_set_apart = match["wrap"] or not match["bullet"] or text.startswith(("=", "- ", "– ", "— "))
    if in_legend or text.startswith("="):
        return bool(match["wrap"] or read_status(text))
    return bool(is_set_apart and status_as_title(re.split(r"[(\[]", text)[0]))


def _box(match: re.Match[str]) -> Box | None:
    bullet, mark = match["bullet"] or "", match["mark"] or ""
    if match["sign"]:
        mark = "" if match["sign"] == "☐" else "x"
    if not bullet and (mark not in PLAIN_MARKS or match["wrap"] or not match["text"]):
        return None
    text = match["text"].strip()
    return Box(len(match["margin"]), mark, text, bullet[:1].isdigit(), bool(match["optional"]))
