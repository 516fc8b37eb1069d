"""Reviewing a drafted plan in the terminal."""

import re
from collections.abc import Callable, Iterator

import click

from duebook.book.tasks.filing.add import Filed
from duebook.book.tasks.lists import GetLists
from duebook.cli.common import call, painter
from duebook.common.errors import Code, Refusal
from duebook.common.text import join_limited, name_key, one_line, plural, quote
from duebook.drafting.conversation import DraftedTask

HELP = """\
c  create the ticked tasks   e 2 TEXT  edit        m 4 1     move 4 to place 1
q  quit                      r 2 5     remove      s 2 NAME  set its step
l  pick a list               t 3       (un)tick    l NAME    name a list, old or new"""


class Review:
    def __init__(self, tasks: list[DraftedTask], list_name: str | None, create_list: bool) -> None:
        self.tasks = list(tasks)
        self.unticked = {id(task) for task in tasks if not task.found}
        self.list_name = list_name
        self.create_list = create_list

    def ticked(self) -> list[DraftedTask]:
        return [task for task in self.tasks if id(task) not in self.unticked]

    def lines(self) -> Iterator[str]:
        paint = painter()
        group = ""
        for number, task in enumerate(self.tasks, 1):
            if task.group != group:
                group = task.group
                yield paint(group or "(no step)", bold=True)
            yield f"{number:3} [{' ' if id(task) in self.unticked else 'x'}] {task.text}"
            missing = "" if task.found else paint(" (not in the conversation)", fg="red")
            yield f"        {paint(quote(task.quote, 200), dim=True)}{missing}"

    def run(self, create: Callable[["Review"], Filed | None]) -> Filed | None:
        """Take the person's changes until they create the tasks or quit."""
        click.echo(f"\nNothing is created before you say so.\n{HELP}")
        while True:
            where = quote(self.list_name) if self.list_name else "the default list"
            answer = click.prompt(f"{plural(len(self.ticked()), 'task')} for {where}")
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
                task = self.tasks[self._index(first)]
                task.text = one_line(words or click.prompt("Text", default=task.text)) or task.text
            case "s" | "step":
                self.tasks[self._index(first)].group = words.strip()
            case "m" | "move":
                origin, target = self._index(first), self._index(words.strip())
                self.tasks.insert(target, self.tasks.pop(origin))
            case "r" | "remove":
                indexes = self._indexes(rest)
                self.tasks = [task for index, task in enumerate(self.tasks) if index not in indexes]
            case "t" | "tick":
                self.unticked ^= {id(self.tasks[index]) for index in self._indexes(rest)}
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

    def _indexes(self, numbers: str) -> set[int]:
        return {self._index(number) for number in re.split(r"[ ,]+", numbers)}

    def _index(self, number: str) -> int:
        if not re.fullmatch(r"[0-9]{1,9}", number) or not 0 < int(number) <= len(self.tasks):
            raise Refusal(Code.BAD_ARGUMENT, f"Give a task's number, from 1 to {len(self.tasks)}.")
        return int(number) - 1
