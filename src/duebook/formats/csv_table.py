"""A CSV file as a table of tasks: where its header is, and what each column is for."""

import re
from collections import defaultdict
from itertools import pairwise

from duebook.book.transfer.reasons import Guess
from duebook.common.text import join_limited, quote
from duebook.formats.column_names import ranked_role, role_of
from duebook.formats.csv_rows import Header, possible_headers, rows_below, unique_names
from duebook.formats.reading import damaged
from duebook.formats.spreadsheet import OWN_COLUMNS, unescape

SAMPLED_ROWS = 200
PHASE_NAMES = ("phase", "étape", "阶段")
TITLE_ROLES = {"title", "description"}
ID = re.compile(r"#?[A-Za-z]{0,10}[-_ ]?[0-9]+([.-][0-9]+)*[a-z]?")
KINDS = re.compile(r"(?i)task|sub-?task|story|bug|epic|feature|issue")
TITLE_WORDS = re.compile(r"(?i)\b(title|task|summary|name|item|action|activity|story)s?\b")
NOT_TITLE_WORDS = re.compile(r"(?i)\b(id|type|status|owner|date|points?|parent|project|list)\b")
BOOKKEEPING = re.compile(
    r"updated|last_(viewed|modified|edited_time|activity_date)|status_category_changed|work_ratio"
    r"|votes|project_(type|lead|description|url)|custom_field_\((rank|issue_color|development)\)"
    r"|(assignee|reporter|creator|watchers|project_lead|list|board)_id|watchers"
)
"""A tracker's columns that say nothing of the work, and change at each export."""


class Table:
    def __init__(self, text: str) -> None:
        header = _header(text)
        self.names = unique_names(header.names)
        self.rows = [(line, list(map(unescape, row))) for line, row in rows_below(text, header)]
        self.is_export = {"text", "uid"} <= set(self.names)
        """Whether duebook wrote it."""
        self.columns = self._roles(header.names)
        """By role, the places of its columns, the best first."""
        self.guessed = self._choose_title(header)
        self._fill_merged_steps()
        is_trackers = bool({"issue_key", "card_id", "cycle_number"} & set(self.names))
        is_trackers |= "section/column" in self.names
        self.ignored = {
            place
            for place, name in enumerate(self.names)
            if is_trackers and BOOKKEEPING.fullmatch(name.partition(" ")[0])
        }

    def cells(self, place: int) -> list[str]:
        """The filled cells of a column."""
        return [row[place] for _, row in self.rows if row[place]]

    def _fill_merged_steps(self) -> None:
        """A sheet names a phase once, in a cell that is merged down over its tasks."""
        for place in self.columns["step"][:1]:
            names = self.cells(place)
            if self.names[place] in PHASE_NAMES and len(set(names)) == len(names):
                for (_, above), (_, row) in pairwise(self.rows):
                    row[place] = row[place] or above[place]

    def _roles(self, names: list[str]) -> defaultdict[str, list[int]]:
        ranked: list[tuple[int, int, str]] = []
        for place, name in enumerate(names):
            if self.is_export and self.names[place] in OWN_COLUMNS:
                ranked.append((0, place, self.names[place]))
            elif self.names[place] == "uid":
                ranked.append((0, place, "uid"))
            elif found := ranked_role(name):
                ranked.append((found[1], place, found[0]))
        columns: defaultdict[str, list[int]] = defaultdict(list)
        for _, place, role in sorted(ranked):
            columns[role].append(place)
        if "text" in self.names:  # such a task's uid is derived from its `group` alone
            columns["step"] = [place for place in columns["step"] if self.names[place] == "group"]
        return columns

    def _choose_title(self, header: Header) -> str:
        """Settle which column has the titles. Give a sentence if that is a guess."""
        columns = self.columns
        if "text" in self.names:
            columns["title"] = [self.names.index("text")]
            return ""
        named = columns["title"]
        usable = [place for place in named if self._holds_words(place)]
        others = self._unknown_places(header)
        worded = [
            place
            for place in others
            if TITLE_WORDS.search(name := self.names[place].replace("_", " "))
            and not NOT_TITLE_WORDS.search(name)
        ]
        described = [place for place in columns["description"] if self._holds_words(place)]
        longest = sorted(others, key=lambda place: -len("".join(set(self._sample(place)))))
        choices = usable or worded or described[:1] or named or longest
        if not choices:
            raise _no_titles(header.names)
        title = choices[0]
        columns["id"] += [place for place in named if place != title and self._holds_ids(place)]
        columns["title"] = [title]
        columns["description"] = [place for place in columns["description"] if place != title]
        stands_alone = len(self.names) > 1 and sum(map(bool, columns.values())) == 1
        is_plain = self.names[title] in ("task", "tasks", "task_name", "todo", "to_do")
        if (title in others or (stands_alone and not is_plain)) and self.rows:
            return Guess.TITLE_COLUMN.format(quote(header.names[title], 40))
        return ""

    def _unknown_places(self, header: Header) -> list[int]:
        unknown = (place for place, name in enumerate(header.names) if not role_of(name))
        return [place for place in unknown if self._holds_words(place)]

    def _sample(self, place: int) -> list[str]:
        return [row[place] for _, row in self.rows[:SAMPLED_ROWS] if row[place]]

    def _holds_ids(self, place: int) -> bool:
        cells = self._sample(place)
        return bool(cells) and all(ID.fullmatch(cell) for cell in cells)

    def _holds_words(self, place: int) -> bool:
        """Under `Task` or `Item`, a sheet may have ids, or kinds such as Bug."""
        cells = self._sample(place)
        has_numbers = self._holds_ids(place) and not any(" " in cell for cell in cells)
        return not has_numbers and not all(KINDS.fullmatch(cell) for cell in cells)


def _header(text: str) -> Header:
    """The first row that is plainly one. A title such as `Tasks`, or groups, may stand above it."""
    headers = [(header, _named_roles(header)) for header in possible_headers(text)]
    wide = [(header, roles) for header, roles in headers if sum(map(bool, header.names)) > 1]
    plain = [(each, roles) for each, roles in wide if len(roles) > 1 or roles & TITLE_ROLES]
    if plain:
        first_line = plain[0][0].last_line
        near = (pair for pair in plain if pair[0].last_line <= first_line + 1)
        return max(near, key=lambda pair: len(pair[1]))[0]
    narrow = (header for header, roles in headers if "title" in roles)
    if header := next(narrow, None) or next((each for each, roles in wide if roles), None):
        return header
    raise _no_titles([])


def _named_roles(header: Header) -> set[str]:
    """Without those whose names are also the usual values of a status."""
    return {role for name in header.names if (role := role_of(name))} - {"done", "archived"}


def _no_titles(names: list[str]) -> Exception:
    among = f" among {join_limited([quote(name, 20) for name in names], 8)}" if names else ""
    return damaged(
        1,
        f"no column of titles was found{among}",
        "Put a header row above the tasks, with Task over their titles.",
    )
