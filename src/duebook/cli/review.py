"""Reviewing a drafted plan in the terminal."""

import re
from collections.abc import Callable, Iterator
from typing import TypeVar

import click

from duebook.book.tasks.lists import GetLists
from duebook.cli.common import call, now, painter
from duebook.common.dates import from_iso, read_moment, with_weekday
from duebook.common.errors import Code, Refusal
from duebook.common.text import join_limited, name_key, one_line, plural, quote
from duebook.drafting.conversation import DraftItem
from duebook.drafting.draft import Draft

HELP = """\
c  create what is ticked   e 2 TEXT  edit       m 4 1     move 4 to place 1
q  quit                    r 2 5     remove     s 2 NAME  set its step
l  pick a list             t 3       (un)tick   d 2 WHEN  set its due date, or none
l NAME  name a list, old or new                 a 3 1 2   3 waits for 1 and 2, or for none"""

DECISIONS = "Decisions, which every later task of the project must respect"

T = TypeVar("T")


class Review:
    """Rows are numbered by their place. An item's own `number` stays, so waits follow a move."""

    def __init__(self, draft: Draft, list_name: str | None, create_list: bool) -> None:
        self.draft, self.items = draft, draft.items
        self.unticked = {item.number for item in self.items if not item.starts_ticked}
        self.list_name = list_name
        self.create_list = create_list

    def ticked(self) -> list[DraftItem]:
        return [item for item in self.items if item.number not in self.unticked]

    def lines(self) -> Iterator[str]:
        paint = painter()
        places = {item.number: place for place, item in enumerate(self.items, 1)}
        group = ""

        def quoted(words: str) -> str:
            return paint(quote(words, 200), dim=True) if words else ""

        for place, item in enumerate(self.items, 1):
            if (heading := DECISIONS if item.is_decision else item.group) != group:
                group = heading
                yield paint(group or "(no step)", bold=True)
            yield f"{place:3} [{' ' if item.number in self.unticked else 'x'}] {item.text}"
            missing = "" if item.found else paint(" (not in the conversation)", fg="red")
            filed = f" (already filed as {item.filed})" if item.filed else ""
            yield f"        {quoted(item.quote)}{missing}{filed}"
            if item.due:
                yield f"        due {with_weekday(from_iso(item.due))}  {quoted(item.due_quote)}"
            if after := [str(places[number]) for number in item.after if number in places]:
                yield f"        after {', '.join(after)}  {quoted(item.after_quote)}"

    def run(self, create: Callable[["Review"], T]) -> T | None:
        """Take the person's changes until they create the tasks or quit."""
        click.echo(f"\nNothing is created before you say so.\n{HELP}")
        while True:
            where = quote(self.list_name) if self.list_name else "the default list"
            decisions = sum(item.is_decision for item in self.ticked())
            tasks = plural(len(self.ticked()) - decisions, "task")
            also = f" and {plural(decisions, 'decision')}" if decisions else ""
            answer = click.prompt(f"{tasks}{also} for {where}")
            verb, _, rest = one_line(answer).partition(" ")
            try:
                if verb.lower() in ("c", "create", "y", "yes"):
                    return create(self)
                if verb.lower() in ("q", "quit", "n", "no"):
                    return None
                self._change(verb.lower(), rest.strip())
            except Refusal as refusal:  # ask again, so that the edits so far are kept
                click.echo(str(refusal).replace("call again with create_list: true", "say l NAME"))

    def _change(self, verb: str, rest: str) -> None:
        first, _, words = rest.partition(" ")
        match verb:
            case "l" | "list":
                self._pick_list(rest)
                return
            case "e" | "edit":
                task = self.items[self._index(first)]
                task.text = one_line(words or click.prompt("Text", default=task.text)) or task.text
            case "s" | "step":
                self._task(first).group = words.strip()
            case "d" | "due":
                task = self._task(first)
                due = "" if words in ("", "none") else read_moment(words, now()).isoformat()
                task.due, task.due_quote = due, ""
            case "a" | "after":
                task, named = self._task(first), words.replace(",", " ").split()
                after = [self._task(each).number for each in named if each != "none"]
                task.after, task.after_quote = after, ""
            case "m" | "move":
                origin, target = self._index(first), self._index(words.strip())
                self.items.insert(target, self.items.pop(origin))
            case "r" | "remove":
                indexes = self._indexes(rest)
                self.items = [task for index, task in enumerate(self.items) if index not in indexes]
            case "t" | "tick":
                self.unticked ^= {self.items[index].number for index in self._indexes(rest)}
            case _:
                click.echo(HELP)
                return
        click.echo("\n".join(self.lines()))

    def _pick_list(self, name: str) -> None:
        lists = call(GetLists).lists
        if not name:
            names = [quote(known.address) for known in lists if known.worth_naming]
            click.echo(f"Lists: {join_limited(names)}")
            name = one_line(click.prompt("List"))
        keys = {name_key(text) for known in lists for text in (known.name, known.address)}
        is_known = name_key(name) in keys
        if is_known or click.confirm(f"Make a new list {quote(name)}?", default=True):
            self.list_name, self.create_list = name, not is_known

    def _task(self, number: str) -> DraftItem:
        if (item := self.items[self._index(number)]).is_decision:
            raise Refusal(Code.BAD_ARGUMENT, f"{number} is a decision. Give a task's number.")
        return item

    def _indexes(self, numbers: str) -> set[int]:
        return {self._index(number) for number in re.split(r"[ ,]+", numbers)}

    def _index(self, number: str) -> int:
        if not re.fullmatch(r"[0-9]{1,9}", number) or not 0 < int(number) <= len(self.items):
            raise Refusal(Code.BAD_ARGUMENT, f"Give a task's number, from 1 to {len(self.items)}.")
        return int(number) - 1
