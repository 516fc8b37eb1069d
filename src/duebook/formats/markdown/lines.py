"""What each line of a Markdown file is, as markdown-it parses it.

Only blocks are parsed, so text stays as it was written. Plans are often sloppy Markdown, so
indentation makes no code, and code fences, comments and tables have rules of their own.
"""

import re
from collections.abc import Callable, Iterator
from textwrap import dedent
from typing import Literal

from markdown_it import MarkdownIt, rules_block
from markdown_it.rules_block import StateBlock
from markdown_it.token import Token
from msgspec import Struct

from duebook.formats.reading import damaged

NESTING_LIMIT = 50
HEADING_LIMIT = 2000
"""A longer line is text. Each task below a heading repeats it, which would not be linear."""
WINDOW = 2000
"""Lines parsed at a time, since tokens take a hundred times the memory of their text."""
FENCE = re.compile(r"\s*(`{3,}(?=[^`]*$)|~{3,})\s*(\S*)")
MARKDOWN = ("markdown", "md")
QUOTE_MARKS = re.compile(r"(?m)^ *>[ >]*")
ITEM_WITH_BOX = re.compile(r"\s*(?:[-*+]|\d+[.)]|#+)\s+\[ ?.? ?\]")

SIGNS_OF_RULES = {
    "lheading": re.compile(r"(?m)^[ \t]*+[-=]++[ \t]*+$"),
    "hr": re.compile(r"[-*_][ \t]*+[-*_][ \t]*+[-*_]"),
    "fence": re.compile("```|~~~"),
    "html_block": re.compile("<!--"),
    "table": re.compile(r"\|"),
}
"""markdown-it tries each rule several times a line, so one is on only where it might match."""

Kind = Literal["text", "item", "heading", "rule", "code", "comment", "table", "row"]
"""`table` is a table's header, and `row` each line after it."""
Rule = Callable[[StateBlock, int, int, bool], bool]


class Line(Struct, gc=False):
    """A line that is not blank."""

    number: int
    kind: Kind
    text: str
    level: int = 0
    """A heading's, from 1 to 6."""
    title: str = ""
    """A heading's words."""

    @property
    def indent(self) -> int:
        return len(self.text) - len(self.text.lstrip())


def parse_lines(text: str, first_number: int = 1) -> list[Line]:
    """The lines of `text`, from the one with `first_number`. What is quoted counts as indented."""
    unquoted = QUOTE_MARKS.sub(lambda marks: " " * len(marks[0]), text)
    source = unquoted.replace("\xa0", " ").split("\n")
    return _Parser(text.split("\n"), source).lines(first_number - 1)


def parse_without_quotes(text: str) -> list[Line]:
    """The lines of `text`, where whatever is quoted is plain text."""
    written = text.split("\n")
    return _Parser(written, written).lines(0)


def text_of(body: list[Line]) -> str:
    """The lines as one text, with the blank lines between them and with no rule at its end."""
    parts: list[str] = []
    previous = body[0]
    for line in body[:-1] if body[-1].kind == "rule" else body:
        gap = line.number - previous.number
        parts += [""] * (gap - 1 if line.kind == previous.kind == "code" else min(gap - 1, 1))
        parts.append(line.text)
        previous = line
    return dedent("\n".join(parts))


class _Parser:
    def __init__(self, written: list[str], source: list[str]) -> None:
        self._written = written
        self._source = [line if line.strip() else "" for line in source]
        """To markdown-it, a line of wide spaces would not be blank."""
        self._offset = 0
        """The index of the window's first line."""
        self._parser = MarkdownIt("zero", {"maxNesting": 2 * NESTING_LIMIT + 4})
        self._parser.enable(["list", "heading"])
        self._parser.disable(["inline", "text_join"])
        rules = self._parser.block.ruler
        rules.at("fence", self._rule("code", self._fence_end), {"alt": ["paragraph", "list"]})
        rules.at("html_block", self._rule("comment", self._comment_end), {"alt": ["paragraph"]})
        rules.at("table", self._rule("table", self._table_end), {"alt": ["paragraph"]})

    def lines(self, start: int) -> list[Line]:
        found = {
            index: Line(index + 1, "text", self._written[index])
            for index in range(start, len(self._written))
            if self._written[index].strip()
        }
        for token, first, end in self._blocks(start):
            if token.type == "list_item_open":
                _check_nesting(token, first)
                found[first].kind = "item"
            elif token.type == "hr" and found[first].kind == "text":
                found[first].kind = "rule"
            elif token.type == "heading_open":
                _mark_heading(token, found[first], found.get(end - 2), found[end - 1])
            elif token.type in ("code", "comment", "table"):
                for index in filter(found.__contains__, range(first, end)):
                    is_row = token.type == "table" and index > first
                    found[index].kind = "row" if is_row else token.type
        return list(found.values())

    def _blocks(self, start: int) -> Iterator[tuple[Token, int, int]]:
        """Each block, with the index of its first line and that of the line after it."""
        while start < len(self._source):
            self._offset, end = start, start + WINDOW
            tokens = self._parse("\n".join(self._source[start:end]))
            blocks = [
                (token, start + token.map[0], start + token.map[1])
                for token in tokens
                if token.map and token.type != "inline"
            ]
            if blocks and end < len(self._source):
                # The window may have cut its last block, so the next one begins there.
                _, last_start, last_end = blocks[-1]
                end = last_start if last_start > start else max(end, last_end)
            yield from (block for block in blocks if block[1] < end)
            start = end

    def _parse(self, window: str) -> list[Token]:
        for rule, sign in SIGNS_OF_RULES.items():
            switch = self._parser.enable if sign.search(window) else self._parser.disable
            switch(rule)
        return self._parser.parse(window)

    def _rule(self, kind: Kind, find_end: Callable[[StateBlock, int, bool], int]) -> Rule:
        """A rule for a block that ends where `find_end` says, however its lines are indented.

        `find_end` gives 0 where no such block begins. In a look-ahead, any other number will do.
        """

        def rule(state: StateBlock, line: int, window_end: int, is_look_ahead: bool) -> bool:
            end = find_end(state, line, is_look_ahead)
            if end and not is_look_ahead:
                state.push(kind, "", 0).map = [line, end - self._offset]
                state.line = min(end - self._offset, window_end)
            return bool(end)

        return rule

    def _fence_end(self, state: StateBlock, line: int, is_look_ahead: bool) -> int:
        opening = FENCE.match(
            state.src, state.bMarks[line] + state.tShift[line], state.eMarks[line]
        )
        if not opening or is_look_ahead:
            return bool(opening)
        start, (fence, language) = self._offset + line, opening.groups()
        if language in MARKDOWN and (end := self._closing_fence(start, fence, nests=True)):
            return end
        end = self._closing_fence(start, fence, nests=False)
        return end or self._never_closed(start, "code block", fence)

    def _closing_fence(self, start: int, fence: str, *, nests: bool) -> int:
        """With `nests`, the block may hold others with the same fence, as its author meant."""
        is_in_inner_block = False
        for index in range(start + 1, len(self._source)):
            match = FENCE.match(self._source[index])
            if nests and match and match[2] in MARKDOWN:
                break  # the next example begins, so this one has ended
            if not match or not match[1].startswith(fence):
                continue
            if is_in_inner_block:
                is_in_inner_block = bool(match[2])
            elif nests and (match[2] or self._stands_above_text(index)):
                is_in_inner_block = True
            elif not match[2]:
                return index + 1
        return 0

    def _stands_above_text(self, index: int) -> bool:
        """Whether a fence is spaced like one that opens a block."""
        above, _, below = [*self._source[index - 1 : index + 2], ""][:3]
        is_introduced = not above.strip() or above.rstrip("* ").endswith(":")
        return is_introduced and bool(below.strip()) and not ITEM_WITH_BOX.match(below)

    def _comment_end(self, state: StateBlock, line: int, is_look_ahead: bool) -> int:
        start = self._offset + line
        is_comment = self._source[start].lstrip().startswith("<!--")
        if not is_comment or is_look_ahead:
            return is_comment
        for index in range(start, len(self._source)):
            if "-->" in self._written[index]:
                return index + 1
        return self._never_closed(start, "comment", "-->")

    def _table_end(self, state: StateBlock, line: int, is_look_ahead: bool) -> int:
        is_table = rules_block.table(state, line, state.lineMax, True)
        if not is_table or ITEM_WITH_BOX.match(self._source[self._offset + line]):
            return 0
        end = self._offset + line + 2
        while not is_look_ahead and end < len(self._source) and _is_row(self._source[end]):
            end += 1
        return end

    def _never_closed(self, start: int, what: str, closing: str) -> int:
        """The end of the file, unless that would hide tasks."""
        if any(map(ITEM_WITH_BOX.match, self._source[start + 1 :])):
            problem = f"a {what} is never closed, and would hide the tasks below it"
            raise damaged(start + 1, problem, f"Close it with {closing}")
        return len(self._source)


def _is_row(text: str) -> bool:
    return "|" in text and not ITEM_WITH_BOX.match(text)


def _check_nesting(item: Token, index: int) -> None:
    if item.level > 2 * NESTING_LIMIT:
        raise damaged(index + 1, f"lists are nested more than {NESTING_LIMIT} deep", "Flatten it.")


def _mark_heading(token: Token, first: Line, before_last: Line | None, last: Line) -> None:
    """An indented or quoted heading is part of some task's text, and stays text."""
    level = int(token.tag[1])
    if token.markup.startswith("#"):
        if len(first.text) <= HEADING_LIMIT and (written := re.match(r" {0,3}#+(.*)", first.text)):
            first.kind, first.level, first.title = "heading", level, _without_closing(written[1])
    elif len(last.text.strip()) >= 3:
        # Below anything but words, the line is meant as a rule.
        last.kind = "rule"
        if not before_last or len(before_last.text) > HEADING_LIMIT:
            return
        if before_last.kind == "text" and before_last.text[0].isalnum():
            before_last.kind, before_last.level = "heading", level
            before_last.title = before_last.text.strip()


def _without_closing(title: str) -> str:
    """`## Build ##` has closing hashes, but `## C#` has not."""
    bare = title.rstrip().rstrip("#")
    return (bare if bare.endswith(" ") else title).strip()
